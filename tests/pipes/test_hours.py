"""Typed hours and lists of dates. What is not certain stays as typed, and claims no day."""

from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plurio_async.model import MOST_DATES, LeftOut, Record, causes, in_order
from plurio_async.pipes.schedule import read_schedule
from plurio_async.report.explain import occurrence_text
from tests.support.reading import reading

MAY = {"start": "2031-05-01", "end": "2031-05-31"}  # from a Thursday to a Saturday


def read(source=None, **fields):
    own = reading(**source or {})
    schedule = read_schedule(Record(fields), own)
    dates = "; ".join(map(occurrence_text, in_order(schedule.dates))).replace("2031-", "")
    return dates, schedule.wording, [note.cause for note in own.notes]


@pytest.mark.parametrize("field", ["hours", "start_time"])
@pytest.mark.parametrize(
    ("typed", "right"),
    [
        *(
            (typed, "05-01 to 05-31 Tu,We,Th,Fr,Sa,Su 10:00–18:00")
            for typed in (
                *("Di–So 10–18 Uhr", "Du mardi au dimanche de 10h à 18h.", "Tu-Su 10:00-18:00"),
                *("10h-18h sauf le lundi", "10–18 Uhr, Montag geschlossen", "Tue–Sun 10am–6"),
                *("tous les jours (sauf lundi) 10h-18h", "Mo geschlossen<br>Di-So 10-18"),
                *("du mardi au dimanche 10h-18h fermé le lundi", "10am-6pm, closed on Mondays"),
                *("vun Dënschdeg bis Sonndeg vun 10 bis 18 Auer", "Ma-Di 10h-18h"),
            )
        ),
        ("Mé-Fr 8-12 Auer", "05-01 to 05-30 Mo,Tu,We,Th,Fr 08:00–12:00"),
        ("Fermé le lundi. 10h-18h", "05-01 to 05-31 Tu,We,Th,Fr,Sa,Su 10:00–18:00"),
        ("noon till 3", "05-01 to 05-31 daily 12:00–15:00"),
        ("täglich 10-18 Uhr", "05-01 to 05-31 daily 10:00–18:00"),
        ("tous les mercredis de 14h à 16h", "05-07 to 05-28 We 14:00–16:00"),
        ("les samedis et dimanches", "05-03 to 05-31 Sa,Su"),
        ("Fr-Sa 20-2 Uhr", "05-02 to 05-31 Fr,Sa 20:00–02:00"),
        (
            "14h-19h le vendredi, 10h-19h le samedi",
            "05-02 to 05-31 Fr 14:00–19:00 / Sa 10:00–19:00",
        ),
        ("Mi-Fr 10-18, Do bis 20 Uhr", "05-01 to 05-30 We,Fr 10:00–18:00 / Th 10:00–20:00"),
        ("Do-Fr 9-12; Do 14-16", "05-01 to 05-30 Th,Fr 09:00–12:00 / Th 14:00–16:00"),
        ("Do 10-18. Fermé le 8 mai", "05-01 to 05-29 Th 10:00–18:00 / except 05-08"),
        ("Do 10-18, 1.5. geschlossen", "05-08 to 05-29 Th 10:00–18:00"),
        (
            "Do 10-18, 15. Mai 10-14",
            "05-01 to 05-29 Th 10:00–18:00 / except 05-15; 05-15 10:00–14:00",
        ),
        ("Apr-Oct Sa 08:00-13:00; Nov-Mar Sa 09:00-12:00", "05-03 to 05-31 Sa 08:00–13:00"),
        ("1.5. 14-22 Uhr\n31.5. 12-20 Uhr", "05-01 14:00–22:00; 05-31 12:00–20:00"),
    ],
)
def test_a_period_with_weekly_hours_stays_one(field, typed, right):
    assert read(**MAY, **{field: typed}) == (right, "", [])


