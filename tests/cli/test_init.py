"""What a draft publishes unedited, for files of each form. All content is made up."""

import asyncio
import json
import tomllib
from datetime import datetime

import openpyxl
import pytest
from aiohttp import web

from plurio_async.cli.init.draft import draft
from plurio_async.cli.setting_up import check, init
from plurio_async.config import parse_config
from plurio_async.errors import ConfigError, SourceError
from plurio_async.sources.samples import Login
from plurio_async.support.secrets import Password
from tests.support import ROOT, plurio
from tests.support.drafts import RIGHT, drafted
from tests.support.servers import serving
from tests.support.site import NOW
from tests.support.wiki import Wiki


@pytest.fixture
def from_file(tmp_path):
    def drafted_from(content, name="a.csv", encoding="utf-8"):
        if not isinstance(content, str):
            content, name = json.dumps(content), "a.json"
        (tmp_path / name).write_text(content, encoding=encoding)
        return drafted(tmp_path / name, tmp_path)

    return drafted_from


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_spreadsheet(from_file, encoding):
    found = from_file(
        "Programm 2031\nWas;Wann;Beginn;Ende;Preis;Raum;Straße;PLZ;Ort\n"
        "Talk;10.05.2031;14:30;16:00;7,50;Haus;25, rue Münster;2160;Luxembourg\n",
        encoding=encoding,
    )
    assert RIGHT.items() <= found.events[0].items()


@pytest.mark.parametrize(
    ("heading", "expected"), [("kostenlos", {"free": "kostenlos"}), ("Preis", {})]
)
def test_a_flag_is_no_price(from_file, heading, expected):
    found = from_file(f"name,von,{heading}\nFair,10.05.31,1\nShow,11.05.31,0\nWalk,12.05.31,1\n")
    assert found.fields == {"title": "name", "start": "von"} | expected


def test_a_german_day_is_no_tag(from_file):
    found = from_file("Tag;Datum;Veranstaltung;Ort\nSa;10.05.2031;Konzert;Stadthalle\n")
    assert found.fields == {"title": "Veranstaltung", "start": "Datum", "place": "Ort"}


def test_the_name_of_an_agenda_is_no_title(from_file):
    found = from_file(
        "uid,originagenda_title,title_fr,description_fr,longdescription_fr,firstdate_begin\n"
        "1,Agenda du port,Concert,Sur le quai.,Sur le quai avec les amis.,2031-05-10T18:00:00Z\n"
        "2,Agenda des parcs,Balade,Au parc.,Au parc pour les familles.,2031-05-11T08:00:00Z\n"
    )
    assert found.fields["title"] == {"fr": "title_fr"}
    assert found.fields["description"] == {"fr": "longdescription_fr"}
    assert "Set `timezone`" in found.questions[0]


@pytest.mark.parametrize(
    ("columns", "dates"),
    [
        (
            {"created": "2031-01-01", "sale_start": "2031-02-01", "day": "2031-05-10"},
            "2031-05-10",
        ),
        (
            {"start_utc": "2031-05-10 18:00", "start_local": "2031-05-10 20:00"}
            | {"end_utc": "2031-05-10 19:00", "end_local": "2031-05-10 21:00"},
            "2031-05-10 20:00–21:00",
        ),
        ({"start_utc": "2031-05-10 18:00"}, "2031-05-10 20:00"),
        (
            {"debut": "2031-05-10", "fin": "2031-05-17"}
            | {"affichage": "Le 10/05/2031 - A 20h Le 17/05/2031 - A 15h"},
            "2031-05-10 20:00; 2031-05-17 15:00",
        ),
        ({"start": "2031-05-10", "end": "2031-04-01"}, "2031-05-10"),
        ({"Datum": "10.05.2031", "Einlass": "19:00", "Beginn": "20:00"}, "2031-05-10 20:00"),
        ({"date": "2031-05-10T00:00:00", "time": "20:00"}, "2031-05-10 20:00"),
        ({"date": "2031-05-10T00:00:00.000Z", "time": "20:00"}, "2031-05-10 20:00"),
        ({"start": "2031-05-10", "all": "2031-05-10T12:30 2031-05-10T19:00"}, "2031-05-10"),
        ({"date": "05/23/2031", "time": "8 pm"}, "2031-05-23 20:00"),
        (
            {
                "sessions": [
                    {"start": f"2031-05-{d} 20:00", "end": f"2031-05-{d} 21:00"} for d in (10, 17)
                ]
            }
            | {"start": "2031-05-10 20:00", "end": "2031-05-17 21:00"},
            "2031-05-10 20:00–21:00; 2031-05-17 20:00–21:00",
        ),
    ],
)
def test_dates(from_file, columns, dates):
    assert from_file([{"title": "Talk"} | columns]).events[0]["dates"] == dates


