"""Cells that hold an error, a formula, a link or a time, in each format that can."""

import zipfile
from datetime import datetime

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from plurio_async.report.explain import event_facts
from plurio_async.sources.ical.source import CalendarSource
from plurio_async.sources.table.source import TableSource

DAY = "2031-05-10"
ODS = """<office:document-content xmlns:office="{0}office:1.0" xmlns:table="{0}table:1.0"
xmlns:text="{0}text:1.0" xmlns:xlink="http://www.w3.org/1999/xlink"
xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0">
<office:body><office:spreadsheet>{1}</office:spreadsheet></office:body></office:document-content>"""


def run(site, name, fields, **events):
    mapping = {"fields": {field: field for field in fields}} | events
    site.settings["sources"]["museum"] = {"type": "table", "path": name, "events": mapping}
    site.settings["outputs"] = {"jsonld": {"path": "out/events.jsonld"}}
    site.report = site.run()
    assert site.report.sources[0].error is None
    return {event.title: event for event in site.events().values()}


def csv(site, *rows, **events):
    (site.folder / "a.csv").write_text("".join(";".join(row) + "\n" for row in rows), "utf-8")
    return run(site, "a.csv", rows[0], **events)


def xlsx(site, *rows, change=lambda sheet: None, replacing=(b"", b""), **events):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(site.folder / "made.xlsx")
    with (
        zipfile.ZipFile(site.folder / "made.xlsx") as made,
        zipfile.ZipFile(site.folder / "a.xlsx", "w") as changed,
    ):
        for name in made.namelist():
            changed.writestr(name, made.read(name).replace(*replacing))
    return run(site, "a.xlsx", rows[0], **events)


def cell(attributes, text=None):
    paragraph = "" if text is None else f"<text:p>{text}</text:p>"
    return f"<table:table-cell {attributes}>{paragraph}</table:table-cell>"


