"""What becomes of an event in one output because another source has it too."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from ..model import Event, Note, Occurrence, Reason
from ..outputs.rendering import Harm
from ..pipes.by_date import put_dates
from ..pipes.overlap import NamedDates
from .duplicates import Copy

RecordKey = tuple[str, str]
"""A source, and a key in it."""


class Amendment(Struct, omit_defaults=True):
    off: list[Occurrence] = []
    """Dates that another copy cancels or postpones, with that status."""
    disagreement: Note | None = None
    instead: Note | None = None
    """Names the copy that the output has in its place."""

    instead_id: str | None = None

    def applied_to(self, event: Event) -> Event:
        if not self.off or event.cancelled:
            return event
        dates, off = list(event.schedule), list(event.cancelled_dates)
        for status in ("postponed", "cancelled"):
            named, dates = NamedDates(one for one in self.off if one.status == status).overlap(
                dates
            )
            off += (replace(one, status=status) for one in named)
        put_dates(event, dates + off)
        return event


Amendments = dict[RecordKey, Amendment]


def amend(
    copies: Iterable[Copy],
    takes: Callable[[Event], bool],
    harm: Callable[[Event], Harm] = lambda _: Harm.NONE,
) -> Amendments:
    """`takes` and `harm` are the output's. A cancellation counts even from a copy that it lacks."""
    found: Amendments = {}

    def of(copy: Copy) -> Iterator[Amendment]:
        return (found.setdefault((copy.event.source, key), Amendment()) for key in copy.keys)

    for copy in copies:
        for earlier in copy.earlier:
            for one, other in ((copy, earlier), (earlier, copy)):
                for amendment in of(one) if (off := _called_off(one, other)) else ():
                    amendment.off += off
                    amendment.disagreement = _naming(other, Reason.SOURCES_DISAGREE)
            if not (takes(copy.event) and takes(earlier.event)):
                continue
            ranked = _better_first(earlier, copy, harm)
            for amendment in of(ranked[1]) if ranked else ():
                if not amendment.instead:
                    amendment.instead = _naming(ranked[0], Reason.DUPLICATE)
                    amendment.instead_id = ranked[0].event.id
    return found


def _naming(copy: Copy, reason: Reason) -> Note:
    return reason(key=copy.event.key, source=copy.event.source)


def _called_off(copy: Copy, by: Copy) -> list[Occurrence]:
    """The dates that take place in the one, and not in the other."""
    if copy.event.cancelled or not (by.event.cancelled or by.event.cancelled_dates):
        return []
    dates = (replace(one, status=by.event.on(one).status) for one in by.event.dates)
    off = [one for one in dates if not one.takes_place and one.last >= by.today]
    return off if NamedDates(off).overlap(copy.event.schedule).inside else []


def _better_first(earlier: Copy, later: Copy, harm: Callable[[Event], Harm]) -> list[Copy]:
    """Empty if the output needs both, since dropping either would lose dates."""
    harmed, earlier_starts, later_starts = harm(earlier.event), earlier.starts(), later.starts()
    if harm(later.event) < harmed:
        if earlier_starts <= later_starts:
            return [later, earlier]
        if harmed is Harm.LEFT_OUT:
            return []
    return [earlier, later] if later_starts <= earlier_starts else []