@pytest.mark.parametrize("column", [{"pubDate": "2031-05-10"}, {"date": "2031-05-10T09:41:17"}])
def test_when_a_record_was_written_is_no_start(from_file, column):
    with pytest.raises(SourceError, match="No column clearly holds"):
        from_file([{"title": "Talk"} | column])


@pytest.mark.parametrize(
    ("column", "public", "hidden"),
    [
        ("is_private", False, True),
        ("Entwurf", "", "x"),
        ("deleted_at", None, "2030-01-01"),
        ("status", "publish", "pending"),
        ("status", "confirmed", "draft"),
        ("Art", "öffentlich", "intern"),
        ("visible", 1, 0),
    ],
)
def test_rows_that_are_not_public_stay_out(from_file, column, public, hidden):
    rows = [
        {"title": title, "date": "2031-05-10", column: value}
        for title, value in (("Talk", public), ("Secret", hidden))
    ]
    assert [event["title"] for event in from_file(rows).events] == ["Talk"]


def test_personal_data_is_neither_published_nor_quoted(from_file):
    found = from_file(
        "Title,Date,Phone,Email,Responsable,Password\n"
        "Talk,2031-05-10,+352 20 00 00 01,anne@example.net,Anne Muster,hush\n"
    )
    assert found.fields.keys() == {"title", "start"}
    assert '# phone = "Phone"' in found.text
    assert not [one for one in ("20 00", "anne@", "Muster", "hush") if one in found.text]


def test_the_data_stays_text(from_file):
    odd = "title ${HOME} \x7f'\"\n[x]"
    found = from_file([{"title": 'A\nstore = "x"\x1b[2J', "date": "2031-05-10", odd: "b"}])
    assert found.settings.keys() - {"language"} == {"store", "publisher", "sources", "outputs"}
    assert found.settings["store"] == "private/plurio.db"
    assert "\x1b" not in found.text


def test_the_other_fields(from_file):
    row = {"titre": "Talk", "titre_en": "Speech", "date": "2031-05-10", "statut": "complet"}
    row |= {"texte": "<p>Pour les amis et les voisins</p>", "horaires": "sam 10h-12h", "âge": "6-8"}
    row |= {"lieu": "Haus", "lat": 49.6, "lng": 6.1, "lien_visio": "https://example.org/meet"}
    row |= {"photo": "https://example.org/a.jpg", "crédit_photo": "Studio", "genre": "Jazz;Blues"}
    found = from_file([row])
    assert found.fields.keys() == {
        *("title", "description", "start", "hours", "status", "ages", "place", "categories"),
        *("place_latitude", "place_longitude", "online_url", "pictures", "picture_credit"),
    }
    assert found.fields["title"].keys() == {"fr", "en"}
    assert found.events[0]["description (fr)"] == row["texte"]
    assert found.source["events"]["separator"] == ";"