def ods(site, *rows, before=""):
    def element(text):
        return text if text.startswith("<table:") else cell('office:value-type="string"', text)

    lines = "".join(f"<table:table-row>{''.join(map(element, r))}</table:table-row>" for r in rows)
    body = f'{before}<table:table table:name="a">{lines}</table:table>'
    with zipfile.ZipFile(site.folder / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", ODS.format("urn:oasis:names:tc:opendocument:xmlns:", body))
    return run(site, "a.ods", rows[0])


def reasons(findings):
    return [finding.reason for finding in findings]


def when(event):
    return event_facts(event)["dates"]


@pytest.mark.parametrize(
    "error",
    ["#N/A", "#NV", "#BEZUG!", "#DIV/0!", "#NOM?", "#¡VALOR!", "#Н/Д", "Err:502", "########"],
)
def test_an_error_under_a_detail_costs_that_value(site, error):
    assert csv(site, ["title", "start", "place"], ["A", DAY, error])["A"].place is None
    assert reasons(site.report.notes) == [f'Row 2: Its cell under "place" shows the error {error}.']


@pytest.mark.parametrize("title", ["#metoo", "#Jazz!", "#1", "#JAZZ", "Null", "Erratum"])
def test_what_only_looks_like_an_error(site, title):
    assert list(csv(site, ["title", "start"], [title, DAY])) == [title]


@pytest.mark.parametrize("write", [csv, xlsx])
@pytest.mark.parametrize(
    "field",
    ["id", "title", "start", "start_time", "end", "recurrence", "published", "cancelled"],
)
def test_an_error_under_a_decisive_field_costs_the_row(site, write, field):
    good = {"id": "1", "title": "A", "start": DAY, "published": "yes"}
    good[field] = good.get(field, "")
    bad = good | {"id": "2", "title": "B", field: "#REF!"}
    assert list(write(site, list(good), list(good.values()), list(bad.values()))) == ["A"]
    assert reasons(site.report.omitted) == [
        f'Row 3: Its cell under "{field}" shows the error #REF!.'
    ]


def test_so_does_one_under_a_field_that_the_id_is_made_from(site):
    rows = ["title", "start", "place"], ["A", DAY, "Hall"], ["B", DAY, "#N/A"]
    assert list(csv(site, *rows, id_from=["title", "place"])) == ["A"]


def test_formulas_filled_down_below_the_table_are_no_rows(site):
    assert list(csv(site, ["title", "start", "price"], ["A", DAY, ""], ["", "", "#N/A"])) == ["A"]
    assert site.report.omitted == []


@pytest.mark.parametrize("mark", ["\\N", "NULL", "(null)"])
def test_a_database_s_null_is_blank(site, mark):
    fields = ["title", "start", "end", "subtitle", "place", "description", "cancelled"]
    event = csv(site, fields, ["A", DAY, *[mark] * 5])["A"]
    assert (event.subtitle, event.place, event.descriptions) == ("", None, {})
    assert site.report.notes == []


UNSAVED = 'Row 3: Its cell under "cancelled" has a formula whose result was not saved.'
FLAGGED = ["title", "start", "cancelled"], ["A", DAY]


@pytest.mark.parametrize("result", [b"<v></v>", b"", b"<v>0</v>"])
def test_a_formula_without_a_result_in_xlsx(site, result):
    assert list(xlsx(site, *FLAGGED, ["B", DAY, "=Z1"], replacing=(b"<v></v>", result))) == ["A"]
    assert reasons(site.report.omitted) == [UNSAVED]


def test_an_empty_text_is_a_result(site):
    saved = b'<c r="C3">', b'<c r="C3" t="str">'
    assert sorted(xlsx(site, *FLAGGED, ["B", DAY, '=""'], replacing=saved)) == ["A", "B"]


def test_formulas_in_ods(site):
    formula = 'table:formula="of:=[.Z1]"'
    error = (
        f'{formula} office:value-type="string" office:string-value="" calcext:value-type="error"'
    )
    events = ods(
        site,
        *FLAGGED,
        ["B", DAY, cell(formula)],
        ["C", DAY, cell(error, "#NV")],
        ["D", DAY, cell(f'{formula} office:value-type="float" office:value="0"', "Err:502")],
        ["E", DAY, cell(formula, "")],
        ["F", DAY, cell(f'{formula} office:value-type="float" office:value="0"', "0")],
    )
    assert sorted(events) == ["A", "E", "F"]
    assert sorted(reasons(site.report.omitted)) == [
        UNSAVED,
        'Row 4: Its cell under "cancelled" shows the error #NV.',
        'Row 5: Its cell under "cancelled" shows the error Err:502.',
    ]


LINK = "https://tickets.example.org/event/77"


@pytest.mark.parametrize(
    ("shown", "right"),
    [
        ("Tickets", LINK),
        ("tickets.example.org", LINK),
        ("https://tickets.example.org/ev…", LINK),
        ("https://tickets.example.org/event/78", "https://tickets.example.org/event/78"),
    ],
)
def test_the_link_behind_a_cell(site, shown, right):
    def link(sheet):
        sheet["A2"].hyperlink = sheet["C2"].hyperlink = LINK

    events = xlsx(site, ["title", "start", "ticket_url"], ["A", DAY, shown], change=link)
    assert events["A"].ticket_url == right


@pytest.mark.parametrize(
    ("target", "right", "notes"),
    [
        (f'"{LINK}"', LINK, []),
        (
            '"https://example.org/"&amp;A2',
            "",
            ['Row 2: Its cell under "ticket_url" has a link that cannot be read.'],
        ),
    ],
)
def test_a_link_in_a_formula(site, target, right, notes):
    saved = f' t="str"><f>HYPERLINK({target},"example.org")</f><v>example.org</v>'.encode()
    rows = ["title", "start", "ticket_url"], ["A", DAY, "=X"]
    assert xlsx(site, *rows, replacing=(b"><f>X</f><v></v>", saved))["A"].ticket_url == right
    assert reasons(site.report.notes) == notes


def test_links_and_merged_cells_in_ods(site):
    merged = cell('office:value-type="string" table:number-rows-spanned="2"', DAY)
    formula = f"""table:formula='of:=HYPERLINK("{LINK}";"Buy")' office:value-type="string" """
    events = ods(
        site,
        ["title", "start", "ticket_url"],
        ["A", merged, f'<text:a xlink:href="{LINK}">Buy</text:a>'],
        ["B", "<table:covered-table-cell/>", cell(formula, "Buy")],
    )
    assert [(when(event), event.ticket_url) for event in events.values()] == [(DAY, LINK)] * 2


@pytest.mark.parametrize("since_1904", [False, True])
@pytest.mark.parametrize(
    ("start", "start_format", "end", "end_format", "right"),
    [
        (47978.479166666, "d/m/y h:mm", 0.5125, "h:mm", "11:30–12:18"),
        (47977.99999999, "d/m/y h:mm", None, "h:mm", ""),
        (47978.01041662666, "d/m/y h:mm", 0.6666665666, "h:mm", "00:15–16:00"),
        (47978.875, "General", 1, "[h]:mm", "21:00–00:00"),
        (47978.875, "[h]:mm", 1, "h:mm", "21:00–00:00"),
        (47978.875, "General", 0.99999999, "h:mm", "21:00–00:00"),
        (47978.875, "General", 1.0625, "[h]:mm", "21:00–01:30"),
        (47978.875, "General", 1.0625, "h:mm", "21:00–01:30"),
    ],
)
def test_days_and_times_as_numbers(site, since_1904, start, start_format, end, end_format, right):
    def formats(sheet):
        sheet["B2"].number_format, sheet["C2"].number_format = start_format, end_format
        if since_1904:
            sheet.parent.epoch = CALENDAR_MAC_1904

    rows = ["title", "start", "end_time"], ["A", start - 1462 * since_1904, end]
    assert when(xlsx(site, *rows, change=formats)["A"]) == f"{DAY} {right}".strip()
    assert site.report.notes == []


def test_a_start_time_that_may_be_either_midnight_is_reported(site):
    rows = ["title", "start", "start_time"], ["A", DAY, datetime(1900, 1, 1)], ["B", DAY]
    assert list(xlsx(site, *rows)) == ["B"]
    assert reasons(site.report.omitted) == [
        'Row 2: Its cell under "start_time" is not a time of day.'
    ]


@pytest.mark.parametrize(
    ("end", "right"),
    [("PT24H00M00S", "00:00"), ("PT25H30M00S", "01:30"), ("PT22H59M59.99S", "23:00")],
)
def test_days_and_times_in_ods(site, end, right):
    epoch = '<table:null-date table:date-value="1904-01-01"/>'
    start = cell('office:value-type="float" office:value="46516.875"')
    row = ["A", start, cell(f'office:value-type="time" office:time-value="{end}"')]
    settings = f"<table:calculation-settings>{epoch}</table:calculation-settings>"
    events = ods(site, ["title", "start", "end_time"], row, before=settings)
    assert when(events["A"]) == f"{DAY} 21:00–{right}"


@pytest.mark.parametrize(
    ("settings", "notes"),
    [({}, ['The sheet "June" has the same columns, and is not read.']), ({"sheet": "Sheet"}, [])],
)
def test_another_sheet_with_the_same_header_is_named(site, settings, notes):
    def more(sheet):
        for name, rows in {
            "Template": [["title", "start"]],
            "Notes": [["title"], ["x"]],
            "June": [["June"], ["start", "title"], [DAY, "B"]],
        }.items():
            other = sheet.parent.create_sheet(name)
            for row in rows:
                other.append(row)
        sheet.parent["Notes"]["XFD5000"] = "too far out to load"

    assert list(xlsx(site, ["title", "start"], ["A", DAY], change=more, **settings)) == ["A"]
    assert reasons(site.report.notes) == notes


def test_rows_that_a_filter_hides_count(site):
    def hide(sheet):
        sheet.auto_filter.ref = "A1:B3"
        sheet.row_dimensions[3].hidden = True

    assert sorted(xlsx(site, ["title", "start"], ["A", DAY], ["B", DAY], change=hide)) == ["A", "B"]


@pytest.mark.parametrize("kind", [TableSource, CalendarSource])
def test_stored_rows_that_lack_a_supplied_column_can_be_read_offline(site, monkeypatch, kind):
    (site.folder / "a.csv").write_text(f"T,S,P\nA,{DAY},Hall\n")
    (site.folder / "a.ics").write_text(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:u\nSUMMARY:A\nDTSTART:20310510\nLOCATION:Hall\n"
        "END:VEVENT\nEND:VCALENDAR\n"
    )
    fields = {"title": "T", "start": "S", "place": "P"}
    table = {"type": "table", "path": "a.csv", "events": {"fields": fields}}
    site.settings["sources"]["museum"] = (
        table if kind is TableSource else {"type": "ical", "path": "a.ics"}
    )
    site.run()
    before, mapped = site.events(), kind.mapped
    newer = {"link_base": ["\0link base"]}
    monkeypatch.setattr(kind, "mapped", lambda *given: newer | mapped(*given))
    for _ in range(2):
        assert site.run(offline=True).exit_code == 0
        assert site.events() == before != {}
