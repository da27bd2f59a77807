"""Stored work is reused only while all that went into it is the same.

Each case changes one input after a first night. The outputs must then be those of an empty store.
"""

import os
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta
from functools import reduce

import pytest

from plurio_async.harvesting import build
from plurio_async.model import causes
from plurio_async.pipes.rules import Dialect
from plurio_async.publish.render import RenderParts
from plurio_async.sources.sql.source import SqlSource
from plurio_async.support import fingerprint
from tests.support.site import LISTING, NOW
from tests.support.site import causes as causes_of


@pytest.fixture
def site(site):
    """Uses every setting that the cases change."""
    site.with_all_outputs().plurio["localisations"] = str(shutil.copy(LISTING, site.folder))
    site.sql("CREATE TABLE clubs AS SELECT 1 id, 'Verein' name, 3 seat, 'club.example.org' url")
    site.source["organisations"] = {
        "query": "SELECT * FROM clubs",
        "fields": {"id": "id", "name": "name", "place": "seat", "url": "url"},
    }
    site.source["pictures"] = {"base": "https://example.org/pictures/", "check": False}
    site.add("places", {"id": 2, "name": "Wald", "city": "Bësch"}, {"id": 3, "name": "Sitz"})
    site.add("people", {"id": 1, "identifier": "m1"}, {"id": 2}, last_name="Muster")
    site.add(id=1, people=1, organisers=1, categories="workshop;talk", pictures="a.jpg")
    site.add(id=2, title="Walk", place=2, description="<b>Hi</b>", categories="walk", price="5")
    site.add(id=3, title="Course", start="2031-01-07T19:00Z", recurrence="FREQ=MONTHLY")
    site.add(id=4, title="Talk", phone="06 12 34 56 78", subtitle="Sub")
    site.run()
    return site


def published(site):
    """Every output, without the numbers and stamps that tell when an event last changed."""
    stamps = re.compile(rb"(SEQUENCE|DTSTAMP|LAST-MODIFIED):.*|class=.updated.*")
    found = {name: stamps.sub(b"", content) for name, content in site.public().items()}
    with closing(sqlite3.connect(site.config().store)) as store:
        return found | dict(store.execute("SELECT id, data FROM feed WHERE data NOT NULL"))


def assert_follows(site, change, now=NOW):
    before = published(site)
    change()
    site.run(now=now, force=True).raise_for_status()
    after = published(site)
    for folder in ("store", "out"):
        shutil.rmtree(site.folder / folder)
    site.run(now=now).raise_for_status()
    assert before != after == published(site)


@pytest.fixture
def rendered(monkeypatch):
    """Counts, by key, how often events are rendered."""
    counts, call = Counter(), RenderParts.__call__

    def counted(job, batch):
        counts.update(row.key for row in batch.events.rows)
        return call(job, batch)

    monkeypatch.setattr(RenderParts, "__call__", counted)
    return counts


def test_only_what_changed_is_built_and_rendered(site, rendered):
    assert (site.run().sources[0].normalised, rendered) == (0, {})
    site.sql("UPDATE events SET title = 'New' WHERE id = 4")
    site.sql("UPDATE places SET name = 'Forêt' WHERE id = 2")
    assert (site.run().sources[0].normalised, rendered) == (2, {"2": 5, "4": 5})


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("timezone", "Europe/Lisbon"),
        ("language", "fr"),
        ("country", "FR"),
        ("horizon_days", 40),
        ("aliases", {"people": {"Muster": "Essai"}, "organisations": {"Club": "Verein"}}),
        ("publisher.email", "hello@example.org"),
        ("publisher.name", "Haus"),
        ("sources.museum.language", "de"),
        ("sources.museum.authority", "ministry"),
        ("sources.museum.event_id", "ev{id}"),
        ("sources.museum.place_id", "pl{id}"),
        ("sources.museum.pictures.base", "https://example.org/photos/"),
        ("sources.museum.events.id_from", ["title"]),
        ("sources.museum.events.separator", ";"),
        ("sources.museum.events.description_format", "html"),
        ("sources.museum.events.additions", [{"text": {"en": "At {place}"}}]),
        ("sources.museum.events.fields.title", ["subtitle", "title"]),
        ("sources.museum.places.fields.name", ["city", "name"]),
        ("outputs.plurio.language", "fr"),
        ("outputs.plurio.common_place", {"name": "Musée", "plurio_id": 7}),
        ("outputs.plurio.no_common_place_for", ["walk"]),
        ("outputs.plurio.category_ids", {"walk": 442}),
        ("outputs.plurio.organisation_ids", {"Verein": 9}),
        ("outputs.plurio.town_aliases", {"Bësch": "Luxembourg"}),
        ("outputs.plurio.only_categories", ["walk"]),
        ("outputs.plurio.only_sources", []),
        ("outputs.ical.language", "fr"),
        ("outputs.html.language", "fr"),
        ("outputs.html.languages", ["de", "en"]),
        ("outputs.html.url", "https://example.org/"),
        ("publisher.website", "https://example.org/"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_setting(site, key, value):
    if key == "aliases":  # they merge bare names
        del site.source["people"]
        site.sql("UPDATE events SET people = 'Muster'")
    if key.startswith("outputs") and key.endswith("language"):  # or else labels follow the text
        site.sql("UPDATE events SET description = NULL")
    site.run()
    *tables, name = key.split(".")
    assert_follows(site, lambda: reduce(dict.get, tables, site.settings).update({name: value}))


def test_a_time_zone_moves_every_event_in_a_calendar(site):
    before = site.events()["4"].change
    site.settings["timezone"] = "Europe/Lisbon"
    assert site.run().changed.count == 4
    assert site.events()["4"].change > before


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE events SET title = 'New' WHERE id = 1",
        "UPDATE places SET name = 'Annexe' WHERE id = 1",
        "UPDATE places SET street = '1, rue Haute' WHERE id = 3",  # only an organiser's seat
        "UPDATE people SET last_name = 'Essai'",
        "UPDATE clubs SET url = NULL",
        "DELETE FROM people",
    ],
)
@pytest.mark.parametrize("rows", [1, 2])
def test_a_row_or_an_entry_that_it_refers_to(site, edit, rows):
    if rows == 2:
        site.add(id=1, start="2031-06-01")
        site.run()
    assert_follows(site, lambda: site.sql(edit))


