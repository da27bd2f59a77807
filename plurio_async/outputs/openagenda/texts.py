"""An event's texts, in each of its languages, within OpenAgenda's limits."""

from collections.abc import Sequence

from ...model import Event, Occurrence
from ...model.values import shortened
from ...support.markup import plain
from ..facts import dated_lines, facts_by_date, lines, tickets_of
from ..portals.contract import Json
from ..portals.texts import as_block, as_paragraphs, fitted, other_facts
from ..rendering import preferred

TEXT_FIELDS = ("title", "description", "longDescription", "conditions", "keywords")
LONGEST_TITLE = 140
_LONGEST_SUMMARY, _LONGEST_LINE, _LONGEST_TEXT = 200, 255, 10_000


def texts(
    event: Event, held: Sequence[Occurrence], dates: Sequence[Occurrence], language: str
) -> Json:
    """`held` has the dates that become timings. The others of `dates` are only told of."""
    found: dict[str, Json] = {name: {} for name in TEXT_FIELDS}
    for code in list(event.titles | event.descriptions) or [language]:
        short_code = code.partition("-")[0]
        if len(short_code) == 2 and short_code not in found["title"]:
            for name, text in _in(code, event, held, dates).items():
                if text:
                    found[name][short_code] = text
    if not found["title"]:  # none of its languages has a code of two letters
        own = _in(language, event, held, dates)
        found = {name: {language[:2]: text} for name, text in own.items() if text}
    return {name: by_language for name, by_language in found.items() if by_language}


def _in(
    language: str, event: Event, held: Sequence[Occurrence], dates: Sequence[Occurrence]
) -> Json:
    title = event.titles.get(language) or event.title
    description = preferred(event.descriptions, language)[1]
    shared = facts_by_date(event, held, language).shared
    subtitle = event.subtitles.get(language) or event.subtitle
    summary = subtitle or plain(description, links=False) or title
    wording = {
        "status": event.on(held[0]).status_text if "status" in shared else "",
        "hours": shared.get("hours", ""),
        "price": shared.get("price", "") if len(shared.get("price", "")) > _LONGEST_LINE else "",
        "ages": shared.get("ages", "") if event.on(held[0]).ages_text else "",
        "organisers": ", ".join(party.name for party in event.organisers),
    }
    remarks = lines(wording | other_facts(event, language), language)
    remarks += _of_single_dates(event, held, dates, language)
    return {
        "title": fitted(title, LONGEST_TITLE),
        # Hours that stay as typed lead it, since the timings then say only "all day".
        "description": fitted(
            " · ".join(filter(None, (wording["hours"], summary))), _LONGEST_SUMMARY
        ),
        "longDescription": _long_text(description, remarks),
        "conditions": fitted(shared.get("price", ""), _LONGEST_LINE),
        "keywords": _keywords(event.categories),
    }


def _of_single_dates(
    event: Event, held: Sequence[Occurrence], dates: Sequence[Occurrence], language: str
) -> list[str]:
    facts = facts_by_date(event, dates, language)
    if len({tickets_of(event.on(one)) for one in held} - {""}) < 2:  # `registration` has the link
        for own in facts.own.values():
            own.pop("tickets", None)
    return dated_lines(facts, language)


def _long_text(description: str, remarks: list[str]) -> str:
    """What is too long loses its markup, and then its end. The remarks get up to half the room."""
    while _length(ending := as_paragraphs(remarks)) > _LONGEST_TEXT // 2:
        remarks = remarks[: len(remarks) * 3 // 4]
    text = as_block(description)
    room = _LONGEST_TEXT
    while _length(text + ending) > _LONGEST_TEXT:
        text = as_paragraphs(shortened(plain(description), room).split("\n\n"))
        room = room * 9 // 10
    return text + ending


def _length(text: str) -> int:
    """As JavaScript counts it."""
    return len(text.encode("utf-16-le")) // 2


def _keywords(categories: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for category in categories:
        if _length(", ".join([*kept, category])) <= _LONGEST_LINE:
            kept.append(category)
    return kept
