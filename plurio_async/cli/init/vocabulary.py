"""What columns are called in French, German, Luxembourgish and English, and what they hold."""

import re
from collections.abc import Callable
from datetime import UTC
from typing import NamedTuple

from ...model import Unreadable
from ...model.values import Value, as_text, fold
from ...pipes.ages import read_ages
from ...pipes.contacts import read_emails, read_urls
from ...pipes.dates import read_dates
from ...pipes.flags import read_flag
from ...pipes.prices import read_prices
from ...pipes.status import read_cancelled
from ...pipes.times import read_times


def words(name: str) -> str:
    """ "IDlieu" is "id lieu", "DescriptionFR" is "description fr", and "Heure2" is "heure 2"."""
    name = re.sub(r"^ID(?=[a-z])|(?<=[a-zé])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])", r"\g<0> ", name)
    return re.sub(r"^(has|is|hat|a pour|do) ", "", fold(name))


def says(name: str, pattern: str) -> bool:
    return bool(pattern and re.search(pattern, words(name)))


def _is_date(value: Value) -> bool:
    return bool(read_dates(value, UTC)[0][0].day)


def _is_time(value: Value) -> bool:
    try:
        return bool(read_times(value))
    except Unreadable:
        return read_dates(value, UTC)[0][0].day is None


def _is_text(value: Value) -> bool:
    return bool(re.search(r"[^\W\d]", as_text(value)))


def _anything(_: Value) -> bool:
    return True


def _is_cancellation(value: Value) -> bool:
    return bool(read_cancelled(value))


def _flag(field: str) -> Callable[[Value], bool]:
    return lambda value: read_flag(value, field) in (True, False)


class Clue(NamedTuple):
    field: str
    names: tuple[str, ...]
    """Patterns for the column's words, the most telling first."""
    fits: Callable[[Value], object] = _anything
    never: str = ""

    def share(self, values: list[Value]) -> float:
        """Of the values that could be this field's."""
        count = 0
        for value in values:
            try:
                count += bool(self.fits(value))
            except Unreadable:
                continue
        return count / len(values)


ID = r"\b(id|n|nr|no|num|nummer|numero|number|key|uid|code|ref|pk|fk)\b|(id|nr|nummer)$"
_START = r"debut|start|begin|anfang|ufank|\b(von|vum|from|du|de|ab|first|opens?|opening)\b"
_END = (
    r"\b(fin|ends?|ende|ending|enn|bis|until|till|to|au|last"
    r"|finish\w*|clos\w+)\b|^end|ende$|schluss"
)
_DATE = r"date|datum|\b(jour|tag|dag|day|when|wann|quand|am|on)\b|termin"
_TIME = r"heure|horaire|zeit|zait|time|hour|\b(uhr|auer|h)\b"
_NOT_WHEN = (
    r"creat|modif|updat|erstell|ander|angelegt|saisie|\bmaj\b|stamp|inscri|anmeld|regist|limit"
    r"|deadline|frist|publi|verkauf|sale|vente|book|einlass|doors|dauer|dur[ae]|birth|geburt"
    r"|delet|suppri|losch|archiv|naissance|edited|changed|saved|sync|login|bearbeit"
)
_PLACE = (
    r"lieu|venue|location|\bplace\b|\bplaz\b|(\b|gs|stand|spiel"
    r"|kurs)orts?\b|statte|\b(wo|ou|where|site)\b"
)
_ROOM = r"salle|rae?um|saal|room|hall"
_MEETING = r"\brdv\b|rendez|treff|meet"
_STREET = r"\b(rue|street|str|voie|road)\b|strasse|strooss"
_ADDRESS = r"ad+ress|anschrift"
_POSTCODE = r"\b(cp|plz|zip)\b|post ?code|code postal|postal|postleit|zipcode"
_CITY = r"ville|localite|commune|city|town|municipal|stadt|gemeinde|ortschaft|locality|uertschaft"
_COUNTRY = r"\b(pays|land|country)\b"
_NAME = r"name|\bnom\b|numm|bezeichnung|libelle|designation|label"
_PERSON = (
    r"\bresp|leit(er|ung)|referent|speaker|animat|guide|person|leader|interven|dozent|presenter"
)
_ORGANISER = r"organi[sz]at|organi[sz]er|veranstalter|verein|club"
_PUBLISHED = (
    r"publi|internet|online|\bweb\b|sichtbar|visible|announce|offentlich|freig|\blive\b|en ligne"
)

TABLE_WORDS = {
    "events": r"event|evenement|activit|veranstaltung|termin|agenda|program|manifestation|kurs",
    "places": rf"{_PLACE}|places|orte|{_ROOM}",
    "people": rf"{_PERSON}|people|staff|mitarbeiter",
    "organisations": _ORGANISER,
}
LANGUAGE_WORDS = {
    "fr": (
        r"\b(fr|fra|francais|french)\b",
        "le la les des et du une pour avec dans titre lieu prix descriptif",
    ),
    "de": (
        r"\b(de|deu|ger|deutsch|german)$",
        "der die das und mit für ein eine im zu titel datum beginn inhalt beschreibung",
    ),
    "en": (r"\b(en|eng|english)$", "the and of with for to a your title name price details"),
    "lb": (r"\b(lb|lu|lux|ltz)$", "mat fir an eng vun op ass mir"),
}


