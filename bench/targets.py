"""The speed targets, each beside its yardstick in the same run."""

import json
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lxml import etree

from tests.support import postgres
from tests.support.servers import free_port

from .inputs import PLURIO_OUTPUT, configure, write_dump, write_json, write_table
from .measure import PLURIO, SHARED, Cost, heading, judge, measure, row, summary, tool

PROBES = Path(__file__).with_name("probes.py")
MUSEUM = SHARED / "samples/museum.toml"


def verdict(work: str, measured: str, target: str, met: bool) -> None:
    row(work, measured, target, "yes" if met else "**no**")


class Targets:
    def __init__(self, folder: Path, repeat: int) -> None:
        self.folder, self.out, self.repeat = folder, folder / "out", range(repeat)

    def museum(self, events: int, change: int = 0) -> Path:
        path = self.folder / f"museum-{events}-{change}.db"
        if not path.exists():
            measure(*tool("tools/make_museum.py", events, path, "--change", change))
        return path

    def run(
        self, sample: Path, expected: Path | None, keep: bool = False, **variables: object
    ) -> Cost:
        if not keep:
            shutil.rmtree(self.out, ignore_errors=True)
        cost = measure(PLURIO, "run", "-c", sample, variables=variables | {"OUT": self.out})
        judge(self.out / "plurio.xml", expected)
        return cost

    def night(self, database: Path, keep: bool = False, connection: str = "") -> Cost:
        expected = database.with_suffix(".expected.jsonl")
        return self.run(MUSEUM, expected, keep, MUSEUM_DB=connection or database)

    def all(self, million: bool) -> None:
        heading("Work", "Measured", "Target", "Met")
        first = self.nights()
        if million:
            cost = self.night(self.museum(1_000_000))
            times = cost.seconds / first.seconds
            verdict(
                "1,000,000 events, once",
                f"{cost.seconds:.0f} s: {times:.1f} times 100,000",
                "12 times",
                times <= 12,
            )
            verdict(
                "Memory at 1,000,000", f"{cost.megabytes:.0f} MB", "400 MB", cost.megabytes <= 400
            )
        self.over_odbc(first)
        self.from_json()
        self.small()
        self.wiki()
        self.dump()
        self.embedded()

    def nights(self) -> Cost:
        today, tomorrow = self.museum(100_000), self.museum(100_000, change=1)
        script = tool("tools/baseline.py", today, self.folder / "baseline.xml")
        rounds = [
            (measure(*script), self.night(today), self.night(tomorrow, keep=True))
            for _ in self.repeat
        ]
        baseline, first, second = map(summary, zip(*rounds, strict=True))
        row(
            "baseline.py, 100,000 events",
            f"{baseline.seconds:.1f} s, {baseline.megabytes:.0f} MB",
            "",
            "",
        )
        for work, cost, goal in (
            ("100,000 events, empty store", first, 2),
            ("The next night", second, 3),
        ):
            times = baseline.seconds / cost.seconds
            verdict(
                work,
                f"{cost.seconds:.1f} s: {times:.2f} times as fast",
                f"{goal} times",
                times >= goal,
            )
        peak = max(first.megabytes, second.megabytes)
        verdict("Memory at 100,000", f"{peak:.0f} MB", "200 MB", peak <= 200)
        return first

    def over_odbc(self, from_sqlite: Cost) -> None:
        with postgres.cluster() as connection:
            postgres.copy_from_sqlite(connection, database := self.museum(100_000))
            cost = summary(self.night(database, connection=connection) for _ in self.repeat)
        times = cost.seconds / from_sqlite.seconds
        measured = f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB: {times:.2f} times SQLite"
        verdict("100,000 over ODBC from PostgreSQL", measured, "1.5 times", times <= 1.5)

    def from_json(self) -> None:
        seconds = []
        for write, name in ((write_table, "events.csv"), (write_json, "events.json")):
            source = write(self.folder / name, 100_000)
            config = configure(self.folder, source, {"plurio": PLURIO_OUTPUT})
            seconds.append(summary(self.run(config, None) for _ in self.repeat).seconds)
            assert (self.out / "plurio.xml").read_bytes().count(b"<event>") == 100_000
        from_csv, from_json = seconds
        times = from_json / from_csv
        measured = f"{from_json:.1f} s: {times:.2f} times CSV"
        verdict("100,000 from JSON", measured, "1.5 times", times <= 1.5)

    def small(self) -> None:
        seconds = summary(self.night(self.museum(100)) for _ in range(9)).seconds
        verdict("100 events", f"{seconds:.2f} s", "0.5 s", seconds < 0.5)
        seconds = summary(measure(PLURIO, "--help") for _ in range(9)).seconds
        verdict("`plurio --help`", f"{seconds:.2f} s", "0.15 s", seconds < 0.15)

    def count(self, prefix: str) -> int:
        names = etree.parse(self.out / "plurio.xml").xpath("//event/name/text()")
        return len({name for name in names if name.startswith(prefix)})

    def wiki(self) -> None:
        costs = []
        with standin("--bulk", 10_000, "--latency-ms", 50, "--workers", 8) as address:
            for _ in self.repeat:
                expected = SHARED / "samples/wiki.expected.jsonl"
                costs.append(
                    self.run(
                        SHARED / "samples/wiki.toml", expected, WIKI_API=f"{address}/w/api.php"
                    )
                )
                assert self.count("Bulk") == 10_000
            requests = fetch(f"{address}/stats")["requests"] / len(costs)
        seconds = summary(costs).seconds
        measured = f"{seconds:.1f} s, {requests:.0f} requests"
        verdict(
            "10,000 wiki events, 50 ms latency",
            measured,
            "6 s, 350 requests",
            seconds < 6 and requests < 350,
        )

    def dump(self) -> None:
        events = write_dump(path := self.folder / "dump.xml", 200)
        rounds = []
        for _ in self.repeat:
            ours = self.run(SHARED / "samples/dump.toml", None, WIKI_DUMP=path)
            assert self.count("Page") == events
            rounds.append((ours, measure(sys.executable, PROBES, "bare_dump", path)))
        ours, bare = map(summary, zip(*rounds, strict=True))
        work = f"A {path.stat().st_size / 1e6:.0f} MB dump, 5% event pages"
        measured = f"{ours.seconds:.1f} s, {ours.megabytes:.0f} MB"
        verdict(
            work,
            measured,
            f"the bare libraries: {bare.seconds:.1f} s",
            ours.seconds <= bare.seconds,
        )

    def embedded(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        database = self.museum(100_000)
        variables = {"OUT": str(self.out), "MUSEUM_DB": str(database)}
        printed = subprocess.check_output(
            [sys.executable, PROBES, "embedded", MUSEUM], env=variables
        )
        judge(self.out / "plurio.xml", database.with_suffix(".expected.jsonl"))
        wait, held = map(float, printed.split())
        verdict(
            "Longest hold of the host's event loop", f"{held * 1000:.0f} ms", "100 ms", held <= 0.1
        )
        verdict("Slowest `cancel`", f"{wait:.2f} s", "2 s", wait <= 2)


def fetch(url: str) -> dict[str, int]:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return json.load(response)


@contextmanager
def server(command: list[object], probe: str) -> Iterator[str]:
    """Runs a command that takes --port, until the block ends."""
    address = f"http://127.0.0.1:{(port := free_port())}"
    with subprocess.Popen(
        [*map(str, command), "--port", str(port)], stdout=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                try:
                    fetch(address + probe)
                    break
                except OSError:
                    time.sleep(0.1)
            yield address
        finally:
            process.terminate()


def standin(*options: object):
    return server([sys.executable, "-m", "tests.support.wiki", *options], "/stats")
