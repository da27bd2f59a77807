"""Titles and descriptions: which columns hold them, in which language and in which markup."""

import re
from collections import Counter
from collections.abc import Iterable

from ...model.values import several
from .columns import SampledColumn
from .evidence import bears_out
from .match import Match
from .names import has_idea, ideas_of, without_language

_COMMON_WORDS = {
    "fr": "le les du et une pour avec dans sur au aux est vous à par cette titre lieu prix début",
    "de": "der die das und mit für ein eine im zum zur von ist auf am titel datum beginn ort uhr",
    "en": "the and of with for to your is at this will our you from title venue",
    "lb": "mat fir eng vun ass mir sinn gëtt dëse",
    "nl": "het een van voor met naar zijn wordt",
    "it": "il della di che per gli nel dei è",
    "es": "el los las y para por más",
    "pt": "os uma não ao em",
}
_LANGUAGE_OF = {word: code for code, words in _COMMON_WORDS.items() for word in words.split()}
_MARKUP = r"</(p|div|a|b|i|em|strong|span|li|h\d)>|<br\b|<p\b|&(amp|nbsp|[a-z]+(acute|uml)|#\d+);"


def language_of(texts: Iterable[str], least: int = 2) -> str:
    """Empty unless one language clearly has the most of the common words."""
    words = (word for text in texts for word in re.findall(r"[^\W\d_]+", text[:1500].lower()))
    counts = Counter(_LANGUAGE_OF[word] for word in words if word in _LANGUAGE_OF)
    (code, most), (_, second) = [*counts.most_common(2), ("", 0), ("", 0)][:2]
    return code if most >= least and most >= 3 * second else ""


def match_title(match: Match) -> None:
    """One that tells the events apart comes first, and then the more telling name."""
    found = _by_language(match, "title")
    for code, columns in found.items():
        fullest = max(column.filled for column in columns)
        full = [column for column in columns if column.filled >= fullest / 2]
        found[code] = sorted(full, key=lambda column: column.nearly_constant)[:1]
    _draft(match, "title", found)


def match_title_by_values(match: Match) -> None:
    """Once all else is claimed: the only column that can hold titles. Several stay guesses."""
    likely = [
        column
        for column in match.unclaimed()
        if bears_out(column, "title")
        and column.filled >= 0.9
        and len(column.keys) > len(column.values) / 3
        and column.matching(r"[^\W\d]{3}") > 0.9
        and not (column.is_personal or column.is_bookkeeping)
    ]
    titled = [column for column in likely if has_idea(column.words[-1:], "title")]
    titled = titled or [column for column in likely if has_idea(column.words[:1], "event")]
    unnamed = [c for c in likely if all(ideas_of(word) <= {"filler"} for word in c.words)]
    if len(sure := titled or unnamed) == 1:
        match.lines["title"] = sure
        if likely[1:]:
            match.questions.append(f"Check that {sure[0].name} holds the titles.")
        return
    for field in () if sure else ("people", "description"):  # a list of gigs, or of short notes
        column = match.column(field)
        if column and column.filled >= 0.9 and column.mean_length < 60 and not column.has_lists:
            match.lines["title"] = match.lines.pop(field)[:1]
            return
    for column in likely[:5]:
        match.guess("title", column)


def match_missing_titles(match: Match) -> None:
    """In a list of gigs, only some have a title. The others go by who performs."""
    title, people = match.column("title"), match.column("people")
    if title and people and not people.has_lists:
        pairs = zip(title.cells, people.cells, strict=False)
        if any(several(name) and not several(own) for own, name in pairs):
            match.lines["title"].append(people)
            return
    if title and title.filled < 0.5:
        match.questions.append(f"Most rows are left out, since {title.name} is blank in them.")


def match_texts(match: Match) -> None:
    _draft(match, "subtitle", {k: v[:1] for k, v in _by_language(match, "subtitle").items()})
    found = _by_language(match, "description")
    for code, columns in found.items():
        favoured = [c for c in columns if c in match.favoured.get("description", ())]
        longest = favoured or sorted(columns, key=lambda column: -column.mean_length)
        # The second stands in where the first is blank.
        found[code] = longest[: 1 if longest[0].filled == 1 else 2]
    _draft(match, "description", found)
    match_markup(match, [column for columns in found.values() for column in columns])


def match_markup(match: Match, descriptions: list[SampledColumn]) -> None:
    """Tags shown to the public are worse than a line break lost, so a few of them decide."""
    if any(column.matching(_MARKUP) >= 0.1 for column in descriptions):
        match.settings["description_format"] = "html"


def _by_language(match: Match, field: str) -> dict[str, list[SampledColumn]]:
    """The columns that bear the field out, the most telling first, by the language they name."""
    favoured = match.favoured.get(field, [])
    ranked = []
    for position, column in enumerate(match.unclaimed()):
        words, code = without_language(column.words)
        at = favoured.index(column) - len(favoured) if column in favoured else None
        at = match.rank(words, field) if at is None else at
        if at is not None and bears_out(column, field):
            ranked.append(((at, len(words), position), code, column))
    found: dict[str, list[SampledColumn]] = {}
    for _, code, column in sorted(ranked, key=lambda entry: entry[0]):
        found.setdefault(code, []).append(column)
    return found


def _draft(match: Match, field: str, found: dict[str, list[SampledColumn]]) -> None:
    """Beside columns that name their language, one that does not needs its own to be known."""
    plain = found.get("", [])
    named = {code: columns for code, columns in found.items() if code}
    if plain and named:
        names = [column.name for column in match.columns]
        code = language_of(plain[0].texts) or language_of(names)
        if code and code not in named:
            named = {code: plain} | named
        elif plain[0].filled > max(columns[0].filled for columns in named.values()) or not code:
            for other, columns in named.items():
                match.guess(f"{field}.{other}", columns[0], "name the other column's language too")
            named = {}
    if named:
        match.lines |= {f"{field}.{code}": columns for code, columns in named.items()}
    elif plain:
        match.lines[field] = plain
