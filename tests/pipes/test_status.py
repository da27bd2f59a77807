"""Cancelled, postponed and sold out, from a field or from a mark in the title."""

import pytest

from plurio_async.model import LeftOut, Record
from plurio_async.pipes.status import standing_of, unmarked


@pytest.mark.parametrize("field", ["status", "cancelled"])
@pytest.mark.parametrize(
    ("typed", "right"),
    [
        *(
            (typed, "cancelled")
            for typed in ("ANNULE", "Fällt aus!", "https://schema.org/EventCancelled")
        ),
        *((typed, "postponed") for typed in ("reporté", "Verschoben auf 2032", "EventPostponed")),
        *((typed, "sold_out") for typed in ("complet", "leider ausgebucht", "SoldOut")),
        *((typed, "scheduled") for typed in ("", "-", "confirmé", "non annulé", "publié")),
        ("https://schema.org/EventMovedOnline", "scheduled"),
        ('{"id": 6, "label": {"fr": "Annul\\u00e9", "en": "Cancelled"}}', "cancelled"),
    ],
)
def test_a_status(field, typed, right):
    assert standing_of(Record({field: typed})).status == right


@pytest.mark.parametrize("typed", ["brouillon", "verlegt", "annulé le 10 mai", "cancelled?", "3"])
def test_a_doubtful_status_costs_its_date(typed):
    with pytest.raises(LeftOut):
        standing_of(Record({"status": typed}))


@pytest.mark.parametrize(
    ("title", "right"),
    [
        *(
            (title, "cancelled")
            for title in (
                *(
                    "Abgesagt: Konzert",
                    "ANNULÉ // Konzert",
                    "[ANNULÉ] Konzert",
                    "Konzert (entfällt)",
                    "CANCELLED Konzert",
                ),
                *("+++ Leider abgesagt +++ Konzert", "Konzert – fällt aus!", "Konzert ABGESAGT"),
                *(
                    "❌ Ofgesot - Konzert",
                    "❌ ANNULÉ ❌ Konzert",
                    "/!\\ ANNULÉ /!\\ Konzert",
                    "Konzert abgesagt!",
                ),
                *("Konzert has been cancelled", "Konzert – muss leider entfallen"),
            )
        ),
        ("Konzert (verschoben)", "postponed"),
        ("COMPLET / Konzert", "sold_out"),
    ],
)
def test_a_mark_in_the_title_becomes_the_status(title, right):
    assert (unmarked(title), standing_of(Record({"title": title})).status) == ("Konzert", right)


@pytest.mark.parametrize(
    "title",
    [
        *("Atelier pain complet", "LE REPAS COMPLET", "Cancelled Culture", "Annual report: a talk"),
        *(
            "Abgesagt",
            "Ausverkauft? Ein Gespräch",
            "Sold-out-Party",
            'Lesung "Abgesagt"',
            "Full: Moon",
            "Die Absage",
            "Christmas is cancelled",
            "Balade (reportée en cas de pluie)",
        ),
    ],
)
def test_a_word_of_the_title_is_no_mark(title):
    assert (unmarked(title), standing_of(Record({"title": title})).status) == (title, "scheduled")


@pytest.mark.parametrize(
    ("title", "words", "status"),
    [
        ("Konzert (reporté au 12 mars)", None, "postponed"),
        ("Hamlet [CANCELLED] - Main stage", None, "cancelled"),
        ("Concert ANNULÉ de Noël", None, "cancelled"),
        ('Abgesagt: "Faust"', '"Faust"', "cancelled"),
        ("Wer war Ada? (ausverkauft)", "Wer war Ada?", "sold_out"),
    ],
)
def test_the_titles_own_words_stay(title, words, status):
    assert unmarked(title) == (words or title)
    assert standing_of(Record({"title": title})).status == status


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("reporté en cas de pluie", "scheduled"),
        ("presque complet", "scheduled"),
        ("Complet (liste d'attente)", "sold_out"),
    ],
)
def test_a_status_that_says_more_keeps_its_wording(typed, status):
    assert standing_of(Record({"status": typed})) == (status, typed)
