"""Everything, apart from a record, that decides what the record becomes."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, tzinfo
from functools import cached_property

from ..config.fields import Layout, layouts
from ..config.settings import Aliases, SourceSettings
from ..model import Event, Kind


@dataclass(frozen=True)
class Rules:
    source: str
    settings: SourceSettings
    language: str
    zone: tzinfo
    today: date
    horizon_days: int
    country: str
    aliases: Aliases
    own_pipes: tuple[Callable[[Event], Event | None], ...] = ()
    passwords: tuple[str, ...] = ()
    """To keep out of what those pipes say."""

    @cached_property
    def layouts(self) -> dict[Kind, Layout]:
        return layouts(self.settings, self.language)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "layouts"}
