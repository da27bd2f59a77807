"""Sources that are cut short, hang or are too large fail, and cost nothing else."""

import gzip
import os
import resource
import socket
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from aiohttp import web
from odf import opendocument, table, text

from plurio_async.model import causes
from plurio_async.sources.table import grids, workbooks
from plurio_async.sources.wikidump import pages
from tests.support import needs_driver
from tests.support.servers import serving
from tests.support.site import NOW
from tests.support.site import causes as causes_of

HEADER = "id,title,start,start_time,price"
WHOLE = f"{HEADER}\n1,Talk,2031-06-01,20:00,5\n2,Film,2031-06-02,19:30,125\n"
EVENTS = {"fields": {name: name for name in HEADER.split(",")}}


@pytest.fixture
def site(site):
    """Has a sound source beside the one under test."""
    site.with_all_outputs().add(id=1)
    return site


def other(site, path, content=None, kind="table", **settings):
    if content is not None:
        (site.folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    own = {
        "table": {"events": EVENTS},
        "ical": {},
        "wikidump": {"events": {"template": "Event", "fields": {"start": "start"}}},
    }
    site.settings["sources"]["other"] = {"type": kind, "path": path} | own[kind] | settings


def failure(site):
    report = site.run()
    assert (report.exit_code, [s.status for s in report.sources]) == (3, ["published", "failed"])
    return report.sources[1].error


def failure_of_the_command(site, **options):
    result = site.cli("run", "--now", NOW.isoformat(), **options)
    assert (result.returncode, list(site.exported())) == (3, ["1"]), result.stderr
    return result.stderr


@pytest.mark.parametrize("end", ["19", "19:3", "19:30"])
def test_a_short_last_row_without_a_line_end(site, end):
    other(site, "a.csv", WHOLE.replace("19:30,125\n", end))
    assert "row 3 is its last, has only 4 of 5 cells and no line end" in failure(site)


@pytest.mark.parametrize(
    "content",
    [
        WHOLE.rstrip(),
        WHOLE.replace(",125", ""),
        WHOLE + "\x1a",
        WHOLE + " ",
        WHOLE.replace("price", "price,").rstrip(),
    ],
)
def test_a_whole_last_row_needs_no_line_end(site, content):
    other(site, "a.csv", content)
    assert site.run().sources[1].upcoming == 2


@pytest.mark.parametrize("cut", [0, 1, 8, 12])
@pytest.mark.parametrize("members", [1, 2])
def test_a_gzip_answer_needs_its_trailer(site, cut, members):
    content = WHOLE.encode()
    halves = [content] if members == 1 else [content[:40], content[40:]]
    zipped = b"".join(map(gzip.compress, halves))

    async def answer(request):
        assert request.headers["Accept-Encoding"] == "gzip"
        return web.Response(body=zipped[: -cut or None], headers={"Content-Encoding": "gzip"})

    with serving(answer) as address:
        other(site, f"{address}/a.csv")
        if cut:
            assert "the compressed answer is cut short" in failure(site)
        else:
            assert (site.run().exit_code, site.events()["2"].prices[0].amount) == (0, 125)


@pytest.mark.parametrize("in_place", [True, False])
def test_a_file_that_is_saved_while_it_is_read(site, in_place):
    rows = "".join(f"{n},Event {n} {'x' * 200},2031-06-01,20:00,5\n" for n in range(20_000))
    other(site, "a.csv", f"{HEADER}\n{rows}")
    file = site.folder / "a.csv"

    def save(event):
        if event.source == "other" and file.stat().st_size > 1000:
            if not in_place:
                file.unlink()
            file.write_text(WHOLE)

    report = site.run(pipes=[save])
    assert "saved while it was being read" in report.sources[1].error
    assert (report.exit_code, report.exported) == (3, 1)


@pytest.fixture
def dead_file(site):
    """Opening a pipe that nobody writes to blocks as a dead mount does."""
    os.mkfifo(path := site.folder / "dead")
    yield "dead"
    with suppress(OSError):  # lets an abandoned thread end
        os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK))


