"""Yes and no."""

from functools import cache, lru_cache

from ..model import Note, Reason, Record, Unreadable
from ..model.values import SHORT, Value, as_text, excerpt, filled, fold, several, short_text
from .vocabulary import entries


def _key(text: str) -> str:
    return fold(text) or text


@cache
def _answers(field: str) -> dict[str, bool]:
    """The words for yes and no, with those that mean it in this field alone."""
    meanings = {"yes": True, "no": False, field: True, f"not_{field}": False}
    words = {_key(word): meanings[role] for _, role, word in entries("flag") if role in meanings}
    if field == "published":  # one column may be mapped to `status` too
        off = (word for _, role, word in entries("status") if role == "cancelled")
        words |= dict.fromkeys(map(_key, off), False)
    return words


@lru_cache(256, typed=True)
def read_flag(value: Value, field: str = "") -> bool:
    """A blank is no. Several values must agree."""
    try:
        answers = {_answers(field)[_key(short_text(one))] for one in several(value)}
    except KeyError:
        raise Unreadable(Reason.NOT_A_FLAG()) from None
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


def means_no(value: Value, field: str) -> bool:
    """Also if it is blank. Unlike `read_flag`, it takes any other text for yes."""
    key = _key(as_text(value).strip()[:SHORT])
    return not key or _answers(field).get(key) is False
