"""A normalised schema, read by further queries."""

import sqlite3
import tomllib
from contextlib import closing

import pytest

from plurio_async import ConfigError
from plurio_async.report.explain import event_facts
from tests.support import ROOT, needs_driver, postgres

EXAMPLE = ROOT / "examples" / "normalised"


@pytest.fixture
def theatre(site):
    with closing(sqlite3.connect(site.folder / "theatre.db")) as db:
        db.executescript((EXAMPLE / "theatre.sql").read_text(encoding="utf-8"))
    site.settings = tomllib.loads((EXAMPLE / "config.toml").read_text(encoding="utf-8"))
    site.source = site.settings["sources"]["theatre"]
    site.details = site.source["events"]["details"]
    return site


def change(site, *statements):
    for statement in statements:
        site.sql(statement, file="theatre.db")


def read(site):
    site.report = site.run(force=True)
    assert site.report.sources[0].error is None
    return site.events()


def dates(event):
    return [(str(one.first)[5:], one.status, event.on(one).place.name) for one in event.dates]


def check_the_example(events):
    play, exhibition, rehearsal = (events[key] for key in "123")
    assert sorted(events) == ["1", "2", "3"]
    assert (play.title, play.titles) == (
        "The Lighthouse",
        {"en": "The Lighthouse", "fr": "Le Phare"},
    )
    assert play.descriptions["fr"] == "Un gardien attend un navire."
    assert dates(play) == [
        ("03-10", "scheduled", "Grande Salle"),
        ("03-11", "sold_out", "Grande Salle"),
        ("03-15", "scheduled", "Studio"),
    ]
    assert [(one.amount, one.label) for one in play.prices] == [
        (20, "Adults"),
        (8, "Under 26"),
        (1.5, "Kulturpass"),
    ]
    assert play.categories == ("Theatre", "Family")
    assert [person.name for person in play.people] == ["Anne Muster", "Paul Exemple"]
    assert [url.rpartition("/")[2] for url in play.pictures] == ["poster.jpg", "stage.jpg"]
    assert [", ".join(map(str, day)) for day in exhibition.schedule[0].week] == [
        *("", "", "10:00–12:00, 14:00–18:00", "", ""),
        *("10:00–18:00", "14:00–18:00"),
    ]
    assert event_facts(exhibition)["price"] == "free"
    assert (rehearsal.title, rehearsal.descriptions) == (
        "Offene Probe",
        {"de": "Zuschauen erlaubt."},
    )


def test_the_manuals_example(theatre):
    check_the_example(read(theatre))
    assert (theatre.report.notes, theatre.report.omitted) == ([], [])
    page = (ROOT / "docs/sources/sql-details.md").read_text(encoding="utf-8")
    shown = tomllib.loads(page.partition("```toml")[2].partition("```")[0])
    assert shown["sources"] == theatre.settings["sources"]
    theatre.settings["language"] = "fr"
    assert theatre.run(offline=True).problems() == []
    assert theatre.events()["1"].title == "Le Phare"


@needs_driver("PostgreSQL Unicode")
def test_the_example_on_postgres_with_a_cell_that_cannot_be_read(theatre, pg):
    script = (EXAMPLE / "theatre.sql").read_text(encoding="utf-8")
    postgres.execute(pg, script.replace("DATETIME", "TIMESTAMP").replace("BOOLEAN", "INTEGER"))
    theatre.source["connection"] = pg
    check_the_example(read(theatre))
    theatre.details["performances"]["query"] = """SELECT 3 production_id, starts, NULL venue_id,
        ends::bytea, NULL status
        FROM (VALUES ('2099-01-01', '\\xff'), ('2099-01-02', NULL)) t(starts, ends)"""
    assert [one.first.day for one in read(theatre)["3"].dates] == [2]
    theatre.details["tariffs"]["query"] = (
        r"SELECT 3 production_id, '\xff'::bytea amount, 'x' AS label"
    )
    read(theatre)
    assert "3" in [finding.id for finding in theatre.report.omitted]


def test_a_change_in_any_table_changes_that_event_alone(theatre):
    read(theatre)
    change(theatre, "UPDATE tariffs SET amount = 5 WHERE production_id = 2")
    assert read(theatre)["2"].prices[0].amount == 5
    assert (theatre.report.changed.count, theatre.report.sources[0].normalised) == (1, 1)


def test_each_query_runs_once(theatre, monkeypatch):
    from plurio_async.sources.sql.connection import SqliteFile

    queries, execute = [], SqliteFile.execute
    monkeypatch.setattr(SqliteFile, "execute", lambda db, q: queries.append(q) or execute(db, q))
    read(theatre)
    assert len(queries) == len(set(queries)) == 10


