"""The portal's ids for categories, ages and organisers."""

from ...model import Organisation
from ...model.values import name_key
from .portal_rules import PortalRules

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


class PortalIds:
    def __init__(self, rules: PortalRules) -> None:
        self._categories: dict[str, list[int]] = {}
        for name, ids in rules.category_ids.items():
            known = self._categories.setdefault(name_key(name), [])
            known += [ids] if isinstance(ids, int) else ids
        self._organisations = {name_key(name): n for name, n in rules.organisation_ids.items()}

    def of_category(self, name: str) -> list[int] | None:
        """None if the configuration does not name it."""
        return self._categories.get(name_key(name))

    def of_organisation(self, organisation: Organisation) -> int | None:
        return organisation.plurio_id or self._organisations.get(name_key(organisation.name))

    def category_ids(self) -> set[int]:
        return {number for ids in self._categories.values() for number in ids}
