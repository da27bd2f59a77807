"""A source's values reach the pipes, and the store, as they are."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from uuid import UUID
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from plurio_async.model import Reason
from plurio_async.support.packing import pack, unpack


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, 7, 7.5, "é", b"\xff", (1, ("a", None)), Decimal("7.50")),
        *(date(2031, 5, 10), time(19, 30), datetime(2031, 5, 10, 19, 30, 1, 5)),
        *(timedelta(hours=19, minutes=30), timedelta(hours=-1), timedelta(days=400)),
        datetime(2031, 5, 10, tzinfo=UTC),
        datetime(2031, 5, 10, tzinfo=timezone(timedelta(hours=-3, minutes=-30))),
        datetime(2031, 10, 26, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Luxembourg")),
        Reason.CALENDAR_ENTRY(line=3, why=Reason.CALENDAR_LINE()),
    ],
    ids=repr,
)
def test_packing_keeps_the_value_and_its_type(value):
    assert repr(unpack(pack(value))) == repr(value)


def test_duration_cells_are_times(site):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["title", "start", "from", "to"])
    sheet.append(["Talk", date(2031, 5, 10), timedelta(hours=19.5), timedelta(hours=24)])
    book.save(site.folder / "events.xlsx")
    fields = {"title": "title", "start": "start", "start_time": "from", "end_time": "to"}
    source = {"type": "table", "path": "events.xlsx", "events": {"fields": fields}}
    site.settings["sources"] = {"sheet": source}
    for offline in (False, True):
        site.run(offline=offline)
        (event,) = site.events().values()
        assert (event.schedule[0].start, event.schedule[0].end) == (time(19, 30), time(0))


def test_a_callers_values_may_be_of_any_type(site):
    class Club(Enum):
        PANDA = "Panda-Club"

    class Source:
        async def batches(self):
            row = {"id": UUID(int=1), "title": "A\ud800", "start": date(2031, 5, 10)}
            row |= {"start_time": timedelta(hours=9), "price": Decimal("7.50")}
            yield [row | {"organisers": [Club.PANDA], "people": {10**30}, "place": "Haus"}]

    site.run(sources={"mine": Source()}).raise_for_status()
    event = site.events()[str(UUID(int=1))]
    assert (event.title, event.schedule[0].start, event.prices[0].amount) == ("A?", time(9), 7.5)
    assert (event.organisers[0].name, event.people[0].name) == ("Panda-Club", str(10**30))
