"""The shrink guard, which holds a source or an output that would suddenly lose many events."""

from datetime import datetime

from ..config.settings import Guard
from ..errors import Held
from ..model import Reason, sentence
from ..store import last_delivery
from ..store.records import Loss
from ..support.sqlite import Db

_FORCE = "If that is right, run with --force."


def guard_source(loss: Loss, guard: Guard) -> None:
    """Raises Held."""
    if not guard.trips(loss.lost, loss.upcoming):
        return
    if loss.renumbered:
        why = sentence(Reason.IDS_CHANGED(count=loss.renumbered))
    elif loss.example:
        why = f"For one of them: {sentence(loss.example)}"
    else:
        why = "They are no longer in the source, or now lie in the past."
    raise Held(f"{loss.lost} of its {loss.upcoming} upcoming events would be lost. {why} {_FORCE}")


def guard_output(db: Db, output: str, now: datetime, guard: Guard) -> None:
    """Once its parts are up to date. Raises Held."""
    for setback in last_delivery.setbacks(db, output, now):
        if guard.trips(setback.events, setback.of_upcoming):
            raise Held(
                f"{setback.events} of the {setback.of_upcoming} upcoming events of "
                f"{setback.source} would be left out or moved to the common place. "
                f"For one of them: {sentence(setback.example[0])} {_FORCE}"
            )
