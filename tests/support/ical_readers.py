"""Three independent readers. Each gives a calendar's dates as sorted pairs of start and end.

A time is in seconds since 1970, and a whole day is its date.
"""

import ctypes
import ctypes.util
import json
import shutil
import subprocess
from datetime import UTC, datetime

import icalendar
import pytest
import recurring_ical_events

from . import ROOT

ICAL_JS = ROOT / ".ci" / "node_modules" / "ical.js"
LIBICAL = ctypes.util.find_library("ical")

needs_readers = pytest.mark.skipif(
    not (LIBICAL and ICAL_JS.is_dir() and shutil.which("node")), reason="needs libical and ical.js"
)

_SCRIPT = """
const ICAL = require(process.argv[1]);
const calendar = new ICAL.Component(ICAL.parse(require("fs").readFileSync(0, "utf8")));
const shown = (time) => (time.isDate ? time.toString() : time.toUnixTime());
const entries = calendar.getAllSubcomponents("vevent");
const found = [];
for (const master of entries.filter((one) => !one.hasProperty("recurrence-id"))) {
  const uid = master.getFirstPropertyValue("uid");
  const exceptions = entries.filter(
    (one) => one.hasProperty("recurrence-id") && one.getFirstPropertyValue("uid") === uid);
  const event = new ICAL.Event(master, { exceptions });
  for (let starts = event.iterator(), start; (start = starts.next()); ) {
    const one = event.getOccurrenceDetails(start);
    found.push([shown(one.startDate), shown(one.endDate)]);
  }
}
console.log(JSON.stringify(found));
"""


def comparable(when):
    return int(when.timestamp()) if isinstance(when, datetime) else when.isoformat()


def by_python(text):
    dates = recurring_ical_events.of(icalendar.Calendar.from_ical(text)).between(2020, 2050)
    return sorted(((comparable(one.start), comparable(one.end)) for one in dates), key=str)


def by_ical_js(text):
    command = ["node", "-e", _SCRIPT, ICAL_JS / "dist" / "ical.es5.cjs"]
    return sorted(map(tuple, json.loads(subprocess.check_output(command, input=text))), key=str)


class _Time(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("y", "m", "d", "h", "min", "s", "is_date", "summer")),
        ("zone", ctypes.c_void_p),
    )


class _Span(ctypes.Structure):
    _fields_ = (("start", ctypes.c_long), ("end", ctypes.c_long), ("is_busy", ctypes.c_int))


_OnSpan = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.POINTER(_Span), ctypes.c_void_p)
_VEVENT = 4


def _libical(name, result, *arguments):
    return ctypes.CFUNCTYPE(result, *arguments)((name, ctypes.CDLL(LIBICAL)))


def by_libical(text):
    """It expands each entry alone, so the overrides are put in their places here."""
    pointer, string = ctypes.c_void_p, ctypes.c_char_p
    time_of = _libical("icaltime_from_string", _Time, string)
    seconds = _libical("icaltime_as_timet_with_zone", ctypes.c_long, _Time, pointer)
    expand = _libical(
        "icalcomponent_foreach_recurrence", None, pointer, _Time, _Time, _OnSpan, pointer
    )
    dates, overrides = {}, {}

    def on_span(entry, span, _):
        uid = _libical("icalcomponent_get_uid", string, pointer)(entry)
        replaced = _libical("icalcomponent_get_recurrenceid", _Time, pointer)(entry)
        start = _libical("icalcomponent_get_dtstart", _Time, pointer)(entry)
        found = span.contents.start, span.contents.end
        if start.is_date:
            found = tuple(datetime.fromtimestamp(one, UTC).date().isoformat() for one in found)
        if replaced.y:
            overrides[uid, seconds(replaced, start.zone)] = found
        else:
            dates[uid, span.contents.start] = found

    calendar = _libical("icalparser_parse_string", pointer, string)(text)
    entry = _libical("icalcomponent_get_first_component", pointer, pointer, ctypes.c_int)
    following = _libical("icalcomponent_get_next_component", pointer, pointer, ctypes.c_int)
    one = entry(calendar, _VEVENT)
    while one:
        limits = time_of(b"20200101T000000Z"), time_of(b"20500101T000000Z")
        expand(one, *limits, _OnSpan(on_span), None)
        one = following(calendar, _VEVENT)
    return sorted((dates | overrides).values(), key=str)
