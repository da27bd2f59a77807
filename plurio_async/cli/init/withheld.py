"""Keeping out the rows that are private, drafts or deleted."""

import re
from contextlib import suppress

from ...model import Unreadable
from ...model.values import Value, as_text, fold
from ...pipes.flags import read_flag
from .columns import SampledColumn
from .evidence import bears_out
from .match import Match, Setting
from .names import has_idea, only_ideas

_NOT_PUBLIC = re.compile(
    r"draft|brouillon|entwurf|priv(at|e)|\bintern(e|al)?\b|confiden|vertraulich|unpublish|unlisted"
    r"|\b(non|not|nicht) (publi|oe?ffentl|veroe?ffentl|freigeg)|pending|en attente|review|trash"
    r"|delet|supprim|geloe?scht|hidden|versteckt|masque|archiv|reject|refus|abgelehnt|inactive"
)
_DATED = r"^\d{4}-\d\d-\d\d|^\d{10}$"


def match_withheld(match: Match) -> None:
    for column in match.named("withheld"):
        if column.is_flag or column.matching(_DATED) == 1 or not column.values:
            blanks = [value for value in column.values if not _means_yes(value)]
            match.kept_rows[column] = _distinct(["", "0", *blanks])
    match.claim("published", fits=lambda column: not _is_attendance(column))
    for column in match.named("visibility"):
        _match_state(match, column)
    for column in match.unclaimed():
        if column.is_flag and _may_withhold(column):
            match.questions.append(f"Check whether {column.name} marks rows that are not public.")
        elif _is_public_or_private(column) and not match.has("published"):
            match.lines["published"] = [column]
        elif _marks_some_as_closed(column):
            match.questions.append(f"Check whether {column.name} marks rows that are not public.")
        elif match.rank(column.words, "published") == 0 and 0 < column.filled < 1:
            match.questions.append(f"Check whether rows without {column.name} are drafts.")


def _match_state(match: Match, column: SampledColumn) -> None:
    """One column may say both whether an event is public, and whether it takes place."""
    public = [value for value in column.values if not _NOT_PUBLIC.search(fold(as_text(value)))]
    only_says_that = column.share(lambda value: read_flag(value, "published") or _hidden(value))
    is_plain = only_says_that == 1 and not (column.is_flag or _is_attendance(column))
    if is_plain and not match.has("published"):
        match.lines["published"] = [column]
        return
    rest = SampledColumn(column.name, column.words, public)
    if len(public) < len(column.values):
        statuses = ["scheduled", "sold out", "cancelled", "postponed"]
        match.kept_rows[column] = _distinct([*public, *statuses * bears_out(rest, "status")])
        if column.filled < 1 or not public:
            match.kept_rows[column].append("")
        match.questions.append(f"Add any other value that {column.name} has in public rows.")
        if bears_out(rest, "status"):
            match.lines.setdefault("status", [column])
    elif column.is_flag and not match.has("published"):
        match.guess("published", column, "if it says whether a row is public")


def _may_withhold(column: SampledColumn) -> bool:
    """As "online" may, which can also say how to attend."""
    ideas = ("withheld", "published", "online")
    return has_idea(column.words[:1], "withheld") or (
        has_idea(column.words, *ideas) and only_ideas(column.words, *ideas)
    )


def _marks_some_as_closed(column: SampledColumn) -> bool:
    """One of its few short values is such as "internal", under a name that we do not know."""
    is_a_choice = 1 < len(column.keys) <= 6 and column.mean_length < 25
    marks = column.share(_hidden) or column.matching(r"(?i)^(geschlossen|closed|ferm[ée])")
    return is_a_choice and len(column.values) > len(column.keys) and bool(marks)


def _hidden(value: Value) -> bool:
    return bool(_NOT_PUBLIC.search(fold(as_text(value))))


def _is_attendance(column: SampledColumn) -> bool:
    return column.matching("(?i)^o(n|ff)line$") > 0 and not has_idea(column.words, "status")


def _is_public_or_private(column: SampledColumn) -> bool:
    """Whatever it is called."""
    flags = column.share(lambda value: read_flag(value, "published") in (True, False))
    return flags == 1 and column.share(_hidden) > 0 and not column.has_lists


def _means_yes(value: Value) -> bool:
    with suppress(Unreadable):
        return read_flag(value)
    return not as_text(value).startswith("0000")


def _distinct(values: list[Value]) -> list[Setting]:
    return list(dict.fromkeys(as_text(value).strip() for value in values))