@pytest.mark.parametrize(
    ("columns", "zone", "country", "clock"),
    [
        ({"start": "2031-05-10T19:00:00+01:00"}, "Europe/London", None, "19:00"),
        ({"postcode": "M1 1AA", "venue": "Hall"}, "Europe/London", "GB", "19:00"),
        ({"timezone": "America/Chicago"}, "America/Chicago", None, "13:00"),
        ({"venue": "Hall", "lat": 53.48, "lon": -2.24}, "Europe/London", None, "19:00"),
        (
            {"venue": "Hall", "lat": 50.72, "lon": -3.53, "text": "Art for you and the town"},
            "Europe/London",
            None,
            "19:00",
        ),
        ({"venue": "Hall", "lat": 48.11, "lon": -1.68}, None, None, "20:00"),
        ({"Titel": "Tanz für die Stadt", "PLZ": "04109"}, "Europe/Berlin", "DE", "20:00"),
    ],
)
def test_the_region(from_file, columns, zone, country, clock):
    found = from_file([{"name": "Talk", "start": "2031-05-10T18:00:00Z", "price": 5} | columns])
    assert (found.settings.get("timezone"), found.settings.get("country")) == (zone, country)
    assert found.events[0]["dates"] == f"2031-05-10 {clock}"
    assert ("price" in found.fields) == (zone in (None, "Europe/Berlin"))


TIMES = [("2031-05-10T20:00:00+02:00", "2031-05-10T21:00:00+02:00")]
TIMES += [("2031-05-17T20:00:00+02:00", "2031-05-17T21:00:00+02:00")]
PARIS = {"id": "1", "title": "Talk", "lead_text": "Court", "date_description": "En mai"}
PARIS |= {"date_start": TIMES[0][0], "date_end": TIMES[1][1], "address_name": "Haus"}
PARIS |= {"occurrences": ";".join(map("_".join, TIMES)), "price_type": "gratuit"}
LISTED = [{"begin": begin, "end": end} for begin, end in TIMES]
COPY = {"uid": "1", "originagenda_title": "Agenda", "title_fr": "Talk", "location_name": "Haus"}
COPY |= {"firstdate_begin": TIMES[0][0], "lastdate_end": TIMES[1][1], "timings": json.dumps(LISTED)}
AGENDA = {"uid": 1, "slug": "talk", "title": {"fr": "Talk"}, "location": {"name": "Haus"}}
AGENDA |= {"state": 2, "status": 1, "originAgenda": {"title": "Agenda"}}
LEGACY = AGENDA | {"timings": [{"start": begin, "end": end} for begin, end in TIMES]}


@pytest.mark.parametrize(
    "document",
    [
        {"records": [{"datasetid": "a", "recordid": "b", "fields": PARIS}]},
        {"total_count": 1, "results": [PARIS]},
        [COPY],
        f"{','.join(PARIS)}\n{','.join(PARIS.values())}\n",
        {"events": [AGENDA | {"timings": LISTED}]},
        {"events": [LEGACY, LEGACY | {"uid": 2, "state": 0}]},
    ],
    ids=["v1", "v2", "copy", "csv", "api", "legacy"],
)
def test_shared_shapes(from_file, document):
    (event,) = (found := from_file(document)).events
    assert (event["title"], event["place"]) == ("Talk", "Haus")
    assert event["dates"] == "2031-05-10 20:00–21:00; 2031-05-17 20:00–21:00"
    assert "These are the columns of" in found.text


def test_a_shape_s_numbers_for_a_status(from_file):
    found = from_file({"events": [AGENDA | {"timings": LISTED, "status": 5}]})
    assert "sold out" in found.events[0]["dates"]


def test_a_shape_s_line_needs_the_values_too(from_file):
    assert "free" in from_file([PARIS]).fields
    assert "free" not in from_file([PARIS | {"price_type": "variable"}]).fields


def test_the_events_calendar(from_file):
    row = {"id": 1, "status": "publish", "date": "2031-01-01 09:00:00", "title": "Talk"}
    row |= {"all_day": False, "start_date": "2031-05-10 14:30:00", "hide_from_listings": False}
    row |= {"end_date": "2031-05-10 16:00:00", "utc_start_date": "2031-05-10 12:30:00"}
    row |= {"cost": "7,50 €", "organizer": [{"organizer": "Club", "email": "a@example.net"}]}
    row["venue"] = {"venue": "Haus", "address": "25, rue Münster", "zip": "2160"}
    row["venue"] |= {"city": "Luxembourg", "url": "https://example.org/haus"}
    found = from_file({"events": [row, row | {"id": 2, "hide_from_listings": True}]})
    (event,) = found.events
    assert found.fields["all_day"] == "all_day"
    assert (RIGHT | {"organisers": "Club"}).items() <= event.items()
    assert "url" not in event


