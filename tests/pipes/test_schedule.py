from datetime import UTC, date, datetime, time, timedelta

import pytest

from plurio_async.model import LeftOut, Record, causes, in_order
from plurio_async.pipes.schedule import read_schedule
from plurio_async.report.explain import occurrence_text
from tests.support.reading import SQL, reading

WIKI = {"type": "smw", "api": "http://127.0.0.1/api.php", "events": SQL["events"]}


def read(source=SQL, today=datetime(2027, 1, 2), **fields):
    own = reading(source, today.date())
    schedule = in_order(read_schedule(Record(fields), own).dates)
    return "; ".join(map(occurrence_text, schedule)), [note.cause for note in own.notes]


@pytest.mark.parametrize(
    "typed",
    [
        *("2031-03-04", "2031-03-04 00:00:00.000", "2031/3/4", "20310304", " 04/03/2031\u00a0"),
        *("2031-03-04+02:00", "2031-03-04Z", "2031-03-04-05:00"),
        *(
            "4.3.2031",
            "4. 3. 2031",
            "04-03-31",
            "4 mars 2031",
            "Mardi 4 mars 2031",
            "mar. 4 mars 2031",
        ),
        *("le 4 MARS 2031", "4. März 2031", "4. Ma\u0308rz 2031", "Dienstag, den 4. März 2031"),
        *("Di, 04.03.2031", "4. Mäerz 2031", "Dënschdeg, de 4. Mäerz 2031", "4th of March 2031"),
        *(
            "March 4, 2031",
            "Tue, Mar 4th 2031",
            "Mar  4 2031 12:00:00:000AM",
            "04-Mar-31",
            "4-mars-2031",
        ),
        *(date(2031, 3, 4), datetime(2031, 3, 4), 20310304, "2031-03-04T00:00:00+01:00"),
    ],
)
def test_one_day(typed):
    assert read(start=typed) == ("2031-03-04", [])


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("1er août 2031 à 20h30", "2031-08-01 20:30"),
        ("1. Abrëll 2031 um 19.30 Auer", "2031-04-01 19:30"),
        ("12 April 2031 2:00 pm", "2031-04-12 14:00"),
        ("2031-05-10 14:00-16:00", "2031-05-10 14:00–16:00"),
        ("10.05.2031, 14-16 Uhr", "2031-05-10 14:00–16:00"),
        ("10 mai 2031 de 14h à 16h", "2031-05-10 14:00–16:00"),
        ("2031-07-01 14:30 -03:30", "2031-07-01 20:00"),
        ("2031-07-01 14:30:00.0000000 -08:00", "2031-07-02 00:30"),
        ("2031-07-01T23:30Z", "2031-07-02 01:30"),
        ("2031-06-10 21:00 CEST", "2031-06-10 21:00"),
        (datetime(2031, 1, 5, 18, tzinfo=UTC), "2031-01-05 19:00"),
        ("du 3 au 5 mars 2031", "2031-03-03 to 2031-03-05"),
        ("3.-5.3.2031", "2031-03-03 to 2031-03-05"),
        ("10.05.2031 - 12.05.2031", "2031-05-10 to 2031-05-12"),
        ("May 10-12, 2031", "2031-05-10 to 2031-05-12"),
        ("30 décembre – 2 janvier 2032", "2031-12-30 to 2032-01-02"),
        ("3, 10 et 17 mars 2031", "2031-03-03; 2031-03-10; 2031-03-17"),
        ("10. und 17. Mai 2031, 19 Uhr", "2031-05-10 19:00; 2031-05-17 19:00"),
        ("du 10 au 12 mai 2031, 10h-18h", "2031-05-10 to 2031-05-12 daily 10:00–18:00"),
        ("10 mai 2031, 14h et 16h", "2031-05-10 14:00; 2031-05-10 16:00"),
        ("10.05.2031 (Samstag) | 19:00", "2031-05-10 19:00"),
        ("Saturday - May 10, 2031", "2031-05-10"),
        ("10.05.2031 ganztägig", "2031-05-10"),
        ("10/05/2031 00:00", "2031-05-10"),
        ("10 May 2031 19:00 BST", "2031-05-10 20:00"),
        ("2031-05-10/2031-05-12", "2031-05-10 to 2031-05-12"),
        ("10/05/2031\n17/05/2031", "2031-05-10; 2031-05-17"),
        (("2031-12-09 19:00", "2031-01-09 19:00"), "2031-01-09 19:00; 2031-12-09 19:00"),
    ],
)
def test_more_than_a_day_in_one_cell(typed, right):
    assert read(start=typed) == (right, [])


