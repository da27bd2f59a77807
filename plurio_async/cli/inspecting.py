"""`plurio status`, `explain`, `sql` and `reset`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import Any

import click
import msgspec

from ..config import Config
from ..errors import ConfigError, suggest
from ..report.explain import explanation
from ..report.findings import count_source
from ..report.results import SourceReport
from ..run.plan import local_now
from ..run.reading import all_sources
from ..sources.downloads import forget_sources
from ..store import history, last_delivery, postings, views
from ..store.db import (
    check_unchanged,
    locked,
    on_the_wall,
    open_for_reading,
    open_for_writing,
    store_errors,
)
from ..store.published import Snapshot
from ..support.sqlite import Db
from .shell import print_json, print_table, say

_MOST_ROWS = 30


@contextmanager
def _reading(config: Config) -> Iterator[Db]:
    with store_errors(config.store), closing(open_for_reading(config.store)) as db:
        yield db
        check_unchanged(db)


def _known(name: str, sources: list[str]) -> str:
    if name not in sources:
        raise ConfigError(f'There is no source "{name}". {suggest(name, sources)}')
    return name


def status(config: Config, now: datetime | None, as_json: bool) -> int:
    moment = local_now(config, now)
    with _reading(config) as db:
        snapshot = Snapshot(db, all_sources(db, config), moment, config.aliases.places)
        reports = [SourceReport(name) for name in snapshot.sources]
        for report in reports:
            count_source(report, snapshot, moment)
        names = ("name", "upcoming", "ended", "unpublished", "omitted", "fetched_at", "stale_hours")
        outputs = {name: last_delivery.last_export(db, name) for name in config.outputs}
        tables: dict[str, list[dict[str, Any]]] = {
            "sources": [{name: getattr(report, name) for name in names} for report in reports],
            "outputs": [
                {"name": n, "exported": c, "published_at": at} for n, (at, c) in outputs.items()
            ],
            "postings": [
                _posting(one)
                for name in config.outputs
                for one in postings.upcoming(db, name, on_the_wall(moment))
            ],
            "runs": views.recent_runs(db, 10),
        }
    if as_json:
        print_json(tables)
        return 0
    for title, rows in tables.items():
        if rows:
            say(title.capitalize(), style="bold underline")
            print_table(list(rows[0]), [list(row.values()) for row in rows[:_MOST_ROWS]])
            if more := len(rows[_MOST_ROWS:]):
                say(f"… and {more:,} more; `plurio status --json` lists them all", style="dim")
            say()
    return 0


def _posting(one: postings.Posted) -> dict[str, Any]:
    about = {"output": one.output, "source": one.source, "id": one.record, "title": one.title}
    return about | {"day": one.day, "state": postings.STATES[one.state], "link": one.link}


def explain(config: Config, source: str, key: str, now: datetime | None, as_json: bool) -> int:
    with _reading(config) as db:
        sources = all_sources(db, config)
        found = explanation(
            db, config, sources, _known(source, sources), key, local_now(config, now)
        )
    if as_json:
        print_json(found)
        return 0
    say(f'{source} {key} "{found.title}"', style="bold")
    say(found.verdict)
    sections: dict[str, Any] = {f"Raw row {n}": row for n, row in enumerate(found.raw, 1)}
    sections |= {f"Raw row of {name}": row for name, row in found.referred.items()}
    sections["Corrections"] = found.corrections
    sections |= {"Read as": found.normalised, "Notes": found.notes, "Outputs": found.outputs}
    sections["On portals"] = found.postings
    for title, lines in sections.items():
        if lines:
            say()
            say(title, style="bold")
        for name, value in lines.items() if isinstance(lines, dict) else (("", n) for n in lines):
            text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
            say((name and f"{name}: ", "cyan"), text, indent=2)
    return 0


def sql(config: Config, query: str, now: datetime | None, as_json: bool) -> int:
    with _reading(config) as db:
        views.create_views(db, local_now(config, now))
        rows = views.query(db, query)
        headings = next(rows)
        if as_json:
            print_json([dict(zip(headings, row, strict=True)) for row in rows])
        else:
            print_table(headings, rows)
    return 0


def reset(config: Config, sources: tuple[str, ...], hard: bool, yes: bool) -> int:
    with _reading(config) as db:
        known = all_sources(db, config)
    names = [_known(name, known) for name in sources] or known
    question = f"Erase all records of {', '.join(names)}?"
    try:
        if hard and not yes:
            click.confirm(question, abort=True, err=True)
    except click.Abort:
        say("Nothing was reset.", stderr=True)
        return 1
    with (
        locked(config.store),
        store_errors(config.store),
        closing(open_for_writing(config.store)) as db,
    ):
        count = history.reset(db, names, hard, local_now(config))
        forget_sources(config.store, keep=set(known) - set(names))
    say(
        f"{count:,} records {'erased' if hard else 'marked as deleted'}. "
        f"Files stay until the next run."
    )
    return 0
