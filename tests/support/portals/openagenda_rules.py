"""OpenAgenda's documented limits. Each rule yields its complaints as (code, language)."""

import re
from datetime import datetime, timedelta
from itertools import pairwise

from tests.support.portals.base import is_link


def text(limit):
    def rule(value):
        if not isinstance(value, str):
            yield "string.invalidtype", None
        elif len(value) > limit:
            yield "string.toolong", None

    return rule


def by_language(inner):
    def rule(value):
        if not isinstance(value, dict):
            yield "multilingual.invalidtype", None
            return
        for language, part in value.items():
            if not re.fullmatch("[a-z]{2}", language):
                yield "lang.invalid", language
            yield from ((code, language) for code, _ in inner(part))

    rule.has_languages = True
    return rule


def filled(limit):
    def rule(value):
        yield from text(limit)(value)
        if isinstance(value, str) and not value.strip():
            yield "required", None

    return rule


def holds(test):
    def rule(value):
        if not test(value):
            yield "invalid", None

    return rule


def one_of(*numbers):
    return holds(lambda value: type(value) is int and value in numbers)


def within(limit):
    return holds(lambda value: type(value) in (int, float) and abs(value) <= limit)


def keywords(value):
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        yield from text(255)(",".join(value))
    else:
        yield "list.invalidtype", None


def contact_type(value):
    if is_link(value):
        return "link"
    if isinstance(value, str) and re.fullmatch(r"[^@\s:]+@[^@\s]+\.\w+", value):
        return "email"
    if isinstance(value, str) and re.fullmatch(r"\+?[\d ().-]{4,}", value):
        return "phone"
    return None


def registration(value):
    if isinstance(value, list) and all(map(contact_type, value)):
        yield from text(2000)("".join(value))
    else:
        yield "registration.invalid", None


def is_age(value):
    if not isinstance(value, dict) or set(value) - {"min", "max"}:
        return False
    ages = [value[end] for end in ("min", "max") if value.get(end) is not None]
    return all(type(age) is int and 0 <= age <= 120 for age in ages) and ages == sorted(ages)


def spans_of(timings):
    return sorted(
        (datetime.fromisoformat(timing["begin"]), datetime.fromisoformat(timing["end"]))
        for timing in timings
    )


def timings(value):
    try:
        spans = spans_of(value)
    except (TypeError, KeyError, ValueError):
        yield "timings.invalid", None
        return
    if not all(begin.tzinfo and end.tzinfo for begin, end in spans):
        yield "timings.offset", None
        return
    if len(spans) > 800:
        yield "timings.toomany", None
    if any(end <= begin for begin, end in spans):
        yield "timings.order", None
    if any(end - begin > timedelta(hours=24) for begin, end in spans):
        yield "timings.toolong", None
    if any(later < end for (_, end), (later, _) in pairwise(spans)):
        yield "timings.overlap", None


PICTURE = holds(lambda value: isinstance(value, dict) and is_link(value.get("url")))
LIST = holds(lambda value: isinstance(value, list))
EVENT = {
    "title": by_language(filled(140)),
    "description": by_language(filled(200)),
    "longDescription": by_language(text(10_000)),
    "conditions": by_language(text(255)),
    "keywords": by_language(keywords),
    "timings": timings,
    "timezone": text(255),
    "image": PICTURE,
    "imageCredits": text(255),
    "registration": registration,
    "accessibility": holds(
        lambda value: isinstance(value, dict) and set(value) <= {"hi", "vi", "pi", "mi", "ii"}
    ),
    "age": holds(is_age),
    "attendanceMode": one_of(1, 2, 3),
    "locationUid": holds(lambda value: type(value) is int),
    "onlineAccessLink": holds(is_link),
    "status": one_of(1, 2, 3, 4, 5, 6),
    "state": one_of(-1, 0, 1, 2),
    "extIds": LIST,
}
LOCATION = {
    "name": filled(100),
    "address": filled(255),
    "countryCode": holds(lambda value: re.fullmatch("[A-Za-z]{2}", str(value))),
    "latitude": within(90),
    "longitude": within(180),
    "access": by_language(text(1000)),
    "description": by_language(text(5000)),
    "image": PICTURE,
    "website": holds(is_link),
    "links": LIST,
    "extIds": LIST,
    "state": one_of(0, 1),
    **{f"adminLevel{level}": text(255) for level in range(1, 7)},
    **dict.fromkeys(
        ("city", "postalCode", "insee", "timezone", "email", "phone", "imageCredits"), text(255)
    ),
}


def error(field, code, language=None):
    found = {"field": field, "code": code, "message": f"{field} was refused ({code})"}
    return found | {"lang": language} if language else found


def errors_in(data, rules, required, languages):
    for field in required:
        if data.get(field) in (None, "", [], {}):
            yield error(field, "required")
    for field, value in data.items():
        if field not in rules:
            yield error(field, "unknown")
        elif value is not None:
            yield from (error(field, *complaint) for complaint in rules[field](value))
            if languages and hasattr(rules[field], "has_languages") and isinstance(value, dict):
                for language in sorted(set(value) - set(languages)):
                    yield error(field, "lang.unavailable", language)
