"""From a place's row to the entry that events refer to."""

import pytest

from plurio_async.model import Address
from plurio_async.pipes.entries import Found, read_entry
from plurio_async.pipes.fieldmap import Columns, FieldMap
from plurio_async.pipes.rules import Dialect, Rules

FIELDS = ("id", "name", "address", "coordinates")


def field_map(kind, names):
    fields = {name: Columns((name,)) for name in names}
    return FieldMap(
        kind=kind,
        fields=fields,
        translated={},
        flat_place={},
        extras=(),
        markup="text",
        separator=None,
    )


def found(key, *rows, table=True, country=None):
    maps = {"events": field_map("events", ["title"])}
    if table:
        maps["places"] = field_map("places", FIELDS)
    rules = Rules(
        **dict.fromkeys(Rules.__struct_fields__)
        | {"source": "s", "dialect": Dialect(), "maps": maps, "place_id": "{id}"}
        | {"own_country": country}
    )
    return read_entry("places", key, rows, {}, rules)


def test_a_hybrid_row_gives_its_place_and_its_link():
    address = "2 rue Haute, 7520 Mersch; https://meet.example.org/a"
    place, notes, _, online = found("1", (1, "Haus", address, "49.75, 6.1"), country="LU")
    assert place.address == Address("rue Haute", "2", "7520", "Mersch", "LU")
    assert (place.name, place.latitude, place.longitude) == ("Haus", 49.75, 6.1)
    assert (online, notes) == ("https://meet.example.org/a", [])


@pytest.mark.parametrize("rows", [[], [("Online", "Online", None, "49.75, 6.1")]])
def test_online_is_no_place_and_no_fault(rows):
    entry, own_notes, notes_for_events, online = found("Online", *rows)
    assert (entry, [*own_notes, *notes_for_events], online) == (None, [], "")


def test_coordinates_alone_make_no_place():
    assert found('{"coordinates":["49.75, 6.1"]}', table=False) == Found(None, (), [])


def test_the_sources_country_leaves_the_id_alone():
    key = '{"address":["Musterstraße 4, 54290 Trier"]}'
    one, other = (found(key, table=False, country=country).entry for country in (None, "DE"))
    assert (one.id, one.name) == (other.id, other.name)
