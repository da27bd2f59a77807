"""Every other feature, on a small and on a ten times larger input."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tests.support.site import ALL_OUTPUTS
from tests.support.smtp import mail_server

from . import inputs
from .inputs import PLURIO_OUTPUT, configure
from .measure import PLURIO, heading, judge, measure, row
from .targets import PROBES, fetch, server

SIZES = (2_000, 20_000)
Timing = tuple[str, float, float | None]
"""The work, and its seconds through the command and through the API."""


def both_ways(work: str, config: Path, count: int | None, keep_store: bool = False) -> Timing:
    seconds = []
    for command in ([PLURIO, "run", "-c", config], [sys.executable, PROBES, "harvest", config]):
        if not keep_store:
            shutil.rmtree(config.with_name("out"), ignore_errors=True)
        seconds.append(measure(*command).seconds)
        if count is not None:
            judge(export := config.with_name("out") / "plurio.xml")
            assert export.read_bytes().count(b"<event>") == count
    return work, seconds[0], seconds[1]


def timings(folder: Path, count: int) -> Iterator[Timing]:
    folder.mkdir()
    sources: dict[str, Callable[[], Any]] = {
        f"SQL, {shape}": partial(inputs.write_sql, folder / f"{n}.db", shape, count)
        for n, shape in enumerate(inputs.SHAPES)
    }
    sources |= {
        name: partial(inputs.write_table, folder / f"a.{name}", count) for name in ("csv", "xlsx")
    }
    sources["iCalendar source"] = partial(inputs.write_calendar, folder / "a.ics", count)
    sources["JSON source"] = partial(inputs.write_json, folder / "a.json", count)
    sources["XML source"] = partial(inputs.write_xml, folder / "a.xml", count)
    sources["schema.org source"] = partial(inputs.write_schema_org, folder / "a.jsonld", count)
    made = {work: write() for work, write in sources.items()}
    for work, source in made.items():
        yield both_ways(work, configure(folder, source, {"plurio": PLURIO_OUTPUT}), count)
    for name, output in ALL_OUTPUTS.items():
        for shape in ("plain", "many recurrences"):
            yield both_ways(
                f"{name} output, {shape}",
                configure(folder, made[f"SQL, {shape}"], {name: output}),
                None,
            )
    yield duplicates(folder, count)
    yield from commands(folder, made["SQL, plain"], count)


def duplicates(folder: Path, count: int) -> Timing:
    """Two sources have the same events, all with one title and one start."""
    rows = (f"{n},Nuit des musées,2099-05-10 18:00,Museum {n}\n" for n in range(count // 2))
    (folder / "night.csv").write_text("id,title,start,place\n" + "".join(rows), encoding="utf-8")
    fields = {name: name for name in ("id", "title", "start", "place")}
    source = {"type": "table", "path": "night.csv", "events": {"fields": fields}}
    both = {"one": source, "other": source}
    config = configure(folder, source, {"ical": ALL_OUTPUTS["ical"]}, sources=both)
    return both_ways("two sources, every event in both", config, None)


def commands(folder: Path, source: Any, count: int) -> Iterator[Timing]:
    config = configure(folder, source, ALL_OUTPUTS | {"plurio": PLURIO_OUTPUT})
    yield both_ways("all five outputs", config, count)
    yield both_ways("all five outputs, with nothing changed", config, count, keep_store=True)
    yield "`validate`", measure(PLURIO, "validate", folder / "out/plurio.xml").seconds, None
    for command in (["status"], ["explain", "s", count - 1], ["check"], ["run", "--offline"]):
        name = " ".join(map(str, command[:1] if command[0] == "explain" else command))
        yield f"`{name}`", measure(PLURIO, *command, "-c", config).seconds, None
    by_sql = measure(PLURIO, "sql", "SELECT id, title, place FROM events", "-c", config).seconds
    yield "`sql` and `events()`", by_sql, measure(sys.executable, PROBES, "iterate", config).seconds
    with server([PLURIO, "serve", "-c", config], "/health") as address:
        for page, after in (("first", 0), ("last", 10**17)):
            started = time.perf_counter()
            fetch(f"{address}/rpde?afterChangeNumber={after}")
            yield f"the feed's {page} page", time.perf_counter() - started, None
    if shutil.which("chromium"):
        yield from in_a_browser(folder / "out/agenda.html")
    site = SimpleNamespace(settings={})
    source["events"]["fields"]["start"] = "title"
    with mail_server(site) as inbox:
        yield both_ways(
            "mail, every event left out", configure(folder, source, {}, **site.settings), None
        )
    assert len(inbox.messages) == 2


def in_a_browser(page_file: Path) -> Iterator[Timing]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def search() -> None:
            page.fill("#q", "hall 7")
            page.wait_for_selector("#clear")

        steps = {
            "the site: load": lambda: page.goto(page_file.as_uri()),
            "the site: first search": search,
        }
        for work, step in steps.items():
            started = time.perf_counter()
            step()
            yield work, time.perf_counter() - started, None


def features(folder: Path) -> None:
    small, large = ([*timings(folder / str(count), count)] for count in SIZES)
    heading("Work", *(f"{way}, {count:,}" for way in ("Command", "API") for count in SIZES))
    for (work, *few), (_, *many) in zip(small, large, strict=True):
        figures = (seconds for pair in zip(few, many, strict=True) for seconds in pair)
        row(
            work,
            *(
                "" if seconds is None else f"{seconds:.{2 if seconds > 0.1 else 3}f} s"
                for seconds in figures
            ),
        )
