"""What every command shares: the configuration, errors and exit codes, signals and the terminal."""

import asyncio
import io
import logging
import os
import signal
import sys
import traceback
from collections.abc import Coroutine, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
from rich.console import Console
from rich.text import Text

from ..config import Config, load_config
from ..errors import ConfigError, describe
from ..model.values import as_text, printable
from ..support.secrets import Secret, passwords_in, scrub

STATUS_STYLES = {"published": "green", "done": "green", "held": "yellow", "failed": "red"}


def execute(module: str, function: str, arguments: dict[str, Any]) -> int:
    """Run a command, and return its exit code. No traceback shows without --debug."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    debug, config = arguments.pop("debug"), None
    if debug:
        logger = logging.getLogger("plurio_async")
        logger.setLevel(logging.DEBUG)
        logger.addHandler(logging.StreamHandler())
    try:
        if "path" in arguments:
            config = arguments["config"] = _load(arguments.pop("path"), function, arguments)
        result = getattr(import_module(f".{module}", __package__), function)(**arguments)
        code: int = asyncio.run(_until_signal(result)) if asyncio.iscoroutine(result) else result
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        text = "".join(traceback.format_exception(error)) if debug else describe(error)
        typed = passwords_in(Secret(arguments.get("source") or ""))
        text = scrub(text, [*typed, arguments.get("password") or ""])
        for line in (config.scrub(text) if config else text).splitlines():
            say(line, style="red", stderr=True)
        return 2 if isinstance(error, ConfigError) else 1
    return code


def _load(file: Path, command: str, arguments: dict[str, Any]) -> Config:
    try:
        return load_config(file)
    except Exception as error:
        if command == "run":
            refused = import_module(".running", __package__).run_refused
            asyncio.run(refused(file, error, arguments["dry_run"]))
        raise


async def _until_signal(command: Coroutine[Any, Any, int]) -> int:
    """Ctrl-C and SIGTERM cancel the command. The process ends even if a driver ignores that."""
    loop, task = asyncio.get_running_loop(), asyncio.ensure_future(command)

    def leave(number: int) -> None:
        say("Stopped. What was published stands.", stderr=True)
        sys.stdout.flush()
        os._exit(128 + number)

    def stop(number: int) -> None:
        if not task.cancelling():
            task.cancel()
            received.append(number)
            loop.call_later(1.6, leave, number)

    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # on Windows, asyncio handles Ctrl-C itself
            loop.add_signal_handler(number, stop, number)
    try:
        return await task
    finally:
        if received:
            leave(received[0])


def console(stderr: bool = False) -> Console:
    terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, force_terminal=terminal, soft_wrap=not terminal, highlight=False)


def say(
    *parts: str | tuple[str, str], style: str = "", stderr: bool = False, indent: int = 0
) -> None:
    """One line. Parts are text, or text and its style; none is read as markup or a control code."""
    pairs = [(part, "") if isinstance(part, str) else part for part in parts]
    text = Text.assemble(*((printable(words), own) for words, own in pairs), style=style)
    terminal = console(stderr)
    if not terminal.is_terminal:
        print(" " * indent + text.plain, file=terminal.file, flush=True)
        return
    for line in text.wrap(terminal, max(terminal.width - indent, 20)):
        terminal.print(Text(" " * indent) + line)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Without a terminal, tab-separated lines that are neither wrapped nor shortened."""
    cells = ([printable(as_text(value)) for value in row] for row in rows)
    if not sys.stdout.isatty():
        sys.stdout.writelines("\t".join(row) + "\n" for rows in ([headings], cells) for row in rows)
        return
    from rich.table import Column, Table

    columns = (Column(Text(printable(name)), overflow="fold") for name in headings)
    table = Table(*columns, box=None, header_style="bold", pad_edge=False)
    for row in cells:
        table.add_row(*(Text(cell, STATUS_STYLES.get(cell, "")) for cell in row))
    console().print(table)
