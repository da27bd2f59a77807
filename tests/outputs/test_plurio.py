import copy
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest
from lxml import etree

from plurio_async.model import Address, Unreadable, causes
from plurio_async.outputs.plurio.categories import age_ids
from plurio_async.outputs.plurio.faults import faults
from plurio_async.outputs.plurio.listings import Towns, read_localisations, town_key
from plurio_async.outputs.plurio.schema import load_schema
from tests.support import SHARED, needs_shared, plurio
from tests.support.site import causes as causes_of


def as_the_portal_reads(event):
    """The hours of each day: a date beats the default."""
    first, last = (date.fromisoformat(event.findtext(f"date/date{end}")) for end in ("From", "To"))
    excluded = {e.text for e in event.iterfind("date/dateExclusions/*")}

    def hours(path):
        return " ".join("-".join(e.text for e in timing) for timing in event.xpath(path))

    days = (first + timedelta(n) for n in range((last - first).days + 1))
    return {
        day.day: hours(f".//timingException[dateDay='{day}']/timing") or hours("timings/timing")
        for day in days
        if not {str(day), day.strftime("%a").lower()} & excluded
    }


@pytest.mark.parametrize(
    ("rows", "right"),
    [
        ([{"start": "2031-06-04", "end": "2031-06-06"}], {4: "", 5: "", 6: ""}),
        ([{"start": "2031-05-10 22:00", "end": "2031-05-11 03:00"}], {10: "22:00-03:00"}),
        (
            [{"start": "2031-05-09 17:00", "end": "2031-05-11 12:00"}],
            {9: "17:00-23:59", 10: "00:00-23:59", 11: "00:00-12:00"},
        ),
        (
            [{"start_time": "10h", "end_time": "18h", "end": "2031-05-11"}],
            {10: "10:00-18:00", 11: "10:00-18:00"},
        ),
        (
            [{"start": "2031-05-06 20:00", "recurrence": "FREQ=WEEKLY;COUNT=3\nEXDATE:20310513"}],
            {6: "20:00", 20: "20:00"},
        ),
        (
            [
                {"start": "2031-05-10 10:00"},
                {"start": "2031-05-10 14:00"},
                {"start": "2031-05-12 09:00"},
            ],
            {10: "10:00 14:00", 12: "09:00"},
        ),
        ([{"start": "2031-05-10 10:00"}, {"start": "2031-05-11"}], {10: "10:00", 11: ""}),
    ],
)
def test_days_mean_what_the_portal_reads(site, rows, right):
    site.add("events", *rows, id=1)
    site.run()
    assert as_the_portal_reads(site.exported()["1"]) == right


def test_place_order(site):
    site.add(
        "places",
        {"id": 2, "name": "Wood", "postcode": None},
        {"id": 3, "postcode": "D-54290"},
        {"id": 4, "plurio_id": 77},
        {"id": 5},
    )
    site.plurio["no_common_place_for"] = ["Excursion"]
    site.add(
        "events",
        {"id": 1, "meeting_point": 5},
        {"id": 2, "place": 2, "meeting_point": 4},
        {"id": 3, "place": 2},
        {"id": 4, "place": 2, "categories": "excursion"},
        {"id": 5, "place": 3},
    )
    report = site.run()
    events = site.exported()
    assert {key: event.findtext(".//placeOfEvent/*") for key, event in events.items()} == {
        "1": "museum-place-1",
        "2": "77",
        "3": "1001",
    }
    assert "Wood" in events["3"].findtext(".//longDescription")
    assert events["1"].findtext("localDescription").startswith("Meeting point: Haus")
    assert causes_of(report.omitted) == [causes.NO_PLACE, causes.ABROAD]
    assert site.xml.read_text().count("<entityBuilding>") == 1


