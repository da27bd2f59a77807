"""`defaults`, `only`, `month_first` and `id_from`."""

import pytest

from plurio_async import ConfigError
from plurio_async.pipes.fields import MAPPABLE
from tests.support.sheet import GARE, graph, sheet


def test_defaults_fill_blank_and_unmapped_fields(site):
    defaults = {"price": 5, "categories": ["Kids", "Art"], "description": "Welcome", "free": False}
    sheet(site, {"price": ""}, {"id": 2, "price": "8"}, defaults=defaults)
    site.run()
    assert [(e.prices[0].amount, e.categories, e.descriptions) for e in site.events().values()] == [
        (amount, ("Kids", "Art"), {"en": "Welcome"}) for amount in (5, 8)
    ]


def test_a_default_place_lends_its_address_to_no_other(site):
    rows = [
        {},
        {"id": 2, "place": "town hall"},
        {"id": 3, "place": "Park"},
        {"id": 4, "place_address": GARE},
    ]
    sheet(site, *rows, defaults={"place": "Town hall", "place_street": "1 rue Haute"})
    site.run()
    places = [(event.place.name, event.place.address.street) for event in site.events().values()]
    assert places == [
        ("Town hall", "rue Haute"),
        ("town hall", "rue Haute"),
        ("Park", ""),
        ("Gare", "rue de la Gare"),
    ]


def test_a_default_town_completes_places_and_makes_none(site):
    sheet(site, {}, {"id": 2, "place": "Park"}, defaults={"place_city": "Mersch"})
    site.run()
    assert [str(event.place) for event in site.events().values()] == ["None", "Park, Mersch"]


def test_no_default_hides_an_unreadable_cell(site):
    sheet(site, {"place": "#N/A"}, defaults={"place": "Town hall"})
    assert [one.cause for one in site.run().omitted] == ["unreadable cell"]


def test_only_keeps_some_rows(site):
    towns = ["Mersch", " mersch", "Esch", "", "Wiltz+Mersch", "#REF!"]
    rows = [{"id": n, "Town": town, "Kind": 1.0} for n, town in enumerate(towns)]
    sheet(
        site,
        *rows,
        {"id": 9, "Town": "Mersch", "Kind": 2},
        only={"TOWN": ["Mersch"], "Kind": 1},
        separator="+",
    )
    report = site.run()
    assert (list(site.events()), [one.id for one in report.omitted]) == (["0", "1", "4"], ["5"])
    assert site.run(offline=True).exported == 3


@pytest.mark.parametrize("defaults", [{"plaec": "x"}, {"id": 1}, {"price_text": "x"}])
def test_wrong_defaults_are_refused(site, defaults):
    sheet(site, {}, defaults=defaults)
    with pytest.raises(ConfigError, match=r"events\.defaults"):
        site.config()


def test_one_day_first_date_does_not_vouch_for_a_month_first_source(site):
    starts = ["05/23/2031", "05/06/2031", "23/05/2031"]
    site.add("events", *({"id": n, "start": start} for n, start in enumerate(starts)))
    assert "Set `month_first`" in site.run().sources[0].error
    for month_first, months in ((True, [5, 5]), (False, [6, 5])):
        site.source["month_first"] = month_first
        assert len(site.run().omitted) == 1
        assert [event.schedule[0].first.month for event in site.events().values()] == months


def test_one_slip_among_many_day_first_dates_costs_its_row(site):
    starts = ["05/23/2031", "05/06/2031", *(f"{day}/05/2031" for day in range(13, 29))]
    site.add("events", *({"id": n, "start": start} for n, start in enumerate(starts)))
    assert site.run().exported == 17


VALUES = {
    "start": ("2031-05-10", "2031-05-11"),
    "end": ("2031-06-10", "2031-06-11"),
    "start_time": ("10h", "11h"),
    "end_time": ("20h", "21h"),
    "recurrence": ("FREQ=DAILY;COUNT=2", "FREQ=DAILY;COUNT=3"),
    "status": ("complet", "confirmé"),
    "published": ("1", "ja"),
    "cancelled": ("0", "1"),
}


@pytest.mark.parametrize("field", MAPPABLE["events"])
def test_id_from_works_for_every_field(site, field):
    rows = [{field: value} for value in VALUES.get(field, ("one", "other"))]
    sheet(site, *rows, id_from=[field])
    site.settings["outputs"] = {"jsonld": site.settings["outputs"]["jsonld"]}
    site.run()
    ids = {node["identifier"] for node in graph(site)}
    assert (len(ids), any("~" in one for one in ids)) == (2, False)


def test_id_from_refuses_a_field_that_a_calendar_lacks(site):
    site.settings["sources"]["museum"] = {
        "type": "ical",
        "path": "a.ics",
        "events": {"id_from": ["price"]},
    }
    with pytest.raises(ConfigError, match="not a mapped field"):
        site.config()


@pytest.mark.parametrize(
    ("defaults", "amounts"), [({"price": "5 €"}, [0, 12, 5, 5]), ({"free": True}, [0, 12, 0, None])]
)
def test_a_default_yields_to_the_rows_own_answer(site, defaults, amounts):
    rows = [{"free": "yes"}, {"price": "12"}, {}, {"free": "no"}]
    sheet(site, *(row | {"id": n} for n, row in enumerate(rows)), defaults=defaults)
    site.run()
    assert [e.prices[0].amount if e.prices else None for e in site.events().values()] == amounts
