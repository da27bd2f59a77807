"""From a wiki's pages to rows, the same for its API and for its dumps."""

from collections.abc import Callable, Iterator, Sequence

from ..model import Kind, Note
from ..model.values import Row, Value, filled
from ..pipes.fieldmap import FieldMap, is_supplied, supplied
from ..pipes.fields import REFERENCES
from .contract import Mapped
from .mapping import LINK_BASE, PROBLEM

PAGE_ID, PAGE_TITLE = map(supplied, ("page id", "page title"))
_DATES = ("start", "start_time", "end", "end_time", "recurrence")


def page_columns(kind: Kind) -> Mapped:
    """The fields that every page has."""
    return {
        "id": [PAGE_ID],
        "title" if kind == "events" else "name": [PAGE_TITLE],
        "link_base": [LINK_BASE],
        "problem": [PROBLEM],
    }


def page_row(
    table: FieldMap,
    page_id: int | str | None,
    title: str,
    shown: str,
    link_base: str,
    value: Callable[[str], Value],
    problem: Note | None = None,
) -> Row:
    """A subobject, titled "Page#name", shares its page's id. A named one adds its name."""
    page, _, name = title.partition("#")
    name = "" if name[:1] in ("_", " ") else name.replace("_", " ")
    own = {
        PAGE_ID: page_id and (f"{page_id}#{name}" if name else page_id),
        PAGE_TITLE: shown or (f"{page}: {name}" if name else page),
        LINK_BASE: link_base,
        PROBLEM: problem,
    }
    return tuple([own[column] if column in own else value(column) for column in table.columns])


def with_series(table: FieldMap, page: Row, dates: Sequence[Row]) -> Iterator[Row]:
    """A recurring event as repeated rows: the page's values, with those of each of its dates."""
    if filled(table.getters["start"](page)) or not dates:
        yield page
    schedule = table.positions(*_DATES)
    for date in dates:
        yield tuple(
            own
            if n in schedule or (filled(own) and not is_supplied(table.columns[n]))
            else inherited
            for n, (inherited, own) in enumerate(zip(page, date, strict=True))
        )


def looked_up(table: FieldMap, maps: dict[Kind, FieldMap]) -> set[str]:
    """The columns whose pages are looked up. Of any other page, only its name is wanted."""
    fields = [field for field, kind in REFERENCES.items() if kind in maps or kind == "pictures"]
    return {table.columns[n] for n in table.positions(*fields)}
