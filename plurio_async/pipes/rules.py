"""Everything, apart from a record, that decides what the record becomes."""

from datetime import date
from zoneinfo import ZoneInfo

from msgspec import Struct

from ..model import Kind, Note
from ..support.settings import Language, Settings, Text
from .fieldmap import FieldMap


class Dialect(Struct, frozen=True, kw_only=True):
    """What the values of a type of source mean, where types differ."""

    midnight_is_a_day: bool = False
    """A date at exactly 00:00 is a day without a time."""
    end_may_close_a_series: bool = True
    """Beside a recurrence rule, the end may be that of the last date, not of the first."""
    rows_are_whole: bool = False
    """Each row of an event says all that holds for its date, and takes nothing from others."""
    names_languages: bool = False
    """Any of its texts may name its own language."""
    has_pages: bool = False
    """Its records are pages: each has a title, text is wikitext, and a link may lead nowhere."""


class Addition(Settings, kw_only=True, frozen=True):
    """A paragraph added to descriptions."""

    text: dict[Language, Text]
    link: Text | None = None
    organiser: Text | None = None
    category: Text | None = None


class Alias(Struct, frozen=True):
    """What a person or an organisation is merged into."""

    id: str
    name: str
    """Empty where the configuration gives the id."""


class Rules(Struct, frozen=True, kw_only=True):
    """Stored work is reused while these stay the same, so pipes read no other setting."""

    source: str
    dialect: Dialect
    maps: dict[Kind, FieldMap]
    id_from: list[str] | None
    event_id: str
    place_id: str
    authority: str | None
    additions: list[Addition]
    aliases: dict[Kind, dict[str, Alias]]
    zone: ZoneInfo
    """That of the source's times."""
    published_zone: ZoneInfo
    country: str
    own_country: str | None
    """The source's own setting, which also holds for addresses that name no country."""
    month_first: bool | None
    """None if the configuration does not say: day first, unless the dates cast doubt on that."""
    horizon_days: int


class Reading(Struct, gc=False):
    """What parsers have at hand while they read one record."""

    rules: Rules
    map: FieldMap
    link_base: str
    notes: list[Note]
    _today: date | None = None
    depends_on_today: bool = False
    mentioned: list[int] = []
    """The digests of the entries that the record refers to."""

    def today(self) -> date:
        """Asking for it tells the store that the result holds for this day alone."""
        assert self._today, "only events may depend on the day"
        self.depends_on_today = True
        return self._today
