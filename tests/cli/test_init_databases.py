"""What a draft publishes unedited, for databases of several designs."""

import sqlite3
from contextlib import closing

import openpyxl
import pytest

from tests.support import ROOT, needs_driver, postgres
from tests.support.drafts import RIGHT, drafted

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
CREATE TABLE t (nr, a, b, c, bis, prix, huis_nr, last_edited);
INSERT INTO t VALUES (1, 'Talk', '10.05.2031', '14h30', '16h', '7,50 €', 4, '2026-01-01');
"""
DECLARED = """
CREATE TABLE towns (id INTEGER PRIMARY KEY, name TEXT, postcode TEXT);
CREATE TABLE addresses (id INTEGER PRIMARY KEY, street TEXT, town_id INTEGER REFERENCES towns(id));
CREATE TABLE venues (id INTEGER PRIMARY KEY, name TEXT, address_id INTEGER REFERENCES addresses);
CREATE TABLE statuses (id INTEGER PRIMARY KEY, label TEXT);
CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, email TEXT);
CREATE TABLE items (
    id INTEGER PRIMARY KEY, status_id INTEGER REFERENCES statuses(id),
    host INTEGER REFERENCES venues(id), owner INTEGER REFERENCES users(id),
    start_date DATE, end_date DATE
);
CREATE TABLE languages (id INTEGER PRIMARY KEY, code TEXT);
CREATE TABLE item_texts (
    parent INTEGER REFERENCES items(id), language_id INTEGER REFERENCES languages(id), name TEXT
);
CREATE TABLE occurrences (
    parent INTEGER REFERENCES items(id), starts_at TIMESTAMP, ends_at TIMESTAMP, is_hidden BOOLEAN
);
CREATE TABLE ticket_types (parent INTEGER REFERENCES items(id), price DECIMAL, starts_at DATE);
CREATE TABLE bookings (
    parent INTEGER REFERENCES items(id), name TEXT, date DATE, price DECIMAL
);
INSERT INTO towns VALUES (9, 'Luxembourg', '2160');
INSERT INTO addresses VALUES (8, '25, rue Münster', 9);
INSERT INTO venues VALUES (4, 'Haus', 8);
INSERT INTO statuses VALUES (1, 'published'), (2, 'draft');
INSERT INTO users VALUES (1, 'hush', 'hush@example.net');
INSERT INTO items VALUES (1, 1, 4, 1, '2031-05-10', '2031-05-12'), (2, 2, 4, 1, '2031-06-01', NULL);
INSERT INTO languages VALUES (1, 'en');
INSERT INTO item_texts VALUES (1, 1, 'Talk'), (2, 1, 'Draft');
INSERT INTO occurrences VALUES
    (1, '2031-05-10 14:30', '2031-05-10 16:00', false), (1, '2031-05-12 14:30', NULL, true);
INSERT INTO ticket_types VALUES (1, 7.5, '2031-01-01');
INSERT INTO bookings VALUES (1, 'hush', '2031-03-01', 15);
"""
UNDECLARED = """
CREATE TABLE tblKurse (KursID, Kursname, OrtID, Gebuehr, RubrikID, VeroeffentlichtAm);
CREATE TABLE tblOrte (OrtID, Name, Strasse, PLZ, Stadt);
CREATE TABLE tblRubriken (RubrikID, Bezeichnung);
CREATE TABLE tblKurstermine (TerminID, KursID, Datum, Von, Bis);
CREATE TABLE tblDozenten (DozentID, Vorname, Nachname, Telefon);
CREATE TABLE tblKursDozenten (KursID, DozentID);
CREATE TABLE tblTeilnehmer (TeilnehmerID, KursID, Vorname, Nachname);
INSERT INTO tblKurse VALUES (1, 'Talk', 4, 7.5, 3, '2030-01-01'), (2, 'Draft', 4, 9, 3, NULL);
INSERT INTO tblOrte VALUES (4, 'Haus', '25, rue Münster', '2160', 'Luxembourg');
INSERT INTO tblRubriken VALUES (3, 'Natur');
INSERT INTO tblKurstermine VALUES
    (1, 1, '10.05.2031', '14:30', '16:00'), (2, 2, '11.05.2031', '10:00', '11:00');
INSERT INTO tblDozenten VALUES (7, 'Anne', 'Muster', 'hush');
INSERT INTO tblKursDozenten VALUES (1, 7);
INSERT INTO tblTeilnehmer VALUES (1, 1, 'hush', 'hush');
"""
THEATRE = (ROOT / "examples/normalised/theatre.sql").read_text(encoding="utf-8")


def from_script(folder, script):
    with closing(sqlite3.connect(folder / "a.db")) as db:
        db.executescript(script)
    return drafted(folder / "a.db", folder)


@pytest.mark.parametrize(
    "script",
    [GERMAN, ENGLISH, JOINED, UNKNOWN_NAMES, DECLARED, UNDECLARED],
    ids=["de", "en", "joined", "by values", "declared", "undeclared"],
)
def test_a_database(tmp_path, script):
    found = from_script(tmp_path, script)
    (event,) = found.events
    assert RIGHT.items() <= event.items()
    assert "hush" not in found.text + str(event)


def test_categories_and_people_are_found_by_names_and_values(tmp_path):
    (event,) = from_script(tmp_path, UNDECLARED).events
    assert (event["categories"], event["people"]) == ("Natur", "Anne Muster")


def test_the_theatre(tmp_path):
    found = from_script(tmp_path, THEATRE)
    details = found.source["events"]["details"]
    assert {field for detail in details.values() for field in detail["fields"]} == {
        *("language", "title", "description", "start", "end", "place", "status", "weekday"),
        *("opens", "closes", "price", "price_label", "categories", "people", "pictures"),
    }
    assert details["opening_hours"]["monday"] == 1
    events = {event["title"]: event for event in found.events}
    assert events.keys() == {"The Lighthouse", "Sixty Costumes", "Offene Probe"}
    assert events["The Lighthouse"]["dates"].count("2099-03") == 3


def test_weekdays_whose_numbers_the_data_does_not_explain_stay_a_guess(tmp_path):
    every_day = "INSERT INTO opening_hours VALUES (2, 1, '9:00', '12:00'), (2, 4, '9:00', '12:00');"
    found = from_script(tmp_path, THEATRE + every_day)
    assert "opening_hours" not in found.source["events"]["details"]
    assert "# monday = 1" in found.text


@needs_driver("PostgreSQL Unicode")
def test_over_odbc_the_password_stays_out(tmp_path, pg):
    postgres.execute(pg, "CREATE DATABASE draft")
    postgres.execute(connection := pg.replace("=postgres;", "=draft;"), DECLARED)
    found = drafted(connection, tmp_path)
    (event,) = found.events
    assert RIGHT.items() <= event.items()
    assert postgres.PASSWORD not in found.text


def test_a_workbook_with_a_sheet_of_places(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Titre", "Date", "Heure", "Tarif", "Lieu"])
    book.active.append(["Talk", "10/05/2031", "14h30-16h", 7.5, "Haus"])
    places = book.create_sheet("Lieux")
    places.append(["Nom", "Adresse", "CP", "Ville"])
    places.append(["Haus", "25, rue Münster", 2160, "Luxembourg"])
    book.save(tmp_path / "a.xlsx")
    assert RIGHT.items() <= drafted(tmp_path / "a.xlsx", tmp_path).events[0].items()
