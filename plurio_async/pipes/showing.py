"""An attribute as `plurio explain` and `plurio check` show it."""

from ..model import Party, Price


def as_words(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(as_words, value))
    return value.name if isinstance(value, Party) else str(value)


def prices(listed: tuple[Price, ...]) -> str:
    if not any(price.amount for price in listed):
        return "free"
    return "; ".join(f"{price.amount:.2f} € {price.label}".strip() for price in listed)


def ages(span: tuple[int, int | None]) -> str:
    youngest, oldest = span
    return f"{youngest}+" if oldest is None else f"{youngest}–{oldest}"


def yes(_: bool) -> str:
    return "yes"
