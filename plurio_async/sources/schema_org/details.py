"""What an event's node says, apart from its dates, under the names of our fields."""

import re
from collections.abc import Callable, Iterator

from ...model import Note
from ...model.labelled import InLanguage
from ...model.values import Value, as_text
from ...pipes.addresses.countries import read_country
from ..stray_html import unescaped
from .graph import Node
from .offers import admission, is_sold_out
from .places import whereabouts
from .texts import one_line, paragraphs

_AGE_RANGE = re.compile(r"(\d{1,3})\s*-\s*(\d{0,3})")


def details(event: Node, country: str, keeps_markup: bool) -> dict[str, Value]:
    """Only the filled ones. `country` is that of an address that names none."""
    notes: list[Note] = []
    fields = whereabouts(event, notes)
    if named := as_text(fields.get("place_country")):
        country = read_country(named)
    fields |= admission(event, country) | _ages(event) | _pictures(event)
    fields |= _texts(event, "name", "title", one_line)
    fields |= _texts(event, "alternateName", "subtitle", one_line)
    fields |= _texts(
        event,
        "description",
        "description",
        lambda text: text if keeps_markup else paragraphs(text, notes),
    )
    fields |= {
        "status": _statuses(event),
        "categories": tuple(_keywords(event)),
        "organisers": _names(event, "organizer"),
        "people": _names(event, "performer") or _names(event, "performers"),
        "url": tuple(event.urls("url")),
        "remarks": tuple(notes),
    }
    return {name: value for name, value in fields.items() if value}


def _texts(event: Node, key: str, field: str, tidy: Callable[[str], str]) -> dict[str, Value]:
    """The first that names no language, and in the field's plural the first in each language."""
    found: dict[str, str] = {}
    for value in event.literals(key):
        language = value.language if isinstance(value, InLanguage) else ""
        found.setdefault(language, tidy(as_text(value)))
    untagged = found.pop("", None)
    return {field: untagged, f"{field}s": tuple(InLanguage(*pair) for pair in found.items())}


def _statuses(event: Node) -> tuple[str, ...]:
    said = event.terms("eventStatus")
    return (*said, "sold out") if is_sold_out(event) else tuple(said)


def _keywords(event: Node) -> Iterator[str]:
    """A single text lists them with commas."""
    texts = [one_line(as_text(one)) for one in event.literals("keywords")]
    return filter(None, texts if texts[1:] else map(str.strip, "".join(texts).split(",")))


def _names(event: Node, key: str) -> tuple[str, ...]:
    names = (_name(one) for one in event.linked(key))
    return tuple(name for name in names if name and not re.match(r"https?://|_:|#", name))


def _name(party: Value) -> str:
    if not isinstance(party, Node):
        # The Events Calendar writes this word as the performer of every event.
        return "" if party == "Organization" else one_line(as_text(party))
    return party.text("name") or f"{party.text('givenName')} {party.text('familyName')}".strip()


def _ages(event: Node) -> dict[str, Value]:
    audience = next(iter(event.nodes("audience")), event)
    typical, wording = event.text("typicalAgeRange"), audience.text("audienceType")
    if found := _AGE_RANGE.fullmatch(typical):
        return {"age_min": found[1], "age_max": found[2], "ages": wording}
    return {
        "ages": typical or wording,
        "age_min": audience.text("suggestedMinAge"),
        "age_max": audience.text("suggestedMaxAge"),
    }


def _pictures(event: Node) -> dict[str, Value]:
    urls, credits = [], []
    for image in event.linked("image"):
        if not isinstance(image, Node):
            urls.append(event.graph.absolute(unescaped(as_text(image))))
            continue
        urls += (image.urls("contentUrl") or image.urls("url"))[:1]
        each = map(image.text, ("creditText", "copyrightNotice", "copyrightHolder", "creator"))
        credits.append(next(filter(None, each), ""))
    credit = ", ".join(dict.fromkeys(filter(None, credits)))
    return {"pictures": tuple(dict.fromkeys(urls)), "picture_credit": credit}
