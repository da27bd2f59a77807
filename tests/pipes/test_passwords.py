"""Logins and meetings' passwords stay out of what is published. All of them are made up."""

import pytest
from aiohttp import web

from plurio_async.model import causes
from plurio_async.pipes import text
from plurio_async.pipes.passwords import censored
from tests.support.servers import serving
from tests.support.site import causes as causes_of

ZOOM = "https://us02web.zoom.us/j/81234567890?pwd=S3cr3t.1"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (f"Join at {ZOOM}. Bring tea.", "Join at . Bring tea."),
        (f"Join<{ZOOM}&from=addon> now", "Join now"),
        ("Join zoom.us/j/812?pwd=S3cr3t now", "Join now"),
        ("A https://teams.microsoft.com/l/meetup-join/19%3aS3cr3t/0?context=x B", "A B"),
        ("A https://teams.live.com/meet/9312?p=S3cr3t B", "A B"),
        ("A https://club.webex.com/club/j.php?MTID=S3cr3t B", "A B"),
        ("A https://filter.example/?url=https%3A%2F%2Fzoom.us%2Fj%2F1%3Fpwd%3DS3cr3t B", "A B"),
        ("A https://anne:S3cr3t@cloud.example.org/plan.pdf B", "A B"),
        ("A ftp://anne:S3/cr#3t@cloud.example.org B", "A B"),
        ("Meeting ID: 812 3456\nPasscode: secret\nBye", "Meeting ID: 812 3456<br><br>Bye"),
        ("Kenncode: 123 456", ""),
        ("Hi. Passcode 482913 for all", "Hi. for all"),
        ("The passcode is sesame.", "The"),
        ("ID de réunion : 812\nCode secret\u00a0: sesame", "ID de réunion : 812<br>"),
        ("Besprechungs-ID: 3\nKennung: aBcDeF", "Besprechungs-ID: 3<br>"),
        ("Per Zoom, Passwort: 4711ab, bis dann", "Per Zoom, bis dann"),
        ("Hi\nPIN: 123 456 789#", "Hi<br>"),
        ("Hi\nMeeting password: aB3 (7274 from phones)", "Hi<br>"),
        ("+13126266799,,8123456#,,,,*482913# US", "+13126266799,,8123456# US"),
    ],
)
def test_what_is_left_out_of_a_text(typed, shown):
    notes = []
    assert text.description(typed, "text", "", notes) == shown
    assert causes_of(notes) == [causes.PASSWORD]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (f'<a href="{ZOOM}&amp;x=1">Join</a>', "<a>Join</a>"),
        ("<p>Hi<br><span>Passcode: </span><b>aB3dEf</b></p>", "<p>Hi<br><b></b></p>"),
        ("<p>Hi <b>Passcode:</b>&nbsp;sesame</p>", "<p>Hi <b></b></p>"),
        ('<a href="https://zoom.us/j/1?p&#119;d=S3cr3t">Join</a>', "<a>Join</a>"),
    ],
)
def test_what_is_left_out_of_html(typed, shown):
    assert text.description(typed, "html", "", []) == shown


@pytest.mark.parametrize(
    "typed",
    [
        "Passwort: So wählen Sie ein sicheres",
        "Password: Swordfish",
        "Code secret : atelier de cryptographie, 6-12 ans",
        "Zoom sur le code secret : 14h30",
        "Your passcode is safe with us",
        "Pin making for teams of 4",
        "https://example.org/?p=123 or https://social.example/@club or https://zoom.us/j/812",
        "http://example.org:8080/@club?mail=a@example.org",
        "https://example.org/workshops/password=101",
    ],
)
def test_what_stays(typed):
    notes = []
    assert (text.line(typed, "title", notes), notes) == (typed, [])


def everything_public(site):
    return b"".join([*site.public().values(), *(data or b"" for *_, data in site.feed())])


@pytest.mark.parametrize("secret", [ZOOM, "https://anne:S3cr3t@example.org/a.jpg"])
def test_no_field_carries_one_to_any_output_or_to_the_report(site, secret):
    site.with_all_outputs().source["events"]["additions"] = [{"text": {"en": "See {description}"}}]
    texts = ("title", "subtitle", "description", "categories", "organisers")
    site.add("places", id=2, name=f"Zoom {secret}", street=secret)
    site.add(
        id=secret,
        place=2,
        **dict.fromkeys(texts, f"Talk {secret}"),
        **dict.fromkeys(("url", "ticket_url", "pictures"), secret),
    )
    report = site.run()
    assert (report.outputs[1].exported, b"S3cr3t" in everything_public(site)) == (1, False)
    assert "S3cr3t" not in report.to_json()


