"""The shrink guard, which holds a source or an output that would cost the public many events."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ..config.settings import Guard
from ..errors import Held
from ..model import Note, Reason, sentence
from ..store import last_delivery, losses
from ..store.losses import Loss, Subject
from ..support.sqlite import Db


class Guarded(Held):
    """A hold that --force releases."""

    def __init__(self, why: Note) -> None:
        self.why, self.note = why, Reason.UNLESS_FORCED(why=why)
        super().__init__(sentence(self.note))


@dataclass(frozen=True)
class Judge:
    """The guard of one run. Its methods raise Held."""

    limits: Guard
    now: datetime
    force: bool
    ahead: bool
    """Whether `now` is later than the clock."""

    def not_before(self, published_at: str | None) -> "Judge":
        """A run at a past time must not replace what is upcoming now with what was then."""
        if self.ahead or not published_at:
            return self
        then = datetime.fromisoformat(published_at).astimezone(self.now.tzinfo)
        return replace(self, now=then) if self.now < then <= datetime.now(UTC) else self

    def source(self, db: Db, source: str, loss: Loss) -> None:
        self._judge(db, Subject("source", source), loss)

    def output(self, db: Db, output: str) -> None:
        """Once its parts are up to date."""
        if self.force:
            return
        loss = losses.of_output(db, output, self.now)
        self._keep_held(db, output, loss)
        for source, own in losses.by_source(db, output, self.now).items():
            if self._is_sudden(own) or self._leaves_none(own, own):
                assert own.why
                raise Guarded(
                    Reason.WOULD_LOSE_OF_A_SOURCE(
                        count=own.events, total=own.of_upcoming, source=source, why=own.why
                    )
                )
        self._judge(db, Subject("output", output), loss)

    def strangers(self, loss: Loss, all_were_read: bool) -> None:
        """For what a portal has of ours, but the store has no memory of."""
        doubtful = not all_were_read or self._is_sudden(loss) or self._leaves_none(loss, loss)
        if loss.events and doubtful and not self.force:
            raise Guarded(Reason.STRANGERS_THERE(count=loss.events))

    def _judge(self, db: Db, subject: Subject, tonight: Loss) -> None:
        if self.force:
            losses.forget(db, subject)
            return
        if tonight.events:
            recent = losses.with_recent(db, subject, tonight, self.now)
            if hold := self._hold_for(tonight, recent):
                losses.keep_counting(db, subject, self.now)
                raise hold
        losses.let_pass(db, subject, tonight, self.now)

    def _hold_for(self, tonight: Loss, recent: Loss) -> Held | None:
        if self._is_sudden(tonight) or self._leaves_none(tonight, recent):
            return _held(tonight, Reason.WOULD_LOSE)
        if self._is_above(recent, max(self.limits.percent, 50)):
            return _held(recent, Reason.WOULD_LOSE_LATELY)
        return None

    def _is_above(self, loss: Loss, percent: float) -> bool:
        return loss.events > self.limits.events and loss.events * 100 > percent * loss.of_upcoming

    def _is_sudden(self, tonight: Loss) -> bool:
        return self._is_above(tonight, self.limits.percent)

    def _leaves_none(self, tonight: Loss, recent: Loss) -> bool:
        """Half as many events then suffice."""
        none_left = tonight.events == tonight.of_upcoming and self.limits.percent < 100
        counted = tonight if tonight.others_arrive else recent
        return none_left and counted.events > self.limits.events / 2

    def _keep_held(self, db: Db, output: str, loss: Loss) -> None:
        """A held file cannot be made again, so a pretended time must not be what releases it."""
        if self.ahead and last_delivery.is_held(db, output):
            upcoming = losses.public_count(db, output, self.now)
            if not upcoming:
                raise Guarded(Reason.HELD_BEFORE())
            if loss.events * 100 > self.limits.percent * upcoming:
                raise _held(loss._replace(of_upcoming=upcoming), Reason.WOULD_LOSE)


def _held(loss: Loss, reason: Reason) -> Held:
    assert loss.why
    return Guarded(reason(count=loss.events, total=loss.of_upcoming, why=loss.why))
