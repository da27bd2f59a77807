"""What editors type, beside what Semantic MediaWiki 4.2 was seen to store for it."""

import pytest

from tests.support.wiki.both import Both, dates_of, raw

THREE_PARTS = "smw-datavalue-time-invalid-date-components-three"


@pytest.fixture
def both(tmp_path):
    return Both(tmp_path)


TYPED = [
    ("2031-06-10 17:00", "2031-06-10 17:00", "06-10 17:00"),
    ("2031-06-10 17:00 UTC", "2031-06-10 17:00", "06-10 19:00"),
    ("2031-06-10T17:00:00Z", "2031-06-10 17:00", "06-10 19:00"),
    ("2031-06-10T17:00Z", raw("2031-06-10 17:00", 1), "06-10 19:00"),
    ("2031-06-10T19:00+02:00", "2031-06-10 17:00", "06-10 19:00"),
    ("2031-06-10T00:30+02:00", "2031-06-09 22:30", "06-10 00:30"),
    ("2031-06-10 19:00:00 +0200", "2031-06-10 17:00", "06-10 19:00"),
    ("2031-06-10 18:00 +01:00", "1/2031/6/10/18/0/0.01/0", "06-10 19:00"),
    ("2031-06-10 19:00 CEST", raw("2031-06-10 17:00", 18), "06-10 19:00"),
    ("2031-06-10 13:00 EDT", raw("2031-06-10 17:00", 24), "06-10 19:00"),
    ("2031-06-10 19:00 Europe/Luxembourg", "1/2031/6/10/18/0/0/Europe/Luxembourg", "06-10 19:00"),
    ("2031-06-10 19:00-22:00", "2031-06-11 17:00", "06-10 19:00–22:00"),
    ("2031-06-10 19:00-22:30", "2031-06-11 16:30", "06-10 19:00–22:30"),
    ("2031-06-10 19:00-22:15", "2031-06-10", "06-10 19:00–22:15"),
    ("2031-06-10 22:00-02:00", "2031-06-11 00:00", "06-10 22:00–02:00"),
    ("2031-06-10 19:00 bis 22:00", "1/2031/6/10/19/0/0.22/0", "06-10 19:00–22:00"),
    ("2031-06-10 19:00 h", raw("2031-06-10 11:00", 32), "06-10 19:00"),
    ("2031-06-10 7:00 p.m.", raw("2031-06-10 10:00", 65), "06-10 19:00"),
    ("2031/06/10 07:00:00 PM", "2031-06-10 19:00", "06-10 19:00"),
    ("10 June 2031 AD 19:00", "1/+2031/6/10/19/0/0/0", "06-10 19:00"),
    ("19:00, 10 June 2031", "2031-06-10 19:00", "06-10 19:00"),
    ("10 June 2031 to 12 June 2031", "2031-06-10", "06-10 to 06-12"),
    ("1er juin 2031", "2/1", "06-01"),
    ("'''2031-06-10 19:00'''", "2031-06-10 19:00", "06-10 19:00"),
    ("2031-06-10 19:00 (doors)", "2031-06-10 19:00", "06-10 19:00"),
    ("2031-06-10 19:00 (cancelled)", "2031-06-10 19:00", None),
    ("2031-06-10T10:00-12:00", "2031-06-10 22:00", None),
    ("2031-06-10 19:00 AKDT", raw("2031-06-11 03:00", 8), ...),
    ("2031-06-10 CEST", "2031-06-09", None),
    ("Monday, June 10, 2031", "2031-06-10", None),
    ("June 2031", "1/2031/6", None),
]


