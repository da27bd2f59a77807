"""`plurio validate` and `plurio listings`."""

from contextlib import aclosing
from itertools import islice
from pathlib import Path

from ..config import Config
from ..model import NO_CONTACT, sentence
from ..model.values import fold
from ..outputs.plurio.faults import faults
from ..outputs.plurio.schema import OWN_SCHEMA, load_schema
from .shell import print_json, print_table, say

MOST_FAULTS = 50


def validate(file: Path, schema: Path | None) -> int:
    found = faults(file, load_schema(schema or OWN_SCHEMA))
    shown = list(islice(found, MOST_FAULTS))
    for fault in shown:
        say(fault)
    if not shown:
        say(f"{file} is valid.", style="green")
        return 0
    count = len(shown) + sum(1 for _ in found)
    say(f"{file} is not valid: {count:,} fault{'s' * (count > 1)}.", style="red")
    if not schema:
        say("For another program's export, give the official schema with --schema.", style="dim")
    return 1


async def listings(config: Config, words: tuple[str, ...], as_json: bool) -> int:
    from ..outputs.contract import Setup
    from ..outputs.plurio.output import first_plurio_output
    from ..run.plan import local_now
    from ..store.access import opened
    from ..support.http import Http

    name, settings = first_plurio_output(config.outputs)
    async with (
        aclosing(Http(agent=config.user_agent or "")) as http,
        opened(config.store, scratch=True) as store,
    ):
        setup = Setup(
            name=name,
            language=config.language,
            zone=config.timezone,
            publisher=config.publisher,
            contact=NO_CONTACT,
            now=local_now(config),
            offline=False,
            http=http,
            store=store,
            tell=lambda _: None,
        )
        loaded = await settings.listings(setup)
    for note in setup.notes:
        say(config.scrub(sentence(note)), style="yellow", stderr=True)
    rows = [
        ("localisation", e.id, f"{e.country}-{e.postcode} {e.city}") for e in loaded.localisations
    ]
    rows += [
        ("category", str(n), " | ".join(names)) for n, names in (loaded.categories or {}).items()
    ]
    wanted = fold(" ".join(words)).split()
    rows = [row for row in rows if all(w == row[1].lower() or w in fold(row[2]) for w in wanted)]
    headings = ("listing", "id", "name")
    if as_json:
        print_json([dict(zip(headings, row, strict=True)) for row in rows])
    else:
        print_table(headings, rows)
    return 0
