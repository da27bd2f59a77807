"""The portal's ids for categories, ages and organisers."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from ... import causes
from ...config.settings import PlurioOutput
from ...model import Note, Organisation
from ...values import name_key

_BY_AGE = dict.fromkeys(range(6), 678)
_BY_AGE |= {age: 680 + 2 * (age - 6) for age in range(6, 13)}
_BY_AGE |= {age: 696 + 2 * (age - 13) for age in range(13, 19)}
_YOUNG, _YOUNG_ADULTS, _SENIORS = 708, 710, 712


def age_ids(ages: tuple[int, int | None] | None) -> list[int]:
    if ages is None:
        return []
    low, high = ages[0], 120 if ages[1] is None else ages[1]
    if low == 0 and high >= 99:  # everyone
        return []
    ids = list(dict.fromkeys(number for age, number in _BY_AGE.items() if low <= age <= high))
    groups = ((_YOUNG, bool(ids)), (_YOUNG_ADULTS, low <= 25 and high >= 19), (_SENIORS, low >= 60))
    return ids + [number for number, applies in groups if applies]


class Ids:
    def __init__(self, settings: PlurioOutput, listed: dict[int, list[str]] | None) -> None:
        self._categories: dict[str, list[int]] = {}
        for name, ids in settings.category_ids.items():
            self._categories.setdefault(name_key(name), []).extend(
                [ids] if isinstance(ids, int) else ids
            )
        self._organisations = {name_key(name): n for name, n in settings.organisation_ids.items()}
        self._listed = listed
        self.categories = lru_cache(4096)(self._category_ids)
        self.organisation = lru_cache(4096)(self._organisation_id)

    def _category_ids(
        self, names: tuple[str, ...], ages: tuple[int, int | None] | None
    ) -> tuple[int, ...]:
        ids = (number for name in names for number in self._categories.get(name_key(name), ()))
        return tuple(dict.fromkeys([*ids, *age_ids(ages)]))

    def _organisation_id(self, organisation: Organisation) -> int | None:
        return organisation.plurio_id or self._organisations.get(name_key(organisation.name))

    def notes(self, categories: Counter[str], by_name: Counter[str]) -> Iterator[Note]:
        """Once for each name that has no id, however it is spelled, and for each unlisted id."""
        unmapped = Counter(
            {n: c for n, c in categories.items() if name_key(n) not in self._categories}
        )
        for what, names, outcome in (
            ("category", unmapped, "is left out"),
            ("organiser", by_name, "goes by name alone, having no address and contact either"),
        ):
            spellings: dict[str, list[str]] = {}
            for name in sorted(names):
                spellings.setdefault(name_key(name), []).append(name)
            for same in spellings.values():
                count = sum(names[name] for name in same)
                events = f"{count} event{'s' * (count != 1)}"
                yield Note(
                    causes.UNMAPPED, f'The {what} "{same[0]}" of {events} has no id and {outcome}.'
                )
        configured = {number for ids in self._categories.values() for number in ids}
        for number in sorted(configured - self._listed.keys()) if self._listed else ():
            yield Note(
                causes.UNLISTED, f"The category id {number} is not in the listing; it is kept."
            )
