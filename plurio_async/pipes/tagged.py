"""Texts that name their language, as a wiki writes them: "Fräie Summer@lb"."""

import re
from functools import cache

from ..model.values import Value, several

_TAGGED = re.compile(r"(?P<text>.*)@(?P<code>[a-z]{2,3})(?:-[A-Za-z]+)*", re.S)


def by_language(value: Value) -> dict[str, list[str]]:
    """Those of its texts that name one, by its code without a region."""
    found: dict[str, list[str]] = {}
    for one in several(value):
        if tagged := _tagged(one):
            found.setdefault(tagged["code"], []).append(tagged["text"])
    return found


def in_language(value: Value, language: str, or_any: bool) -> Value:
    """Its texts in that language, and those that name none."""
    if type(value) is not tuple and not (type(value) is str and "@" in value):
        return value
    if not (texts := by_language(value)):
        return value
    untagged = [one for one in several(value) if not _tagged(one)]
    wanted = texts.get(language.partition("-")[0], [])
    if or_any and not (wanted or untagged):
        wanted = texts.get("en") or texts[min(texts)]
    found = (*wanted, *untagged)
    return found[0] if len(found) == 1 else found or None


def _tagged(value: Value) -> re.Match[str] | None:
    if not isinstance(value, str) or "@" not in value[-20:]:
        return None
    found = _TAGGED.fullmatch(value)
    return found if found and _is_a_language(found["code"]) else None


@cache
def _is_a_language(code: str) -> bool:
    from babel import localedata

    return localedata.exists(code)
