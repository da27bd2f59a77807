import asyncio
import sys
from decimal import Decimal

import pytest

import plurio_async
from plurio_async.model.values import key_of
from plurio_async.report.explain import event_facts
from plurio_async.support.packing import pack, unpack
from plurio_async.support.sqlite import Db
from tests.support import needs_driver, postgres
from tests.support.site import ENDLESS
from tests.support.sql import only_events

needs_postgres, needs_freetds = needs_driver("PostgreSQL Unicode"), needs_driver("FreeTDS")


def test_three_queries_serve_any_number_of_lookups(site, monkeypatch):
    site.add("places", *({"id": n} for n in range(2, 3001)))
    site.add("events", *({"id": n, "place": n} for n in range(1, 3001)))
    statements, connect = [], Db.read_only

    def traced(path):
        (db := connect(path)).set_trace_callback(statements.append)
        return db

    monkeypatch.setattr(Db, "read_only", traced)
    assert site.run().exported == 3000
    assert sum(statement.startswith("SELECT") for statement in statements) == 3


def test_keys_match_across_types_and_case(site):
    site.add(
        "places",
        {"id": "AB ", "name": "Padded"},
        {"id": 2.0, "name": "Real"},
        {"id": 3, "name": "A"},
        {"id": 3, "name": "B"},
    )
    site.add("events", {"id": 1, "place": "ab"}, {"id": 2, "place": "2"}, {"id": 3, "place": 3})
    assert "Several different rows" in site.run().notes[0].reason
    assert [event.place and event.place.name for event in site.events().values()] == [
        "Padded",
        "Real",
        None,
    ]


@pytest.mark.parametrize(
    ("number", "key"),
    [
        ("12.00", "12"),
        ("12.500000000000000000", "12.5"),
        ("1E+3", "1000"),
        ("9007199254740993", "9007199254740993"),
        ("123456789012345678901234567890.00", "123456789012345678901234567890"),
        ("1E+25", "1" + "0" * 25),
        ("2031.00000000000000001", "2031.00000000000000001"),
    ],
)
def test_a_decimal_id_keeps_every_digit(number, key):
    assert key_of(unpack(pack(Decimal(number)))) == key


def test_a_missing_column_is_named(site):
    site.source["events"]["fields"]["price"] = "prise"
    assert site.run().sources[0].error == 'the events have no column "prise". Did you mean "price"?'


def test_the_database_is_only_read(site):
    site.add(id=1)
    site.source["events"]["query"] = "DELETE FROM events RETURNING *"
    assert "readonly" in site.run().sources[0].error
    site.source["connection"] = "typo.db"
    assert site.run().exit_code == 1
    assert not (site.folder / "typo.db").exists()


def test_a_slow_query_is_stopped(site):
    site.add(id=1)
    site.source["timeout"], site.source["events"]["query"] = 0.2, ENDLESS
    assert site.run().sources[0].error == "the events query was stopped at its timeout of 0.2 s"


def test_missing_odbc_names_the_package(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "aioodbc", None)
    site.source["connection"] = "Driver=FreeTDS"
    assert "the package unixodbc" in site.run().sources[0].error


@needs_freetds
def test_a_missing_driver_names_the_package(site):
    site.source["connection"] = "Driver={No Such Driver}"
    assert "install tdsodbc" in site.run().sources[0].error


@needs_postgres
def test_postgres_types(site, pg):
    query = """SELECT 5000000000 AS id, 'Musée 5 €' AS "Intitulé",
        timestamptz '2031-07-01 14:30-03:30' AS start,
        time '22:15' AS closes, 1.250::numeric AS price, repeat('é', 100000) AS text, yes
        FROM (VALUES (true)) v(yes) UNION ALL SELECT 2, 'Hidden', now(), NULL, NULL, NULL, false"""
    fields = {"title": "INTITULÉ", "end_time": "closes", "description": "text", "published": "yes"}
    only_events(site, pg, query, id="id", start="start", price="price", **fields)
    assert site.run().sources[0].unpublished == 1
    facts = event_facts(site.events()["5000000000"])
    assert (facts["title"], facts["dates"], facts["price"]) == (
        "Musée 5 €",
        "2031-07-01 20:00–22:15",
        "1.25 €",
    )
    assert facts["description (en)"] == "é" * 100_000


@needs_postgres
def test_postgres_lookups_beside_streaming_events(site, pg):
    site.add("places", *({"id": str(n)} for n in range(2, 201)))
    site.add("events", *({"id": n, "place": n % 200 + 1} for n in range(3000)))
    site.run()
    from_sqlite = site.xml.read_bytes()
    site.source["connection"] = pg
    site.source["events"] = {
        "query": (
            "SELECT n AS id, 'Atelier' AS title, date '2031-05-10' AS start, "
            "n % 200 + 1 AS place FROM generate_series(0, 2999) n"
        ),
        "fields": {name: name for name in ("id", "title", "start", "place")},
    }
    site.source["places"] = {
        "query": (
            "SELECT n AS id, 'Haus' AS name, '25, rue Münster' AS street, '2160 "
            "Luxembourg' AS city FROM generate_series(1, 200) n ORDER BY 1;"
        ),
        "fields": {name: name for name in ("id", "name", "street", "city")},
    }
    del site.source["people"]
    assert site.run().exit_code == 0
    assert site.xml.read_bytes() == from_sqlite


@needs_postgres
async def test_cancelling_stops_the_query_on_the_server(site, pg):
    only_events(site, pg, "SELECT pg_sleep(60)::text AS t", title="t", start="t")

    def sleepers():
        return postgres.execute(pg, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")

    run = plurio_async.start(site.config())
    while not sleepers():
        assert not run.done
        await asyncio.sleep(0.02)
    await run.cancel()
    assert not sleepers()


@needs_postgres
def test_postgres_is_only_read(site, pg):
    only_events(site, pg, "CREATE TABLE intruder AS SELECT 1 AS t", title="t", start="t")
    assert "read-only" in site.run().sources[0].error


@needs_driver("SQLite3")
def test_sqlite_over_odbc(site):
    site.sql("CREATE TABLE t (id integer, title text, start datetime, stop date)")
    site.sql(
        "INSERT INTO t VALUES (5000000000, 'Musée', '2031-07-01 14:30:00-03:30', '2 juillet 2031')"
    )
    source = only_events(
        site,
        f"Driver=SQLite3;Database={site.folder}/museum.db",
        "SELECT * FROM t",
        id="id",
        title="title",
        start="start",
        end="stop",
    )
    assert site.run().problems() == []
    facts = event_facts(site.events()["5000000000"])
    assert (facts["title"], facts["dates"]) == ("Musée", "2031-07-01 20:00")
    source["connection"] = f"Driver=SQLite3;Database={site.folder}/typo.db"
    assert site.run().exit_code == 1
    assert not (site.folder / "typo.db").exists()
