"""Trying a configuration on a temporary store, so that nothing is published or sent."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..config import Config
from ..errors import StoreError
from ..model.values import excerpt
from ..report.explain import Explanation, explanation
from ..report.results import Report
from ..store.db import check_format, open_for_reading
from ..store.published import Snapshot
from ..support.threads import Threads

_JUDGED = 1000
"""Events of a source that are looked at for signs of a wrong mapping."""


class Verdict(NamedTuple):
    subject: str
    problem: str = ""
    remedy: str = ""
    detail: str = ""


def redirected(config: Config, folder: Path) -> Config:
    """The same configuration, writing only into `folder` and mailing nobody."""
    outputs = {
        name: output.for_a_trial(folder / f"output-{name}", config.store)
        for name, output in config.outputs.items()
    }
    return replace(config, store=folder / "store", mail=None, outputs=outputs)


def verdicts(config: Config, report: Report) -> Iterator[Verdict]:
    try:
        check_format(config.store)
        problem = report.error or _unwritable(config.store)
    except StoreError as error:
        problem = str(error)
    yield Verdict(
        "store", problem, "Set `store` to a file that this user can write.", str(config.store)
    )
    for source in report.sources:
        keys = config.sources[source.name].locating_keys
        problem = source.error or ""
        remedy = f"Check {keys} and the fields of [sources.{source.name}]."
        if not problem and source.omitted and not source.upcoming:
            problem, remedy = (
                "every event is left out",
                "See the causes above, and check the fields.",
            )
        detail = f"{source.rows:,} rows, {source.upcoming:,} upcoming events"
        yield Verdict(f"source {source.name}", problem, remedy, detail)
    for output in report.outputs:
        path = config.outputs[output.name].written()
        problem = output.error or (_unwritable(path) if path else "")
        detail = "not tried" if output.status == "skipped" else f"{output.exported:,} events"
        yield Verdict(f"output {output.name}", problem, f"Check [outputs.{output.name}].", detail)


def _unwritable(path: Path) -> str:
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    fine = folder.is_dir() and os.access(folder, os.W_OK) and not path.is_dir()
    return "" if fine else f"{path} cannot be written"


async def mail_verdict(config: Config) -> Verdict:
    from ..report.mail import MailError, connected

    assert config.mail
    try:
        with Threads() as threads:
            async with connected(config.mail, threads):
                return Verdict("mail", detail="logged in" if config.mail.user else "connected")
    except MailError as error:
        remedy = "Check host, port and the login. A login needs TLS with a trusted certificate."
        return Verdict("mail", config.scrub(str(error)), remedy)


def first_events(
    config: Config, now: datetime, count: int = 3
) -> Iterator[tuple[str, Explanation]]:
    sources = list(config.sources)
    for source in sources:
        with closing(open_for_reading(config.store)) as db:
            keys = [event.key for event in islice(Snapshot(db, sources, now).events(source), count)]
            yield from (
                (f"{source} {key}", explanation(db, config, sources, source, key, now))
                for key in keys
            )


def doubts(config: Config, now: datetime) -> Iterator[str]:
    """What is valid, but looks as if a field named the wrong column."""
    sources = list(config.sources)
    for source in sources:
        titles: Counter[str] = Counter()
        amounts: Counter[float] = Counter()
        with closing(open_for_reading(config.store)) as db:
            for event in islice(Snapshot(db, sources, now).events(source), _JUDGED):
                titles[event.title] += 1
                amounts.update(price.amount for price in event.prices)
        for title, count in titles.most_common(1):
            if count >= max(4, 0.8 * titles.total()):
                yield (
                    f"source {source}: {count} of {titles.total()} events are called "
                    f'"{excerpt(title)}". Check that `title` names the right column.'
                )
        if amounts[1] and amounts.total() > 1 and amounts.keys() <= {0, 1}:
            yield (
                f"source {source}: every price is 0 or 1 €. If that column says yes or no, "
                "map it as `free`, not as `price`."
            )
