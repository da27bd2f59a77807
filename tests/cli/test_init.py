import asyncio
import json
import sqlite3
from contextlib import closing

import pytest

import plurio_async
from plurio_async.report.explain import event_facts
from tests.support import ROOT, needs_driver, plurio, postgres
from tests.support.servers import serving
from tests.support.site import NOW
from tests.support.wiki import Wiki

GERMAN = """
CREATE TABLE Spielstaetten (StaetteNr INTEGER, Bezeichnung TEXT, Strasse TEXT, Hausnummer TEXT,
    PLZ TEXT, Ort TEXT);
INSERT INTO Spielstaetten VALUES (4, 'Haus', 'rue Münster', '25', '2160', 'Luxembourg');
CREATE TABLE Benutzer (ID INTEGER, Name TEXT, Passwort TEXT, Angelegt TEXT);
INSERT INTO Benutzer VALUES (1, 'admin', 'hush', '2026-01-01');
CREATE TABLE Veranstaltungen (VeranstaltungsNr INTEGER, ErstelltAm TEXT, Titel TEXT, Datum TEXT,
    UhrzeitVon TEXT, UhrzeitBis TEXT, Eintritt TEXT, StaetteNr INTEGER,
    Freigegeben INTEGER, Zugangstoken TEXT);
INSERT INTO Veranstaltungen VALUES
    (1, '2026-01-01', 'Talk', '10.05.2031', '14.30 Uhr', '16 Uhr', '7,50', 4, 1, 'hush'),
    (2, '2026-01-01', 'Entwurf', '11.05.2031', '10 Uhr', NULL, 'frei', 4, 0, 'hush');
"""
ENGLISH = """
CREATE TABLE venues (id INTEGER, name TEXT, address TEXT, zip TEXT, town TEXT);
INSERT INTO venues VALUES (4, 'Haus', '25, rue Münster', '2160', 'Luxembourg');
CREATE TABLE shows (id INTEGER, updated_at TEXT, short_title TEXT, starts_at TEXT, ends_at TEXT,
    ticket_price REAL, venue_id INTEGER);
INSERT INTO shows VALUES (1, '2026-01-01', 'Talk', '2031-05-10 14:30', '2031-05-10 16:00', 7.5, 4);
"""
JOINED = """
CREATE TABLE communes (id_commune INTEGER, nom TEXT, code_postal TEXT);
INSERT INTO communes VALUES (9, 'Luxembourg', '2160');
CREATE TABLE salles (id_salle INTEGER, libelle TEXT, adresse TEXT, id_commune INTEGER);
INSERT INTO salles VALUES (4, 'Haus', '25, rue Münster', 9);
CREATE TABLE spectacles (id, contact_name, nom, tarif_reduit, tarif_plein, is_draft, deleted_at);
INSERT INTO spectacles VALUES (1, 'Anne', 'Talk', 4, 7.5, 0, NULL),
    (2, 'Pit', 'Draft', 4, 8, 1, NULL), (3, 'Pit', 'Gone', 4, 8, 0, '2026-01-01');
CREATE TABLE seances (id, spectacle_id, id_salle, debut, fin);
INSERT INTO seances SELECT id, id, 4, '2031-05-10 14:30', '2031-05-10 16:00' FROM spectacles;
"""
UNKNOWN_NAMES = """
CREATE TABLE huiser (nr, label, rue, cp, ville);
INSERT INTO huiser VALUES (4, 'Haus', '25, rue Münster', '2160', 'Luxembourg');
CREATE TABLE t (nr, a, b, c, bis, d, huis_nr, last_edited);
INSERT INTO t VALUES (1, 'Talk', '10.05.2031', '14h30', '16h', '7,50 €', 4, '2026-01-01');
"""
RIGHT = {
    "title": "Talk",
    "dates": "2031-05-10 14:30–16:00",
    "price": "7.50 €",
    "place": "Haus, 25, rue Münster, 2160 Luxembourg",
}


