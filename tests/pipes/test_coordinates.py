import pytest

from plurio_async.model import Reason, Record
from plurio_async.model.values import excerpt
from plurio_async.pipes.coordinates import read_coordinates


@pytest.mark.parametrize(
    "value",
    [
        "49.61, -6.125",
        "49.61,-6.125",
        "49,61; -6,125",
        "49,61, -6,125",
        "49,61 −6,125",
        "(49.61 -6.125)",
        (49.61, "-6,125"),
        "geo:49.61,-6.125;u=35",
        "POINT(-6.125 49.61)",
        "SRID=4326;POINT (-6.125 49.61)",
        '{"type": "Point", "coordinates": [-6.125, 49.61]}',
        {"type": "Feature", "geometry": {"type": "Point", "coordinates": [-6.125, 49.61, 300]}},
        {"lon": -6.125, "lat": 49.61},
        "49° 36' 36.00\" N, 6° 7' 30.00\" W",
        "49°36′36″N 6°7′30″W",
        "49° 36.6' N, 6° 7.5' W",
        "49.61° N, 6.125° W",
        "W 6.125 N 49.61",
    ],
)
def test_forms(value):
    notes = []
    assert (read_coordinates(Record({"coordinates": value}), notes), notes) == ((49.61, -6.125), [])


@pytest.mark.parametrize(
    "value",
    [
        "91.5, 6.1",
        "49.6, 181",
        "49,6",
        "49,61,6",
        "49.6 N, 6.1 N",
        "49.6 N, 6.1 O",
        "-49.6 S, 6.1 E",
        "49° 61' N, 6° 7' E",
        "[6.1, 49.6]",
        "POINT(77000 75000)",
        '{"type": "LineString", "coordinates": [[6, 49], [7, 50]]}',
        "nan, nan",
    ],
)
def test_what_is_out_of_range_or_ambiguous_is_left_out(value):
    notes = []
    assert read_coordinates(Record({"coordinates": value}), notes) is None
    assert notes == [Reason.COORDINATES_UNREADABLE(value=excerpt(value))]


@pytest.mark.parametrize(
    ("fields", "point", "faults"),
    [
        ({"latitude": "49,61", "longitude": 6.125}, (49.61, 6.125), 0),
        ({"latitude": 51.5, "longitude": 0}, (51.5, 0), 0),
        ({"latitude": 0, "longitude": "0.0"}, None, 0),
        ({"coordinates": "0,0"}, None, 0),
        ({"latitude": " ", "longitude": None, "coordinates": "49.61, 6.125"}, (49.61, 6.125), 0),
        ({"latitude": 49.61}, None, 1),
    ],
)
def test_fields(fields, point, faults):
    notes = []
    assert (read_coordinates(Record(fields), notes), len(notes)) == (point, faults)
