"""What the mail leads with, night after night, and to whom it goes."""

import re
from string import Formatter

import pytest

from plurio_async.pipes.corrections.was import unmarked
from plurio_async.report.language import Translator, catalogue, messages
from plurio_async.report.phrases import Phrase
from tests.support.calendars import calendar, read
from tests.support.servers import free_port
from tests.support.sheet import HAUS, sheet
from tests.support.site import night
from tests.support.smtp import attached_rows, body, mail_server
from tests.support.wiki.both import Both


@pytest.fixture
def inbox(site):
    with mail_server(site) as inbox:
        yield inbox


def mails(site, inbox, number=0):
    inbox.messages.clear()
    site.run(now=night(number))
    return inbox.messages


def test_new_problems_come_soonest_first_and_say_where_the_value_is(site, inbox):
    rows = [
        {"id": 1, "title": "Late", "start": "2031-09-01", "Tarif": "ask Anne"},
        {"id": 2, "title": "Lost", "start": "early May"},
        {
            "id": 3,
            "title": "Weekly",
            "start": "2030-01-04",
            "recurrence": "FREQ=WEEKLY",
            "ages": "?!x",
        },
    ]
    sheet(site, *rows, fields={"price": "Tarif"})
    del site.settings["outputs"]["plurio"]
    text = body(mails(site, inbox)[0])
    assert re.findall(r"(?m)^\* (.*)", text) == [
        "Fri 3 Jan 2031 · Weekly",
        "Mon 1 Sep 2031 · Late",
        "Lost [Left out]",
    ]
    assert 'The price "ask Anne"' in text and 'museum, row 2, column "Tarif"' in text
    # A row that moves has the same problem.
    sheet(site, {"id": 4, "start": "soon"}, *rows, fields={"price": "Tarif"})
    text = body(mails(site, inbox, 1)[0])
    assert re.findall(r"(?m)^\* (.*)", text) == ["Clay [Left out]"]
    assert "Known problems: 1 event left out, 2 notes." in text


def test_with_when_problems_only_news_failures_and_holds_are_mailed(site, inbox):
    site.settings["mail"]["when"] = "problems"
    site.add_many(10)
    nights = [
        ("UPDATE events SET start = 'Mai' WHERE id = 1", 1),
        ("UPDATE events SET title = 'Changed' WHERE id = 2", 0),
        ("ALTER TABLE events RENAME TO away", 1),
        ("SELECT 1", 1),
        ("ALTER TABLE away RENAME TO events", 0),
        ("UPDATE events SET start = '2031-05-10'", 0),
        ("UPDATE events SET start = 'Mai' WHERE id = 1", 1),
        ("DELETE FROM events", 1),
        ("SELECT 1", 1),
    ]
    for number, (change, count) in enumerate(nights):
        site.sql(change)
        assert len(mails(site, inbox, number)) == count, number


def test_a_problem_stays_new_until_a_mail_is_delivered(site, inbox):
    site.add(id=1, start="Mai")
    port, site.settings["mail"]["port"] = site.settings["mail"]["port"], free_port()
    site.run()
    site.settings["mail"]["port"] = port
    assert "1 new problem" in mails(site, inbox, 1)[0]["Subject"]


def test_what_needs_no_action_is_not_left_out(site, inbox):
    for name in ("museum", "club"):
        sheet(site, {"place_address": HAUS}, name=name)
    sheet(site, {"title": "Off", "status": "cancelled"}, name="town")
    site.settings["mail"]["when"] = "problems"
    shown = site.cli("run", "--now", "2031-01-01").stdout
    assert "1 event, 0 left out" in shown and "Left out" not in shown
    assert "No action needed: also in another source (1), cancelled (1)." in shown
    assert inbox.messages == []