def test_an_entry_that_was_missing(site):
    site.sql("UPDATE events SET place = 9 WHERE id = 4")
    site.run()
    assert_follows(site, lambda: site.add("places", id=9))


def test_an_entry_that_returns_when_it_is_due_to_be_pruned(site):
    site.sql("UPDATE events SET place = 1")
    site.run()
    assert_follows(site, lambda: site.sql("UPDATE events SET place = 2"), NOW + timedelta(100))


def test_another_events_mention_of_the_same_person(site):
    """Event 1 does not change, yet the fuller name now stands in it too."""

    def mention():
        site.add("people", id=3, identifier="m1", first_name="Anne", last_name="Muster")
        site.add(id=5, title="Tour", people=3)

    assert_follows(site, mention)


def test_an_entry_that_changed_during_a_hold(site):
    site.add_many(20, first=10)
    site.run()
    site.sql("DELETE FROM events WHERE id >= 10")
    site.sql("UPDATE places SET name = 'Annexe' WHERE id = 1")
    assert [site.run().sources[0].normalised for _ in range(2)] == [3, 0]
    assert_follows(site, lambda: None)


def test_events_that_share_an_id_all_return(site):
    site.add(id=4, title="Another")
    site.run()
    site.sql("UPDATE events SET id = 40, published = 0 WHERE title = 'Another'")
    site.run()
    back = "UPDATE events SET id = 4, published = 1 WHERE title = 'Another'"
    assert_follows(site, lambda: site.sql(back))


def test_the_id_that_the_listing_gives_a_town(site):
    listing = site.folder / LISTING.name
    assert_follows(site, lambda: listing.write_text(LISTING.read_text().replace('"L0', '"L9')))


def test_the_source_that_has_the_same_rows(site):
    shutil.copy(site.folder / "museum.db", site.folder / "twin.db")
    site.settings["outputs"]["ical"]["only_sources"] = ["museum"]
    twin = {"twin": site.source | {"connection": "twin.db"}}
    site.settings["sources"] = twin | site.settings["sources"]
    assert [source.upcoming for source in site.run().sources] == [4, 4]


def test_what_a_type_of_source_means_by_its_values(site, monkeypatch):
    site.sql("UPDATE events SET start = '2031-05-10 00:00' WHERE id = 4")
    site.run()
    assert_follows(site, lambda: monkeypatch.setattr(SqlSource, "dialect", Dialect()))


def test_the_type_of_an_output(site):
    site.settings["outputs"]["ical"]["type"] = "jsonld"
    site.run()
    out = site.folder / "out"
    assert (out / "agenda.ics").read_bytes() == (out / "events.jsonld").read_bytes()


def test_the_time_zone_of_a_source_that_is_not_fetched(site):
    site.settings["sources"]["club"] = site.database("club.db")
    site.settings["timezone"] = "Europe/Brussels"
    site.run(only=["club"])
    zones = set(re.findall(rb"TZID.(\w+/\w+)", (site.folder / "out/agenda.ics").read_bytes()))
    assert zones == {b"Europe/Brussels"}


def test_the_listing(site):
    listing = site.folder / LISTING.name
    assert_follows(site, lambda: listing.write_text(LISTING.read_text().replace("2160", "2161")))


