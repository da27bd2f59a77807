"""Which column of one table is which field. A column goes to the first field that claims it."""

from collections import Counter

from ...model import Kind
from ...model.values import several
from ...pipes.flags import read_flag
from .addresses import PARTS, match_address, match_own_place
from .columns import MOST, SampledColumn
from .dates import match_dates
from .match import Match
from .names import has_idea, ideas_of, only_ideas
from .shapes import apply_shapes
from .texts import match_missing_titles, match_texts, match_title, match_title_by_values
from .withheld import match_withheld

_PLAIN_FIELDS = (
    *("status", "cancelled", "recurrence", "age_min", "age_max", "ages", "meeting_point"),
    *("ticket_url", "online_url", "picture_credit", "pictures", "organisers", "people"),
    *("categories", "accessibility", "all_day"),
)
_SEPARATED = ("categories", "organisers", "people", "pictures")
"""The fields that `separator` cuts."""


def match_events(match: Match, has_pages: bool = False, is_alone: bool = True) -> None:
    """Unless it `is_alone`, another table may have the titles."""
    apply_shapes(match)
    _drop_common_prefix(match.columns)
    match_withheld(match)
    match_dates(match)
    if not has_pages:
        _match_id(match)
        match_title(match)
    _match_admission(match)
    if not match.has("place"):
        match_own_place(match)
    for field in _PLAIN_FIELDS:
        match.claim(field)
    match.claim("url", fits=_is_the_events_link)
    match_texts(match)
    if is_alone and not (has_pages or match.has("title")):
        match_title_by_values(match)
    match_missing_titles(match)
    if has_pages and not match.has("pictures"):  # there, a picture is a file's name
        files = [c for c in match.named("pictures") if c.matching(r"\.\w{3,4}$") == 1]
        match.lines |= {"pictures": files[:1]} if files else {}
    if not match.has("pictures"):
        match.doubt("picture_credit", "there are no pictures")
    _match_separator(match)
    _suggest_the_rest(match)


def _drop_common_prefix(columns: list[SampledColumn]) -> None:
    """A word that most names begin with, and that we do not know, tells none of them apart."""
    prefixes = Counter(column.words[0] for column in columns if column.words[1:])
    for prefix, count in prefixes.most_common(1):
        if count >= max(3, len(columns) / 2) and not ideas_of(prefix):
            for column in (column for column in columns if column.words[:1] == (prefix,)):
                column.words = column.words[1:]


def _match_id(match: Match) -> None:
    """In the first column, a word that we do not know is the table's own, as in "IDAct"."""
    match.claim("id")
    for first in match.columns[:1] if not match.has("id") else ():
        known = [word for word in first.words if ideas_of(word)]
        is_an_id = has_idea(known, "id") and only_ideas(known, "id")
        if is_an_id and first.is_key and first in match.unclaimed():
            match.lines["id"] = [first]


def _is_the_events_link(column: SampledColumn) -> bool:
    """In "site web", the site is no place. In "venue url" it is. A list is of references."""
    if sum(bool(several(cell)[1:]) for cell in column.cells) > 1:
        return False
    return not has_idea([word for word in column.words if word != "site"], "place")


def _match_admission(match: Match) -> None:
    """A column called price may only say whether there is one. Its 0 then says nothing certain."""
    match.claim("free", fits=lambda column: has_idea(column.words, "free"))
    match.claim("price", fits=lambda column: not column.matching("(?i)^(payant|paid|kostenpfl)"))
    match.claim("free", fits=lambda column: not column.matching(r"^-?\d") and not column.is_flag)
    match.claim("price")
    price, free = match.column("price"), match.column("free")
    if price and free and price.nearly_constant and price.matching("^0$") >= MOST:
        match.doubt("price", f"nearly all are 0, and {free.name} says what is free")


def _match_separator(match: Match) -> None:
    """One that a list of categories shows, and that would cut no name in two."""
    cut = {field: column for field in _SEPARATED if (column := match.column(field))}
    categories, known = cut.get("categories"), match.settings.pop("separator", None)
    for mark in ";|,":
        if not (categories and any(mark in text for text in categories.texts)):
            continue
        parts = Counter(p.strip() for text in set(categories.texts) for p in text.split(mark))
        if mark == "," and mark != known and max(parts.values()) < 2:
            continue
        others = (text for f, c in cut.items() if f != "categories" for text in c.texts)
        if any(mark in text for text in others) and mark != known:
            match.remarks.append(f'separator = "{mark}" would cut the categories, but names too.')
        else:
            match.settings["separator"] = mark
        return


def _suggest_the_rest(match: Match) -> None:
    for field in ("email", "phone"):
        match.suggest(field, why="only if it is meant for the public")
    for column in () if match.has("pictures") else match.named("pictures")[:3]:
        match.guess("pictures", column, "file names need `pictures.base`")
    for field in ("price", "free", "url", "place", "description", *_PLAIN_FIELDS):
        match.suggest(field)
    for column in match.unclaimed():
        if column.is_flag and has_idea(column.words[:2], "changed") and column.share(read_flag):
            match.questions.append(
                f"The marks in {column.name} do not go out. `status` takes words."
            )
        if column.matching("€") > 0.5 and column.mean_length < 40 and not match.has("price"):
            match.guess("price", column)


def match_entries(match: Match, kind: Kind, has_pages: bool = False) -> None:
    """Of a person, only the name goes out unasked."""
    match.claim("plurio_id")
    if kind == "places":
        match_address(match, "")
    if kind == "people" and match.borne_out("first_name"):
        match.claim("first_name")
        match.claim("last_name")
        surnames = [] if match.has("last_name") else match.borne_out("name")
        match.lines |= {"last_name": surnames[:1]} if surnames else {}
    if not (has_pages or match.has("last_name")):
        match.claim("name")
    if kind != "people":
        match.claim("url")
    for field in ("email", "phone"):
        match.suggest(field, why="only if it is meant for the public")


def has_address(match: Match) -> bool:
    return sum(map(match.has, PARTS)) > 1 or match.has("address")
