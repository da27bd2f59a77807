"""MariaDB's types and time zones."""

import asyncio
from itertools import count

import pytest

import plurio_async
from tests.support import mariadb, needs_driver
from tests.support.postgres import execute
from tests.support.site import causes
from tests.support.sql import facts, only_events, reasons, select

pytestmark = needs_driver("MariaDB Unicode")

NUMBERS = count()


def table(connection, columns, *rows):
    """Written in UTC. Returns a FROM clause. The column n numbers the rows."""
    name = f"t{next(NUMBERS)}"
    values = ", ".join(f"({n}, {row})" for n, row in enumerate(rows, 1))
    execute(
        mariadb.as_owner(connection),
        "SET sql_mode = '', time_zone = '+00:00'",
        f"CREATE TABLE {name} (n INT, {columns})",
        f"INSERT INTO {name} VALUES {values}",
    )
    return f"FROM {name}"


def test_types(site, maria):
    columns = """big BIGINT UNSIGNED, name VARCHAR(9) CHARSET latin1, shown BIT(1), tags SET('a',
        'b', 'c'), more JSON, kind ENUM('é,😀'), cost DECIMAL(6, 3), made YEAR, spot POINT"""
    rest = """'Musée €', {}, 'a,c', '["x", "y"]', 'é,😀', 1.25, 2031, POINT(6, 49)"""
    rows = table(maria, columns, f"{2**64 - 1}, {rest.format(1)}", f"2, {rest.format(0)}")
    fields = {"id": "big", "title": "name", "published": "shown", "categories": "tags"}
    fields |= {"organisers": "more", "subtitle": "kind", "price": "cost", "place": "made"}
    report = select(site, maria, f", spot {rows}", description="REPEAT('a😀', 50000)", **fields)
    assert report.sources[0].unpublished == 1
    event = site.events()[str(2**64 - 1)]
    assert (event.title, event.subtitle, event.place.name) == ("Musée €", "é,😀", "2031")
    assert list(event.categories) == ["a", "c"]
    assert [one.name for one in event.organisers] == ["x", "y"]
    assert list(facts(site, "price").values()) == ["1.25 €"]
    assert list(facts(site, "description (en)").values()) == ["a😀" * 50000]


@pytest.mark.parametrize("kind", ["DECIMAL(30)", "INT UNSIGNED", "BIT(40)"])
def test_large_ids_stay_apart(site, maria, kind):
    first = 10**25 if "DECIMAL" in kind else 4 * 10**9
    select(site, maria, table(maria, f"v {kind}", first, first + 1), id="v")
    assert set(site.events()) == {str(first), str(first + 1)}


@pytest.mark.parametrize("kind", ["DATE", "DATETIME"])
def test_dates_with_zeros(site, maria, kind):
    days = "'2031-06-00', NULL", "'0000-00-00', NULL", "'2031-05-10', '2031-06-00'"
    rows = table(maria, f"a {kind}, b {kind}", *days, "'2031-05-10', '0000-00-00'")
    report = select(site, maria, rows, id="n", start="a", end="b")
    assert facts(site, "dates") == {"3": "2031-05-10", "4": "2031-05-10"}
    assert causes(report.omitted) == ["no readable start"] * 2
    assert causes(report.notes).count("unreadable end") == 1


def test_times_beyond_the_day(site, maria):
    rows = table(maria, "v TIME", "'24:00'", "'22:15'", "'24:30'", "'220:00'", "'-21:30'")
    report = select(site, maria, rows, id="n", start_time="'19h'", end_time="v")
    assert facts(site, "dates") == {"1": "2031-05-10 19:00–00:00", "2": "2031-05-10 19:00–22:15"}
    assert ["is not a time of day" in why for why in reasons(report.omitted)] == [True] * 3
    assert select(site, maria, f", v {rows}", id="n").exported == 5