def drafted(folder, source, *options):
    """The text of the draft, and the events that it gives unedited."""
    result = plurio("init", folder / "new", "--from", source, *options)
    assert result.returncode == 0, result.stderr

    async def run():
        config = plurio_async.load_config(folder / "new/config.toml")
        (await plurio_async.harvest(config, now=NOW)).raise_for_status()
        return [event_facts(event) async for event in plurio_async.events(config, now=NOW)]

    return (folder / "new/config.toml").read_text(), asyncio.run(run())


@pytest.mark.parametrize(
    "script", [GERMAN, ENGLISH, JOINED, UNKNOWN_NAMES], ids=["de", "en", "joined", "by values"]
)
def test_a_database(tmp_path, script):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        db.executescript(script)
    text, (event,) = drafted(tmp_path, tmp_path / "a.db")
    assert RIGHT.items() <= event.items()
    assert "hush" not in text
    assert plurio("init", tmp_path / "new", "--from", tmp_path / "a.db").returncode == 2
    assert (tmp_path / "new/config.toml").read_text() == text


@needs_driver("PostgreSQL Unicode")
def test_over_odbc_the_password_stays_out(tmp_path, pg, monkeypatch):
    postgres.execute(pg, "CREATE DATABASE draft")
    postgres.execute(connection := pg.replace("=postgres;", "=draft;"), ENGLISH)
    monkeypatch.setenv("PLURIO_PASSWORD", postgres.PASSWORD)
    text, (event,) = drafted(tmp_path, connection)
    assert RIGHT.items() <= event.items()
    assert postgres.PASSWORD not in text


def test_a_spreadsheet(tmp_path):
    lines = [
        "Programm 2031",
        "Was;Wann;Beginn;Ende;Preis;Raum;Straße;PLZ;Ort",
        "Talk;10.05.2031;14:30;16:00;7,50;Haus;25, rue Münster;2160;Luxembourg",
    ]
    (tmp_path / "a.csv").write_text("\n".join(lines), encoding="cp1252")
    assert "`encoding`" in plurio("init", tmp_path / "new", "--from", tmp_path / "a.csv").stderr
    assert (
        RIGHT.items() <= drafted(tmp_path, tmp_path / "a.csv", "--encoding", "cp1252")[1][0].items()
    )


def test_a_column_named_like_a_field_without_a_clue_is_only_suggested(tmp_path):
    (tmp_path / "a.csv").write_text("Title,Date,Phone\nTalk,2031-05-10,+352 20 00 00 01\n")
    assert "phone" not in drafted(tmp_path, tmp_path / "a.csv")[1][0]
    assert '# phone = "Phone"' in next(tmp_path.glob("*/config.toml")).read_text()


def test_a_calendar(tmp_path):
    assert len(drafted(tmp_path, ROOT / "examples/calendar/club.ics")[1]) == 2


def test_a_calendar_whose_descriptions_are_html(tmp_path):
    lines = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "UID:1", "SUMMARY:Talk", "DTSTART:20310510T200000"]
    lines += ["DESCRIPTION:<p>Hello</p>", "END:VEVENT", "END:VCALENDAR"]
    (tmp_path / "a.ics").write_text("\n".join(lines))
    (event,) = drafted(tmp_path, tmp_path / "a.ics")[1]
    assert event["description (en)"] == "<p>Hello</p>"


@pytest.mark.parametrize("dump", [False, True])
def test_a_wiki(tmp_path, dump):
    wiki = Wiki()
    (tmp_path / "dump.xml").write_bytes(wiki.dump())
    with serving(wiki.handle) as address:
        _, events = drafted(tmp_path, tmp_path / "dump.xml" if dump else f"{address}/w/api.php")
    (event,) = (event for event in events if event["title"] == "Soldering for Beginners")
    assert (event["dates"], event["price"]) == ("2031-01-15 19:00–22:00", "15.00 €")
    assert event["place"] == "Hackerspace, 11, rue du Cimetière, L-8018 Strassen"
    assert "Members Assembly" not in json.dumps(events)