def test_xml_whose_titles_and_places_stand_above_the_dates(from_file):
    dates = "".join(f'<event id="{d}"><date>2031-05-{d}</date></event>' for d in (10, 11))
    found = from_file(
        f"<all><venue><name>Haus</name><show><name>Talk</name>{dates}</show></venue></all>", "a.xml"
    )
    assert [(one["title"], one["place"]) for one in found.events] == [("Talk", "Haus")] * 2


def test_a_calendar(tmp_path):
    assert len(drafted(ROOT / "examples/calendar/club.ics", tmp_path).events) == 2


CALENDAR = (
    "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Talk\nDESCRIPTION:<p>Hello</p>\n"
    "DTSTART;TZID=Europe/London:20310510T200000\nEND:VEVENT\nEND:VCALENDAR\n"
)


def test_a_calendar_s_markup_and_zone(from_file):
    (event,) = from_file(CALENDAR, "a.ics").events
    assert (event["description (en)"], event["dates"]) == ("<p>Hello</p>", "2031-05-10 20:00")


def workbook(folder):
    book = openpyxl.Workbook()
    book.active.append(["Title", "Date"])
    book.active.append(["Talk", datetime(2031, 5, 10)])
    book.save(folder / "book")
    return (folder / "book").read_bytes()


@pytest.mark.parametrize("name", ["export", "export.php", "export.xml"])
def test_the_content_tells_the_type(tmp_path, name):
    item = "<item><title>Talk</title><start>2031-05-10</start></item>"
    linked = json.dumps(
        {
            "@context": "https://schema.org",
            "@type": "Event",
            "name": "Talk",
            "startDate": "2031-05-10",
        }
    )
    contents = [
        ("ical", CALENDAR.encode()),
        ("json", b'[{"title": "Talk", "date": "2031-05-10"}]'),
        ("xml", f"<?xml version='1.0'?><!-- a --><rss>{item * 2}</rss>".encode()),
        ("table", b"Title,Date\nTalk,2031-05-10\n"),
        ("table", workbook(tmp_path)),
        ("wikidump", Wiki().dump()),
        ("schema_org", linked.encode()),
        (
            "schema_org",
            f'<!DOCTYPE html><script type="application/ld+json">{linked}</script>'.encode(),
        ),
    ]

    async def serve(request):
        return web.Response(body=contents[int(request.path.split("/")[1])][1])

    with serving(serve) as address:
        for number, (expected, _) in enumerate(contents):
            text = asyncio.run(draft(f"{address}/{number}/{name}")).text
            (source,) = tomllib.loads(text)["sources"].values()
            assert source["type"] == expected


@pytest.mark.parametrize("dump", [False, True])
def test_a_wiki(tmp_path, dump):
    wiki = Wiki()
    (tmp_path / "dump.xml").write_bytes(wiki.dump())
    with serving(wiki.handle) as address:
        found = drafted(tmp_path / "dump.xml" if dump else f"{address}/w/api.php", tmp_path)
    events = {event["title"]: event for event in found.events}
    event = events["Soldering for Beginners"]
    assert (event["dates"], event["price"]) == ("2031-01-15 19:00–22:00", "15.00 €")
    assert event["place"] == "Hackerspace, 11, rue du Cimetière, L-8018 Strassen"
    assert "Members Assembly" not in events
    if not dump:
        assert found.source["events"]["series"] == ["Part of series"]
        assert events["Open Tuesday"]["dates"].count("20:00") == 4


def test_a_wiki_whose_dates_are_slots(tmp_path):
    wiki = Wiki()
    wiki.put("Repair Days", values={"Category": ["Event"], "Do Announce": ["t"]})
    for name, day in (("Morning", 10), ("Evening", 11)):
        wiki.put(f"Repair Days#{name}", values={"StartDate": [f"1/2031/5/{day}"]})
    with serving(wiki.handle) as address:
        found = drafted(f"{address}/w/api.php", tmp_path)
    assert "-Has subobject" in found.source["events"]["series"]
    assert "Repair Days: Evening" in [event["title"] for event in found.events]


