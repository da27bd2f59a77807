"""Recurring events and slots. The stored dates are those that Semantic MediaWiki 4.2 gives."""

from datetime import date, datetime, timedelta

import pytest

from tests.support.wiki.both import Both, dates_of

CALL = "{{#set_recurring_event:Of|property=StartDate|%s}}"
TEMPLATE = "{{Recurring|%s}}"


@pytest.fixture
def both(tmp_path):
    both = Both(tmp_path)
    names = ("start", "end", "unit", "week number", "limit", "include", "exclude", "EndDate")
    arguments = "|".join(f"{name}={{{{{{{name}|}}}}}}" for name in names)
    both.wiki.put("Template:Recurring", f"<includeonly>{CALL % arguments}</includeonly>", pageid=9)
    return both


def every(days, first, count):
    start = datetime.fromisoformat(first)
    return [f"{start + timedelta(days * n):%Y-%m-%d %H:%M}" for n in range(count)]


def put_series(both, text, starts, end=(), page_end=()):
    both.put("A", text, end=page_end)
    for number, start in enumerate(starts):
        both.put(f"A# {number:03}", "", start, end, Of=["A"])


def at(clock, *days):
    return [f"2031-{day} {clock}" for day in days]


WEEKLY = "start=2031-01-07 19:00|unit=week"
TUESDAYS = every(7, "2031-01-07 19:00", 3)


@pytest.mark.parametrize("form", [CALL, TEMPLATE])
@pytest.mark.parametrize(
    ("arguments", "stored", "right"),
    [
        (
            "start=2031-01-31 19:00|unit=month|end=2031-05-01",
            at("19:00", "01-31", "02-28", "03-31", "04-30"),
            None,
        ),
        ("start=2031-01-30 19:00|unit=month|limit=2", at("19:00", "01-30", "02-28", "03-30"), None),
        (
            "start=2031-01-30 19:00|unit=month|week number=5|limit=2",
            at("19:00", "01-30", "02-27", "03-27"),
            None,
        ),
        (
            "start=2031-01-07 19:00|unit=month|week number=3|limit=2",
            at("19:00", "01-07", "02-18", "03-18"),
            None,
        ),
        (f"{WEEKLY}|limit=2", TUESDAYS, None),
        (f"{WEEKLY}|limit=0", TUESDAYS[:1], None),
        (f"{WEEKLY}|end=2031-01-21", TUESDAYS[:2], None),
        (f"{WEEKLY}|end=2031-01-22|exclude=2031-01-14", TUESDAYS, at("19:00", "01-07", "01-21")),
        (f"{WEEKLY}|limit=2|exclude=2031-01-14, 2031-01-21", TUESDAYS, TUESDAYS[:1]),
        (f"{WEEKLY}|end=2031-01-32", TUESDAYS[:1], []),
        ("start=2031-01-07 19h|unit=week|limit=2", [], TUESDAYS),
        (f"{WEEKLY}|limit=2|exclude=2031-01-07 19:00", TUESDAYS[1:], None),
        (
            f"{WEEKLY}|limit=2|exclude=2031-01-14|include=2031-01-14 20:00",
            [*TUESDAYS, "2031-01-14 20:00"],
            [TUESDAYS[0], "2031-01-14 20:00", TUESDAYS[2]],
        ),
        (
            "start=2031-03-25 19:00-22:00|unit=week|limit=1",
            at("17:00", "03-26", "04-02"),
            at("19:00–22:00", "03-25", "04-01"),
        ),
        (
            "start=2031-03-25T19:00+01:00|unit=week|limit=1",
            at("18:00", "03-25", "04-01"),
            at("19:00", "03-25", "04-01"),
        ),
        (
            "start=2031-03-25 18:00 UTC|unit=week|limit=1",
            at("18:00", "03-25", "04-01"),
            ["2031-03-25 19:00", "2031-04-01 20:00"],
        ),
        ("start=2031-03-25 10:00 AKDT|unit=week|limit=1", at("18:00", "03-25", "04-01"), []),
    ],
)
def test_both_sources_give_the_same_dates(both, form, arguments, stored, right):
    put_series(both, form % arguments, stored)
    events = both.read(series="Of") if form == CALL else both.by_api(series="Of")
    assert dates_of(events) == (
        "; ".join(stored if right is None else right).replace("2031-", "") or None
    )