@pytest.mark.parametrize(
    "form", ["[[StartDate::%s]]", "{{Event\n| start = %s\n}}", "{{Event|wann=%s}}"]
)
def test_what_was_typed_is_published_by_both_sources(both, form):
    both.fields["start"] = ["StartDate", "start", "wann"]
    for typed, stored, _ in TYPED:
        both.put(f"Page {len(both.wiki.pages)}", form % typed, stored)
    for events, unknown_zone in ((both.by_api(), "06-11 05:00"), (both.by_dump(), None)):
        found = [dates_of({n: events[n]} if n in events else {}) for n in map(str, range(1, 99))]
        assert dict(zip((typed for typed, *_ in TYPED), found, strict=False)) == {
            typed: unknown_zone if right is ... else right for typed, _, right in TYPED
        }


@pytest.mark.parametrize(
    ("language", "typed", "stored", "right"),
    [
        ("en", "10/05/2031 19:00", "2031-10-05 19:00", "10-05 19:00"),
        ("en", "13/05/2031", "2031-05-13", "05-13"),
        ("fr", "10/05/2031 19:00", "2031-10-05 19:00", "10-05 19:00"),
        ("de", "10.05.2031 19:00", "2031-05-10 19:00", "05-10 19:00"),
        ("de", "05/23/2031", "2031-05-23", "05-23"),
        ("de", "10.05.31 19:00", "2/31/5/10/19/0/0/0", "05-10 19:00"),
        ("de", "5. März 2031, 20:00 Uhr", "2031-03-05 20:00", "03-05 20:00"),
        ("fr", "13 août 2031 à 20h30", "2031-08-13", "08-13 20:30"),
        ("es", "10 enero 2031 19:00-22:00", "2031-01-11 17:00", "01-10 19:00–22:00"),
    ],
)
def test_a_date_means_what_a_wiki_in_that_language_shows(tmp_path, language, typed, stored, right):
    both = Both(tmp_path, language)
    both.put("A", f"{{{{Event|start={typed}}}}}", stored)
    assert dates_of(both.read()) == right
    told = [note for note in both.notes() if "month to be first" in note]
    assert len(told) == typed.startswith("10/05")


def test_the_setting_counts_before_the_wikis_language(both):
    both.put("A", "{{Event|start=10/05/2031 19:00}}", "2031-10-05 19:00")
    both.source["month_first"] = False
    assert dates_of(both.read()) == "05-10 19:00"


def test_a_start_and_an_end_in_different_notations(both):
    text = "{{Event|start=2031-06-10T19:00:00+02:00|end=2031-06-10 21:00 CEST}}"
    both.put("Remote Keynote", text, "2031-06-10 17:00", raw("2031-06-10 19:00", 18))
    assert dates_of(both.read()) == "06-10 19:00–21:00"


