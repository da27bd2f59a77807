"""The tokens of a text that says when. Their roles are in the vocabulary's section `when`."""

from functools import cached_property

from ..tokens import Cursor, Tokeniser

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)

_tokenise = Tokeniser(
    "common",
    "when",
    iso_date=r"\d{4}(?:-\d\d?-|/\d\d?/|\.\d\d?\.)\d\d?(?!\d)",
    basic_date=r"\d{8}(?!\d)",
    numeric_date=(
        r"\d\d?(?:\. ?\d\d?\. ?|/ ?\d\d?/ ?|-\d\d?-)\d{4}(?!\d)"
        r"|\d\d?(?:\.\d\d?\.|/\d\d?/|-\d\d?-)\d\d(?![\d:h/]|\.\d)"
    ),
    clock=r"\d\d?:\d\d(?::\d\d(?:[.,:]\d{1,9}(?![\d:]))?)?(?!\d)|\d\d?,[0-5][05](?= ?(?:[uh-]|$))",
    dotted=r"(?<!h)\d\d?\.\d\d?(?!\d)",  # a time, or a day and a month
    day_and_month=r"(?<!h)\d\d?/\d\d?(?![\dh:/]|\.\d|-\d\d?(?![\d/])|\.? [^\W\d]{3,}\.? \d{4})",
)


class WhenCursor(Cursor):
    def __init__(self, text: str, month_first: bool) -> None:
        super().__init__(_tokenise(text))
        self.text, self.month_first = text, month_first
        self._tags = frozenset[str]().union(*(token.tags for token in self.tokens))
        self.says_more = False
        """Whether the text has said something for which dates and times have no room."""

    @cached_property
    def languages(self) -> set[str]:
        """Those that have all of its known words. They tell what "Di" or "am" means."""
        known = (token for token in self.tokens if token.kind == "word" and token.roles)
        each = [set[str]().union(*token.roles.values()) for token in known]
        return set.intersection(*each) if each else set()

    def has_any(self, *roles: str) -> bool:
        """Anywhere in the text. Most texts lack most of what the grammar could look for."""
        return not self._tags.isdisjoint(roles)

    def may_mean(self, role: str) -> bool:
        """Whether the next token has the role in a language that the text may be in."""
        languages = self.peek().roles.get(role, set())
        return bool(languages & self.languages if self.languages else languages)

    def take_dot(self) -> bool:
        """That of an abbreviation or an ordinal."""
        return self.peek().glued and bool(self.take("dot"))
