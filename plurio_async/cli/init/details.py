"""What a table that refers to the events adds to them: dates, translations, prices and so on."""

from collections import defaultdict

from ...model.values import as_text, key_of
from ...pipes.flags import means_no
from .columns import SampledColumn
from .dates import is_times, match_dates, read_column
from .evidence import bears_out
from .joins import Widened
from .match import Match
from .names import has_idea, only_ideas, same_word, words_of
from .texts import match_markup
from .withheld import match_withheld

_OF_A_DATE = ("status", "cancelled", "price", "ticket_url", "online_url", "all_day")


def match_detail(wide: Widened, events: Match, key: SampledColumn) -> bool:
    """Whether it adds anything. Its name must say what its rows are: bookings have dates too."""
    match = wide.match
    own = words_of(events.table.name)
    name = tuple(w for w in words_of(wide.table.name) if not any(same_word(w, o) for o in own))
    match.columns.remove(key)
    match_withheld(match)
    if not (_match_hours(match, events, key) or _match_translations(match, events)):
        _match_by_name(wide, name)
    if not match.has("start"):
        _keep_only_lists(match, name)
    own_order = [column for column in match.named("order") if column not in wide.added]
    wide.order = own_order[0].name if own_order else ""
    return bool(match.lines)


def _match_by_name(wide: Widened, name: tuple[str, ...]) -> None:
    match = wide.match
    if has_idea(name, "price") or (has_idea(name, "ticket") and has_idea(name, "type")):
        _match_prices(match)
    elif has_idea(name, "picture"):
        links = [c for c in match.unclaimed() if bears_out(c, "pictures")]
        match.lines |= {"pictures": links[:1]} if links else {}
    elif has_idea(name, "category", "tag") and not match.borne_out("categories"):
        names = match.borne_out("name")
        match.lines |= {"categories": names[:1]} if names else {}
    elif not _match_dates(match, name):
        match.claim("categories", fits=lambda column: column in wide.added)


def _keep_only_lists(match: Match, name: tuple[str, ...]) -> None:
    """What is said of a row that is no date must not be taken for the event's."""
    match.lines.pop("status", None)
    if flag := match.lines.pop("published", None):
        public = [text for text in dict.fromkeys(flag[0].texts) if not means_no(text, "published")]
        match.kept_rows[flag[0]] = [*public] or [""]
    says_what = only_ideas(name, "place", "room", "organiser", "performer", "person", "dates")
    for field in () if says_what else ("place", "meeting_point", "organisers"):
        match.lines.pop(field, None)


def _match_dates(match: Match, name: tuple[str, ...]) -> bool:
    if not only_ideas(name, "dates", "date", "time"):
        return False
    match_dates(match)
    for field in _OF_A_DATE if match.has("start") else ():
        match.claim(field)
    if match.has("start"):
        match.claim("place")
    return match.has("start")


def _match_translations(match: Match, events: Match) -> bool:
    languages = match.borne_out("language")
    if not languages:
        return False
    for field in ("title", "subtitle", "description"):
        match.claim(field)
    texts = {f: match.lines[f] for f in ("title", "subtitle", "description") if f in match.lines}
    if texts:
        match.lines |= {"language": languages[:1]}
        match_markup(events, texts.get("description", []))
    return bool(texts)


def _match_prices(match: Match) -> None:
    if amounts := match.borne_out("amount"):
        match.lines["price"] = amounts[:1]
        match.claim("price_label")


def _match_hours(match: Match, events: Match, key: SampledColumn) -> bool:
    weekdays = [c for c in match.named("weekday") if c.matching(r"^([0-7]|[^\W\d]+\.?)$") == 1]
    opens, closes = ([c for c in match.named(f) if is_times(c)] for f in ("opens", "closes"))
    has_dates = any(read_column(column, None).count for column in match.named("start"))
    if has_dates or not (weekdays and opens):
        return False
    match.lines |= {"weekday": weekdays[:1], "opens": opens[:1]}
    match.lines |= {"closes": closes[:1]} if closes else {}
    if weekdays[0].matching(r"^\d$"):
        fitting = _numbers_of_monday(weekdays[0], key, events)
        match.settings["monday"] = fitting[0] if fitting else 1
        if len(fitting) != 1:
            match.is_a_guess = True
            match.questions.append("The data does not show which number is Monday. Set `monday`.")
    return True


def _numbers_of_monday(weekday: SampledColumn, key: SampledColumn, events: Match) -> list[int]:
    """Those under which every period begins and ends on a day that has hours."""
    if has_idea(weekday.words, "form"):  # "iso_weekday"
        return [1]
    open_days = defaultdict(set)
    for event, number in zip(key.cells, weekday.cells, strict=True):
        if as_text(number).isdecimal():
            open_days[key_of(event)].add(int(as_text(number)))
    bounds = [
        (key_of(event), start.day.weekday())
        for column in filter(None, map(events.column, ("start", "end")))
        for event, row in zip(
            events.lines["id"][0].cells, read_column(column, events.month_first).rows, strict=True
        )
        for start, _ in row
        if start.day and key_of(event) in open_days
    ]
    possible = [1, 2] if "7" in weekday.keys else [1, 0] if "0" in weekday.keys else [1, 0, 2]
    return [
        monday
        for monday in possible
        if all(day in {(n - monday) % 7 for n in open_days[event]} for event, day in bounds)
    ]
