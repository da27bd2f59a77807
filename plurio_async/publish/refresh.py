"""Bringing an output's parts up to date. Only those whose inputs have changed are made again."""

from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from functools import partial

from ..errors import Held
from ..outputs.rendering import Renderer
from ..store.parts import Parts, Recipe
from ..store.published import Snapshot
from ..store.versions import StoredEvents, encode
from ..support.fingerprint import fingerprint
from ..support.packing import digest
from ..support.threads import in_threads
from ..support.workers import Workers
from .amendments import Amendment, Amendments, amend
from .duplicates import Copy, shared_id
from .render import RenderParts, Unrendered
from .selection import Selection

_SHARED_ID = '{} and {} both have the id "{}". After a change of event_id, publish both sources.'


class Refresh:
    """For the outputs of one run."""

    def __init__(
        self, snapshot: Snapshot, copies: list[Copy], run: int, now: datetime, workers: Workers
    ) -> None:
        self._snapshot, self._copies = snapshot, copies
        self.amendments: dict[str, Amendments] = {}
        """Those of each output whose parts it has brought up to date."""
        self._run, self._now, self._workers = run, now, workers

    def parts(
        self, output: str, renderer: Renderer, selection: Selection, progress: Callable[[int], None]
    ) -> Parts:
        """Raises Held if an id would stand twice. `progress` hears how many have been made."""
        if clash := shared_id(self._snapshot, selection.sources):
            raise Held(_SHARED_ID.format(*clash))
        job = RenderParts(renderer, selection.categories, self._now)
        parts = Parts(self._snapshot, output, selection.sources, self._recipe(job), self._now)
        amendments = self.amendments[output] = amend(self._copies, selection.takes, renderer.harm)
        parts.drop_stale((*key, digest(encode(own))) for key, own in amendments.items())
        render = partial(self._workers.call, job)
        made = 0
        pieces = parts.stored_pieces()
        for source in selection.sources:
            batches = (
                Unrendered(events, events.entries.keys() & pieces, _of(events, source, amendments))
                for events in parts.missing(source)
            )
            with closing(in_threads(render, batches, self._workers.count)) as results:
                for rendered in results:
                    parts.save(source, rendered, self._run)
                    pieces.update(rendered.pieces)
                    made += len(rendered.parts)
                    progress(made)
        return parts

    def _recipe(self, job: RenderParts) -> Recipe:
        # An event is shown with another mention of a party than its own if that has a better name.
        entries = self._snapshot.entries
        inputs = (
            type(job.renderer),
            job.renderer,
            job.categories,
            entries.unified,
            entries.aliased,
        )
        return Recipe(fingerprint(*inputs), job.renderer.reads_the_clock)


def _of(events: StoredEvents, source: str, amendments: Amendments) -> dict[str, Amendment]:
    keys = (row.key for row in events.rows) if amendments else ()
    return {key: amendments[source, key] for key in keys if (source, key) in amendments}