@pytest.fixture
def silent_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.mark.parametrize("kind", ["table", "ical", "wikidump"])
def test_a_file_that_never_answers(site, dead_file, kind):
    other(site, dead_file, kind=kind, timeout=0.3)
    assert "was stopped at its timeout of 0.3 s" in failure_of_the_command(site)


def test_a_file_that_stalls_halfway(site, dead_file):
    writer = os.open(site.folder / dead_file, os.O_RDWR)
    os.write(writer, WHOLE.encode())
    other(site, dead_file, timeout=0.3)
    assert "was stopped at its timeout" in failure_of_the_command(site)
    os.close(writer)


def test_a_mount_that_is_dead_when_the_configuration_is_read(site, monkeypatch):
    real, revived, answered = os.path.realpath, threading.Event(), []

    def stalling(path):
        if str(path).endswith("dead.csv"):
            answered.append(revived.wait(30))
        return real(path)

    monkeypatch.setattr(os.path, "realpath", stalling)
    other(site, "dead.csv")
    assert ("other" in site.config().sources, answered) == (True, [])
    revived.set()


def test_a_listing_that_never_answers(site, dead_file, monkeypatch):
    monkeypatch.setattr("plurio_async.outputs.plurio.download._TIMEOUT", 0.2)
    site.plurio["localisations"] = dead_file
    assert [output.status for output in site.run().outputs] == ["held", *["published"] * 4]


def test_a_missing_listing_holds_the_plurio_output_alone(site):
    site.run()
    before, site.plurio["localisations"] = site.xml.read_bytes(), "absent.xml"
    site.add(id=2, title="New")
    assert "absent.xml" in failure_of_the_command(site)
    assert (site.xml.read_bytes(), len(site.calendar())) == (before, 2)


def silent_database(site, driver, port, timeout):
    connection = f"Driver={{{driver}}};Server=127.0.0.1;Port={port};Database=d;UID=u;PWD=secret"
    site.settings["sources"]["other"] = site.source | {"connection": connection, "timeout": timeout}


DRIVERS = [pytest.param(d, marks=needs_driver(d)) for d in ("PostgreSQL Unicode", "FreeTDS")]


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_database_that_says_nothing(site, silent_port, driver):
    silent_database(site, driver, silent_port, 0.5)
    assert "connecting was stopped at its timeout of 0.5 s" in failure_of_the_command(site)


@needs_driver("PostgreSQL Unicode")
def test_it_does_not_hold_up_another_on_the_same_driver(site, silent_port, pg):
    query = "SELECT 1 AS id, 'Talk' AS title, '2031-06-01' AS start"
    fields = {name: name for name in ("id", "title", "start")}
    silent_database(site, "PostgreSQL Unicode", silent_port, 2)
    sound = {"type": "sql", "connection": pg, "events": {"query": query, "fields": fields}}
    site.settings["sources"] = {"other": site.settings["sources"]["other"], "museum": sound}
    failure_of_the_command(site)


HOST = """
import asyncio, plurio_async

async def main():
    async with plurio_async.start(plurio_async.load_config()) as run:
        await asyncio.sleep(1)
        await run.cancel()
    assert len(asyncio.all_tasks()) == 1

asyncio.run(main())
"""


@pytest.mark.parametrize("driver", [*DRIVERS, "a file"])
def test_cancelling_leaves_it_behind_and_the_host_can_end(site, silent_port, dead_file, driver):
    other(site, dead_file)
    if driver != "a file":
        silent_database(site, driver, silent_port, 300)
    site.write_config()
    host = subprocess.run(
        [sys.executable, "-c", HOST], cwd=site.folder, capture_output=True, timeout=15
    )
    assert (host.returncode, host.stderr) == (0, b"")


async def test_our_own_work_does_not_count_against_the_timeout(site):
    other(site, "a.csv", WHOLE, timeout=0.5)
    site.source["timeout"] = 0.5
    report = await site.harvest(pipes=[lambda _: time.sleep(0.4)])
    assert report.problems() == []


def within_2_gb():
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))