@pytest.mark.parametrize(
    ("text", "start", "end", "right"),
    [
        # The names tell two dates apart that the wiki stores alike.
        ("von=10 June 2031 à 20h30|bis=10 June 2031 à 22h", "06-10", "06-10", "06-10 20:30–22:00"),
        ("start=2031-06-10T19:00+02:00|doors=2031-06-10 17:00", "06-10 17:00", "", "06-10 19:00"),
        ("a=2031-06-10T19:00+02:00|b=2031-06-10 17:00", "06-10 17:00", "", None),
        ("a=10 June 2031 à 20h30|b=10 June 2031 à 22h", "06-10", "", "06-10"),
        ("day=2031-06-10|deadline=2031-06-10 12:00", "06-10", "", "06-10"),
        # The template joins a day and a time, adds a known zone, or has its own order.
        ("date=2031-06-10|note={{!}}|time=19:00-22:00", "06-11 17:00", "", "06-10 19:00–22:00"),
        (
            "date=2031-06-10|from=19:00 h|to=22:00 h",
            (32, "11:00"),
            (32, "14:00"),
            "06-10 19:00–22:00",
        ),
        ("start=2031-06-10 19:00", (31, "19:00"), "", "06-10 21:00"),
        ("start=10/06/2031 19:00", "06-10 19:00", "", "06-10 19:00"),
        # It computes one.
        ("year=2031|month=6|day=10|hour=19", "06-10 19:00", "", "06-10 19:00"),
        ("date=2031-06-10 19:00|minutes=90", "06-10 19:00", "06-10 20:30", "06-10 19:00–20:30"),
        ("start=2031-06-10T19:00+02:00|hours=3", "06-10 17:00", "06-10 20:00", "06-10 19:00"),
        ("start=2031-06-10 19:00-22:00", "06-11 17:00", "06-11 17:00", "06-10 19:00–22:00"),
        ("number=7|end=2031-06-10 21:00 CEST", "06-10 17:00", (18, "19:00"), None),
        ("number=7", ("Europe/Luxembourg", "18:00"), "", None),
        # The wiki holds something else than the page says.
        ("start=2031-06-17 19:00", "06-10 19:00", "", None),
        ("start=2031-06-10 20:00", "06-10 19:00", "", None),
        (
            "start=2031-06-10 19:00|end=2031-06-10 23:00",
            "06-10 19:00",
            "06-10 22:00",
            "06-10 19:00",
        ),
        ("old=<!-- |start=2031-06-17 19:00| -->", "06-10 19:00", "", "06-10 19:00"),
    ],
)
def test_a_template_that_we_cannot_read(both, text, start, end, right):
    def stored(given):
        if isinstance(given, tuple):
            return raw(f"2031-06-10 {given[1]}", given[0])
        return f"2031-{given}" if given else ()

    both.put("A", f"{{{{Event|{text}}}}}", stored(start), stored(end))
    assert dates_of(both.by_api()) == right
    assert len(both.omitted()) == (right is None)


LATER = "EndDate={{#time:Y-m-d H:i|{{{start}}} +2 hours}}"


@pytest.mark.parametrize(
    ("template", "arguments", "start", "end", "right"),
    [
        ("StartDate={{{start}}} UTC", "start=2031-06-10 17:00", "06-10 17:00", "", "06-10 19:00"),
        ("StartDate={{{start}}} 20:00", "start=2031-06-10", "06-10 20:00", "", "06-10 20:00"),
        (
            "StartDate={{{1}}} {{{2}}}-{{{3}}}",
            "2031-06-10|19:00|22:00",
            "06-11 17:00",
            "",
            "06-10 19:00–22:00",
        ),
        (
            f"StartDate={{{{{{start}}}}}}|{LATER}",
            "start=2031-06-10 19:00",
            "06-10 19:00",
            "06-10 21:00",
            "06-10 19:00–21:00",
        ),
        (
            "StartDate={{#time:c|{{{start}}}}}|" + LATER,
            "start=2031-06-10 19:00",
            "06-10 19:00",
            "06-10 21:00",
            "06-10 19:00–21:00",
        ),
        (
            "StartDate={{#timel:c|{{{start}}} UTC}}",
            "start=2031-06-10 17:00",
            "06-10 19:00",
            "",
            "06-10 19:00",
        ),
        (
            "StartDate={{{start}}}",
            "start=<s>2031-06-03 19:00</s> 2031-06-10 19:00",
            "06-03 19:00",
            "",
            "06-10 19:00",
        ),
        ("StartDate={{{start}}}", "start=<del>2031-06-03 19:00</del>", "06-03 19:00", "", None),
        (
            "StartDate={{{start}}}{{#if:{{{z|}}}| UTC|+01:00}}",
            "start=2031-06-10 18:00",
            "06-10 17:00",
            "",
            "06-10 19:00",
        ),
        (
            "StartDate={{{start}}} {{#switch:{{lc:{{{z}}}}}|a|b=UTC|#default=}}",
            "start=2031-06-10 17:00|z=A",
            "06-10 17:00",
            "",
            "06-10 19:00",
        ),
        (
            "StartDate={{Zoned|{{{start}}}}}",
            "start=2031-06-10 17:00",
            "06-10 17:00",
            "",
            "06-10 19:00",
        ),
        (
            "StartDate={{#invoke:Dates|start}}",
            "start=2031-06-10T19:00+02:00",
            "06-10 17:00",
            "",
            "06-10 19:00",
        ),
        (
            "StartDate={{Event|{{{start}}}}}",
            "start=2031-06-10 17:00 UTC",
            "06-10 17:00",
            "",
            "06-10 19:00",
        ),
    ],
)
def test_a_template_shows_what_a_property_was_given(both, template, arguments, start, end, right):
    both.wiki.put("Template:Event", f"<noinclude>Help</noinclude>{{{{#set:{template}}}}}")
    both.wiki.put("Template:Zoned", "<onlyinclude>{{{1}}} UTC</onlyinclude> Help")
    both.wiki.put("Template:Shift", "From {{{start}}} to {{{end}}}")
    shift = "{{Shift|start=2031-06-10 18:00|end=2031-06-10 23:00}}"
    both.put(
        "A", f"{{{{event|{arguments}}}}}{shift}", f"2031-{start}", f"2031-{end}" if end else ()
    )
    assert dates_of(both.by_api()) == right


