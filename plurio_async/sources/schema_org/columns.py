"""The columns of the rows that the reader sends."""

from ...pipes.fieldmap import supplied
from ..mapping import PROBLEM, REMARKS

_FIELDS = (
    *("id", "title", "subtitle", "description", "start", "end", "hours", "recurrence", "status"),
    *("place", "place_address", "place_street", "place_postcode", "place_city", "place_country"),
    *("place_latitude", "place_longitude", "online_url", "price", "free", "ticket_url", "url"),
    *("ages", "age_min", "age_max", "categories", "organisers", "people"),
    *("pictures", "picture_credit"),
)
"""Those that the reader fills, each in a column of its name."""
COLUMNS = {name: name for name in _FIELDS} | {"problem": PROBLEM, "remarks": REMARKS}
TRANSLATED = {name: supplied(f"{name}s") for name in ("title", "subtitle", "description")}
"""For the texts that name their language."""
FIELD_IN = {column: name for name, column in COLUMNS.items()} | {
    column: f"{name}s" for name, column in TRANSLATED.items()
}
"""What the reader calls the value of each column."""