@pytest.mark.parametrize("field", ["hours", "start_time"])
@pytest.mark.parametrize(
    "typed",
    [
        *("jeden 2. Mittwoch 19 Uhr", "1er dimanche du mois à 15h", "every other Tuesday, 7pm"),
        *(
            "Di-So 10-18 Uhr außer an Feiertagen",
            "Mo-Fr 9-18, Sa und feiertags 9-12",
            "Sa-Di 10-18",
        ),
        *("A 10h30 A 10h30", "A 15h A 20h", "20h, 15h", "10-4", "2:30", "19:00 / 19:30"),
        *(
            "Mo-Fr 10-18, 10-14 samstags",
            "Mo-Fr 9-17, Do 18-20",
            "Einlass 19 Uhr",
            "Mo-Mi-Fr 10-12",
        ),
        *("10-18, Juli-August 10-20", "Juli-August 10-20", "15. Mai 10-14", "19:30 CET", "7h 18h"),
        *(
            "10-18 Uhr, 8. Mai",
            "Mo, 8. Mai 10-14, sonst 10-18",
            "Doors 7pm, show 8.30",
            "wöchentlich 18 Uhr",
            "Mon-Sat 7.30pm, Wed & Sat 2.30pm",
            "9h/12h - 14h/18h",
            "14h/18h",
            "10-12am",
            "Fri 6pm - Sun 4pm",
            "Thursdays 7.00-9.00",
            "1h30",
        ),
    ],
)
def test_doubtful_hours_are_shown_as_typed(field, typed):
    assert read(**MAY, **{field: typed}) == ("05-01 to 05-31", typed, [causes.BAD_TIME])


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("Einlass 19 Uhr, Beginn 20 Uhr, Ende 22 Uhr", "20:00–22:00"),
        ("19 Uhr Einlass, 20 Uhr Beginn", "20:00"),
        ("20h30 (durée : 1h30)", "20:30"),
        ("vers 20h", "20:00"),
        ("10am-5pm, last entry 30 minutes before closing", "10:00–17:00"),
    ],
)
def test_wording_that_says_more_stays_beside_the_time(typed, right):
    assert read(start="2031-05-10", start_time=typed) == (f"05-10 {right}", typed, [])


@pytest.mark.parametrize(
    ("opens", "closes", "right"),
    [("7.30", "9.30pm", "19:30–21:30"), ("11", "1pm", "11:00–13:00"), ("10am", "4", "10:00–16:00")],
)
def test_two_time_columns_share_their_half_of_the_day(opens, closes, right):
    assert read(start="2031-05-10", start_time=opens, end_time=closes)[0] == f"05-10 {right}"


def test_no_time_of_the_two_columns_vanishes():
    both = read(start="2031-05-10", start_time="9h-12h", end_time="14h-17h")
    assert both[0] == "05-10 09:00–12:00; 05-10 14:00–17:00"
    assert read(start="2031-05-10", start_time="bis 18 Uhr")[:2] == ("05-10", "bis 18 Uhr")


def test_days_in_one_field_take_the_times_of_the_others():
    columns = {"start_time": "14:00", "end_time": "16:00"}
    assert read(**MAY, **columns, hours="mittwochs")[0] == "05-07 to 05-28 We 14:00–16:00"
    assert read(**MAY, **columns, hours="en période scolaire") == (
        "05-01 to 05-31",
        "en période scolaire\n14:00–16:00",
        [causes.BAD_TIME],
    )


def test_a_single_days_own_time_beats_the_houses_hours():
    assert read(start="2031-05-10 19:00", hours="Di-So 10-18") == ("05-10 19:00", "Di-So 10-18", [])


@pytest.mark.parametrize(
    "typed",
    [
        "2031-05-10T18:00:00+02:00_2031-05-10T21:00:00+02:00;2031-05-17T08:00Z_2031-05-17T10:00Z",
        '[{"begin": "2031-05-10T18:00:00+02:00", "end": "2031-05-10T21:00:00+02:00"}, '
        '{"begin": "2031-05-17T10:00:00+02:00", "end": "2031-05-17T12:00:00+02:00"}]',
        "Le 10/05/2031 - De 18h à 21h. Le 17/05/2031 - De 10h à 12h",
        "Sa 10. Mai, 18-21 Uhr\nSa 17. Mai 2031, 10-12 Uhr",
        "2031-05-10 18:00/2031-05-10 21:00, 2031-05-17 10:00/2031-05-17 12:00",
    ],
)
def test_lists_of_dates_as_portals_write_them(typed):
    assert read(start=typed) == ("05-10 18:00–21:00; 05-17 10:00–12:00", "", [])


def test_a_list_may_be_as_long_as_a_recurrence():
    days = [f"{date(2031, 1, 1) + timedelta(n)}T19:00:00+01:00" for n in range(MOST_DATES + 1)]
    listed = [f"{day}_{day.replace('T19', 'T20')}" for day in days]
    assert read(start=";".join(listed[:-1]))[0].count(";") == MOST_DATES - 1
    for separator in (";", ","):
        with pytest.raises(LeftOut, match="TOO_MANY_DATES"):
            read(start=separator.join(listed))


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("tous les mercredis du 7 au 28 mai 2031 à 14h", "05-07 to 05-28 We 14:00"),
        ("mittwochs 7.5.-28.5.2031", "05-07 to 05-28 We"),
        ("Du 06/05/2031 au 18/05/2031 - Du mardi au jeudi", "05-06 to 05-15 Tu,We,Th"),
        ("du 9 mai 2031 à 17h au 11 mai à 12h", "05-09 17:00 to 05-11 12:00"),
        ("mar 4 et jeu 6 novembre 2031", "11-04; 11-06"),
        ("30. Mai – 31. Mai 2031, von 10:00 bis 00:00", "05-30 to 05-31 daily 10:00–00:00"),
        ("1-5 June 2031. Castle Yard", "06-01 to 06-05"),
        ("10/11. Mai 2031", "05-10; 05-11"),
        ("10.05.2031 um 12 Uhr am Samstag", "05-10 12:00"),
    ],
)
def test_dates_with_their_hours_in_one_cell(typed, right):
    assert read(start=typed)[0] == right