@pytest.mark.parametrize(
    ("ages", "right"),
    [
        ((3, 7), [678, 680, 682, 708]),
        ((12, 13), [692, 696, 708]),
        ((18, None), [706, 708, 710]),
        ((60, None), [712]),
        ((30, 40), []),
        ((0, 99), []),
    ],
)
def test_age_ids(ages, right):
    assert age_ids(ages) == right


def test_unmapped_categories_are_reported_once_with_a_count(site):
    site.add(
        "events",
        *(
            {"id": n, "categories": name}
            for n, name in enumerate(["Café", "CAFE\u0301 ", " WORKSHOP"])
        ),
    )
    assert [note.reason for note in site.run().notes] == [
        'The category "CAFÉ" of 2 events has no id and is not sent.'
    ]
    assert site.exported()["2"].findtext(".//agendaCategoryId") == "449"


@pytest.fixture
def full_export(site):
    """An export that uses every element."""
    site.sql(
        "CREATE TABLE clubs AS SELECT 'Club' AS name, 1 AS place, "
        "'Hi' AS description, 'example.org/a.png' AS url"
    )
    details = {"description": "name", "url": "url", "pictures": "picture"}
    site.source["organisations"] = {
        "query": "SELECT * FROM clubs",
        "fields": {"name": "name", "place": "place"},
    }
    for kind in ("places", "people", "organisations"):
        extra = "'https://example.org/a.png' AS picture, 'Hi' AS about, 'example.org' AS site, *"
        site.source[kind]["query"] = site.source[kind]["query"].replace("*", extra)
        site.source[kind]["fields"] |= dict(zip(details, ("about", "site", "picture"), strict=True))
    site.add("people", id=1, first_name="Anne", last_name="Muster")
    values = {
        "subtitle": "S",
        "description": "D",
        "price": "Adults 5 €",
        "ages": "6-8",
        "phone": "462233",
        "meeting_point": 1,
    }
    values |= {
        "ticket_url": "example.org/t",
        "pictures": "https://example.org/b.png",
        "organisers": "Club",
        "people": 1,
    }
    site.add(
        "events",
        *({"start": start} for start in ("2031-05-05 10:00", "2031-05-19 12:00")),
        id=1,
        **values,
    )
    assert site.run().problems() == []
    return site.xml


def test_a_full_export_is_valid(full_export):
    assert list(faults(full_export, load_schema())) == []
    tags = {element.tag for element in etree.parse(full_export).iter()}
    assert {
        "entityOrganisation",
        "organisationToBuilding",
        "relationsPerson",
        "contactBuilding",
        "mainNumber",
        "ticketUrl",
        "dateWeekday",
    } <= tags


@needs_shared
def test_our_schema_is_never_looser_than_the_official_one(full_export):
    ours, official = load_schema(), load_schema(SHARED / "plurio" / "plurio.xsd")
    root = etree.parse(full_export).getroot()
    edits = [
        lambda e: e.getparent().remove(e),
        lambda e: e.addnext(copy.deepcopy(e)),
        lambda e: e.getparent().insert(0, e),
    ]
    edits += [
        lambda e: e.attrib.clear(),
        lambda e: e.attrib.update(dict.fromkeys(e.attrib, "x")),
        lambda e: e.clear(),
    ]
    edits += [lambda e, n=n: setattr(e, "text", "1" * n) for n in (0, 1, 2, 3, 4, 101, 256)]
    verdicts = set()
    for position in range(1, len(list(root.iter()))):
        for edit in edits:
            edit(list((mutant := copy.deepcopy(root)).iter())[position])
            verdicts.add((ours.validate(mutant), official.validate(mutant)))
    assert verdicts == {(True, True), (False, True), (False, False)}


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("<dateFrom>2031", "<dateFrom>0soon", "dateFrom"),
        ("<timingFrom>10:00", "<timingFrom>10h", "is not HH:MM"),
        ("<dateTo>2031", "<dateTo>2030", "before it starts"),
        ('false"><extId>museum-place-1', 'false"><extId>elsewhere', "which is not in the file"),
    ],
)
def test_validate_names_the_event_at_fault(full_export, old, new, fault):
    full_export.write_text(full_export.read_text().replace(old, new))
    result = plurio("validate", full_export)
    assert result.returncode == 1
    assert any(
        fault in line and 'event museum-event-1 "Atelier"' in line
        for line in result.stdout.splitlines()
    )