@pytest.mark.parametrize(
    "typed",
    [
        *(None, "", "2031", "mai 2031", "10 mai", "2031-02-30", "04/13/2031", "bientôt", "20h"),
        *(
            "1900-01-01",
            "0000-00-00",
            "9999-12-31",
            "lundi 4 mars 2031",
            "4 jui 2031",
            "10/05/3031",
        ),
        *(47978, "2031-05-10 25:00", "2031-05-10 20:00 PST", "10/05/2031 ?"),
        "2031-05-10T12:30:00 2031-05-10T19:00:00",
    ],
)
def test_a_doubtful_start_is_never_guessed(typed):
    with pytest.raises(LeftOut) as refusal:
        read(start=typed)
    assert refusal.value.note.cause in (causes.NO_START, causes.MONTH_FIRST)


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        *(
            (t, "14:30")
            for t in ("14h30", "14 h 30", "14H30", "14.30 Uhr", "14:30:00", "1430", "2:30 PM")
        ),
        *(
            (t, "14:30")
            for t in ("um 14.30 Auer", "14 Uhr 30", "à partir de 14h30", "14:30h", "2.30 p.m.")
        ),
        *(
            (t, "14:30")
            for t in (time(14, 30), timedelta(hours=14.5), datetime(1899, 12, 30, 14, 30))
        ),
        *(
            (t, "14:30")
            for t in ("1900-01-01 14:30:00.000", "Dec 30 1899  2:30PM", "14:30:00.0000000")
        ),
        *((t, "20:00") for t in ("20h", "20 heures", 20, 20.0, "8pm", "8 Auer owes")),
        ("midi", "12:00"),
        ("7pm-9", "19:00–21:00"),
        ("7pm-midnight", "19:00–00:00"),
        ("entre 14h et 16h", "14:00–16:00"),
        ("20h - open end", "20:00"),
        ("10-12 / 14-17 Uhr", "10:00–12:00; 2031-05-10 14:00–17:00"),
        ("12 am", "00:00"),
        ("11:00am-12:00nn", "11:00–12:00"),
        ("from 9:00 to 17:00", "09:00–17:00"),
        ("14h-16h", "14:00–16:00"),
        ("2-4 pm", "14:00–16:00"),
        ("11 - 1 pm", "11:00–13:00"),
        ("vun 9 bis 12 Auer", "09:00–12:00"),
    ],
)
def test_times(typed, right):
    assert read(start="2031-05-10", start_time=typed) == (f"2031-05-10 {right}", [])


@pytest.mark.parametrize(
    "typed",
    [
        "nachmittags",
        "25:00",
        "14:75",
        "14h3",
        9.5,
        "9.5",
        "13 am",
        "14/16",
        "Doors 7:00 / Show 8:00",
    ],
)
def test_an_unreadable_time_is_left_out_with_a_note(typed):
    assert read(start="2031-05-10", start_time=typed, end_time="16:00") == (
        "2031-05-10",
        [causes.BAD_TIME],
    )