@pytest.mark.parametrize("form", [CALL, TEMPLATE])
@pytest.mark.parametrize("on_the_page", [False, True])
def test_the_end_of_the_first_date_moves_with_each(both, form, on_the_page):
    end = "2031-01-07 22:00"
    if on_the_page:
        put_series(both, f"[[EndDate::{end}]]" + form % f"{WEEKLY}|limit=2", TUESDAYS, page_end=end)
    else:
        put_series(both, form % f"{WEEKLY}|limit=2|EndDate={end}", TUESDAYS, end)
    events = both.read(series="Of") if form == CALL else both.by_api(series="Of")
    assert dates_of(events) == "01-07 19:00–22:00; 01-14 19:00–22:00; 01-21 19:00–22:00"
    assert not [note for note in both.notes() if "No page has" not in note]


@pytest.mark.parametrize("form", [CALL, TEMPLATE])
@pytest.mark.parametrize("query", ["[[Category:Event]]", "[[Of::+]]"])
def test_an_endless_series_goes_on_where_the_wiki_stops(both, form, query):
    arguments = "start=2024-01-02 19:00|unit=week|exclude=2024-01-09 19:00;2031-01-14 19:00"
    stored = every(7, "2024-01-02 19:00", 101)
    put_series(both, form % arguments, stored[:1] + stored[2:])
    settings = {"series": "Of"} if "Category" in query else {}
    events = both.read(query=query, **settings) if form == CALL else both.by_api(query, **settings)
    assert dates_of(events).startswith("01-07 19:00; 01-21 19:00; 01-28 19:00")


@pytest.mark.parametrize(
    ("arguments", "count", "last"),
    [
        ("end=2031-12-31 23:00", 501, date(2031, 12, 31)),
        ("limit=100", 101, date(2030, 4, 11)),
        ("end=2030-04-11 23:00", 101, date(2030, 4, 11)),
    ],
)
def test_a_series_with_an_end_ends_there(both, arguments, count, last):
    put_series(
        both, TEMPLATE % f"start=2030-01-01 10:00|{arguments}", every(1, "2030-01-01 10:00", count)
    )
    both.now = datetime(2030, 1, 1)
    both.by_api(series="Of")
    assert both.events["10"].schedule[-1].last == last


def test_a_call_on_the_page_needs_no_setting_and_keeps_its_own_place(both):
    calls = [f"{WEEKLY}|limit=1|Room=Hall", "start=2031-01-09 18:00|unit=week|limit=0|Room=Cellar"]
    both.put(
        "A", "[[StartDate::2031-01-07 19:00]]" + "".join(CALL % one for one in calls), TUESDAYS[0]
    )
    both.fields["place"] = "Room"
    both.read()
    event = both.events["10"]
    assert [(one.first.day, event.on(one).place.name) for one in event.schedule] == [
        (7, "Hall"),
        (9, "Cellar"),
        (14, "Hall"),
    ]


def test_a_property_is_not_the_functions_own_argument(both):
    both.wiki.types["End"] = "_dat"
    both.fields["end"] = "End"
    both.put("A", CALL % f"{WEEKLY}|limit=1|End=2031-01-07 22:00")
    assert dates_of(both.read()) == "01-07 19:00–22:00; 01-14 19:00–22:00"