def test_a_private_wiki(tmp_path, monkeypatch):
    wiki = Wiki()
    wiki.private = ("Reader@agenda", "hush-hush")
    monkeypatch.setenv("PLURIO_PASSWORD", "hush-hush")
    with serving(wiki.handle) as address:
        options = ("--user", "Reader@agenda", "--now", "2031-01-01")
        result = plurio("init", tmp_path, "--from", f"{address}/w/api.php", *options)
    text = (tmp_path / "config.toml").read_text()
    assert "title: " in result.stdout
    assert 'user = "Reader@agenda"\npassword = "${PLURIO_PASSWORD}"' in text
    assert "hush" not in text + result.stdout + result.stderr


def test_a_private_wiki_without_a_login_is_not_taken_for_a_web_page():
    wiki = Wiki()
    wiki.private = ("Reader@agenda", "hush-hush")
    page = "<!DOCTYPE html><title>MediaWiki API help</title>"
    wiki.meddle = lambda parameters, _: None if parameters else web.Response(text=page)
    with serving(wiki.handle) as address, pytest.raises(SourceError, match="bot password"):
        asyncio.run(draft(f"{address}/w/api.php"))


def test_only_a_wiki_takes_a_login(tmp_path):
    (tmp_path / "a.csv").write_text("Title,Date\nTalk,2031-05-10\n")
    with pytest.raises(ConfigError, match="--user"):
        asyncio.run(draft(str(tmp_path / "a.csv"), login=Login("a", Password("b"))))


def test_init_shows_the_first_events_and_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("Title,Date\nTalk,2031-05-10\n")
    assert asyncio.run(init(tmp_path / "new", str(tmp_path / "a.csv"), now=NOW)) == 0
    assert "  title: Talk\n  dates: 2031-05-10\n" in capsys.readouterr().out
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["config.toml"]
    with pytest.raises(ConfigError, match="not overwritten"):
        asyncio.run(init(tmp_path / "new", str(tmp_path / "a.csv")))


