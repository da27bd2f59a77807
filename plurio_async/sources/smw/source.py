"""A wiki as a type of source: the checks of its settings, its reader and its probe."""

import re
from pathlib import Path
from typing import Self

from ...errors import require
from ...model import Kind
from ...pipes.rules import Dialect
from ...support.routes import is_loopback
from ..contract import Context, Mapped, Reader
from ..samples import Origin, Probing, Table
from ..wikipages.columns import with_page_columns
from .api import Api
from .settings import WikiSettings

_IN_CLEAR = "the password would travel in clear. Use https"


class WikiSource(WikiSettings, kw_only=True, frozen=True):
    dialect = Dialect(has_pages=True, names_languages=True, rows_are_whole=True)
    usual_name = "wiki"
    locating_keys = "`api`, the login and the query"

    def reader(self, context: Context) -> Reader:
        from .reader import WikiReader

        return WikiReader(self, context)

    def mapped(self, kind: Kind, configured: Mapped) -> Mapped:
        return with_page_columns(kind, configured)

    def checked(self, key: str, folder: Path) -> Self:
        require(self.api.is_url, f"{key}.api", "expected the http(s) address of api.php.")
        require(self.events.query, f"{key}.events.query", "this key is required.")
        require(
            not re.search(r"(?<!\|)\|(?!\|)", self.events.query),
            f"{key}.events.query",
            "give the conditions alone, without printouts or parameters.",
        )
        require(
            bool(self.user) == bool(self.password), f"{key}.password", "goes together with user."
        )
        require(
            self._keeps_its_password(), f"{key}.api", f"{_IN_CLEAR}, or set insecure_login = true."
        )
        return self

    def _keeps_its_password(self) -> bool:
        is_private = self.api.lower().startswith("https:") or is_loopback(self.api)
        return not self.password or self.insecure_login or is_private

    @classmethod
    def at(cls, address: Origin, guess: bool) -> Self | None:
        """Without parameters, api.php answers with a page of help."""
        is_a_wiki = address.root == "html" and "mediawiki" in address.text.lower()
        if not (address.location and address.location.is_url and address.ending == "php"):
            return None
        user, password = address.login or (None, None)
        settings = cls(api=address.location, user=user, password=password)
        require(settings._keeps_its_password(), "--from", f"{_IN_CLEAR}.")
        return settings if guess or is_a_wiki else None

    async def probe(self, probing: Probing) -> list[Table]:
        from .probe import sample_categories

        return await sample_categories(Api(self, probing.http), probing.promising)