@pytest.mark.parametrize(
    "text",
    ["", "<plurio action='insert'><agenda/></plurio>", "<html/>", "<plurio action='insert'>"],
)
def test_validate_refuses_other_files(tmp_path, text):
    (tmp_path / "a.xml").write_text(text)
    assert len(list(faults(tmp_path / "a.xml", load_schema()))) == 1


@pytest.mark.parametrize(
    ("table", "spoil", "message"),
    [
        # The first and the last event of the file, one between them, and an entry of the guide.
        ("parts", ("2031-05-10", "May", "museum-event-1"), "not valid"),
        ("parts", ("name>", "title>", "museum-event-2500"), "not valid"),
        ("parts", ("</event>", "", "museum-event-999"), "not "),
        ("pieces", ("street>", "road>", "museum-place-1"), "not valid"),
    ],
)
def test_kept_parts_are_validated_again_and_an_invalid_file_replaces_nothing(
    site, table, spoil, message
):
    site.add_many(3000, description="words " * 100)
    site.run()
    site.xml.chmod(0o640)
    before = site.xml.read_bytes()
    with closing(sqlite3.connect(site.config().store)) as store, store:
        store.execute(
            f"UPDATE {table} SET body = CAST(replace(body, ?, ?) AS BLOB) WHERE id = ?", spoil
        )
    report = site.run()
    assert (report.exit_code, site.xml.read_bytes()) == (1, before)
    assert message in report.outputs[0].error
    assert (site.run().exit_code, site.xml.stat().st_mode & 0o777) == (0, 0o640)


@pytest.fixture(scope="module")
def listing():
    return read_localisations((SHARED / "plurio" / "localisations-luxembourg.xml").read_bytes())


@needs_shared
@pytest.mark.parametrize(
    ("postcode", "city", "right"),
    [
        *(
            ("4208", city, "ESCH-SUR-ALZETTE")
            for city in ("Esch", "Esch s/Alzette", "esch-alzette", "Esch-Uelzecht")
        ),
        *(
            ("2160", city, "LUXEMBOURG")
            for city in (
                "Lëtzebuerg",
                "Gronn",
                "Luxembourg (Grund)",
                "Luxembourg-Ville",
                "Grund Luxembourg",
            )
        ),
        *(("9061", city, "ETTELBRUCK") for city in ("Ettelbrück", "Ettelbrueck", "Ettelbréck")),
        ("8308", "Capellen", "CAP"),
        ("5610", "Mondorf", "MONDORF-LES-BAINS"),
        ("7520", "Mierschdall", "MERSCH"),
        ("4208", "Esch-sur-Sûre", None),
        ("2160", "Mersch", None),
        ("2160", "Luxembourg-Mersch", None),
    ],
)
def test_towns(listing, postcode, city, right):
    towns = Towns(listing, {"Mierschdall": "Mersch"})
    if right is None:
        with pytest.raises(Unreadable, match="OTHER_TOWN"):
            towns.localisation(Address(postcode=postcode, city=city))
    else:
        found = towns.localisation(Address(postcode=postcode, city=city))
        assert [entry.city for entry in listing if entry.id == found] == [right]


@needs_shared
def test_every_listed_town_matches_itself_and_every_alias_names_one(listing):
    towns, first = Towns(listing, {}), {entry[2:]: entry.id for entry in reversed(listing)}
    assert all(
        towns.localisation(Address("", "", code, city.title())) == key
        for (code, city), key in first.items()
    )
    known = {
        town_key(name) for entry in listing for name in (entry.city, entry.city.partition(" (")[0])
    }
    assert set().union(*towns._aliases.values()) <= known
