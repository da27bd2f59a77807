"""Prices and ages that look like others, and the wording that stays beside them."""

import re
import tomllib
from datetime import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from plurio_async.model import DAY, LeftOut, Record, causes
from plurio_async.pipes import vocabulary
from plurio_async.pipes.admission import read_age_range, read_cost
from plurio_async.pipes.schedule import read_schedule
from tests.support.reading import reading

READING = reading()


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        *((typed, [15]) for typed in ("from 15 €", "ab 15,- €", "15 € (+ 2 € Gebühr)")),
        *((typed, [15]) for typed in ("15 € (repas compris)", "15 € + accès au toit (4 €)")),
        *((typed, [15]) for typed in ("15 € inkl. 5 € Material", "Eintritt 15 €, Garderobe 1 €")),
        *((typed, [5, 12]) for typed in ("Tarif : de 5 à 12 €", "de 5 € à 12 €", "€5-12")),
        *((typed, [0]) for typed in ("Eintritt frei, Spende 5 €", "Entrée libre (prix libre)")),
        ("Eintritt frei. Um eine Gabe für die Orgel wird gebeten.", [0]),
    ],
)
def test_wording_that_says_more_stays_beside_the_price(typed, right):
    cost = read_cost(typed, None)
    assert ([one.amount for one in cost.prices], cost.wording, cost.notes) == (right, typed, ())


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("Plein : 8 €\nRéduit : 5 €18-25 ans", [8, 5]),
        ("7€50/5€", [7.5, 5]),
        ("Famille (2 adultes + 2 enfants) : 20 €", [20]),
        ("Eintritt 10 € (3-Tageskarte 15 €)", [10, 15]),
        ("- de 16 ans : 20€\n+ de 16 ans : 30€", [20, 30]),
        ("Normal: €12.00\nArticle 27: €1.25", [12, 1.25]),
        ("Adults €10, under 16s free", [10, 0]),
        ("10er-Karte 45 €", [45]),
        ("Cat. 1 : 25 €, cat. 2 : 18 €", [25, 18]),
        ("<p>Adultes&nbsp;: 8&euro;</p><p>Enfants &lt;12 : 4 €</p>", [8, 4]),
    ],
)
def test_ages_and_counts_are_no_amounts(typed, right):
    assert [one.amount for one in read_cost(typed, None).prices] == right


@pytest.mark.parametrize(
    "typed",
    [
        *("pay what you like", "prix libre, conseillé 5 €", "Material 3 €", "Zauberhut 3 €"),
        *(
            "12 € Getränke 3 €",
            "Gratuit -12 ans",
            "Gratuit - 26 ans",
            "Gratis mit Kulturpass",
            *("from 0 €", "ab 0,00 €", "à partir de 0 €"),
            "Family of 4 €30",
            "10 €, Schüler 2 € Ermäßigung",
            "Tarif 2",
            "Parkticket 4 €",
            "10 € / 8e",
            "20 € ; + 16 ans : 30 €",
            "Spectacle 10 €, avec repas 25 €",
            "Enfants 6-12 - 5 €",
            "Membres -2€",
        ),
        *("Kinder bis 14 € 5", "10 € adultes, 5 enfants", "Adultes 10 € + enfants 5 €", "10 € ?"),
        *(
            "Führung kostenlos, zzgl. Museumseintritt",
            "gratuit le premier dimanche",
            "meist kostenlos",
        ),
    ],
)
def test_a_doubtful_price_is_shown_as_typed(typed):
    cost = read_cost(typed, None)
    assert (cost.prices, cost.wording) == ((), typed)
    assert [note.cause for note in cost.notes] == [causes.BAD_PRICE]


@pytest.mark.parametrize(
    ("price", "free", "amounts", "wording", "noted"),
    [
        (None, 1, [0], "", False),
        (None, "payant", [], "", False),
        ("8 €", 0, [8], "", False),
        ("sur réservation", "Oui", [0], "sur réservation", False),
        ("8 €", True, [], "8 €", True),
        (None, "peut-être", [], "", True),
    ],
)
def test_the_free_flag(price, free, amounts, wording, noted):
    cost = read_cost(price, free)
    assert ([one.amount for one in cost.prices], cost.wording, bool(cost.notes)) == (
        amounts,
        wording,
        noted,
    )


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        *((typed, (60, None)) for typed in ("Ü60", "ü 60", "Ue60", "60 ans et plus", "over 60s")),
        *((typed, (0, 17)) for typed in ("U18", "-18 ans", "moins de 18 ans", "< 18")),
        *((typed, (16, None)) for typed in ("interdit aux moins de 16 ans", "nicht unter 16")),
        ("4 - 7 ans / 8 - 12 ans / plus de 12 ans", (4, None)),
        ("Familien mit Kindern von 0 – 6 Jahren", (0, 6)),
        *((typed, (2, None)) for typed in ("ab 2 1/2 Jahren", "dès 2 ans 1/2", "ab 2½", "ab 2,5")),
        ("min. 6, max. 12", (6, 12)),
        ("6- bis 10-Jährige", (6, 10)),
    ],
)
def test_ages(typed, right):
    assert read_age_range(typed, None, None).ages == right


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "Kinder unter 8 nur in Begleitung",
            "6-12 Jahre und Erwachsene",
            "dès 5-6 ans",
            "3.-4. Klasse",
        ),
        *(
            "3-5 ans / 10-12 ans",
            "6-99, bis 16 in Begleitung",
            "interdit 16 ans",
            "max. 20 Kinder",
            "10-15 Personen",
            "12A",
        ),
    ],
)
def test_doubtful_ages_are_shown_as_typed(typed):
    ages, wording, notes = read_age_range(typed, None, None)
    assert (ages, wording, [note.cause for note in notes]) == (None, typed, [causes.BAD_AGES])