@pytest.mark.parametrize(
    "rule", ["FREQ=MONTHLY", "FREQ=MONTHLY;UNTIL=19000101", "FREQ=DAILY;COUNT=2\nFREQ=MONTHLY"]
)
@pytest.mark.parametrize("rows", [1, 2])
def test_the_day_for_a_rule_with_no_end(site, rule, rows):
    site.sql("UPDATE events SET recurrence = ? WHERE id = 3", (rule,))
    if rows == 2:
        site.add(id=3, title="Course", start="2031-12-01")
    site.run()
    plurio = site.xml.read_bytes()
    assert_follows(site, lambda: None, NOW + timedelta(60))
    assert site.xml.read_bytes() != plurio


def test_the_day_does_not_matter_to_a_rule_with_an_end(site):
    site.sql("UPDATE events SET recurrence = 'FREQ=MONTHLY;COUNT=9' WHERE id = 3")
    site.run()
    assert site.run(now=NOW + timedelta(1)).sources[0].normalised == 0


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2031-01-01T04:00", "2031-01-10T04:00"),
        ("2031-01-07T04:00", "2031-01-07T23:00"),
        ("2031-01-10T04:00", "2031-01-20T04:00"),
        ("2031-01-10T04:00", "2031-01-01T04:00"),
    ],
)
def test_the_time_for_an_event_that_has_begun(site, earlier, later):
    dates = "start = '2031-01-07', start_time = '10h-12h', recurrence = 'FREQ=WEEKLY;COUNT=9'"
    site.sql(f"UPDATE events SET {dates} WHERE id = 3")
    site.run(now=datetime.fromisoformat(earlier))
    assert_follows(site, lambda: None, datetime.fromisoformat(later))


@pytest.mark.parametrize(
    "file", ["package/pipes/dates.py", "package/outputs/towns.toml", "libraries/nh3-9.dist-info"]
)
def test_the_code_and_the_libraries(site, monkeypatch, rendered, file):
    def run_on(folder):
        monkeypatch.setattr(fingerprint, "PACKAGE", folder / "package")
        monkeypatch.setattr(fingerprint, "LIBRARIES", folder / "libraries")
        rendered.clear()
        return site.run().sources[0].normalised, len(rendered)

    run_on(site.folder / "one")
    assert run_on(site.folder / "the same") == (0, 0)
    (site.folder / "other" / file).parent.mkdir(parents=True)
    (site.folder / "other" / file).write_text("changed")
    assert run_on(site.folder / "other") == (4, 4)


def test_a_pipes_file(site):
    site.settings["pipes"] = ["mine.py:retitle"]
    pipe = site.folder / "mine.py"
    pipe.write_text("def retitle(event): event.title = 'A'")
    site.run()
    assert_follows(site, lambda: pipe.write_text("def retitle(event): event.title = 'B'"))


@pytest.mark.parametrize("other_row", [None, {"start": "2031-06-01"}, {"title": "Another"}])
def test_a_pipes_crash_is_never_reused(site, other_row):
    if other_row:
        site.add(**{"id": 4, "title": "Talk"} | other_row)
    site.settings["pipes"] = ["mine.py:enrich"]
    needed = site.folder / "needed"
    code = f"def enrich(event): event.title == 'Talk' and open({str(needed)!r}).close() or None"
    (site.folder / "mine.py").write_text(code)
    assert causes.CRASH in causes_of(site.run().omitted)
    needed.touch()
    assert (site.run().omitted, site.run().sources[0].normalised) == ([], 0)


def test_nor_is_a_crash_on_one_of_the_events_that_rows_with_one_id_gave(site):
    site.add("events", {"title": "Talk", "start": "2031-06-01"}, {"title": "Another"}, id=4)
    site.settings["pipes"] = ["mine.py:enrich"]
    needed = site.folder / "needed"
    merged = "event.key == '4' and event.schedule[1:]"
    code = f"def enrich(event): {merged} and open({str(needed)!r}).close()"
    (site.folder / "mine.py").write_text(code)
    assert causes_of(site.run().omitted) == [causes.CRASH]
    needed.touch()
    assert site.run().exported == 5


def test_a_module_that_was_edited_while_the_host_ran(site, monkeypatch):
    (modules := site.folder / "modules").mkdir()
    monkeypatch.syspath_prepend(modules)
    site.settings["pipes"] = ["edited_pipes:retitle"]
    for title in ("Old", "Newer"):
        (modules / "edited_pipes.py").write_text(f"def retitle(event): event.title = {title!r}")
        site.run()
    site.cli("run", "--now", NOW.isoformat(), env=os.environ | {"PYTHONPATH": str(modules)})
    assert site.events()["1"].title == "Newer"


def test_a_crash_while_an_entry_is_read_is_never_reused(site, monkeypatch):
    def read_entry(*_):
        raise MemoryError

    site.sql("UPDATE people SET last_name = 'Essai'")
    with monkeypatch.context() as patch:
        patch.setattr(build, "read_entry", read_entry)
        assert causes.UNKNOWN_ENTRY in causes_of(site.run().notes)
    assert_follows(site, lambda: None)
