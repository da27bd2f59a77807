"""Which addresses are under the prefix that `follow` names."""

import re
from urllib.parse import unquote

from yarl import URL

from ...support.routes import origin

_STEP_UP = re.compile(r"[/\\]\.\.\s*(?:[/\\;?#\0]|$)|%(?:25)*(?:2e|2f|5c)", re.I)
"""In a path that was decoded once: what a server might still take for a step out of a folder."""


def page_address(url: str) -> str:
    """As it is requested, without a login or a fragment. Empty unless it is http or https."""
    try:
        parsed = URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return str(parsed.origin()) + parsed.raw_path_qs
    except ValueError:
        pass
    return ""


def is_under(prefix: str, url: str) -> bool:
    """`prefix` is a `page_address`."""
    address = page_address(url)
    if not (address and address.startswith(prefix)) or origin(address) != origin(prefix):
        return False
    return not _STEP_UP.search(unquote(URL(address).raw_path))