@pytest.mark.parametrize(
    ("start", "opens", "end", "closes", "right", "noted"),
    [
        ("2031-05-10", "22:00", None, "02:00", "2031-05-10 22:00–02:00", False),
        ("2031-05-10", "22:00", "2031-05-11", "02:00", "2031-05-10 22:00–02:00", False),
        ("2031-05-10", "bis 18 Uhr", None, None, "2031-05-10", True),
        ("2031-05-10", "10h", None, "bis 18 Uhr", "2031-05-10 10:00–18:00", False),
        ("2031-05-10", "7pm", None, "9", "2031-05-10 19:00–21:00", False),
        ("2031-05-10", "18h", "2031-05-11", "9h", "2031-05-10 18:00–09:00", True),
        (
            "10.05.2031 10h-18h",
            None,
            "12.05.2031",
            None,
            "2031-05-10 to 2031-05-12 daily 10:00–18:00",
            False,
        ),
        ("2031-05-10", "21:00", None, "14:00", "2031-05-10 21:00", True),
        ("2031-05-10", "20:00", None, "24:00", "2031-05-10 20:00–00:00", False),
        ("2031-05-10", "00:00", None, "00:00", "2031-05-10", True),
        ("2031-05-10", "00:00", None, "02:00", "2031-05-10 00:00–02:00", False),
        ("2031-05-10", None, None, "16:00", "2031-05-10", True),
        (
            "2031-05-10",
            "1899-12-30 19:00",
            "1900-01-01 00:00",
            "1899-12-30",
            "2031-05-10 19:00",
            False,
        ),
        (
            "2031-05-10",
            "10:00",
            "2031-05-12",
            "18:00",
            "2031-05-10 to 2031-05-12 daily 10:00–18:00",
            False,
        ),
        (
            "2031-05-10 10:00",
            None,
            "2031-05-12 18:00",
            None,
            "2031-05-10 10:00 to 2031-05-12 18:00",
            False,
        ),
        (
            "2031-05-09",
            "17:00",
            "2031-05-11",
            "12:00",
            "2031-05-09 17:00 to 2031-05-11 12:00",
            True,
        ),
        ("2031-05-10 20:00", None, "2031-05-11 01:00", None, "2031-05-10 20:00–01:00", False),
        ("2031-05-10 20:00", None, "2031-05-11 00:00", None, "2031-05-10 20:00–00:00", False),
        ("2031-05-10 00:00", None, "2031-05-12 23:59:59", None, "2031-05-10 to 2031-05-12", False),
        ("2031-05-10", "14:00", "bientôt", None, "2031-05-10 14:00", True),
        ("2031-05-10", "10h et 14h", None, None, "2031-05-10 10:00; 2031-05-10 14:00", False),
        ("2031-03-30 02:30", None, None, None, "2031-03-30 03:30", True),
        ("2031-03-29", "22:00", None, "02:00", "2031-03-29 22:00–03:00", True),
        (
            "2031-10-26T02:45+02:00",
            None,
            "2031-10-26T02:15+01:00",
            None,
            "2031-10-26 02:45–02:15",
            False,
        ),
        (
            ("2031-05-10", "2031-05-11"),
            ("10h", "14h"),
            None,
            None,
            "2031-05-10 10:00; 2031-05-11 14:00",
            False,
        ),
        ("10 et 11 mai 2031", "10h et 14h", None, None, "2031-05-10; 2031-05-11", True),
    ],
)
def test_start_and_end(start, opens, end, closes, right, noted):
    text, notes = read(start=start, start_time=opens, end=end, end_time=closes)
    assert (text, bool(notes)) == (right, noted)


@pytest.mark.parametrize("today", [datetime(2027, 1, 2), datetime(2027, 2, 9)])
def test_an_end_that_is_only_a_time_is_on_the_day_of_the_start(today):
    assert read(today=today, start="3 mars 2027 14:00", end="16:00") == (
        "2027-03-03 14:00–16:00",
        [],
    )


