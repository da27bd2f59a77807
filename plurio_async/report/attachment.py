"""The mail's attachment: the open problems, as a sheet of corrections that lacks only its values.

It is a workbook whose cells are text, since Excel changes ids, postcodes and dates in a CSV file.
It also has the corrections in force, so that it can be saved in their place.
"""

import io
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import xlsxwriter

from ..model import Reason, causes
from ..model.values import as_text, filled, key_of, name_key
from ..pipes.corrections.rows import CorrectionSheet, SheetRow
from ..pipes.corrections.was import as_was
from ..support.stopping import checkpoint
from .items import item_of
from .language import Translator
from .news import News, Problem
from .phrases import Phrase
from .pointers import Pointer, Pointers

CONTENT_TYPE = "application", "vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MOST_PROBLEMS = 10_000


class _SheetLine(NamedTuple):
    source: str
    id: str
    field: str = ""
    value: str = ""
    was: str = ""
    event: str = ""
    date: str = ""
    problem: str = ""
    remedy: str = ""
    where: str = ""
    state: str = ""


_WIDTHS = (12, 18, 14, 28, 28, 34, 12, 70, 44, 34, 12)
_VALUE = _SheetLine._fields.index("value")


def workbook(news: News, sheet: CorrectionSheet, pointers: Pointers, say: Translator) -> bytes:
    explaining = (
        Phrase.EVENT,
        Phrase.DATE,
        Phrase.PROBLEM,
        Phrase.REMEDY,
        Phrase.WHERE,
        Phrase.STATE,
    )
    headings = [*_SheetLine._fields[: -len(explaining)], *map(say, explaining)]
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        page = book.add_worksheet("corrections")
        text = {"num_format": "@", "valign": "top", "text_wrap": True}
        plain, bold = book.add_format(text), book.add_format(text | {"bold": True, "bottom": 1})
        to_fill = book.add_format(
            text | {"bg_color": "#FFF6D5", "border": 1, "border_color": "#DDDDDD"}
        )
        for column, (heading, width) in enumerate(zip(headings, _WIDTHS, strict=True)):
            page.set_column(column, column, width, to_fill if column == _VALUE else plain)
            page.write_string(0, column, heading, bold)
        row = 0
        for row, line in enumerate(_lines(news, sheet, pointers, say), 1):
            checkpoint()
            for column, cell in enumerate(line):
                if cell:
                    page.write_string(row, column, cell)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, row, len(headings) - 1)
        page.ignore_errors({"number_stored_as_text": "A:E", "two_digit_text_year": "A:E"})
    return content.getvalue()


def _lines(
    news: News, sheet: CorrectionSheet, pointers: Pointers, say: Translator
) -> list[_SheetLine]:
    """New problems, known ones, and then the corrections, which keep their order."""
    ours = [
        row for row in sheet.rows if name_key(news.source) in ("", name_key(key_of(row.source)))
    ]
    standing = {row.number: _as_it_stands(row, say) for row in ours}
    corrected = {_target(line): number for number, line in standing.items()}
    open_lines: dict[object, _SheetLine] = {}
    each = chain(
        ((one, Phrase.IS_NEW) for one in news.new), ((one, Phrase.IS_KNOWN) for one in news.known)
    )
    for problem, state in islice(each, MOST_PROBLEMS):
        note = problem.finding.note
        for line in _of_a_problem(problem, pointers.to(problem.finding), say(state), say):
            is_on_a_row = note.code == Reason.CORRECTION_UNUSED.name
            number = dict(note.arguments)["line"] if is_on_a_row else corrected.get(_target(line))
            if isinstance(number, int) and number in standing:
                standing[number] = _explained(standing[number], line)
            else:
                open_lines.setdefault(_target(line) if line.field else line, line)
    return [*open_lines.values(), *standing.values()]


def _target(line: _SheetLine) -> tuple[str, ...]:
    return tuple(map(name_key, (line.source, line.id, line.field, line.was)))


def _as_it_stands(row: SheetRow, say: Translator) -> _SheetLine:
    source, key, field = map(key_of, (row.source, row.id, row.field))
    return _SheetLine(
        source, key, field, as_text(row.value), as_text(row.was), state=say(Phrase.IS_CORRECTED)
    )


def _explained(correction: _SheetLine, by: _SheetLine) -> _SheetLine:
    source, key, field, value, was, *_ = correction
    return by._replace(source=source, id=key, field=field, value=value, was=was)


def _of_a_problem(
    problem: Problem, pointers: Sequence[Pointer], state: str, say: Translator
) -> Iterator[_SheetLine]:
    one = problem.finding
    each: Sequence[Pointer | None] = pointers or [None]
    for pointer in each:
        item = item_of(problem, pointer, say)
        line = _SheetLine(
            source=one.source or "",
            id=pointer.id if pointer else one.id or "",
            event=one.title or "",
            date=one.date or "",
            problem=say(Phrase.LABELLED, label=item.mark, text=item.reason)
            if item.mark
            else item.reason,
            remedy=item.remedy,
            where=f"{item.where} {item.link}".strip(),
            state=state,
        )
        if pointer and pointer.spot:
            was = as_was(pointer.value) if filled(pointer.value) else say(Phrase.EMPTY)
            is_for_hiding = one.cause == causes.NOT_HIDDEN  # which is not to lapse
            line = line._replace(field=str(pointer.spot), was="" if is_for_hiding else was)
        yield line
