"""The same event, or the same id, from two sources."""

import json

import pytest

from plurio_async import ConfigError
from plurio_async.model import causes
from plurio_async.publish import duplicates
from tests.support.sheet import HAUS, graph, sheet, statuses
from tests.support.site import night


def test_the_same_event_is_published_once_from_the_first_source(site):
    site.with_all_outputs().settings["sources"]["club"] = site.database("club.db")
    site.settings["outputs"]["ical"]["only_sources"] = ["club"]
    site.add(id=1, title="Nuit des musées")
    site.add("places", file="club.db", id=2, name="Gare", postcode="7520", city="Mersch")
    rows = [
        {"id": 11},
        {"id": 12, "place": 2},
        {"id": 13, "start_time": "20h"},
        {"id": 14, "recurrence": "FREQ=DAILY;COUNT=2"},
    ]
    rows.append({"id": 15, "end": "2031-09-30"})
    site.add("events", *rows, file="club.db", title="NUIT DES MUSEES!")
    report = site.run()
    assert list(site.exported()) == ["1", "12", "13", "14", "15"]
    assert {(one.id, one.reason) for one in report.omitted} == {
        ("11", "It is the same event as 1 of museum.")
    }
    assert [one.output for one in report.omitted] == ["plurio", "jsonld", "html", "rpde"]
    assert [output.exported for output in report.outputs[:2]] == [5, 5]


def test_an_id_template_that_moved_to_another_source_gives_no_id_twice(site):
    sources = site.settings["sources"]
    sources["club"] = site.database("club.db")
    sources["museum"]["event_id"] = "ev{id}"
    site.add(id=1, title="Concert")
    site.run(only=["museum"])
    before = site.xml.read_bytes()
    sources["museum"]["event_id"], sources["club"]["event_id"] = "own{id}", "ev{id}"
    site.add(id=1, title="Lecture", file="club.db")
    report = site.run(only=["club"])
    assert (report.exit_code, site.xml.read_bytes()) == (3, before)
    assert 'museum and club both have the id "ev1"' in report.outputs[0].error
    assert site.run(force=True).exported == 2


@pytest.mark.parametrize(
    "place",
    [
        lambda n: {"name": f"Museum {n}", "street": f"{n}, rue Münster"},
        lambda n: {"name": "Mairie", "postcode": f"{1000 + n}"},
        lambda n: {"name": "Mairie", "postcode": None, "city": f"Town {'x' * n}"},
        lambda n: {"name": "Haus"},
    ],
)
def test_a_night_of_museums_takes_one_comparison_for_each_pair(site, monkeypatch, place):
    site.settings["sources"]["club"] = site.database("club.db")
    site.settings["outputs"] = {"ical": {"path": "out/agenda.ics"}}
    for file in ("museum.db", "club.db"):
        site.add("places", *(place(n) | {"id": n} for n in range(2, 102)), file=file)
        site.add("events", *({"id": n, "place": n} for n in range(2, 102)), file=file)
    compared, same_place = [], duplicates._same_place
    monkeypatch.setattr(
        duplicates, "_same_place", lambda *both: compared.append(both) or same_place(*both)
    )
    report = site.run()
    assert (report.exported, len(report.omitted)) == (100, 100)
    assert 0 < len(compared) <= 100


def explained(site, source):
    return json.loads(site.cli("explain", source, 1, "--json", "--now", "2031-01-01").stdout)


@pytest.mark.parametrize("cancelling", ["museum", "club"])
@pytest.mark.parametrize("word", [{"cancelled": "yes"}, {"title": "[ANNULÉ] Clay"}])
def test_a_cancellation_in_any_copy_wins(site, cancelling, word):
    rows = [{"id": n, "start": f"2031-05-1{n}", "place_address": HAUS} for n in range(1, 9)]
    for name in ("museum", "club"):
        sheet(site, *rows, name=name)
    site.settings["outputs"]["ical"]["only_sources"] = ["museum"]
    site.run()
    ids = [node["identifier"] for node in graph(site)]
    sheet(site, *(row | word for row in rows), name=cancelling)
    site.settings["outputs"]["ical"]["only_sources"] = ["museum"]
    report = site.run()
    assert (report.exit_code, report.exported, statuses(site)) == (0, 0, ["Cancelled"] * 8)
    assert [node["identifier"] for node in graph(site)] == ids
    assert site.public()["agenda.ics"].count(b"STATUS:CANCELLED") == 8
    assert [one.cause for one in report.notes] == [causes.SOURCES_DISAGREE] * 8
    assert [event.cancelled for event in site.events().values()] == [True] * 8
    assert explained(site, "museum")["verdict"].startswith("Cancelled")
    sheet(site, *rows, name=cancelling)
    assert (site.run().exported, statuses(site)) == (8, ["Scheduled"] * 8)


def test_one_cancelled_date_of_a_copy_costs_that_date(site):
    sheet(site, {}, {"start": "2031-05-17 14:00"})
    sheet(site, {}, {"start": "2031-05-17 14:00", "status": "verschoben"}, name="club")
    site.run()
    assert statuses(site) == ["Scheduled", "Postponed"]


@pytest.mark.parametrize("common_place", [True, False])
def test_an_output_gets_the_copy_that_it_can_use(site, common_place):
    if not common_place:
        del site.plurio["common_place"]
    sheet(site, {"place": "Haus"})
    sheet(site, {"place_address": HAUS}, name="club")
    report = site.run()
    assert [output.exported for output in report.outputs] == [1] * 5
    assert b"club-event-1" in site.public()["plurio.xml"]
    assert graph(site)[0]["identifier"] == "museum-event-1"
    for source, in_plurio in (("museum", False), ("club", True)):
        outputs = explained(site, source)["outputs"]
        assert [outputs[name][:2] == "In" for name in ("plurio", "ical")] == [
            in_plurio,
            not in_plurio,
        ]


def test_an_alias_makes_two_places_one(site):
    sheet(site, {"place": "MNHN"}, {"id": 2, "title": "Other", "place": "Altes Haus"})
    sheet(site, {"place_address": HAUS}, name="club")
    assert site.run().outputs[1].exported == 3
    site.settings["aliases"] = {"places": {"mnhn": "Altes Haus", "Altes Haus": "Haus"}}
    report = site.run()
    assert [output.exported for output in report.outputs] == [2] * 5
    assert {str(event.place) for event in site.events().values()} == {HAUS.replace("25", "25,")}
    site.settings["aliases"]["places"]["Haus"] = "MNHN"
    with pytest.raises(ConfigError, match="circle"):
        site.run()


def test_copies_are_still_one_when_a_source_drops_its_past_dates(site):
    dates = [{"start": f"2031-01-{day:02} 19:00"} for day in (2, 9, 16)]
    sheet(site, *dates)
    sheet(site, dates[1] | {"status": "annulé"}, dates[2], name="club")
    site.run(now=night(3))
    assert statuses(site) == ["Cancelled", "Scheduled"]


def test_merging_copies_that_are_both_public_is_no_loss(site):
    for name, place in (("museum", "Hall"), ("club", "Salle")):
        sheet(
            site,
            *({"id": n, "start": f"2031-05-1{n}", "place": place} for n in range(9)),
            name=name,
        )
    assert site.run().exported == 18
    site.settings["aliases"] = {"places": {"Salle": "Hall"}}
    report = site.run()
    assert (report.exit_code, report.exported) == (0, 9)