@pytest.mark.parametrize(
    ("field", "of_the_event", "of_the_dates", "right"),
    [
        ("published", "0", "1", None),
        ("published", "NULL", "1", None),
        ("published", "1", "NULL", ["scheduled"] * 3),
        ("published", "1", "starts < '2099-03-11'", ["scheduled"]),
        ("status", "'postponed'", "'scheduled'", ["postponed"] * 3),
        (
            "status",
            "'sold out'",
            "iif(venue_id, 'cancelled', '')",
            ["sold_out"] * 2 + ["cancelled"],
        ),
        ("status", "'unheard of'", "'scheduled'", None),
    ],
)
def test_a_date_never_overrules_what_holds_its_event_back(
    theatre, field, of_the_event, of_the_dates, right
):
    events, performances = theatre.source["events"], theatre.details["performances"]
    events["query"] = f"SELECT *, {of_the_event} AS own FROM productions WHERE id = 1"
    performances["query"] = f"SELECT *, {of_the_dates} AS own FROM performances"
    events["fields"][field] = performances["fields"][field] = "own"
    performances["fields"].pop("status" if field == "published" else "published", None)
    play = read(theatre).get("1")
    assert (play and [one.status for one in play.dates]) == right


@pytest.mark.parametrize(
    ("own", "rows", "right"),
    [
        ("'2099-05-01 20:00'", "('2099-05-02 20:00', 1)", [1, 2]),
        ("'2099-05-01 20:00'", "('2099-05-01 20:00', 0), ('2099-05-03', 1)", [3]),
        ("'2099-05-01 20:00'", "('2099-05-01', 0)", []),
        (
            "NULL",
            "('2099-05-01', 1), ('2099-05-01', 0), ('2099-05-02', NULL), ('2099-05-03', 1)",
            [3],
        ),
    ],
)
def test_published_dates_of_an_event_that_does_not_say(theatre, own, rows, right):
    theatre.source["events"] |= {
        "query": f"SELECT 1 id, 'T' title, {own} own",
        "fields": {"id": "id", "title": "title", "start": "own"},
        "details": {
            "dates": {
                "query": f"SELECT 1 event, * FROM (VALUES {rows})",
                "key": "event",
                "fields": {"start": "column1", "published": "column2"},
            }
        },
    }
    assert [one.first.day for event in read(theatre).values() for one in event.dates] == right


def test_a_date_takes_nothing_from_another(theatre):
    theatre.details["performances"]["query"] = """SELECT 3 production_id, '2099-03-01' starts,
        30 cost, 'https://example.org/1' link UNION SELECT 3, '2099-03-02', NULL, NULL"""
    theatre.details["performances"]["fields"] = {
        "start": "starts",
        "price": "cost",
        "ticket_url": "link",
    }
    event = read(theatre)["3"]
    assert [(len(event.on(one).prices), event.on(one).ticket_url) for one in event.dates] == [
        (1, "https://example.org/1"),
        (0, ""),
    ]


def test_closed_days_alone_beside_the_events_own_times(theatre):
    theatre.source["events"]["defaults"] = {"start_time": "10:00", "end_time": "18:00"}
    change(theatre, "DELETE FROM opening_hours")
    change(theatre, "INSERT INTO opening_hours VALUES (2, 1, NULL, NULL), (2, 2, NULL, NULL)")
    assert [len(day) for day in read(theatre)["2"].schedule[0].week] == [0, 0, 1, 1, 1, 1, 1]


def test_the_order_of_translations_is_no_change_and_a_neutral_one_counts(theatre):
    change(theatre, "UPDATE translations SET locale = 'und' WHERE production_id = 2")
    assert read(theatre)["2"].titles == {"en": "Sixty Costumes"}
    theatre.details["translations"]["query"] += " ORDER BY locale DESC"
    read(theatre)
    assert theatre.report.changed.count == 0


def test_a_date_replaces_its_events_price_and_time(theatre):
    events, performances = theatre.source["events"], theatre.details["performances"]
    events["query"] = "SELECT *, '19:30' AS usual FROM productions WHERE id = 1"
    events["fields"]["start_time"] = "usual"
    performances["query"] = """SELECT 1 production_id, '2099-03-01' starts, NULL cost
        UNION SELECT 1, '2099-03-02 15:00', 3"""
    performances["fields"] = {"start": "starts", "price": "cost"}
    play = read(theatre)["1"]
    assert [(str(one.start), [p.amount for p in play.on(one).prices]) for one in play.dates] == [
        ("19:30:00", [20, 8, 1.5]),
        ("15:00:00", [3]),
    ]


def test_a_row_of_details_cancels_one_day_of_the_events_own_period(theatre):
    change(theatre, "INSERT INTO performances VALUES (2, '2099-04-04', NULL, NULL, 'cancelled')")
    assert {str(one.first) for one in read(theatre)["2"].cancelled_dates} == {"2099-04-04"}


