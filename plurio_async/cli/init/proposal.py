"""A setting that the data suggests."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class Proposal(NamedTuple):
    value: str | bool
    is_sure: bool
    why: str
    question: str = ""
    """If going without it may publish wrong dates."""


def prevailing(found: Iterable[str]) -> str:
    """The one that nine in ten of those that are not empty agree on."""
    counts = Counter(filter(None, found))
    return next((one for one, count in counts.items() if count >= 0.9 * counts.total()), "")
