"""Telling whether stored work was done with the settings and the code that apply now."""

import sys
from functools import cache
from pathlib import Path

import msgspec

from .packing import digest

PACKAGE = Path(__file__).parent.parent
LIBRARIES = Path(msgspec.__file__).parent.parent
_CODE = (".py", ".toml", ".sql", ".xsd", ".html", ".css", ".js")


def fingerprint(*inputs: object) -> int:
    """Of the inputs, of this package's code, and of the versions of what it runs on."""
    return digest(msgspec.json.encode(inputs, enc_hook=str), _code(PACKAGE, LIBRARIES))


@cache
def _code(package: Path, libraries: Path) -> int:
    files = sorted(str(file) for file in package.rglob("*") if file.suffix in _CODE)
    # These names hold the versions, and are far quicker to read than what is in the folders.
    installed = sorted(folder.name for folder in libraries.glob("*.dist-info"))
    contents = [Path(file).read_bytes() for file in files]
    return digest(msgspec.msgpack.encode((contents, installed, sys.version)))
