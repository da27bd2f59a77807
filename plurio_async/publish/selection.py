"""Which of the published events one output draws on."""

from collections.abc import Sequence

from msgspec import Struct

from ..model import Event
from ..model.values import name_key
from ..outputs.rendering import in_categories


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

    def takes(self, event: Event) -> bool:
        return event.source in self.sources and in_categories(event.categories, self.categories)

    def is_within(self, other: "Selection") -> bool:
        """Whether the other takes every event that this one takes."""
        if other.categories and not self.categories:
            return False
        in_its_categories = not other.categories or set(self.categories) <= set(other.categories)
        return in_its_categories and set(self.sources) <= set(other.sources)
