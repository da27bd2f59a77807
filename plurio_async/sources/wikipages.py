"""From a wiki's pages to rows, the same for its API and for its dumps."""

from collections.abc import Callable, Iterator, Sequence

from .. import causes
from ..config.fields import LINK_BASE, PAGE_ID, PAGE_TITLE, REFERENCES, Layout
from ..model import Kind, Note
from ..values import Row, Value, filled

_DATES = ("start", "start_time", "end", "end_time", "recurrence")


def page_row(
    layout: Layout,
    page_id: int | str | None,
    title: str,
    shown: str,
    link_base: str,
    value: Callable[[str], Value],
) -> Row:
    """A subobject, titled "Page#name", shares its page's id. A named one adds its name."""
    page, _, name = title.partition("#")
    name = "" if name[:1] in ("_", " ") else name.replace("_", " ")
    own = {
        PAGE_ID: page_id and (f"{page_id}#{name}" if name else page_id),
        PAGE_TITLE: shown or (f"{page}: {name}" if name else page),
        LINK_BASE: link_base,
    }
    return tuple([own[column] if column in own else value(column) for column in layout.columns])


def with_series(layout: Layout, page: Row, dates: Sequence[Row]) -> Iterator[Row]:
    """A recurring event as repeated rows: the page's values, with those of each of its dates."""
    (start,) = layout.column("start", [page])
    if filled(start) or not dates:
        yield page
    schedule = layout.positions(*_DATES)
    for date in dates:
        yield tuple(
            own if n in schedule or (filled(own) and layout.columns[n][0] != "\0") else inherited
            for n, (inherited, own) in enumerate(zip(page, date, strict=True))
        )


def looked_up(layout: Layout, layouts: dict[Kind, Layout]) -> set[str]:
    """The columns whose pages are looked up. Of any other page, only its name is wanted."""
    fields = [field for field, kind in REFERENCES.items() if kind in layouts or kind == "pictures"]
    return {layout.columns[n] for n in layout.positions(*fields)}


def unused_property(name: str) -> Note:
    return Note(causes.UNUSED_PROPERTY, f'No page has the property "{name}".')
