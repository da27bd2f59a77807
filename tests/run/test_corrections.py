"""An editor's corrections, from the mail's attachment to the next night's outputs."""

import csv
import json
import shutil
from datetime import datetime, time

import openpyxl
import pytest
from aiohttp import web

from plurio_async.model import causes
from tests.support.calendars import calendar, read
from tests.support.servers import serving
from tests.support.sheet import HAUS, sheet
from tests.support.site import causes as causes_of
from tests.support.site import night
from tests.support.smtp import attached, attached_rows, body, mail_server

COLUMNS = ["source", "id", "field", "value", "was"]


def correct(site, *rows):
    """Each row has an id, a field, a value and perhaps what it was."""
    with (site.folder / "c.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([COLUMNS, *(["museum", *row] for row in rows)])
    site.settings["corrections"] = "c.csv"
    return site.run()


def starts(site, key="1"):
    return [f"{one.first} {one.start or ''}".strip() for one in site.events()[key].dates]


def fill_in(site, message, **values):
    """As an editor does: the attachment is typed into, and saved as the file of corrections."""
    book = attached(message)
    for row in book.active.rows:
        if row[2].value in values:
            row[3].value = values[row[2].value]
    book.save(site.folder / "corrections.xlsx")


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("typed", ["10/05/2031 19h", datetime(2031, 5, 10, 19)])
def test_from_the_attachment_to_the_next_night(site, typed, language):
    site.settings["corrections"] = "corrections.xlsx"
    site.add("places", id=2, name="Wood", street=None, postcode=None, city=None)
    site.add(
        "events", {"id": "007", "start": "début\nmai"}, {"id": 2, "place": 2}, {"id": 3, "place": 2}
    )
    del site.plurio["common_place"]
    with mail_server(site) as inbox:
        site.settings["mail"]["language"] = language
        assert site.run().left_out() == 3
        assert [
            (row["id"], row["field"]) for row in attached_rows(inbox.messages[0]) if row["id"]
        ] == [
            *(("place 2", field) for field in ("postcode", "street", "city")),
            ("007", "start"),
        ]
        fill_in(
            site, inbox.messages[0], start=typed, postcode=7520, street="1 rue Haute", city="Mersch"
        )
        site.add(id=4, title=None)
        assert [one.id for one in site.run(now=night(1)).omitted] == ["4"]
        assert (sorted(site.exported()), starts(site, "007")) == (
            ["007", "2", "3"],
            ["2031-05-10 19:00:00"],
        )
        # The next attachment takes the file's place, and loses nothing.
        fill_in(site, inbox.messages[1], title="Found")
        report = site.run(now=night(2))
    assert (report.omitted, report.notes, len(site.exported())) == ([], [], 4)
    assert starts(site, "007") == ["2031-05-10 19:00:00"]


BROKEN = [
    ({"start": "Mai"}, "start", "2031-05-10"),
    ({"title": ""}, "title", "Clay"),
    ({"end": "2031-05-01"}, "end", "2031-05-11"),
    ({"end": "bientôt"}, "end", "(empty)"),
    ({"start": "2031-05-10", "start_time": "2:30"}, "start_time", "14:30"),
    ({"start": "2031-05-10", "end": "2031-05-20", "hours": "jeden 2. Tag"}, "hours", "10-18 Uhr"),
    ({"recurrence": "often"}, "recurrence", "FREQ=DAILY;COUNT=2"),
    ({"status": "peut-être"}, "status", "confirmé"),
    ({"cancelled": "hm"}, "cancelled", "no"),
    ({"published": "hm"}, "published", "yes"),
    ({"price": "ask"}, "price", "5"),
    ({"price": "#REF!"}, "price", "5"),
    ({"start": "#N/A"}, "start", "2031-05-10"),
    ({"free": "hm"}, "free", "yes"),
    ({"ages": "cycle 2"}, "ages", "6-8"),
    ({"phone": "call us"}, "phone", "+352 20 00 00 01"),
    ({"email": "at us"}, "email", "a@example.org"),
    ({"ticket_url": "at the door"}, "ticket_url", "example.org"),
    ({"pictures": "a.jpg"}, "pictures", "https://example.org/a.jpg"),
    ({"description": "a\x01b"}, "description", "ab"),
    ({"place_country": "Atlantis"}, "country", "LU"),
    ({"place_coordinates": "north"}, "coordinates", "49.6, 6.1"),
]


@pytest.mark.parametrize(("row", "field", "value"), BROKEN)
def test_the_attachment_names_the_field_that_cures_the_problem(site, row, field, value):
    sheet(site, {"place_address": HAUS} | row)
    site.settings["outputs"] = {"plurio": site.plurio}
    with mail_server(site) as inbox:
        site.run()
    assert [one["field"] for one in attached_rows(inbox.messages[0])] == [field]
    fill_in(site, inbox.messages[0], **{field: value})
    site.settings |= {"corrections": "corrections.xlsx", "mail": None}
    report = site.run()
    assert (report.exported, report.omitted, report.notes) == (1, [], [])


def test_any_field_can_be_set_even_if_it_is_not_mapped(site):
    read(site, calendar("DTSTART;TZID=Nowhere:20310510T190000\nLOCATION:Mill\nDESCRIPTION:Hi"))
    values = {"Start": "2031-05-10 19:00", "price": "5", "organisers": "Club", "title_fr": "Débat"}
    values |= {"place_street": "1 rue Haute", "place postcode": "7520", "place_city": "Mersch"}
    correct(site, *(("museum-event-u", field, value) for field, value in values.items()))
    event = site.events()["u"]
    assert (event.titles, event.descriptions) == ({"en": "Talk", "fr": "Débat"}, {"en": "Hi"})
    assert (event.prices[0].amount, event.organisers[0].name) == (5, "Club")
    assert str(event.place) == "Mill, 1, rue Haute, 7520 Mersch"


def test_an_id_that_is_made_from_the_title_stays(site):
    del site.source["events"]["fields"]["id"]
    site.add(id=1)
    site.run()
    (key,) = site.events()
    correct(site, (key, "title", "Better"))
    assert site.events()[key].title == "Better"


def test_hiding_many_passes_the_guard_and_silences_their_problems(site):
    sheet(site, *({"id": n, "title": n + 1} for n in range(10)), {"id": 10, "start": "#REF!"})
    site.run()
    report = correct(site, *((n, "published", "non") for n in range(11)))
    assert (report.exit_code, report.omitted, report.notes, site.events()) == (0, [], [], {})


def test_the_editor_hears_when_a_hidden_event_may_be_back(site):
    site.settings["sources"]["club"] = site.database("club.db")
    for file in ("museum.db", "club.db"):
        site.add(file=file, id=1)

    def back(report):
        return [(one.source, one.id) for one in report.notes if one.cause == causes.NOT_HIDDEN]

    assert back(correct(site, (1, "published", "no"))) == [("club", "1")]
    assert back(correct(site)) == [("museum", "1")]
    correct(site, (1, "published", "no"))
    site.sql("UPDATE events SET id = 2, start_time = '19:30'")
    assert sorted(back(site.run())) == [("club", "1"), ("museum", "2")]


def test_one_date_is_not_given_to_rows_that_differ(site):
    site.add("events", {"start": "2031-05-01"}, {"start": "2031-05-08"}, id=1)
    report = correct(site, (1, "start", "2031-05-02"))
    assert (causes_of(report.notes), starts(site)) == (
        [causes.BAD_CORRECTION],
        ["2031-05-01", "2031-05-08"],
    )


def test_the_attachment_names_the_row_that_has_the_bad_cell(site):
    site.settings["corrections"] = "corrections.xlsx"
    sheet(site, {"start": "#N/A"}, {"start": "2031-05-17"})
    with mail_server(site) as inbox:
        site.run()
        assert "row 2," in body(inbox.messages[0])
        fill_in(site, inbox.messages[0], start="2031-05-10")
        site.run()
    assert starts(site) == ["2031-05-10", "2031-05-17"]


def test_a_second_unreadable_cell_still_keeps_the_event_out(site):
    sheet(site, {"start": "#REF!", "status": "#N/A"})
    assert '"status"' in correct(site, (1, "start", "2031-05-10")).omitted[0].reason


def test_a_correction_lapses_when_the_source_changes(site):
    site.add(id=1, start="Mai")
    correct(site, (1, "start", "2031-05-10", " mai"))
    explained = json.loads(site.cli("explain", "museum", 1, "--json").stdout)
    assert explained["corrections"] == ['start: the source has "Mai", corrected to "2031-05-10".']
    assert explained["raw"][0]["start"] == "Mai"
    site.sql("UPDATE events SET start = '2031-06-01'")
    assert (causes_of(site.run().notes), starts(site)) == ([causes.LAPSED], ["2031-06-01"])


@pytest.mark.parametrize(
    ("field", "source", "cell", "holds"),
    [
        ("start", "10/05/2031", datetime(2031, 5, 10), True),
        ("start", "10/05/2031 10:00", datetime(2031, 5, 10), False),
        ("start_time", "14h30", time(14, 30), True),
        ("price", "7,50", 7.5, True),
        ("price", "7,50", 7, False),
        ("price", None, "(vide)", True),
        ("price", "5", "(empty)", False),
    ],
)
def test_was_holds_although_a_spreadsheet_has_converted_it(site, field, source, cell, holds):
    site.add(id=1, **{field: source})
    book = openpyxl.Workbook()
    value = {"start": "2031-06-01", "start_time": "15:00", "price": "9"}[field]
    for row in (COLUMNS, ["museum", 1.0, field, value, cell]):
        book.active.append(row)
    book.save(site.folder / "c.xlsx")
    site.settings["corrections"] = "c.xlsx"
    assert causes_of(site.run().notes) == [causes.LAPSED] * (not holds)


@pytest.mark.parametrize("bad", ["Mai", None])
def test_one_of_an_events_rows_is_corrected_and_the_others_stay(site, bad):
    site.settings["corrections"] = "corrections.xlsx"
    site.add("events", {"start": "2031-05-01"}, {"start": bad}, {"start": "2031-05-03"}, id=1)
    with mail_server(site) as inbox:
        site.run()
        fill_in(site, inbox.messages[0], start="2031-05-02")
        assert site.run().notes == []
    assert starts(site) == ["2031-05-01", "2031-05-02", "2031-05-03"]


def test_places_with_one_name_are_corrected_apart(site):
    towns = ("Mersch", "Luxembourg")
    sheet(site, *({"id": n, "place": "Mairie", "place_city": town} for n, town in enumerate(towns)))
    with mail_server(site) as inbox:
        site.run()
    first = attached_rows(inbox.messages[0])[0]
    site.settings["mail"] = None
    with_a_no_break_space = "place\xa0mairie"
    report = correct(
        site, (first["id"], "postcode", "7520"), (with_a_no_break_space, "street", "1 rue Haute")
    )
    assert any("Row 3 of the corrections corrects 2 places" in note.reason for note in report.notes)
    assert [str(one.place.address) for one in site.events().values()] == [
        "1, rue Haute, 7520 Mersch",
        "1, rue Haute, Luxembourg",
    ]


def test_rows_that_correct_nothing_are_reported_and_cost_nothing_else(site):
    site.add(id=1)
    rows = [(2, "title", "A"), (1, "titel", "B"), (1, "id", "3"), ("place 9", "city", "Ulm")]
    correct(site, *rows, (1, "title", "C"), (1, "title", "D"), (1, "price", ""))
    with (site.folder / "c.csv").open("a") as file:
        file.write("club;1;title;E;\n")
    report = site.run()
    assert [note.reason.split()[1] for note in report.notes] == ["2", "3", "4", "5", "6", "9"]
    assert (report.exit_code, site.events()["1"].title) == (0, "D")


def test_only_what_a_correction_concerns_is_built_again(site):
    site.add("places", id=2, name="Wood")
    site.add("people", id=1, last_name="Muster")
    site.add_many(5)
    site.add("events", {"start": "2031-05-01"}, {"start": "2031-05-02"}, id=6, place=2)
    site.run()
    steps = [
        ([(1, "title", "A")], 1),
        ([(1, "title", "A")], 0),
        ([(1, "title", "B"), (2, "people", "1")], 2),
        ([(6, "price", "5"), ("place 2", "name", "Forest")], 5),
        ([], 3),
    ]
    for rows, built in steps:
        assert correct(site, *rows).sources[0].normalised == built
        kept = site.public()
        other = site.folder / "store-kept"
        (site.folder / "store").rename(other)
        site.run(force=True)
        assert site.public() == kept
        shutil.rmtree(site.folder / "store")
        other.rename(site.folder / "store")


@pytest.mark.parametrize(
    "content",
    [
        None,
        b"",
        b"<html>Sign in</html>",
        b"source,id,field,value,was\nmuseum,1,title,#REF!,\n",
        b"\xe9",
    ],
)
def test_a_hidden_event_stays_hidden_if_the_file_cannot_be_read(site, content):
    site.add("events", {"id": 1}, {"id": 2})
    correct(site, (1, "published", "no"))
    file = site.folder / "c.csv"
    file.unlink() if content is None else file.write_bytes(content)
    with mail_server(site) as inbox:
        site.settings["mail"]["when"] = "problems"
        for number in (1, 2):
            assert (site.run(now=night(number)).exit_code, list(site.exported())) == (0, ["2"])
            assert "corrections cannot be read" in inbox.messages[number - 1]["Subject"]
            assert "those of 2031-01-01 are used" in body(inbox.messages[number - 1])
        shutil.rmtree(site.folder / "store")
        assert (site.run(now=night(3)).exit_code, list(site.exported())) == (1, ["2"])


def test_corrections_on_the_web_and_offline(site):
    site.add(id=1)

    async def answer(request):
        return web.Response(
            body="source,id,field,value,was\nmuseum,1,title,Été,\n".encode("cp1252")
        )

    with serving(answer) as address:
        site.settings["corrections"] = {"path": f"{address}/c?key=S3cr3t", "encoding": "cp1252"}
        assert site.run().notes == []
    assert site.run(offline=True).notes == []
    report = site.run()
    assert (causes_of(report.notes), site.events()["1"].title) == ([causes.OLD_CORRECTIONS], "Été")
    assert "S3cr3t" not in report.to_json()


def test_no_password_is_mailed_as_what_a_value_was(site):
    site.add(id=1, url="https://anne:S3cr3t@example.org/", description="Passcode: S3cr3t")
    with mail_server(site) as inbox:
        site.run()
    rows = attached_rows(inbox.messages[0])
    assert len(rows) == 2 and "S3cr3t" not in f"{rows} {body(inbox.messages[0])}"
