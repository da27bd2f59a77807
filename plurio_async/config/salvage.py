"""What can still be read of a configuration that is at fault: enough to tell somebody."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import ConfigError
from .load import parse_config
from .settings import Config

_WANTED = ("timezone", "store", "log", "publisher", "mail")


def salvage_config(file: Path, error: Exception) -> Config:
    """It has no sources and no outputs, and each of the other settings only if that is sound."""
    text = ""
    with suppress(OSError):
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    given = {key: value for piece in _readable_pieces(text) for key, value in piece.items()}
    folder, sound = file.absolute().parent, dict[str, Any]()
    for key in _WANTED:
        if key not in given or str(error).startswith(key):  # a message starts with its key
            continue
        with suppress(ConfigError):
            parse_config(sound | {key: given[key]}, folder)
            sound[key] = given[key]
    return parse_config(sound, folder)


def _readable_pieces(text: str) -> Iterator[dict[str, Any]]:
    """Each line above the first table, each table, and then the whole, as far as they are TOML."""
    top, *tables = re.split(r"(?m)^(?=[ \t]*\[)", text)
    for piece in (*top.splitlines(), *tables, text):
        with suppress(tomllib.TOMLDecodeError):
            yield tomllib.loads(piece)