def test_a_query_on_a_page_says_nothing_of_it(both):
    both.put(
        "A", "[[StartDate::2031-06-10]] {{#ask:[[StartDate::2031-09-01]] {{a|b}}}}", "2031-06-10"
    )
    both.wiki.put("List", "[[StartDate::2031-06-11]] {{ #ask: [[Category:Event]] }}")
    assert dates_of(both.read()) == "06-10"


def test_a_contradiction_names_both_dates(both):
    both.put("A", "[[StartDate::2031-06-17 19:00]]", "2031-06-10 19:00")
    both.by_api()
    assert both.omitted() == [
        'The start "2031-06-17 19:00" does not fit 2031-06-10T19:00, which the wiki holds.'
    ]


@pytest.mark.parametrize("stored", ["1/2031/2/30", "1/-500", "2/1500/3/1"])
def test_no_stored_value_fails_the_source(both, stored):
    both.put("Odd", "", "2031-06-10")
    both.put("Sound", "", "2031-06-11")
    both.wiki.page("Odd")["values"]["StartDate"] = [stored]
    assert dates_of(both.by_api()) == "06-11"
    assert [finding.title for finding in both.report.omitted] == ["Odd"]


def test_a_refused_date_is_reported_with_the_wikis_reason(both):
    both.put("A", "{{Event|start=2031-02-30 19:00}}")
    both.wiki.refuse(
        "A", "StartDate", "smw-datavalue-time-invalid", "2031-02-30 19:00", "Too long."
    )
    both.put("B", "{{Event|start=1 2 3 4}}")
    both.wiki.refuse("B", "StartDate", THREE_PARTS, "1 2 3 4")
    assert both.by_api() == {}
    assert sorted(both.omitted()) == [
        'The start "1 2 3 4" is refused by the wiki ("1 2 3 4" has too many parts).',
        'The start "2031-02-30 19:00" is refused by the wiki (Too long).',
    ]
    assert {finding.remedy for finding in both.report.omitted} == {
        "Write a full date, such as 2031-05-10 or 2031-05-10 19:00."
    }


def test_a_refused_date_that_is_partly_struck_out(both):
    both.put("A", "{{Event|start=<s>2031-06-03</s> 2031-06-10}}")
    both.wiki.refuse("A", "StartDate", THREE_PARTS, "2031-06-03 2031-06-10")
    assert dates_of(both.read()) == "06-10"


def test_a_refused_date_that_is_clear_is_published(both):
    both.put("A", "{{Event|start=2031-06-10 19:00|end=2031-06-10 22h30}}", "2031-06-10 19:00")
    both.wiki.refuse("A", "EndDate", THREE_PARTS, "2031-06-10 22h30")
    assert dates_of(both.read()) == "06-10 19:00–22:30"
    assert any(note.startswith("The wiki refuses the date") for note in both.notes())
