"""The report in one language. English is what the code says, and the key to the catalogues."""

from datetime import date
from functools import cache
from pathlib import Path
from typing import get_args

from ..model import DateStatus, Note, Reason
from ..model.causes import REMEDIES
from ..model.reasons import Sentences
from ..model.values import printable
from ..pipes.corrections.concerns import OTHER_NOUNS
from ..pipes.corrections.names import NOUNS
from ..pipes.fields import FIELDS
from .phrases import Phrase

_NOUNS_IN_NOTES = ("what", "kind")
"""The arguments of notes that are our own words, and not the user's."""


def noun_of(field: str) -> str:
    """Of an event's field, or of another thing in which two versions of it may differ."""
    known = FIELDS["events"].get(field)
    return known.noun if known else field.replace("_", " ")


def messages() -> list[str]:
    """All that a catalogue must translate."""
    fields = (field.noun for kind in FIELDS.values() for field in kind.values() if field.attribute)
    others = (*NOUNS, *NOUNS.values(), *OTHER_NOUNS, "dates", "timezone", "address", "street")
    nouns = {*fields, *others, "postcode", "country", *map(noun_of, get_args(DateStatus))}
    reasons = (reason.value.template for reason in Reason)
    causes = (text for pair in REMEDIES.items() for text in pair)
    return list(dict.fromkeys([*map(str, Phrase), *reasons, *causes, *sorted(nouns)]))


@cache
def catalogue(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    with (Path(__file__).with_name("locale") / f"{language}.po").open("rb") as file:
        return {str(one.id): str(one.string) for one in read_po(file) if one.id and one.string}


class Translator(Sentences):
    def __init__(self, language: str = "en") -> None:
        self.language, self._catalogue = language, catalogue(language)

    def __call__(self, english: str, /, **arguments: object) -> str:
        """A text that the catalogue lacks, such as a user's own cause, stays as it is."""
        translated = self._catalogue.get(english, str(english))
        return self.format(translated, **arguments) if arguments else translated

    def sentence(self, note: Note) -> str:
        arguments = {
            name: self(value) if name in _NOUNS_IN_NOTES and isinstance(value, str) else value
            for name, value in note.arguments
        }
        return self(Reason[note.code].value.template, **arguments)

    def day(self, day: str) -> str:
        """From its ISO form."""
        from babel.dates import format_date

        from ..outputs.words import word

        pattern = word("full_day", self.language)
        return format_date(date.fromisoformat(day), pattern, locale=self.language)

    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, Note):
            row = value.row_number and self(Phrase.ROW, number=value.row_number)
            return f"{self.sentence(value)} ({row})" if row else self.sentence(value)
        if format_spec == "," and isinstance(value, int) and self._catalogue:
            from babel.numbers import format_decimal

            return format_decimal(value, locale=self.language)
        return super().format_field(value, format_spec)

    def is_singular(self, count: object) -> bool:
        return count == 1 or (count == 0 and self.language == "fr")


def one_line(text: str) -> str:
    """As `printable`, but it keeps the spaces that French has around its punctuation."""
    return "\u00a0".join(map(printable, text.split("\u00a0")))