def test_a_source_s_own_recipients_get_its_problems_alone(site, inbox):
    sheet(site, {"title": "Ours", "start": "Mai"})
    sheet(site, {"title": "Theirs", "start": "Juni"}, name="club")["mail_to"] = "club@example.org"
    ours, theirs = mails(site, inbox)
    assert (theirs["To"], theirs["Subject"]) == (
        "club@example.org",
        "[plurio] club: 1 new problem (Musée)",
    )
    assert [row["Event"] for row in attached_rows(theirs)] == ["Theirs"]
    assert not re.search("Ours|museum", body(theirs) + body(theirs, "html"))
    assert "Ours" in body(ours) and "Theirs" in body(ours)
    (site.folder / "museum.csv").unlink()
    assert [one["To"] for one in mails(site, inbox, 1)] == ["team@example.org"]
    (site.folder / "club.csv").unlink()
    assert "museum" not in body(mails(site, inbox, 2)[1])


def test_a_problem_on_a_wiki_links_to_its_page(tmp_path):
    both = Both(tmp_path)
    both.put("Café & code", "{{Event|start=2031-06-10|end=2031-06-01}}", "2031-06-10", "2031-06-01")
    for harvest in (both.by_api, both.by_dump):
        with mail_server(both.site) as inbox:
            harvest()
        (row,) = (one for one in attached_rows(inbox.messages[0]) if one["id"])
        assert row["field"] == "end"
        assert re.search(r'column "(EndDate|end)".* http\S+[/=]Caf%C3%A9_%26_code$', row["Where"])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"start": "2031-05-11 15:00"}, "dates 2031-05-10 14:00 → 2031-05-11 15:00"),
        ({"title": "Ton"}, "title Clay → Ton"),
        ({"price": "8"}, "price + 8.00 €"),
        ({"place": "Hall"}, "place Haus → Hall"),
        ({"description": "Longer"}, "description"),
        ({"status": "annulé"}, "status on Sat 10 May 2031 scheduled → cancelled"),
    ],
)
def test_a_changed_event_says_what_changed(site, inbox, change, said):
    def rows(change):
        of_one_date = change.keys() & {"start", "status"}
        first = {"place": "Haus"} | change
        return first, {"place": "Haus"} | ({} if of_one_date else change) | {"start": "2031-06-01"}

    sheet(site, *rows({}))
    site.run()
    sheet(site, *rows(change))
    assert f"(museum): {said}\n" in body(mails(site, inbox, 1)[0])


def test_an_untouched_calendar_reports_no_changes(site):
    start = "DTSTART:20301203T190000"
    rules = [
        f"UID:{n}\nSUMMARY:{n}\n{start}\nRRULE:FREQ={n}" for n in ("DAILY", "WEEKLY", "YEARLY")
    ]
    off = "UID:WEEKLY\nRECURRENCE-ID:20310107T190000\nSTATUS:CANCELLED"
    far = "UID:DAILY\nRECURRENCE-ID:20330107T190000\nDTSTART:20330107T200000"
    read(site, calendar(*rules, off, far))
    for number in (*range(1, 9), 340):
        report = site.run(now=night(number))
        assert (report.new.count, report.changed.count, report.gone.count) == (0, 0, 0)
    (site.folder / "a.ics").write_bytes(calendar(*rules, off, far.replace("T20", "T21")))
    assert [one.id for one in site.run(now=night(341)).changed.examples] == ["DAILY"]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("fr", ["La source museum est retenue", "10 de ses 10 événements", "Le début est vide"]),
        ("de", ["Die Quelle museum wird zurückgehalten", "gingen verloren", "Der Beginn ist leer"]),
    ],
)
def test_the_mail_in_another_language(site, inbox, language, expected):
    site.settings["mail"]["language"] = language
    site.add_many(10)
    site.run()
    site.sql("UPDATE events SET start = NULL")
    (message,) = mails(site, inbox, 1)
    assert [text for text in expected if text not in body(message)] == []
    assert not re.search(r"\b(the|is|of|events)\b", message["Subject"] + body(message))


@pytest.mark.parametrize("language", ["fr", "de"])
def test_the_catalogues_are_complete(language):
    def arguments(template):
        return {name for _, name, _, _ in Formatter().parse(template) if name}

    translated = catalogue(language)
    assert translated.keys() == set(messages())
    assert [one for one in translated if arguments(one) != arguments(translated[one])] == []
    assert unmarked(Translator(language)(Phrase.EMPTY)) is None
