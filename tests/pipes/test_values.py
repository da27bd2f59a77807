"""Prices, ages and contacts as typed."""

from datetime import date
from decimal import Decimal

import pytest

from plurio_async.model import Unreadable
from plurio_async.model.values import as_text
from plurio_async.pipes.admission import read_cost
from plurio_async.pipes.ages import read_ages
from plurio_async.pipes.contacts import read_emails, read_phones, read_urls
from plurio_async.pipes.prices import read_prices


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        *(
            (t, [7.5])
            for t in ("7,50", "7.50", "7,5 €", "€7.50", "EUR 7,50", "7€50", "7,50EUR", 7.5)
        ),
        *((t, [7.5]) for t in (Decimal("7.5000"), "7.5000", "7,50\u00a0€", "7,50 Euro p.P.")),
        *((t, [1250]) for t in ("1.250,00", "1,250.00", "1 250 €", "1.250 €", "1'250.00")),
        *((t, [5]) for t in ("5,- €", "5.-", "5 € (ab 12 Jahren)", "à partir de 5 €", "Prix: 5")),
        *(
            (t, [5])
            for t in ("5 € pour 2 personnes", "Enfants 6-12 ans 5 €", "5 € jusqu'au 10.05.2031")
        ),
        *(
            (t, [5, 8])
            for t in ("5 € / 8 €", "5/8 €", "5-8 €", "de 5 à 8 €", "5 / 8", "€5 or €8", "€ 5 € 8")
        ),
        *(
            (t, [5, 8])
            for t in ("Kanner 5, Erwuessener 8", "5€\n8€", "5 € (Abendkasse 8 €)", "€5-8")
        ),
        *(
            (t, [0])
            for t in (0, "0", "0,00 €", "Gratuit", "entrée libre", "Eintritt frei!", "kostenlos")
        ),
        *(
            (t, [0])
            for t in ("gratis", "Fräien Entrée", "Free of charge", "gratuit sur inscription")
        ),
        *((t, [7.5]) for t in ("7 euros 50", "7,50 € + 3 € Material", "7,50 € (free parking)")),
        *((t, [0]) for t in ("Der Eintritt ist frei.", "Accès libre et gratuit")),
        ("<s>10 €</s> 50 Cent", [0.5]),
        ("8 € (gratuit pour les moins de 12 ans)", [8, 0]),
    ],
)
def test_prices(typed, right):
    assert [price.amount for price in read_prices(typed).prices] == right


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("Adultes: 8 €, enfants (6-12 ans): 4 €", ["Adultes", "enfants (6-12 ans)"]),
        ("12 € (erm. 8 €)", ["", "erm."]),
        ("gratuit -26 ans, 7 €", ["-26 ans", ""]),
        ("8€ adultes; 4€ réduit", ["adultes", "réduit"]),
        ("Erwachsene 8 € Kinder 4 €", ["Erwachsene", "Kinder"]),
        ("5 €/pers., 12 €/famille", ["/pers", "/famille"]),
    ],
)
def test_price_labels(typed, labels):
    assert [price.label for price in read_prices(typed).prices] == labels


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "sur demande",
            "prix libre",
            "Spende",
            "-3",
            "-3 €",
            -3,
            "ab 12 Jahren",
            "12 ans",
            "1.250",
        ),
        *(
            "10.05.2031",
            "10/05/2031",
            "2031-05-10",
            "14h30",
            "Salle 3",
            "Kinder ab 6",
            "$5",
            "CHF 10",
        ),
        *(
            "gratuit pour les membres",
            "free for under 12s",
            "pas gratuit",
            "20% de réduction",
            True,
        ),
        *(float("inf"), "Tel. 46 22 33", "Enfants 6/12"),
    ],
)
def test_what_is_no_price(typed):
    cost = read_cost(typed, None)
    assert (cost.prices, cost.wording, len(cost.notes)) == ((), as_text(typed), 1)


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        *(
            (t, (6, 8))
            for t in ("6-8", "6 – 8 Joer", "de 6 à 8 ans", "von 6 bis 8 Jahren", "Ages 6 to 8")
        ),
        *(
            (t, (6, None))
            for t in ("6+", "ab 6", "dès 6 ans", "à partir de 6 ans", "vu 6 Joer un", "6 and up")
        ),
        *((t, None) for t in ("adultes", "tous âges", "Erwachsene", "all ages", "tout public")),
        (8.0, (8, 8)),
        ("jusqu'à 12 ans", (0, 12)),
        ("under 12", (0, 11)),
        ("18 mois - 3 ans", (1, 3)),
        ("6-18 mois", (0, 1)),
    ],
)
def test_ages(typed, right):
    assert read_ages(typed).ages == right


@pytest.mark.parametrize(
    "typed", ["Cycle 2-3", "Year 5-6", "8-6", "2031", "1-2-3", date(2031, 8, 6)]
)
def test_what_is_no_age(typed):
    with pytest.raises(Unreadable):
        read_ages(typed)


@pytest.mark.parametrize(
    ("read", "typed", "right"),
    [
        (read_urls, "www.Example.org/a", ["https://www.example.org/a"]),
        (
            read_urls,
            " HTTP://example.org/größe?q=a b",
            ["http://example.org/gr%C3%B6%C3%9Fe?q=a%20b"],
        ),
        (
            read_urls,
            "https://a.example.org, https://b.example.org",
            ["https://a.example.org", "https://b.example.org"],
        ),
        (read_urls, "Site#https://example.org/x#", ["https://example.org/x"]),
        (read_emails, "mailto:Cafe+x@Example.ORG", ["Cafe+x@example.org"]),
        (
            read_emails,
            "Anne Muster <a@example.org>; b(at)example.org",
            ["a@example.org", "b@example.org"],
        ),
        (lambda v: read_phones(v, "LU"), "Tél.: 46 22 33-1", ["+352 4622331"]),
        (lambda v: read_phones(v, "LU"), "tel:+352-20-00-00-01", ["+352 20000001"]),
        (
            lambda v: read_phones(v, "LU"),
            "(+352) 462233 / 0049 (0)651 123456",
            ["+352 462233", "+49 651123456"],
        ),
        (lambda v: read_phones(v, "DE"), "0651/123456", ["+49 651123456"]),
    ],
)
def test_contacts(read, typed, right):
    assert list(read(typed)) == right


@pytest.mark.parametrize(
    ("read", "typed"),
    [
        *(
            (read_urls, t)
            for t in ("javascript:alert(1)", "ftp://example.org", "voir site", "flyer.pdf")
        ),
        *(
            (read_urls, t)
            for t in ("info@example.org", "https://user:pw@example.org", "http://", "http://[")
        ),
        *((read_emails, t) for t in ("info", "a@b", "anne muster@example.org", "a@@example.org")),
        *(
            (lambda v: read_phones(v, "LU"), t)
            for t in ("46 22 33 / 44", "2027", "10.05.2031", "sur place", "0651/123456")
        ),
    ],
)
def test_what_is_no_contact(read, typed):
    with pytest.raises(Unreadable):
        read(typed)
