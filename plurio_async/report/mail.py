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
    security = settings.security
    if security == "auto" and (settings.port == 465 or settings.user):
        security = "tls" if settings.port == 465 else "starttls"
    try:
        context = await threads.run(lambda: ssl.create_default_context(cafile=settings.ca_file))
        client = aiosmtplib.SMTP(
            hostname=settings.host,
            port=settings.port,
            timeout=settings.timeout,
            use_tls=security == "tls",
            start_tls=None if security == "auto" else security == "starttls",
            tls_context=context,
        )
        try:
            await client.connect()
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


async def send(message: EmailMessage, settings: Mail, threads: Threads) -> None:
    async with connected(settings, threads) as client:
        refused, _ = await client.send_message(message)
    if refused:
        answers = (
            f"{address} ({answer.code} {answer.message})" for address, answer in refused.items()
        )
        raise MailError(f"the server refused {', '.join(answers)}")
