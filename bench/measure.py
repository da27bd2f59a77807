"""Timing whole processes, with the memory of all their children."""

import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple

import psutil

SHARED = Path(os.environ.get("PLURIO_SHARED", Path(__file__).parent.parent.parent / "shared"))
PLURIO = str(Path(sys.executable).with_name("plurio"))

_judged: set[tuple[bytes, Path | None]] = set()


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: object, variables: Mapping[str, object] | None = None) -> Cost:
    environment = os.environ | {name: str(value) for name, value in (variables or {}).items()}
    peak, ended = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        family, turn = [process], 0
        while not ended.wait(0.05):
            with suppress(psutil.Error):
                if (turn := turn + 1) % 10 == 0:  # finding children is costly, and takes a core
                    family = [process, *process.children()]
                peak = max(peak, sum(member.memory_info().rss for member in family))

    os.sync()  # so that no run pays for what the one before it wrote
    started = time.perf_counter()
    process = psutil.Popen(
        list(map(str, command)), env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    (watcher := threading.Thread(target=watch)).start()
    errors = process.communicate()[1]
    seconds = time.perf_counter() - started
    ended.set()
    watcher.join()
    if process.returncode:
        sys.exit(f"{command} failed:\n{errors.decode()}")
    return Cost(seconds, peak / 1e6)


def summary(costs: Iterable[Cost]) -> Cost:
    """The median time and the highest memory."""
    seconds, megabytes = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), max(megabytes))


def tool(name: str, *arguments: object) -> list[object]:
    return [sys.executable, SHARED / name, *arguments]


def judge(export: Path, expected: Path | None = None) -> None:
    """Stops the benchmark unless the outside judge finds no fault. Equal bytes are judged once."""
    with export.open("rb") as file:
        key = file_digest(file, "sha1").digest(), expected
    if key not in _judged:
        command = tool("tools/check_export.py", export, *filter(None, [expected]))
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if result.returncode:
            sys.exit(f"{export} is wrong:\n{result.stdout}{result.stderr}")
        _judged.add(key)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
