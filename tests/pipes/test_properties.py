import gc
import json
import tempfile
import time
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plurio_async.model import Record, Unreadable, causes
from plurio_async.outputs.plurio.faults import faults
from plurio_async.outputs.plurio.schema import load_schema
from plurio_async.pipes import addresses, ages, contacts, dates, flags, prices, text, times
from plurio_async.sources.smw.expanding import expanded
from plurio_async.sources.smw.typed import typed_dates
from plurio_async.sources.wikipages.braces import pieces_of
from plurio_async.sources.wikipages.dates import WikiDates
from plurio_async.sources.wikipages.facts import read_facts
from plurio_async.sources.wikipages.markup import free_text, without_queries
from plurio_async.sources.wikipages.site import WikiSite
from tests.support.site import FIELDS, PEOPLE_FIELDS, PLACE_FIELDS, Site

BITS = [
    *(
        "2031",
        "05",
        "10",
        "1",
        "24",
        "0",
        "-",
        "/",
        ".",
        ":",
        ",",
        ";",
        " ",
        "\n",
        "h",
        "T",
        "Z",
        "+",
    ),
    *(
        "mai",
        "€",
        "gratuit",
        "ans",
        "@",
        "example.org",
        "http://",
        "<",
        ">",
        "&",
        "&#0;",
        "[[",
        "]]",
    ),
    *(
        "{{",
        "}}",
        "''",
        "(",
        ")",
        "\x00",
        "\x0b",
        "\ufffe",
        "FREQ=DAILY",
        ";COUNT=",
        "L-2160",
        "²",
        "٣",
    ),
    *("2031-10-26", "02:30", "10/05/2031", " - ", "pm", "[UTC]", "rue", "\\", '"'),
]
near_misses = st.lists(st.sampled_from(BITS), max_size=7).map("".join)
values = (
    near_misses
    | st.text(max_size=12)
    | st.floats()
    | st.integers(-(2**63), 2**63 - 1)
    | st.binary(max_size=3)
)


def rows(fields):
    return st.lists(
        st.dictionaries(st.sampled_from(fields[1:]), values, max_size=4), min_size=25, max_size=25
    )


@settings(max_examples=30)
@given(
    rows(FIELDS),
    rows(PLACE_FIELDS),
    rows(PEOPLE_FIELDS),
    st.sampled_from(["text", "html", "wikitext"]),
)
def test_any_value_gives_a_valid_export_or_a_reasoned_omission(events, places, people, form):
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder)).with_all_outputs()
        site.source["events"]["description_format"] = form
        site.add("places", *({"id": n} | row for n, row in enumerate(places, 2)))
        site.add("people", *({"id": n} | row for n, row in enumerate(people, 2)))
        site.add(
            "events", *({"id": n, "place": n, "people": n} | row for n, row in enumerate(events, 2))
        )
        report = site.run()
        assert report.problems() == []
        assert [one for one in report.omitted if one.cause == causes.CRASH or not one.reason] == []
        assert [one for one in report.notes if "Error" in one.reason] == []
        (source,) = report.sources
        assert report.exported + len(report.omitted) + source.ended + source.unpublished == 25
        assert list(faults(site.xml, load_schema())) == []
        calendar = icalendar.Calendar.from_ical((site.folder / "out/agenda.ics").read_bytes())
        assert len({event["UID"] for event in calendar.events}) >= source.upcoming
        assert (
            len(json.loads((site.folder / "out/events.jsonld").read_text())["@graph"])
            >= source.upcoming
        )


PARSERS = {
    "dates": lambda value: dates.read_dates(value, UTC),
    "times": times.read_times,
    "prices": prices.read_prices,
    "ages": ages.read_ages,
    "flags": lambda value: flags.read_flag(value, "cancelled"),
    "urls": contacts.read_urls,
    "emails": contacts.read_emails,
    "phones": lambda value: contacts.read_phones(value, "LU"),
    "street": lambda value: addresses.read_address(Record({"street": value, "city": value}), []),
    "location": lambda value: addresses.read_address(Record({"address": value}), []),
    "line": lambda value: text.line(value, "title", []),
    "text": lambda value: text.description(value, "text", "", []),
    "html": lambda value: text.description(value, "html", "", []),
    "wikitext": lambda value: text.description(value, "wikitext", "", []),
    "page": lambda value: read_facts(value, frozenset({"a"}), WikiSite("de")),
    "free text": free_text,
    "dates on a page": lambda value: typed_dates(value),
    "templates": lambda value: expanded(value, {"A": pieces_of("{{{1}}}")}, WikiSite()),
    "queries": lambda value: without_queries("{{#ask:" + value),
    "wiki date": lambda value: WikiDates(WikiSite("fr"), ZoneInfo("UTC"), None).meant(value),
}


@settings(max_examples=1500)
@given(near_misses)
def test_a_parser_reads_or_refuses(value):
    for name, parse in PARSERS.items():
        with suppress(Unreadable):
            assert parse(value) is not None or name == "ages"


UNITS = [
    "1",
    "1 ",
    "1,",
    "1/",
    "a",
    "a.",
    " ",
    "(",
    "@",
    "<b>",
    "<a ",
    "{{a|",
    "[[a|",
    "[http://a ",
    "''a'''",
]
UNITS += ["<!--", "{|\n", "<div>", "&a", "\u0301", "}}{{a|", "<b></i>", "<li>"]


@pytest.mark.parametrize("name", PARSERS)
def test_time_grows_no_faster_than_the_input(name):
    """Compares CPU times with each other, so it holds on a slow or busy machine too."""

    def cost(value):
        gc.disable()  # a collection takes as long as earlier tests have left objects
        try:
            started = time.thread_time()
            with suppress(Unreadable):
                PARSERS[name](value)
            return time.thread_time() - started
        finally:
            gc.enable()

    cost("warm up")
    for unit in UNITS:
        for size in (60, 8_000):  # on both sides of the length that short fields refuse
            texts = [unit * (n // len(unit)) + "!" for n in (size, size * 8)]
            short, long = map(cost, texts)
            if long >= 24 * short + 0.05:  # once may be chance
                long = cost(texts[1] + "!")
            assert long < 24 * short + 0.05, (unit, size)
