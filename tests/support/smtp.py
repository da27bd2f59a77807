"""A real SMTP server on loopback."""

import email
import email.policy
import io
import ssl
from contextlib import contextmanager

import openpyxl
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.servers import free_port


class Inbox:
    def __init__(self):
        self.messages, self.logins, self.encrypted = [], [], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.encrypted.append(session.ssl is not None)
        self.messages.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"

    def authenticate(self, server, session, envelope, mechanism, data):
        self.logins.append(password := data.password.decode())
        return AuthResult(
            success=password == "right-password",
            handled=False,
            message=None if password == "right-password" else f"535 Not {password}",
        )


@contextmanager
def mail_server(site, tls=False, certificate=True):
    """It would take a password in clear, so that a client which sends one is caught."""
    inbox, context = Inbox(), None
    site.settings["mail"] = {
        "host": "127.0.0.1",
        "port": free_port(),
        "from": "plurio@example.org",
        "to": ["team@example.org"],
    }
    if tls:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority = trustme.CA()
        if certificate:
            authority.issue_cert("127.0.0.1").configure_cert(context)
        authority.cert_pem.write_to_path(site.folder / "ca.pem")
        site.settings["mail"]["ca_file"] = "ca.pem"
    server = Controller(
        inbox,
        "127.0.0.1",
        site.settings["mail"]["port"],
        tls_context=context,
        authenticator=inbox.authenticate,
        auth_require_tls=False,
    )
    server.start()
    try:
        yield inbox
    finally:
        server.stop()


def body(message, kind="plain"):
    return message.get_body((kind,)).get_content().replace("\r\n", "\n")


def attached(message):
    (attachment,) = message.iter_attachments()
    return openpyxl.load_workbook(io.BytesIO(attachment.get_content()))


def attached_rows(message):
    headings, *rows = attached(message).active.values
    return [dict(zip(headings, row, strict=True)) for row in rows]