def test_a_geometry_costs_its_row(site, maria):
    report = select(site, maria, table(maria, "v POINT", "POINT(0, 0)", "NULL"), id="n", price="v")
    assert (report.exported, causes(report.omitted)) == (1, ["unreadable database value"])


AROUND_THE_CHANGE = (
    "'2031-03-29 12:30', '2031-03-29 12:30'",
    "'2031-03-30 12:30', '2031-03-30 12:30'",
)
ON_OUR_CLOCK = {"1": "2031-03-29 13:30", "2": "2031-03-30 14:30"}


def test_a_timestamp_is_a_moment_and_a_datetime_is_not(site, maria):
    rows = table(maria, "moment TIMESTAMP, wall DATETIME", *AROUND_THE_CHANGE)
    select(site, maria, rows, id="n", start="moment")
    assert facts(site, "dates") == ON_OUR_CLOCK
    select(site, maria, rows, id="n", start="wall")
    assert facts(site, "dates") == {"1": "2031-03-29 12:30", "2": "2031-03-30 12:30"}


ZONE_TABLES = [
    "INSERT INTO mysql.time_zone VALUES (1, 'N')",
    "INSERT INTO mysql.time_zone_name VALUES ('Europe/Luxembourg', 1)",
    "INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 3600, 0, ''), (1, 1, 7200, 1, '')",
    "INSERT INTO mysql.time_zone_transition VALUES (1, 0, 0), (1, 1932598800, 1)",
]


@pytest.mark.usefixtures("maria")
@pytest.mark.parametrize(("zone", "statements"), [("Europe/Paris", []), ("UTC", ZONE_TABLES)])
def test_a_server_that_knows_our_zone_computes_in_it(site, zone, statements):
    with mariadb.server(zone=zone) as connection:
        execute(mariadb.as_owner(connection), "SELECT 1", *statements)
        rows = table(connection, "moment TIMESTAMP, wall DATETIME", *AROUND_THE_CHANGE)
        select(site, connection, rows, id="n", start="DATE(moment)", start_time="TIME(moment)")
    assert facts(site, "dates") == ON_OUR_CLOCK


def test_several_queries_on_one_connection(site, maria):
    rows = table(maria, "name TEXT", "'Haus'", "'Hof'")
    query = f"SELECT n, 'T' t, '2031-05-10' s {rows}"
    source = only_events(site, maria, query, id="n", title="t", start="s", place="n")
    source["places"] = {"query": f"SELECT * {rows}", "fields": {"id": "n", "name": "name"}}
    site.run()
    assert facts(site, "place") == {"1": "Haus", "2": "Hof"}


def test_text_that_is_longer_than_a_buffer(site, maria):
    lengths = [*range(2**16 - 3, 2**16 + 2), 2**17 - 2, 200_000, 5]
    rows = table(maria, "v INT", *lengths)
    select(site, maria, rows, id="v", description="CONCAT(REPEAT('a', v - 4), '😀')")
    assert facts(site, "description (en)") == {str(n): "a" * (n - 4) + "😀" for n in lengths}


def test_an_error_among_the_rows_fails_the_source(site, maria):
    failing = "IF(seq < 2100, 1, (SELECT seq UNION SELECT 0))"
    query = f"SELECT seq, {failing} t, '2031-05-10' s FROM seq_1_to_3000"
    only_events(site, maria, query, id="seq", title="t", start="s")
    assert "[ma-" in site.run().sources[0].error


async def test_cancelling_stops_the_query_on_the_server(site, maria):
    only_events(site, maria, "SELECT SLEEP(60) AS t", title="t", start="t")

    def sleepers():
        listed = "SELECT 1 FROM information_schema.processlist WHERE state = 'User sleep'"
        return execute(maria, listed)

    run = plurio_async.start(site.config())
    while not sleepers():
        assert not run.done
        await asyncio.sleep(0.02)
    await run.cancel()
    assert not sleepers()
