"""Yes and no, for the fields `published` and `cancelled`."""

import re
from datetime import date
from functools import lru_cache

from ..model import Note, Reason, Record, Unreadable
from ..model.values import Value, as_text, excerpt, filled, fold, several, short_text

_YES = r"true|t|yes|y|oui|o|vrai|ja|j|jo|wahr|wouer|x|on|1"
_NO = r"false|f|no|n|non|faux|nein|nee|neen|falsch|off|0"
_WORDS = {
    "published": (
        r"publiee?|published|public|publish|online|en ligne|veroffentlicht|offentlich|effentlech"
        r"|freigegeben|aktiv|active?|actif|visible|sichtbar|valide",
        r"draft|brouillon|entwurf|private?|privee?|privat|intern[ea]?l?|confidential|unpublished"
        r"|non publiee?|offline",
    ),
    "cancelled": (
        r"cancell?ed|annulee?|abgesagt|ofgesot|annuleiert|fallt aus|entfallt|storniert",
        r"confirmed|confirmee?|bestatigt|confirmeiert|tentative|scheduled|active?|actif|aktiv|ok"
        r"|planned|prevue?|geplant|complet|sold out|ausgebucht|ausverkauft|open|ouvert|offen"
        r"|findet statt|non annulee?|maintenue?",
    ),
}


@lru_cache(256, typed=True)
def read_flag(value: Value, field: str) -> bool:
    """A blank is no. Several values must agree."""
    answers = {_answer(one, field) for one in several(value)}
    if len(answers) > 1:
        raise Unreadable(Reason.YES_AND_NO())
    return True in answers


def is_published(record: Record, notes: list[Note]) -> bool | None:
    """None if the source does not say: the record then stays unpublished, but not by its word."""
    value = record["published"]
    try:
        return read_flag(value, "published") or (False if filled(value) else None)
    except Unreadable as error:
        notes.append(Reason.PUBLISHED_UNREADABLE(value=excerpt(value), why=error.why))
        return None


def _answer(value: Value, field: str) -> bool:
    if field == "cancelled" and (isinstance(value, date) or re.match(r"2\d{3}-", as_text(value))):
        return True  # the day on which it was cancelled
    text = short_text(value)
    yes, no = _WORDS[field]
    # One status column may serve both: "annulé" is not published, and "publié" is not cancelled.
    no += "|" + (_WORDS["cancelled"][0] if field == "published" else "|".join(_WORDS["published"]))
    if text in ("✓", "✔", "☑") or re.fullmatch(f"{_YES}|{yes}", fold(text)):
        return True
    if text in ("-", "☐") or re.fullmatch(f"{_NO}|{no}", fold(text)):
        return False
    raise Unreadable(Reason.NOT_A_FLAG())
