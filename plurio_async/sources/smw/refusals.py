"""The dates that the wiki has refused. It keeps each as a subobject, with its reason."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from ...model.values import printable
from ...pipes.fieldmap import column_key
from .api import Api, Json, WikiError
from .ask import Results
from .values import bare_title

_PRINTOUTS = ("-Has processing error", "Has improper value for", "Has processing error text")


class RefusedDate(NamedTuple):
    column: str
    typed: str
    reason: str


class Refusals:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._messages: dict[str, str] = {}
        self.by_title: dict[str, list[RefusedDate]] = {}

    async def read(self, columns: dict[str, str]) -> None:
        """`columns` has the column of each date property. A wiki that does not tell gives none."""
        self._columns = {column_key(name): column for name, column in columns.items()}
        values = "||".join(f"Property:{name}" for name in columns)
        query = f"[[Has improper value for::{values}]]"
        try:
            await Results(self._api, query, _PRINTOUTS, self._keep).read()
        except* WikiError:
            self.by_title.clear()

    async def _keep(self, results: list[Json]) -> None:
        for result in results:
            subjects, properties, texts = (
                (result["printouts"] or {}).get(f"p{n}") for n in range(3)
            )
            if not (subjects and properties and texts):
                continue
            column = self._columns.get(column_key(bare_title(properties[0])))
            for key, *arguments in filter(None, map(_message, texts)):
                if column and arguments and key.startswith("smw-datavalue-time"):
                    refused = RefusedDate(column, arguments[0], await self._reason(key, arguments))
                    self.by_title.setdefault(str(subjects[0]["fulltext"]), []).append(refused)
                    break

    async def _reason(self, key: str, arguments: Sequence[str]) -> str:
        """In the wiki's own words. Where the message quotes a cause, that says it best."""
        if key == "smw-datavalue-time-invalid" and arguments[1:]:
            return printable(arguments[1])
        if key not in self._messages:
            self._messages[key] = await self._wording(key)
        numbered = {str(number): text for number, text in enumerate(arguments, 1)}
        return printable(re.sub(r"\$(\d)", lambda n: numbered.get(n[1], ""), self._messages[key]))

    async def _wording(self, key: str) -> str:
        with suppress(WikiError, LookupError):
            body = await self._api.call(action="query", meta="allmessages", ammessages=key)
            return str(body["query"]["allmessages"][0]["content"])
        return key


def _message(text: object) -> list[str]:
    """Its key and its arguments, from JSON such as [2, "smw-datavalue-time-invalid", "…"]."""
    try:
        return list(map(str, msgspec.json.decode(str(text), type=list[object])[1:]))
    except msgspec.DecodeError:
        return []
