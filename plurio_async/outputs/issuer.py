"""Ids that no other publisher has: a calendar's UIDs, and JSON-LD's `@id`s."""

from urllib.parse import quote, urlsplit

from msgspec import Struct

from ..pipes.identity import derived_key


class Issuer(Struct, frozen=True):
    domain: str
    """As it follows the @ of a UID."""
    prefix: str
    """As it leads an `@id`."""

    @classmethod
    def of(cls, website: str, name: str, email: str | None) -> "Issuer":
        address = urlsplit(website)
        if not address.hostname:
            # An e-mail address may be at a provider that many share, so it only goes into a hash.
            key = derived_key(name, email)
            return cls(f"{key}.invalid", f"urn:plurio:{key}:")
        host = address.hostname.removeprefix("www.")
        page = address.path.rstrip("/") + (f"?{address.query}" if address.query else "")
        if page:  # perhaps one of many publishers' pages on a platform
            return cls(f"{derived_key(page)}.{host}", f"https://{host}{page}#")
        return cls(host, f"https://{host}/#")

    def uid(self, key: str) -> str:
        return f"{quote(key, safe='@#~:/')}@{self.domain}"

    def iri(self, key: str) -> str:
        return self.prefix + quote(key)