@pytest.mark.parametrize("end", ["2031-05-09", "2031-05-10 18:00"])
def test_ending_before_the_start(end):
    with pytest.raises(LeftOut) as refusal:
        read(start="2031-05-10 20:00", end=end)
    assert refusal.value.note.cause == causes.BACKWARDS


def test_wiki_dates_are_local_and_their_midnight_is_a_time():
    assert read(WIKI, start="2027-07-01T23:30")[0] == "2027-07-01 23:30"
    assert read(WIKI, start="2027-07-01T00:00")[0] == "2027-07-01 00:00"
    assert (
        read(WIKI, start="2027-07-01T17:00Z", end="2027-07-01T19:00Z")[0]
        == "2027-07-01 19:00–21:00"
    )


@pytest.mark.parametrize(
    ("start", "end", "rule", "right"),
    [
        (
            "2027-03-21T19:00+01:00",
            None,
            "FREQ=WEEKLY;COUNT=2",
            "2027-03-21 19:00; 2027-03-28 19:00",
        ),
        (
            "2027-03-07T13:00[America/New_York]",
            None,
            "FREQ=WEEKLY;COUNT=2",
            "2027-03-07 19:00; 2027-03-14 18:00",
        ),
        (
            "2031-01-07 20:00",
            None,
            "RRULE:FREQ=WEEKLY;UNTIL=20310121\nEXDATE:20310114",
            "2031-01-07 20:00; 2031-01-21 20:00",
        ),
        ("2031-01-07", None, "aucune", "2031-01-07"),
        ("2031-01-07", None, "freq=yearly;interval=5;count=2", "2031-01-07; 2036-01-07"),
        ("2031-01-07", "2031-01-15", "FREQ=WEEKLY", "2031-01-07; 2031-01-14"),
        (
            "2031-01-07",
            "2031-01-08",
            "FREQ=WEEKLY;COUNT=2",
            "2031-01-07 to 2031-01-08; 2031-01-14 to 2031-01-15",
        ),
    ],
)
def test_recurrence(start, end, rule, right):
    assert read(start=start, end=end, recurrence=rule) == (right, [])


def test_the_horizon_limits_only_a_rule_with_no_end():
    dates = read(start="2020-01-01", recurrence="FREQ=MONTHLY")[0].split("; ")
    assert (dates[0], dates[-1]) == ("2027-02-01", "2028-01-01")
    assert read(start="2027-02-01", recurrence="FREQ=MONTHLY;COUNT=60")[0].endswith("2032-01-01")


@pytest.mark.parametrize(
    "rule",
    [
        *("tous les mardis", "FREQ=SECONDLY", "FREQ=DAILY;INTERVAL=0", "FREQ=DAILY;COUNT=99999"),
        *("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "FREQ=WEEKLY;BYDAY=XX", "COUNT=3"),
    ],
)
def test_a_bad_rule_omits_the_event(rule):
    with pytest.raises(LeftOut) as refusal:
        read(start="2031-01-07", recurrence=rule)
    assert refusal.value.note.cause == causes.BAD_RULE


@pytest.mark.parametrize(
    ("end", "all_day", "right", "noted"),
    [
        ("2031-05-10 17:00", "Yes", "2031-05-10", []),
        ("2031-05-12 17:00", True, "2031-05-10 to 2031-05-12", []),
        ("2031-05-10 17:00", "0", "2031-05-10 08:00–17:00", []),
        ("2031-05-10 17:00", "perhaps", "2031-05-10 08:00–17:00", [causes.BAD_FLAG]),
    ],
)
def test_all_day_drops_the_times_that_a_form_filled_in(end, all_day, right, noted):
    assert read(start="2031-05-10 08:00", end=end, all_day=all_day) == (right, noted)


@pytest.mark.parametrize("zero", [0, "0"])
def test_a_lone_zero_is_no_time(zero):
    assert read(start="2031-05-10", start_time=zero) == ("2031-05-10", [])