def test_a_title_that_is_in_doubt_is_left_to_the_user(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("Foo,Bar,Date\nTalk,Anne,2031-05-10\n")
    assert asyncio.run(init(tmp_path, str(tmp_path / "a.csv"))) == 1
    assert "fields.title" in capsys.readouterr().out
    assert '# title = "Foo"' in (tmp_path / "config.toml").read_text()


@pytest.mark.parametrize(("title", "price", "doubts"), [("agenda", "free", 2), ("name", "fee", 0)])
def test_check_points_out_a_mapping_that_looks_wrong(tmp_path, capsys, title, price, doubts):
    rows = "".join(f"Port,Talk {n},2031-05-1{n},{n % 2},{n}\n" for n in range(5))
    (tmp_path / "a.csv").write_text(f"agenda,name,date,free,fee\n{rows}")
    events = {"fields": {"title": title, "start": "date", "price": price}}
    settings = {"sources": {"a": {"type": "table", "path": "a.csv", "events": events}}}
    settings["outputs"] = {"ical": {"path": "a.ics"}}
    asyncio.run(check(parse_config(settings, tmp_path), NOW))
    assert capsys.readouterr().out.count("\ndoubt ") == doubts


def test_a_timestamp_beside_the_typed_days_gives_no_time(from_file):
    dates = {"start": "2031-01-09T05:00:00.000Z", "text": "09. bis 25. Januar 2031"}
    found = from_file([{"name": "Tanztage", "date": dates}, {"name": "Messe", "date": dates}])
    assert "start_time" not in found.fields


def test_the_column_without_a_language_is_shown_first(from_file):
    row = {"titre": "Le goûter avec les familles", "titre_en": "Tea time", "date": "2031-05-10"}
    assert from_file([row]).settings["language"] == "fr"


def test_a_feed_in_utc_with_local_times_in_its_texts_and_some_events_online(from_file):
    text = '<p>On <time datetime="2031-05-10T19:00:00-04:00">Saturday</time></p>'
    row = {"start": "Sat, 10 May 2031 23:00:00 GMT", "description": text}
    rows = [("Jam", "Tower"), ("Talk", "https://zoom.us/j/1")]
    found = from_file([row | {"title": title, "location": place} for title, place in rows])
    assert {one["dates"] for one in found.events} == {"2031-05-10 19:00"}
    assert {one["title"]: one.get("place") for one in found.events} == {
        "Jam": "Tower",
        "Talk": None,
    }


def test_a_page_shows_its_language_and_country(from_file):
    place = {"name": "Haus", "address": {"postalCode": "50667", "addressCountry": "DE"}}
    node = {"@type": "Event", "name": "Duo", "startDate": "2031-05-10", "location": place}
    script = f'<script type="application/ld+json">{json.dumps(node)}</script>'
    settings = from_file(f'<!DOCTYPE html><html lang="de">{script}</html>', "a.html").settings
    assert (settings["language"], settings["country"]) == ("de", "DE")


def test_dashes_are_no_title(from_file):
    found = from_file(
        "Title,Date\n" + "".join(f"{t},2031-05-10\n" for t in ["--", "Ab", "Cd", "Ef", "Gh", "Ij"])
    )
    assert len(found.events) == 5


def test_numbered_columns_of_days(from_file):
    found = from_file("titre;jour1;jour2\nExpo;Samedi 10 mai 2031;Dimanche 11 mai 2031\n")
    assert found.events[0]["dates"] == "2031-05-10; 2031-05-11"


def test_namesakes_of_one_day_keep_their_own_texts(from_file):
    rows = [
        {"title": "Tour", "date": "2031-05-10", "time": time, "description": text}
        for time, text in (("11:00", "Romans"), ("15:00", "Celts"), ("17:00", "Celts"))
    ]
    assert {one["dates"] for one in from_file(rows).events} == {
        "2031-05-10 11:00",
        "2031-05-10 15:00; 2031-05-10 17:00",
    }


def test_a_talk_has_its_own_time_and_not_that_of_its_day(from_file):
    talks = "".join(
        f"<event><title>Talk {hour}</title><date>2031-05-10T{hour}:00</date></event>"
        for hour in (14, 16)
    )
    day = f'<day start="2031-05-10T11:00" end="2031-05-10T23:00">{talks}</day>'
    found = from_file(f"<schedule>{day}</schedule>", "a.xml")
    assert {one["dates"] for one in found.events} == {"2031-05-10 14:00", "2031-05-10 16:00"}


def test_a_column_named_for_the_event_is_a_likelier_title_than_an_unknown_one(from_file):
    found = from_file("Date;Sponsor;Event & RSVP Link\nSaturday - May 10, 2031;Acme;Big Party\n")
    assert found.events[0]["title"] == "Big Party"
    assert "holds the titles" in found.questions[0]


def test_pounds_show_the_zone(from_file):
    rows = [{"title": f"Gig {n}", "date": "2031-05-10 19:00", "cost": f"£{n}"} for n in (5, 6, 7)]
    assert from_file(rows).settings["timezone"] == "Europe/London"


def test_gigs_in_groups_and_with_few_titles(from_file):
    gig = {"date": "2031-05-10", "venue": "Blue Hall", "location": "Trier", "event_title": None}
    groups = {
        "solo": [gig | {"artist": "Solo Act"}],
        "duo": [gig | {"artist": "Two", "event_title": "Gala"}],
    }
    found = from_file({"byProject": groups})
    assert {one["title"]: one["place"] for one in found.events} == {
        "Solo Act": "Blue Hall, Trier",
        "Gala": "Blue Hall, Trier",
    }


def test_a_venue_that_few_rows_name_comes_before_their_town(from_file):
    rows = [{"title": f"Gig {n}", "date": "2031-05-10", "location": "Trier"} for n in range(4)]
    rows[0]["venue"] = "Blue Hall"
    assert {one["place"] for one in from_file(rows).events} == {"Blue Hall", "Trier"}


def test_events_that_are_not_read_and_rows_that_may_be_closed_are_pointed_out(from_file):
    row = {"title": "Talk", "date": "2031-05-10"}
    rows = [row | {"Merkmal": mark} for mark in ("offen", "offen", "geschlossen")]
    questions = " ".join(from_file({"events": rows, "more": rows[:1], "version": 1}).questions)
    assert "more seems to hold events too" in questions
    assert "Merkmal marks rows that are not public" in questions