@pytest.mark.parametrize(
    ("youngest", "oldest", "right", "noted"),
    [
        (6, 12.0, (6, 12), False),
        ("ab 6", None, (6, None), False),
        (None, "12 ans", (0, 12), False),
        (0, 0, None, False),
        (6, 0, (6, None), False),
        (12, 6, None, True),
        ("6-8", None, None, True),
    ],
)
def test_ages_in_two_fields(youngest, oldest, right, noted):
    ages, _, notes = read_age_range(None, youngest, oldest)
    assert (ages, bool(notes)) == (right, noted)


def texts_of(section, numbers):
    """Numbers and signs among words of the vocabulary, and one that it lacks."""
    known = sorted({w for name in ("common", section) for _, _, w in vocabulary.entries(name)})
    words = [word for word in known if not re.search(r"[\d*]", word)]
    common = ["€", "-", "/", ",", "à", "bis", "h", "ans", "Uhr", "mai", "Mo", "pm", "xyz"]
    piece = st.sampled_from(words) | st.sampled_from(common) | numbers | numbers
    return st.lists(piece, min_size=1, max_size=7).map(" ".join)


def numbers_in(text):
    return {int(digits) for digits in re.findall(r"\d+", text)}


@settings(max_examples=1500)
@given(texts_of("price", st.integers(1, 99).map(str)))
@example("5 € 2 h")
def test_no_number_of_a_price_vanishes(typed):
    cost = read_cost(typed, None)
    shown = " ".join(f"{one.amount:.2f} {one.label}" for one in cost.prices)
    assert numbers_in(typed) <= numbers_in(f"{shown} {cost.wording}")


@settings(max_examples=1500)
@given(texts_of("ages", st.integers(1, 99).map(str)))
def test_no_number_of_an_age_vanishes(typed):
    ages, wording, _ = read_age_range(typed, None, None)
    low, high = ages or (None, None)
    for number in numbers_in(typed) - numbers_in(wording):
        # "Under 12" ends at 11, ranges that adjoin become one, and months become years.
        assert any(
            low <= years <= (120 if high is None else high + 1) for years in (number, number // 12)
        )


@settings(max_examples=1500)
@given(texts_of("when", st.integers(1, 23).map(str)))
def test_no_number_of_typed_hours_vanishes(typed):
    period = {"start": "2031-01-01", "end": "2031-12-31", "hours": typed}
    schedule = read_schedule(Record(period), READING)
    sessions = [session for one in schedule.dates for session in one.sessions()]
    clocks = [clock for one in sessions for clock in (one.start, one.end) if clock]
    shown = {n for clock in clocks for n in (clock.hour, clock.hour % 12 or 12, clock.minute)}
    for one in schedule.dates:
        shown |= {
            day.day + step for day in (one.first, one.last, *one.closed) for step in (-1, 0, 1)
        }
    assert numbers_in(typed) <= shown | numbers_in(schedule.wording)


@settings(max_examples=1500)
@given(texts_of("when", st.integers(1, 23).map(str)))
def test_no_number_of_a_typed_date_vanishes(typed):
    try:
        schedule = read_schedule(Record({"start": f"{typed} mai 2031"}), READING)
    except LeftOut:
        return
    sessions = [session for one in schedule.dates for session in one.sessions()]
    clocks = [clock for one in sessions for clock in (one.start, one.end) if clock]
    shown = {n for clock in clocks for n in (clock.hour, clock.hour % 12 or 12, clock.minute)}
    shown |= {day.day for one in schedule.dates for day in (one.first, one.last)}
    shown |= {(one.first - DAY).day for one in schedule.dates if one.start == time.min}  # midnight
    assert numbers_in(typed) <= shown | numbers_in(schedule.wording)


def test_every_role_in_the_vocabulary_is_described():
    described = (vocabulary.FOLDER / "README.md").read_text(encoding="utf-8")
    roles = {
        (section, role)
        for file in vocabulary.FOLDER.glob("*.toml")
        for section, listed in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for role in listed
    }
    by_section = dict(re.findall(r"(?s)## `\[(\w+)\]`(.*?)(?=\n## |\Z)", described))
    plain = (
        r"january|february|march|april|may|june|july|august|(septem|octo|novem|decem)ber|.*days?"
    )
    missing = [
        (section, role)
        for section, role in sorted(roles)
        if f"`{role}`" not in by_section.get(section, "") and not re.fullmatch(plain, role)
    ]
    assert missing == []


@pytest.mark.parametrize(
    ("price", "free", "is_free"),
    [(0, "kostenpflichtig", False), ("0,00", 0, False), (0, None, True), ("gratuit", 0, True)],
)
def test_a_bare_zero_is_unknown_where_the_flag_says_not_free(price, free, is_free):
    assert bool(read_cost(price, free).prices) == is_free


@pytest.mark.parametrize("twelve", ["12h du soir", "12 du matin", "12 Uhr abends", "12 Auer owes"])
def test_twelve_in_the_morning_or_evening_is_not_guessed(twelve):
    with pytest.raises(LeftOut):
        read_schedule(Record({"start": f"10.05.2031 {twelve}"}), READING)
    eleven = Record({"start": f"10.05.2031 {twelve.replace('12', '11')}"})
    assert read_schedule(eleven, READING).dates[0].start.hour in (11, 23)