def test_a_series_that_may_not_be_carried_out_needs_a_stored_date(both):
    both.wiki.put("Template:Maybe", "{{#ifexpr:{{{1}}} > 0|" + CALL % f"{WEEKLY}|limit=2" + "}}")
    both.put("B", "{{Maybe|0}}")
    put_series(both, "{{Maybe|1}}", TUESDAYS)
    assert dates_of(both.by_api(series="Of")) == "01-07 19:00; 01-14 19:00; 01-21 19:00"


def test_a_series_that_a_module_computes(both):
    put_series(both, "{{Lua|start=2031-01-07 19:00}}", every(7, "2031-01-07 19:00", 101))
    assert dates_of(both.by_api(series="Of")).startswith("01-07 19:00; 01-14 19:00")
    assert (
        "Its dates end on 2032-12-07, which may be only where the wiki stops counting."
        in both.notes()
    )
    put_series(both, "{{Lua|start=2031-01-07 19:00-22:00}}", every(7, "2031-01-08 17:00", 101))
    assert dates_of(both.by_api(series="Of")) == "01-07 19:00–22:00"


def put_session(both, *slots):
    """Each slot is a start, a room and a subtitle."""
    both.wiki.pages.clear()
    typed = (
        f"{{{{Slot|start={start}|Room={room}|Subtitle={name}}}}}" for start, room, name in slots
    )
    text = "{{Event|Description=Drink tea.}}" + "".join(typed) + "[[Category:Event]]"
    both.wiki.put("Tea", text, {"Description": ["Drink tea."], "Category": ["Event"]}, pageid=5)
    for start, room, name in slots:
        title = f"Tea# {abs(hash((start, room, name)))}"
        both.put(title, "", start, Room=[room], Subtitle=[name] * bool(name), Kind=["Slot"])
    both.put("Tea#Host", "", Room=["Kitchen"])
    both.fields |= {"place": "Room", "subtitle": "Subtitle", "description": "Description"}


@pytest.mark.parametrize(
    "read",
    [
        lambda both: both.by_api("[[Kind::Slot]]"),
        lambda both: both.by_api(series="-Has subobject"),
        lambda both: both.by_api(series=["Of", "-Has subobject"]),
        lambda both: both.by_dump(slot_template="Slot"),
    ],
)
def test_slots_have_their_pages_values_and_keep_their_ids(both, read):
    def published():
        read(both)
        assert {event.descriptions["en"] for event in both.events.values()} == {"Drink tea."}
        return {
            key: [(one.first.day, event.on(one).place.name) for one in event.schedule]
            for key, event in both.events.items()
        }

    green, plain = ("2031-12-27 11:00", "A", "Green"), ("2031-12-29 11:00", "B", "")
    put_session(both, green, ("2031-12-28 11:00", "A", "Black"), plain)
    assert published() == {"5#Green": [(27, "A")], "5#Black": [(28, "A")], "5": [(29, "B")]}
    put_session(
        both, ("2031-12-29 11:00", "A", ""), ("2031-12-30 09:00", "C", "Black"), green, plain
    )
    found = published()
    assert sorted(found.pop("5")) == [(29, "A"), (29, "B")]
    assert found == {"5#Green": [(27, "A")], "5#Black": [(30, "C")]}


def test_subobjects_on_the_page_itself(both):
    subobjects = (
        "{{#subobject:|StartDate=2031-05-01}}{{#subobject:Finale|StartDate=2031-05-03 17:00 UTC}}"
    )
    both.put("Cup", f"[[Description::Play.]]{subobjects}", Description=["Play."])
    both.put("Cup# 1", "", "2031-05-01")
    both.put("Cup#Finale", "", "2031-05-03 17:00")
    both.fields["description"] = "Description"
    events = both.read(series="-Has subobject")
    assert [(key, *one.values()) for key, one in sorted(events.items())] == [
        ("10", "wiki-event-10", "Cup", "2031-05-01", "Play."),
        ("10#Finale", "wiki-event-10#Finale", "Cup: Finale", "2031-05-03 19:00", "Play."),
    ]
