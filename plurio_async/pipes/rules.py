"""Everything, apart from a record, that decides what the record becomes."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, tzinfo

from ..config.fields import Layout
from ..config.settings import Aliases, SourceSettings
from ..model import Event, Kind


@dataclass(frozen=True, slots=True)
class Rules:
    source: str
    settings: SourceSettings
    layouts: dict[Kind, Layout]
    zone: tzinfo
    today: date
    horizon_days: int
    country: str
    aliases: Aliases
    own_pipes: tuple[Callable[[Event], Event | None], ...] = ()
