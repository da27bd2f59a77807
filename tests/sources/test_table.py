from datetime import date, datetime, time

import openpyxl
import pytest
from aiohttp import web
from odf import opendocument, table, text

from plurio_async.report.explain import event_facts
from tests.support.servers import serving

FIELDS = {
    "title": "Titre",
    "start": "Date de début",
    "start_time": "Heure",
    "price": "Prix",
    "place": "Lieu",
    "place_postcode": "CP",
}
HEADER = ["Titre", "Date de début", "Heure", "Prix", "Lieu", "CP"]
CLEAN = (
    'Titre,Date de début,Heure,Prix,Lieu,CP\n"Café, '
    'thé",2031-05-10,14:30,7.50,Haus,2160\nNuit,2031-05-23,20:00,0,Haus,2160\n'
)


def read(site, content, name="events.csv", **settings):
    if content is not None:
        (site.folder / name).write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
    site.settings["sources"]["museum"] = {
        "type": "table",
        "path": name,
        "events": {"fields": FIELDS},
    } | settings
    site.report = site.run()
    return site.report.sources[0].error or list(map(event_facts, site.events().values()))


@pytest.fixture
def clean(site):
    events = read(site, CLEAN)
    assert sorted(event["price"] for event in events) == ["7.50 €", "free"]
    return events


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n,,,\n\n"),
        CLEAN.replace("2160\n", "2160,\n"),
        "sep=,\nProgramme 2031\n\n" + CLEAN.replace("Date de début", " DATE  DE DE\u0301BUT"),
        CLEAN + CLEAN.splitlines()[0],
        CLEAN.replace("2031-05-10", "47978")
        .replace("2160\nN", "2 160\nN")
        .replace("2160", "2160.0"),
        "Titre;Date de début;Heure;Prix;Lieu;CP\nCafé, thé;10.05.2031;14h30;7,50 "
        "€;Haus;2160\nNuit;23/05/31;20h;gratuit;Haus;2160",
        CLEAN.replace(",", "\t").replace("\t ", ", "),
        CLEAN.replace(",", ", ").replace(",  ", ", "),
    ],
)
def test_csv_as_people_save_it(site, clean, saved):
    assert read(site, saved) == clean
    assert site.report.omitted == []


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_names_the_setting(site, clean, encoding):
    assert "Set `encoding`" in read(site, CLEAN.encode(encoding))
    assert read(site, CLEAN.encode(encoding), encoding=encoding) == clean


def test_xlsx_with_native_cells(site, clean):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Programme")
    for row in (
        ["Programme 2031"],
        [],
        HEADER,
        ["Café, thé", datetime(2031, 5, 10), time(14, 30), 7.5, "Haus", 2160],
        ["Nuit", date(2031, 5, 23), time(20), 0, None, 2160.0],
    ):
        sheet.append(row)
    sheet.merge_cells("E4:E5")
    book.save(site.folder / "events.xlsx")
    assert read(site, None, "events.xlsx") == clean
    assert "not a readable workbook" in read(
        site, (site.folder / "events.xlsx").read_bytes()[:900], "cut.xlsx"
    )


def test_ods_with_places_on_another_sheet(site):
    book = opendocument.OpenDocumentSpreadsheet()
    sheets = {
        "Lieux": [["Nom", "Ville"], ["Haus", "2160 Luxembourg"]],
        "Agenda": [HEADER, ["Nuit", None, "20h", "5", "HAUS"]],
    }
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for row in rows:
            sheet.addElement(line := table.TableRow())
            for value in row:
                line.addElement(
                    cell := table.TableCell(valuetype="string")
                    if value
                    else table.TableCell(valuetype="date", datevalue="2031-05-23")
                )
                cell.addElement(text.P(text=value or "23.05."))
    book.save(site.folder / "events.ods")
    events = {"fields": {k: v for k, v in FIELDS.items() if k != "place_postcode"}}
    places = {"sheet": "lieux", "fields": {"name": "Nom", "city": "Ville"}}
    event = read(site, None, "events.ods", events=events, places=places)[0]
    assert site.report.problems() == []
    assert (event["dates"], event["place"]) == ("2031-05-23 20:00", "Haus, 2160 Luxembourg")


def test_from_a_url(site, clean):
    async def handle(request):
        return web.Response(text=CLEAN, status=200 if request.path == "/export" else 404)

    with serving(handle) as address:
        assert read(site, None, f"{address}/export?format=csv") == clean
        assert read(site, None, f"{address}/gone").endswith("HTTP 404")


@pytest.mark.parametrize(
    "row",
    ["Bad,2031-02-30,,,,", "Shifted,2031-05-10,14:30,7,50,Haus,2160", '"Le" Prince,2031-05-10,,,,'],
)
def test_a_bad_row_costs_that_row_and_is_numbered(site, clean, row):
    assert read(site, f"Title\n{CLEAN}{row}\n") == clean
    assert [one.reason[:6] for one in site.report.omitted] == ["Row 5:"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace('thé"', "thé"), "line 2: a quotation mark is not closed"),
        (CLEAN.replace("Prix", "Pris"), 'no column "Prix". Did you mean "Pris"?'),
        (CLEAN.replace("CP\n", "CP,prix\n"), 'two columns "Prix"'),
        ("", "no column"),
    ],
)
def test_an_ambiguous_file_fails_with_its_cause(site, content, cause):
    error = read(site, content)
    assert "events.csv" in error
    assert cause in error


def test_a_long_cell(site):
    assert len(read(site, CLEAN.replace("Nuit", "Nuit " * 50_000))) == 2