def _address_clues(prefix: str, city: str) -> tuple[Clue, ...]:
    return (
        Clue(f"{prefix}postcode", (_POSTCODE,)),
        Clue(f"{prefix}street", (_STREET, _ADDRESS), _is_text, r"mail|web|\bip\b| 2$"),
        Clue(f"{prefix}number", (r"haus ?n|house ?n|street n|^(numero|no)( rue)?$",)),
        Clue(f"{prefix}city", (_CITY, city), _is_text),
        Clue(f"{prefix}country", (_COUNTRY,), lambda value: isinstance(value, str)),
    )


_CONTACT = (
    Clue("email", (r"mail|courriel",), read_emails),
    Clue("url", (r"url|link|lien|website|webseite|homepage|site web",), read_urls),
)

# In order: a column goes to the first field that claims it.
CLUES: dict[str, tuple[Clue, ...]] = {
    "events": (
        Clue("end", (_END,), _is_date, _NOT_WHEN),
        Clue("start", (_START, _DATE, "."), _is_date, rf"{_NOT_WHEN}|{ID}"),
        Clue("end_time", (_END, rf"({_TIME}) 2$"), _is_time, _NOT_WHEN + "|age|alter"),
        Clue("start_time", (_START, _TIME), _is_time, _NOT_WHEN + "|age|alter"),
        Clue("recurrence", (r"rrule|recurr|repeat|wiederhol",), lambda v: "FREQ=" in as_text(v)),
        Clue("cancelled", (r"annul|cancel|abgesagt|absage|storn|ofgesot",), _is_cancellation),
        Clue("published", (_PUBLISHED, r"^(status|statut|etat)$"), _flag("published")),
        Clue("ticket_url", (r"ticket|billet|book|reserv|anmeld|inscri",), read_urls),
        Clue(
            "price",
            (
                r"eintritt|ticket|plein|normal|adult",
                r"prix|preis|prais|price",
                r"tarif|cost|cout|kosten|fee|gebue?hr|participation|eintritt|entree|admission|entry|beitrag|charge",
            ),
            read_prices,
            rf"cent|red[u]|erma|member|membre|hire|miete|honorar|max|anzahl|\bnb\b|count|sold|{ID}",
        ),
        Clue(
            "ages",
            (r"\bages?\b|alter\b|altersgr", r"^public$|zielgruppe"),
            read_ages,
            "min|max|von|bis|from",
        ),
        Clue("subtitle", (r"sous ?titre|untertitel|sub ?title|tagline",), _is_text),
        Clue("meeting_point", (_MEETING,)),
        *_address_clues("place_", ""),
        Clue("place", (_PLACE, _ROOM), never=r"web|\bmax|\bnb\b"),
        Clue("organisers", (_ORGANISER,)),
        Clue("people", (_PERSON,), never=r"max|min|anzahl|\bnb\b"),
        Clue(
            "categories",
            (r"[ck]ategor|\bcat\b", r"\b(type?|art|kind|genre|sparte)\b|rubri"),
            _is_text,
        ),
        Clue(
            "title",
            (
                r"titre|title|titel|intitule|headline|heading|topic|berschrift|betreff|caption",
                rf"({TABLE_WORDS['events']}).*({_NAME})|({_NAME}).*({TABLE_WORDS['events']})",
                _NAME,
                r"^(event|veranstaltung|activite|evenement|thema|subject|sujet|what|was)$",
            ),
            _is_text,
            r"[ck]onta[ck]t|user|benutzer|file|datei|fichier",
        ),
        *_CONTACT,
    ),
    "places": (
        Clue("plurio_id", ("plurio",)),
        *_address_clues("", r"\bort$"),
        Clue("name", (_NAME + "|title|titel", rf"{_PLACE}|{_ROOM}"), _is_text, ID),
        *_CONTACT,
    ),
    "people": (
        Clue("first_name", (r"prenom|vorname|first|given|virnumm|forename",), _is_text),
        Clue("last_name", (r"nachname|last|surname|famil", r"^(nom|name)$"), _is_text),
        Clue("name", (_NAME,), _is_text),
    ),
    "organisations": (
        Clue("plurio_id", ("plurio",)),
        Clue("name", (_NAME, _ORGANISER), _is_text, ID),
        *_CONTACT,
    ),
}
DESCRIPTION = r"descri|beschrei|texte?\b|summary|resume|inhalt|details|blurb|abstract|^body$"
WITHHELD = (
    r"(^|\bis )(private?|prive|draft|brouillon|entwurf|hidden|intern(e|al)?|versteckt|masque)$"
)
DELETED = r"delet|supprim|gelo?e?scht"
PRIVATE = (
    r"pass|pwd|secret|token|hash|kennwort|\bmdp\b|iban|intern\b|internal|interne\b|prive|privat"
)
NOT_ABOUT_THE_EVENT = rf"{_NOT_WHEN}|{_END}|red[u]|erma|hire|miete|honorar|mail|[ck]onta[ck]t"
