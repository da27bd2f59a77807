"""PostgreSQL's types."""

import pytest

from tests.support import needs_driver, postgres
from tests.support.site import causes
from tests.support.sql import facts, only_events, reasons, select

pytestmark = needs_driver("PostgreSQL Unicode")


def each(*expressions):
    """A row for each, with the columns n and v."""
    rows = ", ".join(f"({n}, {sql})" for n, sql in enumerate(expressions, 1))
    return f"FROM (VALUES {rows}) AS cases (n, v)"


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
def test_infinity_is_never_a_date(site, pg, kind):
    rows = f"""FROM (VALUES (1, {kind} 'infinity', NULL::{kind}), (2, '-infinity', NULL),
        (3, '2031-05-10', 'infinity'), (4, '2031-05-10', '-infinity'),
        (5, '2031-05-10', '9999-12-31')) AS cases (n, a, b)"""
    report = select(site, pg, rows, id="n", start="a", end="b")
    assert facts(site, "dates") == dict.fromkeys("345", "2031-05-10")
    assert causes(report.omitted) == ["no readable start"] * 2
    assert causes(report.notes).count("unreadable end") == 3


def test_times_of_day(site, pg):
    select(site, pg, each("time '24:00'", "'22:15:00.5'"), id="n", start_time="'19h'", end_time="v")
    assert facts(site, "dates") == {"1": "2031-05-10 19:00–00:00", "2": "2031-05-10 19:00–22:15"}


def test_an_interval_as_a_time_of_day(site, pg):
    report = select(site, pg, each("interval '19 h'", "'-1 h'"), id="n", start_time="v")
    assert facts(site, "dates") == {"1": "2031-05-10 19:00"}
    assert reasons(report.omitted) == [
        'Its cell under "the_start_time" holds "-01:00:00", which is not a time of day.'
    ]


@pytest.fixture(scope="module")
def own_types(pg):
    postgres.execute(pg, "CREATE DOMAIN tags AS text[]", "CREATE TYPE sort AS ENUM ('{a,b}')")


@pytest.mark.usefixtures("own_types")
@pytest.mark.parametrize(
    ("expression", "categories"),
    [
        (r"""ARRAY['a,b', '"c"', NULL, 'NULL', 'é\{']""", ["a,b", '"c"', "NULL", "é\\{"]),
        ("'[0:1][1:2]={{1,2},{3,NULL}}'::int[]", ["1", "2", "3"]),
        ("'{}'::text[]", []),
        ("'{a,b}'::tags", ["a", "b"]),
        ("'{a,b}'::text", ["{a,b}"]),
        ("'{a,b}'::sort", ["{a,b}"]),
        ("""'["a", "b", null]'::jsonb""", ["a", "b"]),
        ("""'"a"'::json""", ["a"]),
    ],
)
def test_several_values(site, pg, expression, categories):
    select(site, pg, "-- a comment\n;", categories=expression)
    assert sorted(site.events()["1"].categories) == sorted(categories)


@pytest.mark.parametrize(
    ("expression", "dates"),
    [
        ("ARRAY[date '2031-05-10', NULL, 'infinity', '2031-05-12']", "2031-05-10; 2031-05-12"),
        ("ARRAY[timestamptz '2031-05-10 10:00Z']", "2031-05-10 12:00"),
        ("daterange('2031-05-10', '2031-05-13')", "2031-05-10 to 2031-05-12"),
        ("tsrange('2031-05-10', '2031-05-13')", "2031-05-10 to 2031-05-12"),
        ("tsrange('2031-05-10 20:00', '2031-05-11')", "2031-05-10 20:00–00:00"),
        ("tstzrange('2031-05-10 10:00Z', '2031-05-10 12:00Z')", "2031-05-10 12:00–14:00"),
        (
            """'[{"begin": "2031-05-10T10:00", "end": "2031-05-10T12:00"}]'::jsonb""",
            "2031-05-10 10:00–12:00",
        ),
    ],
)
def test_dates_in_one_cell(site, pg, expression, dates):
    select(site, pg, start=expression)
    assert facts(site, "dates") == {"1": dates}


def test_numbers(site, pg):
    rows = each("int4range(6, 13)", "int4range(18, NULL)")
    select(site, pg, rows, id="100000000000000000000.00 + n", ages="v", price="1234.5::money")
    assert facts(site, "ages") == {str(10**20 + 1): "6–12", str(10**20 + 2): "18+"}
    assert set(facts(site, "price").values()) == {"1234.50 €"}


def test_a_point_does_not_say_which_is_the_latitude(site, pg):
    report = select(site, pg, place="'Haus'", place_coordinates="point(6.13, 49.61)")
    assert site.events()["1"].place.latitude is None
    assert any("x = 6.13, y = 49.61" in reason for reason in reasons(report.notes))


@pytest.mark.parametrize(
    ("bad", "good", "why"),
    [
        (r"'\xff00'::bytea", "'Musée'", "holds binary data, not text"),
        ("""'{"fr": "x"}'::jsonb""", """'"Musée"'""", "is JSON with several parts"),
        ("daterange('2031-05-10', NULL)", "NULL", "lacks a beginning or an end"),
    ],
)
def test_an_unreadable_cell_costs_its_row(site, pg, bad, good, why):
    report = select(site, pg, each(bad, good), id="n", subtitle="v")
    assert facts(site, "subtitle") == {"2": None if good == "NULL" else "Musée"}
    assert causes(report.omitted) == ["unreadable database value"]
    assert why in report.omitted[0].reason


def test_a_column_that_is_not_mapped_costs_nothing(site, pg):
    assert select(site, pg, r", time '24:00', '\xff'::bytea, daterange(NULL, NULL)").exported == 1


def test_an_array_of_unknown_type_is_not_taken_for_text(site, pg):
    query = (
        f"SET search_path = public; SELECT n, 'T' t, '2031-05-10' s, v {each('ARRAY[1]', 'NULL')}"
    )
    only_events(site, pg, query, id="n", title="t", start="s", categories="v")
    assert "one SELECT" in site.run().omitted[0].reason
    assert list(site.events()) == ["2"]


def test_text_that_is_longer_than_a_buffer(site, pg):
    lengths = [*range(2**16 - 3, 2**16 + 2), 2**17 - 2, 3]
    select(site, pg, each(*lengths), id="v", description="'😀' || repeat('a', v - 4)")
    assert facts(site, "description (en)") == {str(n): "😀" + "a" * (n - 4) for n in lengths}


def test_text_does_not_depend_on_our_locale(site, pg, monkeypatch):
    monkeypatch.setenv("PGCLIENTENCODING", "LATIN1")
    select(site, pg, title="'Musée 😀'", categories="ARRAY['é😀']")
    assert (facts(site, "title"), facts(site, "categories")) == ({"1": "Musée 😀"}, {"1": "é😀"})


@pytest.mark.parametrize(
    ("encoding", "stored", "title"),
    [("SQL_ASCII", r"\xc3\xa9 \xe9", "é \ufffd"), ("WIN1251", r"\xe9", "й")],
)
def test_a_database_in_another_encoding(site, pg, encoding, stored, title):
    name = encoding.lower()
    postgres.execute(pg, f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    select(site, pg.replace("=postgres;", f"={name};"), title=f"E'{stored}'")
    assert facts(site, "title") == {"1": title}


def test_an_error_among_the_rows_fails_the_source(site, pg):
    query = "SELECT n, 'T' t, '2031-05-10' s, 1 / (2100 - n) FROM generate_series(1, 3000) n"
    only_events(site, pg, query, id="n", title="t", start="s")
    assert "division by zero" in site.run().sources[0].error
