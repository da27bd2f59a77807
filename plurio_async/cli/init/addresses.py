"""Which columns give a place's name and address."""

from .columns import MOST, SampledColumn
from .evidence import bears_out
from .match import Match
from .names import has_idea, only_ideas

_WITH_POSTCODE = r"\b\d{4,5},? +[^\W\d]{2}|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b|\b[A-Z]{2},? \d{5}\b"
_A_STREET = (
    r"(?i)^\d+\w?,? \w|\w\.? \d+ ?\w?$|str(a(ss|ß)e|\.|eet)|(weg|platz|allee|gasse|damm|ufer)\b"
    r"|\b(rue|avenue|boulevard|bd|place|all[ée]es?|chemin|quai|route|impasse|road|lane|square)\b"
)
_A_VENUE = r"(?i)(halle|haus|saal|hof|zentrum|platz|park)\b|museum|kirche|theater|schule|othek"
PARTS = ("street", "number", "postcode", "city", "country", "address")
POSITION = ("latitude", "longitude", "coordinates")


def match_address(match: Match, prefix: str) -> None:
    """`prefix` is "place_" where the event's own row has the address."""
    match.claim("postcode", prefix)
    match.claim("city", prefix)
    match.claim("country", prefix)
    _match_town_called_ort(match, prefix)
    _match_street(match, prefix)
    if street := match.column(f"{prefix}street"):
        _match_number(match, prefix, street)
    match.claim("latitude", prefix)
    match.claim("longitude", prefix)
    if not (match.has(f"{prefix}latitude") and match.has(f"{prefix}longitude")):
        for name in ("latitude", "longitude"):
            match.doubt(prefix + name, "it needs its other half")
        match.claim("coordinates", prefix)


def _match_number(match: Match, prefix: str, street: SampledColumn) -> None:
    """A bare "Nr" is the house's if it stands beside a street that has none."""
    match.claim("number", prefix)
    at = match.columns.index(street)
    for column in match.columns[max(at - 1, 0) : at + 2]:
        is_bare = column.words in (("numero",), ("no",), ("n",), ("nr",), ("nummer",), ("number",))
        fits = bears_out(column, "number") and street.matching(r"^\d|\d\w?$") < 1 - MOST
        if is_bare and fits and column in match.unclaimed():
            match.lines.setdefault(f"{prefix}number", [column])


def _match_town_called_ort(match: Match, prefix: str) -> None:
    """Beside a postcode, a street or another name for the place, "Ort" is the town."""
    if match.has(f"{prefix}city"):
        return
    for column in match.unclaimed():
        words = column.words
        if not (words[-1:] == ("ort",) and bears_out(column, "city")):
            continue
        if column.matching(_A_VENUE) > 0.25:
            continue
        is_bare = not has_idea(words, "event") and only_ideas(words, "place", "address")
        venues = [c for c in match.borne_out("place") if c is not column]
        beside = match.has(f"{prefix}postcode") or match.borne_out("street")
        if is_bare and (beside or any(not has_idea(c.words, "room") for c in venues)):
            match.lines[f"{prefix}city"] = [column]
            return


def _match_street(match: Match, prefix: str) -> None:
    """The values say whether a column holds the street alone, or the whole address."""
    found = list(dict.fromkeys(match.borne_out("street") + match.borne_out("address")))
    if not found:
        return
    best = max(found, key=lambda column: round(column.matching(_A_STREET) * column.filled, 1))
    has_town = match.has(f"{prefix}city") or match.has(f"{prefix}postcode")
    is_street = has_town or has_idea(best.words, "street")
    field = "street" if is_street and not is_whole_address(best, 0.3) else "address"
    match.lines[prefix + field] = [best]


def is_whole_address(column: SampledColumn, share: float = MOST) -> bool:
    return column.matching(_WITH_POSTCODE) >= share


def _is_a_line_of_the_address(column: SampledColumn) -> bool:
    return has_idea(column.words, "address") and not has_idea(column.words, "name", "title")


def _mostly_repeats(one: SampledColumn, other: SampledColumn) -> bool:
    same = [a == b for a, b in zip(one.cells, other.cells, strict=False) if a and b]
    return len(same) / 2 <= sum(same) < len(same)


def _match_other_places(match: Match, place: SampledColumn, found: list[SampledColumn]) -> None:
    """`found` are all the columns that could be the place, the most telling first."""
    has_address = any(match.has(f"place_{part}") for part in PARTS)
    is_a_bare_venue = has_idea(place.words, "venue") and not has_address
    for other in found:
        if other.cells == place.cells:
            continue
        if _mostly_repeats(other, place):
            match.questions.append(f"{other.name} differs from {place.name} in some rows.")
        elif is_a_bare_venue and other.words == ("location",):  # its town or its address
            match.lines["place_address"] = [other]
    if found[0] is not place and has_idea(found[0].words, "venue"):
        match.lines["place"].insert(0, found[0])  # few rows name one, but it says more


def match_own_place(match: Match) -> None:
    """Of an event whose row describes its place."""
    match_address(match, "place_")
    found = [c for c in match.borne_out("place") if not _is_a_line_of_the_address(c)]
    fullest = max((column.filled for column in found), default=0)
    match.claim("place", fits=lambda column: column in found and column.filled >= fullest / 2)
    place = match.column("place")
    if place and place in found:
        has_address = match.has("place_street") or match.has("place_address")
        if not has_address and is_whole_address(place, 0.5):
            match.lines["place_address"] = match.lines.pop("place")
        else:
            _match_other_places(match, place, found)
    if not any(map(match.has, ("place", "place_street", "place_address", "place_city"))):
        for name in POSITION:
            match.doubt(f"place_{name}", "coordinates alone make no place")