def test_dates_stand_if_only_their_hours_are_in_doubt():
    typed = "Du 01/05/2031 au 31/05/2031 - de 10h à 18h selon la météo"
    assert read(start=typed) == ("05-01 to 05-31", typed, [causes.BAD_TIME])


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "10.05.2031 20 Uhr abgesagt",
            "10.05.2031 bis Saisonende",
            "10.05.2031 - 12.05.2031 - 14.05.2031",
            "17 juin, 10 mai 2031",
        ),
        *("30, 31 et 1 juin 2031", "Sa-So 9.-11.5.2031", "10 mai 2031 à 20h ou plus tard"),
        *("1.-30.5.2031 10-18 Uhr; 24.5.2031 10-14 Uhr", "2031-05-10/2031-05-12/2031-05-14"),
    ],
)
def test_doubtful_lists_are_no_dates(typed):
    with pytest.raises(LeftOut):
        read(start=typed)


def test_month_first():
    assert read({"month_first": True}, start="05/06/2031", end="5/23/31")[0] == "05-06 to 05-23"
    assert read({"month_first": True}, start="6 May 2031")[0] == "05-06"


@pytest.mark.parametrize(
    ("zone", "fields", "right"),
    [
        ("Europe/London", {"start": datetime(2031, 5, 10, 23, 30)}, "05-11 00:30"),
        ("Europe/London", {"start": "2031-05-10"}, "05-10"),
        ("Europe/London", {"start": "2031-05-10T19:00+02:00"}, "05-10 19:00"),
        ("Europe/Lisbon", MAY | {"hours": "Sa 10-18"}, "05-03 to 05-31 Sa 11:00–19:00"),
        ("UTC", {"start": "29.-30.3.2031, 10-12 Uhr"}, "03-29 11:00–13:00; 03-30 12:00–14:00"),
        (
            "America/New_York",
            {"start": "2031-03-02 13:00", "recurrence": "FREQ=WEEKLY;COUNT=2"},
            "03-02 19:00; 03-09 18:00",
        ),
    ],
)
def test_a_source_in_another_zone(zone, fields, right):
    assert read({"timezone": zone}, **fields) == (right, "", [])


@settings(max_examples=500)
@given(
    st.datetimes(datetime(2031, 4, 1), datetime(2031, 9, 30)),
    st.sampled_from(
        [
            *(
                "%Y-%m-%dT%H:%M:%S+02:00",
                "%Y-%m-%dT%H:%M:%S+02:00[Europe/Luxembourg]",
                "%Y%m%dT%H%M%S",
            ),
            *(
                "%Y-%m-%d %H:%M:%S.000 +0200",
                "%d/%m/%Y %H:%M",
                "%d.%m.%Y %-H:%M:%S",
                "%b %d %Y %I:%M%p",
            ),
            *(
                "%a, %d %b %Y %H:%M:%S +0200",
                "%B %-d, %Y %H:%M",
                "%d.%m.%y, %H.%M Uhr",
                "%d/%m/%Y à %-Hh%M",
            ),
        ]
    ),
)
def test_every_moment_reads_back_as_programs_write_it(moment, form):
    dates, _, notes = read(start=moment.strftime(form))
    assert (dates, notes) == (f"{moment:%m-%d %H:%M}".removesuffix(" 00:00"), [])


def test_a_date_stands_beside_a_time_that_may_be_before_or_after_noon():
    assert read(start="10.05.2031 5:30") == ("05-10", "10.05.2031 5:30", [causes.BAD_TIME])


def test_columns_side_by_side_keep_their_rule_and_their_hours():
    columns = {"start": ("2031-05-10", "2031-05-11"), "start_time": ("10h", "14h")}
    assert read(**columns, recurrence="FREQ=WEEKLY;COUNT=2", hours="selon la météo")[:2] == (
        "05-10 10:00; 05-11 14:00; 05-17 10:00; 05-18 14:00",
        "selon la météo",
    )
