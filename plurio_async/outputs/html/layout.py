"""What all pages share, and where each file of the site lies.

A file's *name* is its path within the folder. A page's *root* leads from it to that folder.
"""

from pathlib import PurePosixPath
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from msgspec import Struct

from ...model import Contact

PICTURE_TYPES = {
    ".avif": "image/avif",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
PICTURES = "pictures/"


class SiteLayout(Struct, frozen=True, kw_only=True):
    front: str
    folder: str
    """The names of the front page and of the folder beside it."""
    address: str
    """Where the public finds those two, with a slash at its end. Empty if that is unknown."""
    languages: tuple[str, ...]
    titles: dict[str, str]
    publisher: str
    contact: Contact
    zone: ZoneInfo
    logo: str
    has_stylesheet: bool
    has_pictures: bool

    def front_name(self, language: str) -> str:
        return f"../{self.front}" if language == self.languages[0] else f"{language}/index.html"

    def root_of(self, name: str) -> str:
        return f"{quote(self.folder)}/" if name.startswith("../") else "../" * name.count("/")

    def link(self, root: str, name: str) -> str:
        """From the page that has this root."""
        return (root + quote(name)).removeprefix(f"{quote(self.folder)}/../")

    def public(self, name: str) -> str:
        """Its whole address, if the site's is known."""
        return self.address and self.address + self.link(f"{quote(self.folder)}/", name)

    def own_picture(self, url: str) -> str:
        """The name under which the site itself is to hold the picture, if it is."""
        folder = unquote(self.public(PICTURES))
        if not (self.has_pictures and unquote(url).startswith(folder)):
            return ""
        within = PurePosixPath(unquote(url).removeprefix(folder))
        is_plain = all(part[0] not in "./" and "\\" not in part for part in within.parts)
        is_a_picture = within.suffix.lower() in PICTURE_TYPES and str(within).isprintable()
        return f"{PICTURES}{within}" if is_plain and is_a_picture else ""

    def picture_link(self, root: str, url: str) -> str:
        own = self.own_picture(url)
        return self.link(root, own) if own else url
