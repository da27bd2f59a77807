"""The same event, or the same id, from two sources."""

import pytest

from plurio_async.publish import duplicates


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