def test_a_calendars_invitation(site):
    (site.folder / "a.ics").write_text(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Talk\nDTSTART:20310510T190000\n"
        f"LOCATION:{ZOOM}\nURL:{ZOOM}\nDESCRIPTION:Welcome\\n{ZOOM}\\nPasscode: S3cr3t\n"
        "END:VEVENT\nBEGIN:VEVENT\nSUMMARY:Dentist\nCLASS:PRIVATE\nDTSTART:20310510T090000\n"
        "END:VEVENT\nEND:VCALENDAR\n"
    )
    site.with_all_outputs().settings["sources"]["museum"] = {"type": "ical", "path": "a.ics"}
    assert site.run().sources[0].unpublished == 1
    assert (b"Welcome" in (public := everything_public(site)), b"S3cr3t" in public) == (True, False)
    assert b"Dentist" not in site.config().store.read_bytes()


def test_online_url_is_published_with_its_password_but_never_with_a_login(site):
    site.with_all_outputs().source["events"]["fields"] |= {"online_url": "url", "url": "phone"}
    site.add("events", {"id": 1, "url": ZOOM}, {"id": 2, "url": "https://a:L0gin@example.org"})
    site.run()
    names = ("plurio.xml", "agenda.ics", "events.jsonld", "agenda/en/events/museum-event-1.html")
    outputs = [*map(site.public().get, names), site.feed()[0][2]]
    assert [ZOOM.encode() in one.replace(b"\r\n ", b"") for one in outputs] == [True] * 5
    assert b"L0gin" not in everything_public(site)


@pytest.mark.parametrize("header", ["", "title,"])
@pytest.mark.parametrize(
    "path", ["/s/S3cr3t/a.csv", "/S3cr3t.csv", "/a.csv?key=S3cr3t", "/a.csv?k=long%20S3cr3t"]
)
def test_a_secret_in_a_sources_address_stays_out_of_the_log(site, path, header):
    async def complain(request):
        return web.Response(text=f"{header}No such file: {request.path},{request.query_string}\n")

    with serving(complain) as address:
        events = {"fields": {"title": "title", "start": "start"}}
        site.settings["sources"]["museum"] = {"type": "table", "path": address + path}
        site.settings["sources"]["museum"]["events"] = events
        result = site.cli("run", "--debug")
    said = result.stdout + result.stderr + (site.folder / "store/plurio.log").read_text()
    assert (result.returncode, "column" in said, "S3cr3t" in said) == (1, True, False)


@pytest.mark.parametrize(
    "line",
    [
        *("*Passcode:* 771117", "**Passcode**: 771117", "Passcode - 771117", "PW: 771117"),
        *("0;Passcode: 771117", "0/Kenncode: 771117", "Passcode (Zoom): 771117", "Code : 771117"),
        *("Passcode for the meeting: 771117", "Zoompasswort: 771117", "Codice d’accesso: 771117"),
        'Passcode: <a href="https://zoom.example.org/j/812345678">771117</a>',
        "https://filter.example.org/v2/url?u=https-3A__example.org_j_1-3Fpwd-3D771117",
    ],
)
def test_a_passcode_is_found_however_its_label_is_dressed(line):
    assert "771117" not in censored(f"Meeting ID: 812 3456 789<br>{line}")


@pytest.mark.parametrize(
    "text",
    [
        "Meeting Center, 4 rue du Pin L-1234 Luxembourg",
        "4 rue du Pin 75004 Paris. Selon les prévisions météo.",
        "Télévision et cinéma : Mot de passe (2009)",
        "Two teams compete. Make your own pin (10€).",
        "Exposition: Code secret 1944 - visite, tickets online",
        "https://maps.example.org/?pin=49.61,6.13",
        "Dress code: 1920s. Also on https://zoom.us/j/812345678",
    ],
)
def test_ordinary_words_are_no_password(text):
    assert censored(text) == text
