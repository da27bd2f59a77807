"""The columns that a wiki's pages fill by themselves."""

from ...model import Kind
from ...pipes.fieldmap import supplied
from ..contract import Mapped
from ..mapping import LINK_BASE, PROBLEM, REMARKS

PAGE_ID, PAGE_TITLE, RULE = map(supplied, ("page id", "page title", "rule"))
PAGE = supplied("page")
"""Its full name, as links have it. The title may differ."""
FREE_TEXT = "#text"
"""What users map for a page's prose. No property can have this name."""


def with_page_columns(kind: Kind, configured: Mapped) -> Mapped:
    """The configured fields, with those that every page has."""
    of_every_page = {
        "id": [PAGE_ID],
        "title" if kind == "events" else "name": [PAGE_TITLE],
        "link_base": [LINK_BASE],
        "page": [PAGE],
        "problem": [PROBLEM],
    }
    if kind != "events":
        return of_every_page | configured
    of_events = {"remarks": [REMARKS], "recurrence": [*configured.get("recurrence", ()), RULE]}
    return of_every_page | configured | of_events
