"""Sending mail. A login only ever travels over TLS with a verified certificate."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.message import EmailMessage

import aiosmtplib
import anyio

from ..config.settings import Mail
from ..errors import PlurioError, describe
from ..support.threads import Threads


class MailError(PlurioError):
    """The mail did not reach every recipient."""


@asynccontextmanager
async def connected(settings: Mail, threads: Threads) -> AsyncIterator[aiosmtplib.SMTP]:
    """Connected and, if there is a login, logged in."""
    try:
        context = await threads.run(lambda: ssl.create_default_context(cafile=settings.ca_file))
        client = aiosmtplib.SMTP(
            hostname=settings.host, port=settings.port, timeout=settings.timeout
        )
        try:
            await _connect(client, settings, context)
            if settings.user:
                await client.login(settings.user, str(settings.password))
            yield client
            with suppress(aiosmtplib.SMTPException), anyio.move_on_after(2):
                await client.quit()
        finally:
            client.close()
    except (aiosmtplib.SMTPException, OSError, ValueError) as error:
        problem = f"{settings.host}:{settings.port}: {describe(error)}"
    else:
        return
    raise MailError(problem)


async def _connect(client: aiosmtplib.SMTP, settings: Mail, context: ssl.SSLContext) -> None:
    security = settings.security
    if security == "auto" and (settings.port == 465 or settings.user):
        security = "tls" if settings.port == 465 else "starttls"
    use_tls, start_tls = security == "tls", security == "starttls"
    await client.connect(use_tls=use_tls, start_tls=start_tls, tls_context=context)
    if security != "auto":
        return
    # The mail would go even without TLS, so TLS that is less than perfect must not stop it.
    if not settings.ca_file:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with suppress(aiosmtplib.SMTPHeloError):
        await client.ehlo()
    try:
        if client.supports_extension("starttls"):
            await client.starttls()
    except (aiosmtplib.SMTPException, OSError):
        if settings.ca_file:
            raise
        client.close()
        await client.connect()


async def send(message: EmailMessage, settings: Mail, threads: Threads) -> list[str]:
    """Returns the recipients that the server refused, with its words. Raises if it took none."""
    async with connected(settings, threads) as client:
        refused, _ = await client.send_message(message)
    return [f"{address} ({answer.code} {answer.message})" for address, answer in refused.items()]
