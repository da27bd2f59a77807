"""What WordPress does to texts, prices and times."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

TYPOGRAPHY = (
    (r"&(?!#?\w+;)", "&#038;"),
    (r"(?<!\S)'", "&#8216;"),
    (r"'", "&#8217;"),
    (r'(?<!\S)"', "&#8220;"),
    (r'"', "&#8221;"),
    (r"(?<= )-(?= )", "&#8211;"),
    (r"\.\.\.", "&#8230;"),
)
AMOUNT = r"\d+(?:[.,]\d+)?"


def typographic(text):
    for pattern, entity in TYPOGRAPHY:
        text = re.sub(pattern, entity, text)
    return text


def paragraphs(text):
    return text if not text or text.startswith("<") else f"<p>{typographic(text)}</p>"


def unslashed(text):
    return re.sub(r"\\(.?)", r"\1", text, flags=re.DOTALL)


def shown_cost(cost):
    """Only a sign before a single amount is kept; otherwise the site's own stands there."""
    if cost == "0":
        return "Free"
    found = re.fullmatch(rf"([€$£]?) ?({AMOUNT})(?: ?[-–] ?[€$£]?({AMOUNT}))? ?[€$£]?", cost)
    if not found:
        return cost
    sign, *amounts = found.groups()
    sign = "" if all(amounts) else sign
    return " – ".join((sign or "$") + amount for amount in amounts if amount)


def local_time(text, zone):
    """Any offset is ignored, and a time that the clocks skip moves on."""
    moment = datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone))
    return f"{moment.astimezone(UTC).astimezone(moment.tzinfo):%Y-%m-%d %H:%M:%S}"
