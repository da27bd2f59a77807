"""The words that outputs add. Each language has a file here, with the same keys."""

import tomllib
from functools import cache
from pathlib import Path

from ...model import Event

LANGUAGES = sorted(file.stem for file in Path(__file__).parent.glob("*.toml"))


def spoken(language: str) -> str:
    """The language itself if we have its words, else English."""
    base = language.partition("-")[0]
    return base if base in LANGUAGES else "en"


@cache
def words_of(language: str) -> dict[str, str]:
    file = Path(__file__).with_name(f"{spoken(language)}.toml")
    return tomllib.loads(file.read_text(encoding="utf-8"))


def word(key: str, language: str) -> str:
    return words_of(language)[key]


def labelled(key: str, language: str, value: str) -> str:
    return f"{word(key, language)}{' ' * (language == 'fr')}: {value}"


def price_text(event: Event, language: str) -> str:
    """The wording, if there is any, has all the amounts too."""
    if event.price_text:
        return event.price_text
    if event.free:
        return word("free", language)
    texts = []
    for price in event.prices:
        number = f"{price.amount:.2f}".removesuffix(".00")
        amount = f"€{number}" if spoken(language) == "en" else f"{number.replace('.', ',')} €"
        texts.append(f"{amount} ({price.label})" if price.label else amount)
    return " / ".join(texts)
