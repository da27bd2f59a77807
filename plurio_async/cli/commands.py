"""The commands and their options."""

import os
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from .. import __version__

_FILE = click.Path(dir_okay=False, path_type=Path)
_EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)


def _moment(_context: object, _parameter: object, value: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(value) if value else None
    except ValueError:
        raise click.BadParameter("expected a form like 2031-05-10 or 2031-05-10T04:00") from None


_config = click.option(
    "-c", "--config", "path", type=_FILE, default="config.toml", help="Default: config.toml."
)
_now = click.option("--now", callback=_moment, metavar="DATETIME", help="Act as of this moment.")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
_debug = click.option("--debug", is_flag=True, help="Show details and tracebacks.")


def _call(module: str, function: str, arguments: dict[str, Any]) -> None:
    from .shell import execute

    sys.exit(execute(module, function, arguments))


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="plurio")
def main() -> None:
    """Harvest events, and publish them as plurio.net XML, iCalendar and schema.org.

    \b
    Examples:
      plurio init demo && cd demo && plurio run     try it on a made-up museum
      plurio init agenda --from events.xlsx         draft a configuration for your data
      plurio check                                  try it without publishing
    """


@main.command()
@_config
@click.option("--only", multiple=True, metavar="SOURCE", help="Fetch only this source.")
@click.option("--dry-run", is_flag=True, help="Report, but publish and mail nothing.")
@click.option("--force", is_flag=True, help="Publish what the shrink guard holds.")
@click.option("--offline", is_flag=True, help="Normalise the stored rows again; fetch nothing.")
@_now
@_json
@_debug
def run(**arguments: Any) -> None:
    """Fetch, publish and report: the whole nightly job.

    \b
    Examples:
      plurio run -c /etc/plurio/config.toml
      plurio run --only wiki --dry-run --json

    \b
    Exit codes:
      0  published; events may have been left out
      1  failed; nothing was replaced
      2  wrong usage or configuration
      3  partly published: a source or an output failed or was held
    """
    _call("running", "run", arguments)


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--from", "source", metavar="SOURCE", help="A file, a URL or an ODBC string.")
@click.option("--localisations", type=_EXISTING, help="The portal's listing, for the plurio file.")
@click.option("--encoding", help="Of a text file, if it is not recognised.")
@click.option(
    "--user", help="For a private wiki. The password is asked for, or is PLURIO_PASSWORD."
)
@_now
@_debug
def init(**arguments: Any) -> None:
    """Write a demo, or draft a configuration for your data.

    \b
    Examples:
      plurio init demo
      plurio init agenda --from museum.db --localisations localisations.xml
      plurio init agenda --from https://wiki.example.org/w/api.php
      plurio init agenda --from "Driver=FreeTDS;Server=db;Port=1433;UID=reader;PWD=…"
    """
    if arguments["user"]:
        given = os.environ.get("PLURIO_PASSWORD")
        arguments["password"] = given or click.prompt("Password", hide_input=True, err=True)
    _call("setting_up", "init", arguments)


@main.command()
@_config
@_now
@_debug
def check(**arguments: Any) -> None:
    """Try everything, and publish and send nothing.

    \b
    Example:
      plurio check -c config.toml
    """
    _call("setting_up", "check", arguments)


@main.command()
@click.argument("file", type=_EXISTING)
@click.option("--schema", type=_EXISTING, help="The official plurio.xsd, for others' exports.")
@_debug
def validate(**arguments: Any) -> None:
    """Check a plurio export, references included.

    \b
    Example:
      plurio validate out/plurio.xml
    """
    _call("portal", "validate", arguments)


@main.command()
@click.argument("words", nargs=-1)
@_config
@_json
@_debug
def listings(**arguments: Any) -> None:
    """Search the portal's towns and categories.

    \b
    Examples:
      plurio listings 2160
      plurio listings vorträge
    """
    _call("portal", "listings", arguments)


@main.command()
@_config
@_now
@_json
@_debug
def status(**arguments: Any) -> None:
    """Show the sources, the outputs and the last runs.

    \b
    Example:
      plurio status --json
    """
    _call("inspecting", "status", arguments)


@main.command()
@click.argument("source")
@click.argument("key", metavar="ID")
@_config
@_now
@_json
@_debug
def explain(**arguments: Any) -> None:
    """Show what became of one event, and why.

    \b
    Example:
      plurio explain museum 4
    """
    _call("inspecting", "explain", arguments)


@main.command()
@click.argument("query")
@_config
@_now
@_json
@_debug
def sql(**arguments: Any) -> None:
    """Query the views events, notes, entries and runs.

    \b
    Example:
      plurio sql "SELECT status, count(*) FROM events GROUP BY 1"
    """
    _call("inspecting", "sql", arguments)


@main.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@_config
@click.option("--hard", is_flag=True, help="Erase the records. The feed still sends deletions.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@_debug
def reset(**arguments: Any) -> None:
    """Forget what was harvested, from all sources or some.

    \b
    Examples:
      plurio reset wiki
      plurio reset --hard
    """
    _call("inspecting", "reset", arguments)


@main.command()
@_config
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True)
@_debug
def serve(**arguments: Any) -> None:
    """Serve the outputs, the change feed and /health.

    \b
    Example:
      plurio serve --port 8080
    """
    _call("running", "serve", arguments)
