"""The lines of a draft. Whatever the data holds stays text in them."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from ...model.values import printable
from ...pipes.contacts import quotable
from ...pipes.fields import FIELDS
from .columns import SampledColumn
from .match import Match, Setting
from .proposal import Proposal
from .region import Region

_MOST_UNUSED = 60
_ORDER = {name: position for position, name in enumerate(["language", *FIELDS["events"]])}


def toml_value(value: Setting, expands: bool = False) -> str:
    """Unless it `expands`, "${" in it names no environment variable."""
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{toml_key(k)} = {toml_value(v)}' for k, v in value.items())} }}"
    if not isinstance(value, str):
        return json.dumps(value)
    return _string(value if expands else value.replace("${", "$${"))


def _string(text: str) -> str:
    if re.search(r'["\\]', text) and "'" not in text and text.isprintable():
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def comment(text: str) -> str:
    return f"# {printable(text)}"


def proposed(key: str, proposal: Proposal) -> str:
    line = f"{key} = {toml_value(proposal.value)}  # {proposal.why}"
    return line if proposal.is_sure else comment(line)


def head(region: Region) -> Iterator[str]:
    yield "# Drafted from a look at the data. Lines that start with # are guesses or options."
    yield "# `plurio check` shows what this would publish."
    yield proposed("timezone", region.timezone)
    yield proposed("language", region.language)
    yield proposed("country", region.country)
    yield from ('store = "private/plurio.db"', "", "[publisher]")
    yield from ('# name = "Our museum"', '# email = "info@example.org"', "")


def samples(column: SampledColumn, is_published: bool = False) -> str:
    if column.is_secret or (column.is_personal and not is_published):
        return "not shown"
    texts = list(dict.fromkeys(" ".join(quotable(text).split()) for text in column.texts[:50]))
    shown = (text if len(text) <= 28 else f"{text[:27]}…" for text in texts[:3])
    return printable(" | ".join(shown)) or "empty so far"


def section(prefix: str, match: Match, keys: Collection[str]) -> Iterator[str]:
    """`keys` are those that this type of source takes there."""
    yield ""
    lines = _section(prefix, match, keys)
    yield from (f"# {line}".strip() for line in lines) if match.is_a_guess else lines


def _section(prefix: str, match: Match, keys: Collection[str]) -> Iterator[str]:
    yield f"[{prefix}]"
    yield from map(comment, [*match.remarks, *match.questions])
    settings: dict[str, Setting] = {**match.table.locator, **match.settings}
    settings |= {key: [*values] for key, values in match.table.event_keys.items()}
    if match.kept_rows:
        settings["only"] = {column.name: kept for column, kept in match.kept_rows.items()}
    yield from (f"{key} = {toml_value(value)}" for key, value in settings.items() if key in keys)
    if not (match.lines or match.guesses):
        return
    yield from ("", f"[{prefix}.fields]")
    for name in sorted(match.lines, key=lambda n: _ORDER.get(n.partition(".")[0], len(_ORDER))):
        first, *others = columns = match.lines[name]
        value: Setting = [column.name for column in columns] if others else first.name
        yield f"{name} = {toml_value(value)}  # {samples(first, is_published=True)}"
    used = match.used()
    guesses = [guess for guess in match.guesses if guess.column not in used]
    for name, column, why in guesses:
        told = ": ".join(filter(None, (why, samples(column))))
        yield comment(f"{name} = {toml_value(column.name)}  # {told}")
    guessed = {guess.column for guess in guesses}
    rest = [column for column in match.columns if column not in used and column not in guessed]
    for column in rest[:_MOST_UNUSED]:
        yield comment(f"? = {toml_value(column.name)}  # {samples(column)}")
    if rest[_MOST_UNUSED:]:
        yield comment(f"There are {len(rest) - _MOST_UNUSED} more columns.")


def outputs(localisations: Path | None) -> Iterator[str]:
    for name, file in (
        ("html", "agenda.html"),
        ("ical", "agenda.ics"),
        ("jsonld", "events.jsonld"),
    ):
        yield from ("", f"[outputs.{name}]", f'path = "out/{file}"')
    yield ""
    if not localisations:
        yield "# The plurio.net file needs the portal's listing of towns."
    off = "" if localisations else "# "
    yield from (f"{off}[outputs.plurio]", f'{off}path = "out/plurio.xml"')
    listing = str(localisations.absolute()) if localisations else "localisations.xml"
    yield f"{off}localisations = {toml_value(listing)}"
    yield '# common_place = { name = "Our museum", plurio_id = 1001 }  # for events with no address'
    yield "# category_ids = { workshop = [449] }"