def workbook(site, stray=None, sheet="events"):
    book = openpyxl.Workbook()
    book.active.title = "first"
    book.create_sheet("events")
    for line in WHOLE.splitlines():
        book["events"].append(line.split(","))
    book["events"]["XFD1048576"].number_format = "0.00"  # a style alone fills no cell
    if stray:
        book[sheet][stray] = "x"
    book.save(site.folder / "a.xlsx")
    other(site, "a.xlsx")


@pytest.mark.parametrize("cell", ["XFD5000", "XFD1048576", "Z1000000"])
def test_a_stray_cell_far_out_is_refused(site, cell):
    workbook(site, cell)
    said = failure_of_the_command(site, preexec_fn=within_2_gb)
    assert f'sheet "events" is filled as far as row {cell.lstrip("XFDZ")} and column' in said


@pytest.mark.parametrize(("cell", "sheet"), [(None, ""), ("XFD5000", "first"), ("XFD9", "events")])
def test_one_on_another_sheet_or_nearby_costs_nothing(site, cell, sheet):
    workbook(site, cell, sheet)
    result = site.cli("run", "--now", NOW.isoformat(), preexec_fn=within_2_gb)
    assert (result.returncode, len(site.calendar())) == (0, 3), result.stderr


def test_a_stray_cell_in_an_ods_file(site):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="events")
    for rows, columns in ((1, 1), (5000, 0), (1, 16_000)):
        sheet.addElement(row := table.TableRow(numberrowsrepeated=rows))
        row.addElement(table.TableCell(numbercolumnsrepeated=columns or 16_384))
        if columns:
            row.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text="x"))
    document.spreadsheet.addElement(sheet)
    document.save(site.folder / "a.ods")
    other(site, "a.ods")
    assert "as far as row 5002" in failure_of_the_command(site, preexec_fn=within_2_gb)


def test_a_workbook_that_expands_too_far(site):
    workbook(site)
    with (
        zipfile.ZipFile(site.folder / "a.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/padding.xml", "w") as member,
    ):
        for _ in range(workbooks.LARGEST_EXPANDED >> 20):
            member.write(b" " * 2**20)
    assert "expands to more than 512 MB" in failure(site)


def dump(*texts):
    each = (
        f"<page><title>P{n}</title><revision><text>{{{{Event|start=2031-06-01}}}}{text}</text>"
        "</revision></page>"
        for n, text in enumerate(texts)
    )
    return f"<mediawiki>{''.join(each)}</mediawiki>".encode()


def test_a_long_page_costs_that_page(site):
    other(site, "a.xml", dump("", "[[a]] " * 500_000), "wikidump")
    report = site.run()
    assert (report.exit_code, report.exported) == (0, 2)
    assert [(one.title, one.cause) for one in report.omitted] == [("P1", causes.TOO_LARGE)]


def test_a_page_too_large_to_hold_fails_the_dump(site):
    other(site, "a.xml.gz", gzip.compress(dump(" " * pages.LARGEST_ELEMENT), 1), "wikidump")
    assert "larger than the limit of 64 MB" in failure(site)


def test_an_archive_that_expands_too_far(site, monkeypatch):
    other(site, "a.xml.gz", gzip.compress(dump(*[" " * 2**20] * 3)), "wikidump")
    assert site.run().sources[1].upcoming == 3
    monkeypatch.setattr(pages, "FREE_EXPANSION", 2**21)
    assert "expands to more than 100 times its size" in failure(site)


@pytest.mark.parametrize("filler", ["words ", 'two, ""lines""\n'])
def test_an_oversized_cell_costs_its_row(site, filler):
    other(site, "a.csv", WHOLE.replace(",5\n", f',"{filler * 10**6}"\n'))
    report = site.run()
    assert (report.exit_code, report.exported) == (0, 2)
    assert (report.omitted[0].title, causes_of(report.omitted)) == ("Talk", [causes.TOO_LARGE])


def test_a_row_too_large_to_hold_fails_the_file(site):
    other(site, "a.csv", WHOLE.replace("Film", "x" * grids.LONGEST_ROW))
    assert "line 3: the row is longer than the limit of 64 MB" in failure(site)