@pytest.mark.parametrize(
    ("label", "amount", "prices", "wording"),
    [
        ("'Children'", "0", [], "Children: 0"),
        ("'Groups of 10'", "'7,50 €'", [(7.5, "Groups of 10")], ""),
        ("'Booking fee'", "2", [], "Booking fee: 2"),
        ("'On request'", "NULL", [], "On request"),
        ("NULL", "4", [(4, "")], ""),
    ],
)
def test_labelled_prices(theatre, label, amount, prices, wording):
    change(theatre, f"INSERT INTO tariffs VALUES (3, {label}, {amount})")
    event = read(theatre)["3"]
    assert ([(one.amount, one.label) for one in event.prices], event.price_text) == (
        prices,
        wording,
    )


def test_languages_as_databases_write_them(theatre):
    rows = (f"(3, {code}, 'T', 'D')" for code in ("'FR'", "'pt_BR'", "'LU'", "'nld'", "'2'"))
    change(theatre, f"INSERT INTO translations VALUES {', '.join(rows)}")
    assert read(theatre)["3"].titles.keys() == {"de", "fr", "pt", "lb", "nl"}
    assert [note.reason for note in theatre.report.notes] == [
        'The language "2" is unknown, so that translation is ignored.'
    ]


def test_a_translation_beside_the_events_own_title(theatre):
    events = theatre.source["events"]
    events["query"] = "SELECT *, 'Jazz@de' AS name FROM productions"
    events["fields"]["title"] = "name"
    found = read(theatre)
    assert found["1"].title == "The Lighthouse"
    assert (found["3"].title, found["3"].titles) == (
        "Jazz@de",
        {"en": "Jazz@de", "de": "Offene Probe"},
    )


@pytest.mark.parametrize(
    ("monday", "typed", "right"),
    [
        (1, "0", [6]),
        (0, "0", [0]),
        (2, "1", [6]),
        (2, "2", [0]),
        (None, "'Mittwoch'", [2]),
        (0, "7", []),
    ],
)
def test_weekdays(theatre, monday, typed, right):
    change(theatre, "DELETE FROM opening_hours")
    change(
        theatre,
        f"INSERT INTO opening_hours VALUES (2, {typed}, 1000, '18h'), (2, {typed}, NULL, NULL)",
    )
    theatre.details["opening_hours"]["monday"] = monday
    week = read(theatre)["2"].schedule[0].week
    assert [day for day, hours in enumerate(week) if hours] == right


def test_numbered_weekdays_are_never_guessed(theatre):
    del theatre.details["opening_hours"]["monday"]
    assert "Set `monday`" in theatre.run().sources[0].error


def test_a_wrong_key_is_reported(theatre):
    theatre.details["images"]["key"] = "url"
    read(theatre)
    assert [note.reason for note in theatre.report.notes] == [
        "No row of the images has the id of an event."
    ]
    theatre.details["images"]["key"] = "production"
    assert 'the images have no column "production"' in theatre.run().sources[0].error


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"prize": "a"}, "unknown field"),
        ({"id": "a"}, "as `key`"),
        ({"price_label": "a"}, "needs `price`"),
        ({"language": "a", "categories": "b"}, "beside `language`"),
        ({}, "at least one"),
    ],
)
def test_fields_that_make_no_sense(theatre, fields, message):
    theatre.details["images"]["fields"] = fields
    with pytest.raises(ConfigError, match=message):
        theatre.config()


def test_the_query_of_the_guide_from_plurioparser_gives_its_ids(site):
    page = (ROOT / "docs/migrating.md").read_text(encoding="utf-8")
    query = page.partition("```sql")[2].partition("```")[0]
    site.sql("CREATE TABLE activites (IDAct, nom, DateDebut, Internet, Categorie, Image)")
    site.sql(
        "INSERT INTO activites VALUES (?, ?, ?, ?, 'Panda-Club', ?)",
        (4, "Bats", "2009-01-01", 0, ""),
        (7, "Bats", "2099-01-01", 1, "bat.jpg"),
        (9, "Owls", "2099-02-01", 1, ""),
    )
    site.settings["sources"]["museum"] = {
        "type": "sql",
        "connection": "museum.db",
        "event_id": "ev{id}",
        "pictures": {"base": "https://example.org/media", "check": False},
        "events": {
            # SQLite has CONCAT only from 3.44 on.
            "query": query.replace("CONCAT(", "printf('%s%s%s', "),
            "fields": {"id": "old_id", "title": "nom", "start": "DateDebut", "pictures": "picture"},
        },
    }
    site.run()
    assert {event.id: event.pictures for event in site.events().values()} == {
        "ev4": ("https://example.org/media/panda-club/bat.jpg",),
        "ev9": (),
    }
