"""Which of the published events one output draws on."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from ..model.values import name_key
from .duplicates import Copy, Duplicates
from .render import in_categories


class Selection(Struct, frozen=True):
    sources: list[str]
    categories: list[str]
    """As `name_key` has them. If there are none, any event will do."""

    @classmethod
    def of(
        cls,
        published: Sequence[str],
        sources: Sequence[str] | None,
        categories: Sequence[str] | None,
    ) -> "Selection":
        """Of the published sources, by `only_sources` and `only_categories`."""
        return cls(
            [source for source in published if sources is None or source in sources],
            sorted(map(name_key, categories or ())),
        )

    def repeats(self, duplicates: Duplicates) -> Iterator[tuple[str, str]]:
        """The source and key of each event that it already gets from an earlier source."""
        for copy, earlier in duplicates.items():
            if self._takes(copy) and any(map(self._takes, earlier)):
                yield copy.source, copy.key

    def _takes(self, copy: Copy) -> bool:
        return copy.source in self.sources and in_categories(copy.categories, self.categories)
