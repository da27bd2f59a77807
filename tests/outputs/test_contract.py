"""What every output must do. test_portals.py has the same for live portals."""

import json
from contextlib import closing

import icalendar
import pytest
from lxml import etree

from plurio_async.outputs import OUTPUT_TYPES
from plurio_async.outputs.edition import Edition
from plurio_async.store import feed
from plurio_async.store.db import open_for_reading
from tests.support.agenda import event_titles
from tests.support.portals.fronts import FRONTS


def feed_titles(site, name):
    with closing(open_for_reading(site.config().store)) as db:
        return [json.loads(data)["name"] for *_, data in feed.page(db, name, 0, 1000) if data]


def content(site, name):
    return (site.folder / site.settings["outputs"][name]["path"]).read_bytes()


TITLES = {
    "plurio": lambda site, name: [
        e.findtext("name") for e in etree.fromstring(content(site, name)).iter("event")
    ],
    "ical": lambda site, name: [
        e["SUMMARY"] for e in icalendar.Calendar.from_ical(content(site, name)).events
    ],
    "jsonld": lambda site, name: [e["name"] for e in json.loads(content(site, name))["@graph"]],
    "html": lambda site, name: event_titles(site.folder / site.settings["outputs"][name]["path"]),
    "rpde": feed_titles,
}


@pytest.fixture(params=[name for name in OUTPUT_TYPES.names if name not in FRONTS])
def name(request, site):
    site.with_all_outputs()
    return request.param


def titles(site, name):
    return sorted(TITLES[site.settings["outputs"][name].get("type", name)](site, name))


def status(report, name):
    return next(output.status for output in report.outputs if output.name == name)


def test_text_stays_text(site, name):
    title = '</script><b>R&D</b> "é"; a,b \\n ]]> ' + "ü" * 100
    site.add(id=1, title=title)
    site.run()
    assert titles(site, name) == [title]


def test_only_upcoming_published_events(site, name):
    site.add("events", {"id": 1}, {"id": 2, "start": "2020-01-01"}, {"id": 3, "published": 0})
    site.run()
    assert titles(site, name) == ["Atelier"]
    site.sql("DELETE FROM events")
    assert site.run().exit_code == 0
    assert titles(site, name) == []


def test_limits_by_source_and_category(site, name):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add("events", {"id": 1, "title": "A", "categories": "CONFÉRENCE"}, {"id": 2, "title": "B"})
    site.add(file="club.db", id=1, title="C", categories="conférence")
    site.settings["outputs"][name] |= {
        "only_sources": ["museum"],
        "only_categories": ["Conférence"],
    }
    site.run()
    assert titles(site, name) == ["A"]


def test_the_guard_holds_this_output_alone(site, name):
    site.settings["outputs"][name]["only_categories"] = ["talk"]
    site.add_many(10, categories="talk")
    site.run()
    site.sql("UPDATE events SET categories = NULL")
    report = site.run()
    assert (report.exit_code, len(titles(site, name))) == (3, 10)
    assert [output.name for output in report.outputs if output.status != "published"] == [name]
    assert site.run(force=True).exit_code == 0
    assert titles(site, name) == []


def test_a_failure_halfway_leaves_the_last_version(site, name, monkeypatch):
    site.add_many(700)
    site.run()
    site.sql("UPDATE events SET title = 'New'")

    def breaking(read):
        def method(edition, *arguments):
            for count, item in enumerate(read(edition, *arguments)):
                if edition.name == name and count == 2:
                    raise OSError(28, "No space left on device")
                yield item

        return method

    for method in ("bodies", "revised_bodies", "changes"):
        monkeypatch.setattr(Edition, method, breaking(getattr(Edition, method)))
    report = site.run()
    assert (report.exit_code, status(report, name)) == (3, "failed")
    assert {other: "New" in titles(site, other) for other in TITLES} == {
        other: other != name for other in TITLES
    }
    assert len(titles(site, name)) == 700
    assert not list((site.folder / "out").glob(".*"))


def test_a_dry_run_replaces_nothing(site, name):
    site.add(id=1)
    site.run()
    site.add(id=2, title="New")
    assert site.run(dry_run=True).exported == 2
    assert titles(site, name) == ["Atelier"]
    assert site.run().new.count == 1


def test_several_outputs_of_one_type_are_independent(site, name):
    outputs = site.settings["outputs"]
    outputs["talks"] = outputs[name] | {"type": name, "only_categories": ["talk"]}
    if "path" in outputs[name]:
        outputs["talks"]["path"] = "out/talks"
    site.add("events", {"id": 1, "title": "A", "categories": "talk"}, {"id": 2, "title": "B"})
    site.run()
    assert (titles(site, name), titles(site, "talks")) == (["A", "B"], ["A"])
    site.sql("UPDATE events SET categories = iif(id = 2, 'talk', NULL)")
    site.run()
    assert (titles(site, name), titles(site, "talks")) == (["A", "B"], ["B"])
