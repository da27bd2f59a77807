"""The keywords that each ODBC driver needs. Drivers ignore those of others without a word."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from ...errors import SourceError
from .encryption import Protection, Request, requested
from .keywords import driver_file, inherited, keywords_in, value_of, without

Keywords = dict[str, str]


class Driver(NamedTuple):
    pattern: str
    """Matches its file, or else its name."""
    defaults: Keywords
    """For right values and little memory. They yield to the connection string."""
    protecting: Callable[[Request], Keywords]
    """The keywords that enforce a request before the login. It raises if there are none."""


def connection_string(given: str) -> str:
    """What to hand to the driver. Raises SourceError rather than give less protection."""
    own = keywords_in(given)
    keywords = own + inherited(own)
    driver = _driver(value_of("driver", keywords))
    # What a DSN sets for an unknown driver was written for that driver, and is left to it.
    request = requested(own if driver is _UNKNOWN else keywords)
    enforced = driver.protecting(request) if request.level else {}
    names = {one.name for one in own}
    defaults = {k: v for k, v in driver.defaults.items() if k.lower().replace("_", "") not in names}
    # Ours go first, where a stray brace or semicolon in a password cannot swallow them.
    added = "".join(f"{key}={value};" for key, value in (defaults | enforced).items())
    return f"{added}{without(given, enforced).strip('; ')};"


def _driver(name: str) -> Driver:
    file = PurePath(driver_file(name)).name.lower()
    return next((driver for driver in _DRIVERS if re.search(driver.pattern, file)), _UNKNOWN)


def _trust_only_by(request: Request, understood: str, instead: str) -> None:
    for keyword in request.trusted:
        if not re.fullmatch(understood, keyword.written, re.I):
            raise SourceError(f"this driver ignores {keyword.written}. Write {instead} instead.")


def _freetds(request: Request) -> Keywords:
    if request.level > Protection.ENCRYPTED:
        raise SourceError(
            f"{request.keyword} asks for a checked certificate, and FreeTDS ignores it. Set "
            "`ca file` in a section of freetds.conf, name that section with Servername=, and "
            "write only Encrypt=yes. Or use Microsoft's driver."
        )
    # Before 7.1 the protocol has no TLS, and FreeTDS logs in all the same.
    version = value_of("tdsversion", request.keywords)
    has_tls = re.fullmatch(r"7\.[1-4]|8\.0", version)
    return {"Encryption": "require", "TDS_Version": version if has_tls else "7.4"}


def _microsoft(request: Request) -> Keywords:
    _trust_only_by(request, "ServerCertificate|HostNameInCertificate", "ServerCertificate=FILE")
    is_strict = value_of("encrypt", request.keywords).lower() == "strict"
    checking = {"TrustServerCertificate": "no"} if request.level > Protection.ENCRYPTED else {}
    return {"Encrypt": "strict" if is_strict else "yes"} | checking


def _postgres(request: Request) -> Keywords:
    _trust_only_by(request, "pqopt sslrootcert", "pqopt={sslrootcert=FILE}")
    modes = {
        Protection.ENCRYPTED: "require",
        Protection.SIGNED: "verify-ca",
        Protection.VERIFIED: "verify-full",
    }
    return {"sslmode": modes[request.level]}


def _mariadb(request: Request) -> Keywords:
    _trust_only_by(request, "SSLCA(PATH)?|(SSL|TLSPEER)FP(LIST)?", "SSLCA=FILE")
    if any("fp" in keyword.name for keyword in request.trusted):
        return {"FORCETLS": "1"}  # a fingerprint names the very certificate
    if request.level == Protection.ENCRYPTED:
        raise SourceError(
            f"{request.keyword} asks for encryption, but MariaDB's driver falls back to clear text "
            "unless it checks the certificate. Add SSLVERIFY=1, with SSLCA=FILE for an authority "
            "of your own, or SSLFP= with the certificate's SHA-1 fingerprint."
        )
    return {"FORCETLS": "1", "SSLVERIFY": "1"}


def _unknown(request: Request) -> Keywords:
    raise SourceError(
        f"{request.keyword} asks for encryption, and this driver is missing or not known to obey "
        "it. Set the keyword that the driver's manual names in a DSN, where it is left to the "
        "driver, and connect with DSN=."
    )


_DRIVERS = (
    Driver("tdsodbc|freetds", {}, _freetds),
    Driver(r"msodbcsql|odbc driver \d+ for sql server", {}, _microsoft),
    Driver(
        "psqlodbc|^podbc|postgresql (unicode|ansi)",
        {"UseDeclareFetch": "1", "Fetch": "2000", "BoolsAsChar": "0"},
        _postgres,
    ),
    # Not NO_CACHE: while rows stream, version 3.2.6 aborts the process if the query fails.
    Driver("maodbc|mariadb", {}, _mariadb),
    Driver("sqlite", {"NoCreat": "1", "BigInt": "1"}, lambda request: {}),  # it has no network
)
_UNKNOWN = Driver("", {}, _unknown)
