"""A raw value that comes with a word on what it is."""

from msgspec import Struct

from .values import Value, as_text


class Labelled(Struct, frozen=True, gc=False):
    """An amount and whom it is for."""

    label: str
    value: Value

    def __str__(self) -> str:
        return f"{self.label}: {as_text(self.value)}"


class InLanguage(Struct, frozen=True, gc=False):
    language: str
    text: str

    def __str__(self) -> str:
        return self.text
