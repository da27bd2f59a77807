"""Both drivers for SQL Server, against the responder."""

import subprocess
import sys
import uuid
from datetime import date, datetime
from datetime import time as clock

import pytest

from plurio_async.report.explain import event_facts
from tests.support import tds
from tests.support.sql import facts, only_events, reasons

with_each_driver = pytest.mark.parametrize("driver", tds.DRIVERS)


def read(site, driver, rows, **fields):
    with tds.sql_server(driver, events=rows) as (connection, heard):
        only_events(site, f"{connection};Encrypt=no", "SELECT * FROM events", **fields)
        report = site.run()
    assert report.sources[0].error is None
    assert "SET NOCOUNT ON; SET TEXTSIZE 2147483647" in heard
    return report


@with_each_driver
def test_types(site, driver):
    key = uuid.UUID("12345678-abcd-4321-8765-1234567890ab")
    row = {
        "id": tds.guid(key),
        "Intitulé": tds.char("Musée 5 €     "),
        "subtitle": tds.nvarchar("Half \ud83d an emoji"),
        "description": tds.nvarchar_max("é😀" * 40_000),
        "start": tds.datetimeoffset("2031-07-01 14:30-03:30"),
        "end": tds.datetime_(datetime(1900, 1, 1)),
        "end_time": tds.time_(clock(22, 15)),
        "price": tds.money(125_000),
        "published": tds.bit(1),
    }
    fields = {name: name for name in row.keys() - {"Intitulé"}}
    assert read(site, driver, [row], title="intitulé", **fields).problems() == []
    found = event_facts(site.events()[str(key).upper()])
    assert (found["title"], found["subtitle"]) == ("Musée 5 €", "Half \ufffd an emoji")
    assert (found["dates"], found["price"]) == ("2031-07-01 20:00–22:15", "12.50 €")
    assert found["description (en)"] == "é😀" * 40_000


@with_each_driver
def test_a_binary_type_costs_its_row_and_only_if_it_is_mapped(site, driver):
    rows = [
        {
            "spot": tds.user_type("geography", b"\xe6\x10\0\0\x01\x0c" + bytes(16)),
            "node": tds.user_type("hierarchyid", node),
            "id": tds.numeric(10**20 + number),
            "title": tds.nvarchar("Atelier"),
            "start": tds.variant(tds.datetime_(datetime(2031, 5, 10, 19, 30))),
            "end": tds.date_(date(2031, 5, 20)),
        }
        for number, node in enumerate([b"X", None])
    ]
    fields = {name: name for name in ("id", "title", "start", "end")}
    assert read(site, driver, rows, **fields).omitted == []
    dates = "2031-05-10 19:30 to 2031-05-20"
    assert facts(site, "dates") == {str(10**20): dates, str(10**20 + 1): dates}
    report = read(site, driver, rows, subtitle="node", **fields)
    assert reasons(report.omitted) == ['Its cell under "node" holds binary data, not text.']
    assert report.exported == 1


@with_each_driver
def test_a_timeout_is_heard_as_a_cancel(site, driver):
    query = "WAITFOR DELAY '1:00'"
    with tds.sql_server(driver) as (connection, heard):
        only_events(site, f"{connection};Encrypt=no", query, title="t", start="t")["timeout"] = 0.5
        assert "timeout" in site.run().sources[0].error
        assert heard[heard.index(query) + 1] == "cancel"


@with_each_driver
def test_a_password_in_braces_may_come_last(site, driver):
    with tds.sql_server(driver) as (connection, heard):
        connection = connection.replace("PWD=tds-password", "Encrypt=no;PWD={a;b=c}")
        only_events(site, connection, "SELECT 1", title="t", start="t")
        site.run()
    assert "password a;b=c" in heard


CANCELLING = """
import os, sys
import anyio
from plurio_async.sources.sql.databases import Database
from plurio_async.sources.sql.odbc import OdbcConnection
from plurio_async.support.threads import Threads

# On one core, a thread that yields to all others is still cancelling when the query has ended.
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
cancel = Database.cancel
Database.cancel = lambda database: (os.nice(19), cancel(database))

async def main():
    for _ in range(4):
        with Threads() as thread:
            db = OdbcConnection(sys.argv[1], 20, thread, "UTC")
            await db.open()
            with anyio.move_on_after(0.03):
                await db.execute("WAITFOR DELAY '1:00'")
            await db.aclose()

anyio.run(main)
"""


@tds.needs_microsoft
def test_closing_after_a_timeout_does_not_crash_microsofts_driver():
    with tds.sql_server(tds.MICROSOFT) as (connection, heard):
        command = [sys.executable, "-c", CANCELLING, f"{connection};Encrypt=no"]
        assert [subprocess.run(command, timeout=60).returncode for _ in range(3)] == [0, 0, 0]
        assert "cancel" in heard
