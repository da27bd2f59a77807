"""Reading the editor's corrections. If that fails, the last good copy stands in."""

from collections.abc import Sequence
from contextlib import aclosing

from msgspec.structs import asdict

from ..config.settings import CorrectionsFile
from ..errors import SourceError, first_of
from ..model import Reason, Unreadable, sentence
from ..model.values import Row, filled
from ..pipes.corrections.rows import CorrectionSheet, SheetRow, read_sheet
from ..pipes.fieldmap import Columns, FieldMap
from ..report.results import finding
from ..sources import SOURCE_TYPES
from ..sources.contract import Context, SourceSettings
from ..sources.deadline import Deadline
from ..sources.downloads import Downloads
from ..store import history, kept_corrections, raw_rows
from ..support.sqlite import Db
from ..support.threads import Threads
from .state import RunState

MOST_CORRECTIONS = 20_000
_COLUMNS = ("source", "id", "field", "value", "was")


async def load_corrections(state: RunState) -> CorrectionSheet:
    """Raises Unreadable if events may be hidden by corrections that cannot be had."""
    plan, file = state.plan, state.plan.config.corrections
    if not file:
        if not state.report.dry_run:
            await state.store.run(kept_corrections.forget)
        return CorrectionSheet()
    kept = await state.store.run(kept_corrections.last_copy)
    if kept and file.path.is_url and plan.options.get("offline"):
        rows = [SheetRow(*row) for row in kept.rows]
    else:
        try:
            rows = await _read(file, state)
        except Exception as error:
            rows = await _instead(file, error, kept, state)
        else:
            if not state.report.dry_run:
                await state.store.run(kept_corrections.keep, rows, plan.now)
    sheet = read_sheet(rows, plan.rules())
    before = read_sheet([SheetRow(*row) for row in kept.rows] if kept else [], plan.rules())
    for source, key in sorted(before.hidden() - sheet.hidden()):
        if await state.store.run(raw_rows.of_event, source, key) is not None:
            state.report.notes.append(
                finding(Reason.NO_LONGER_HIDDEN(key=key, source=source), source, key)
            )
    return sheet


async def _instead(
    file: CorrectionsFile, error: Exception, kept: kept_corrections.KeptRows | None, state: RunState
) -> list[SheetRow]:
    problem = state.describe_failure("reading the corrections", error)
    problem = problem.replace("the events have", "it has")  # the reader takes its rows for events
    if kept:
        state.note([Reason.OLD_CORRECTIONS(date=kept.read_at[:10], error=problem)])
        return [SheetRow(*row) for row in kept.rows]
    is_missing = isinstance(first_of(error), FileNotFoundError)
    if is_missing and not await state.store.run(_is_lost, state):
        state.note([Reason.NO_CORRECTIONS_YET(path=file.path.shown)])
        return []
    raise Unreadable(Reason.WAITS_FOR_CORRECTIONS(error=problem))


def _is_lost(db: Db, state: RunState) -> bool:
    """Whether the public has files that the store knows nothing of."""
    files = filter(None, (output.written() for output in state.plan.outputs.values()))
    return not history.published_sources(db) and any(file.exists() for file in files)


async def _read(file: CorrectionsFile, state: RunState) -> list[SheetRow]:
    """The rows that have a value. One that cannot be read may hide an event, so it fails all."""
    settings: SourceSettings = SOURCE_TYPES["table"](**asdict(file))
    table = _field_map(settings)
    found: list[SheetRow] = []

    async def take(rows: Sequence[Row]) -> None:
        for record in map(table.record, rows):
            for note in filter(None, (record.problem, *record.remarks)):
                raise SourceError(f"{file.path.shown}: {sentence(note.in_row(record.row_number))}")
            if filled(record["value"]):
                cells = {name: record[name] for name in _COLUMNS}
                found.append(SheetRow(**cells, number=record.row_number or 0))
        if len(found) > MOST_CORRECTIONS:
            raise SourceError(f"{file.path.shown}: the limit is {MOST_CORRECTIONS:,} corrections")

    with Threads() as thread:
        http, deadline = state.http.for_a_source(None), Deadline()
        context = Context(
            maps={"events": table},
            zone=state.plan.config.timezone,
            http=http,
            downloads=Downloads(http, thread, deadline),
            deadline=deadline,
            thread=thread,
            workers=state.workers,
            scanned=lambda _: None,
            was_published=False,
        )
        async with (
            deadline.within(settings.patience()),
            aclosing(await thread.run(settings.reader, context)) as reader,
        ):
            await reader.read(take)
    if context.notes:  # another sheet has corrections too
        raise SourceError(f"{file.path.shown}: {sentence(context.notes[0])}")
    return found


def _field_map(settings: SourceSettings) -> FieldMap:
    mapped = settings.mapped("events", {name: [name] for name in _COLUMNS})
    return FieldMap(
        kind="events",
        fields={name: Columns(tuple(columns)) for name, columns in mapped.items()},
        translated={},
        flat_place={},
        extras=(),
        markup="text",
        separator=None,
    )
