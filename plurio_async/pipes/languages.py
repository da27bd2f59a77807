"""Texts that name their own language."""

import re
from functools import lru_cache

from ..model.labelled import InLanguage
from ..model.values import Value, several

_TAGGED = re.compile(r"(?P<text>.*)@(?P<code>[a-z]{2,3})(?:-[A-Za-z]+)*", re.S)
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z]+)*")


@lru_cache(256)
def language_code(given: str) -> str | None:
    """Of "fr", "FR", "fr_LU" or "fra". None if it is no language's."""
    from babel import localedata
    from babel.core import get_global

    if not (found := _CODE.fullmatch(given.strip().lower())):
        return None
    code = "lb" if found[1] == "lu" else found[1]  # as it is often written in Luxembourg
    if len(code) == 3:
        code = get_global("language_aliases").get(code, code).partition("_")[0]
    return code if localedata.exists(code) else None


def tagged(text: str) -> InLanguage | None:
    """As a wiki writes it: "Fräie Summer@lb"."""
    found = _TAGGED.fullmatch(text) if "@" in text[-20:] else None
    if found and language_code(found["code"]) == found["code"]:
        return InLanguage(found["code"], found["text"])
    return None


def by_language(value: Value) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for one in several(value):
        if isinstance(one, InLanguage):
            found.setdefault(one.language, []).append(one.text)
    return found


def in_language(value: Value, language: str, or_any: bool) -> Value:
    """Its texts in that language, and those that name none."""
    if type(value) not in (tuple, InLanguage) or not (texts := by_language(value)):
        return value
    others = [one for one in several(value) if not isinstance(one, InLanguage)]
    wanted = texts.get(language.partition("-")[0], [])
    if or_any and not (wanted or others):
        wanted = texts.get("en") or texts[min(texts)]
    found = (*wanted, *others)
    return found[0] if len(found) == 1 else found or None
