"""Making the pending work of the sources that were read to their end the published data."""

from collections.abc import Sequence

from ..errors import Held
from ..model import Note, Reason
from ..pipes.rules import Rules
from ..store import history, lookups, losses, pending, records
from ..store.db import transaction
from ..store.published import fetched_at
from ..support.sqlite import Db
from .edits import record_edits
from .guard import Guarded, Judge


class Promotion:
    """Of one run's sources. The work of one that is held is kept for the next run."""

    def __init__(self, db: Db, run: int, judge: Judge, fetched: bool) -> None:
        self._db, self._run, self._judge, self._fetched = db, run, judge, fetched
        self.held: dict[str, Guarded] = {}
        """Why, by source. That includes sources that are no longer configured."""
        self.notes: dict[str, list[Note]] = {}

    def publish(self, harvested: Sequence[Rules], remaining: Sequence[str]) -> None:
        """Sources that the store knows, and that are not among the `remaining`, are retired."""
        db = self._db
        published = history.published_sources(db)
        newcomers = [rules for rules in harvested if rules.source not in published]
        for rules in harvested:
            if rules.source in published:
                self._promote(rules)
        unconfigured = sorted(set(history.known_sources(db)) - set(remaining))
        try:
            # A newcomer may be one of those under another name, so it waits with them.
            with transaction(db):
                for rules in newcomers:
                    self._promote(rules)
                if self._retire(unconfigured, remaining) and newcomers:
                    raise Held
        except Held:
            former = self._retire(unconfigured, remaining)[0]
            for rules in newcomers:
                self.held[rules.source] = Guarded(Reason.MAY_BE_RENAMED(source=former))
        for rules in harvested:
            pending.discard(db, rules.source, keep_seen=True)

    def _promote(self, rules: Rules) -> None:
        db, source, now = self._db, rules.source, self._judge.now
        records.compare(db, source)
        judge = self._judge.not_before(fetched_at(db, source))
        loss = losses.of_source(db, source, judge.now)
        if renumbered := losses.renumbered(db):
            self.notes[source] = [Reason.IDS_CHANGED(count=renumbered)]
        try:
            judge.source(db, source, loss)
        except Guarded as hold:
            self.held[source] = hold
            return
        record_edits(db, rules, self._run, now)
        records.publish(db, source, self._run, now)
        lookups.publish(db, source, now)
        columns = {kind: table.columns for kind, table in rules.maps.items()}
        records.describe_source(db, source, columns, now, self._fetched)

    def _retire(self, sources: Sequence[str], remaining: Sequence[str]) -> list[str]:
        """Returns those that are held."""
        db, now = self._db, self._judge.now
        for source in sources:
            try:
                self._judge.source(db, source, losses.of_retiring(db, source, remaining, now))
                history.retire(db, source, self._run, now)
            except Guarded as hold:
                self.held[source] = Guarded(Reason.NO_LONGER_CONFIGURED(why=hold.why))
        return [source for source in sources if source in self.held]
