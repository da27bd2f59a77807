"""The manual is complete, and its examples run from a wheel outside the checkout."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from typing import get_args, get_origin

import msgspec
import pytest

import plurio_async
from plurio_async.cli import main
from plurio_async.config.settings import Config
from plurio_async.outputs import OUTPUT_TYPES
from plurio_async.outputs.contract import OutputSettings
from plurio_async.pipes.fields import MAPPABLE
from plurio_async.sources import SOURCE_TYPES
from plurio_async.sources.contract import SourceSettings
from plurio_async.support.settings import Settings
from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "examples/README.md"])
DEMO = ROOT / "plurio_async" / "demo"


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def declared(kind, table=""):
    """Pairs of a table and a key."""
    types = {SourceSettings: SOURCE_TYPES, OutputSettings: OUTPUT_TYPES}.get(kind)
    if types:
        yield table, "type"
    for variant in [types[name] for name in types.names] if types else [kind]:
        for field in msgspec.structs.fields(variant):
            inner = [
                t
                for t in (field.type, *get_args(field.type))
                if isinstance(t, type) and issubclass(t, Settings)
            ]
            name = field.encode_name + ".NAME" * (get_origin(field.type) is dict)
            if inner:
                yield from declared(inner[0], f"{table}.{name}".lstrip("."))
            elif field.name[0] != "_":
                yield table, field.encode_name


def test_the_settings_reference_is_complete_and_current():
    documented = {}
    for section in text_of("settings.md").split("\n## ")[1:]:
        tables = re.findall(r"\[([\w.]+)\]", section.partition("\n")[0]) or [""]
        keys = {
            key
            for cell in re.findall(r"^\| (`.*?) \|", section, re.M)
            for key in re.findall(r"\w+", cell)
        }
        documented[tuple(tables)] = keys
    pairs = set(declared(Config))
    assert {table for table, _ in pairs} == {table for tables in documented for table in tables}
    assert documented == {
        tables: {key for table, key in pairs if table in tables} for tables in documented
    }


def test_every_field_command_option_and_public_name_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [
        f for fields in MAPPABLE.values() for f in fields if f"`{f}`" not in text_of("fields.md")
    ] == []
    assert [
        name for name in plurio_async.__all__ if not re.search(rf"[`.]{name}\b", text_of("api.md"))
    ] == []
    assert all(getattr(plurio_async, name) for name in plurio_async.__all__)
    for name, command in main.commands.items():
        assert f"plurio {name}" in text_of("operations.md")
        assert f"plurio {name}" in command.help
        flags = [p.opts[0] for p in command.params if p.opts[0].startswith("-")]
        assert [flag for flag in flags if flag not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        if target.startswith("https://"):
            continue
        file = page.parent / target if target else page
        headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M) if anchor else []
        anchors = ["", *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings)]
        if not file.exists() or anchor not in anchors:
            broken.append((target, anchor))
    assert broken == []


def test_the_top_configuration_is_the_demo():
    assert (ROOT / "config.toml").read_text().replace("plurio_async/demo/", "") == (
        DEMO / "config.toml"
    ).read_text()
    with (
        closing(sqlite3.connect(":memory:")) as built,
        closing(sqlite3.connect(DEMO / "museum.db")) as shipped,
    ):
        built.executescript((DEMO / "museum.sql").read_text(encoding="utf-8"))
        assert list(built.iterdump()) == list(shipped.iterdump())


def merged(base, change):
    tables = {k: merged(base[k], v) for k, v in change.items() if isinstance(v, dict) and k in base}
    return base | change | tables


@pytest.mark.parametrize(
    "block", [block for page in PAGES for block in blocks(page, "toml")], ids=lambda b: b[:30]
)
def test_toml_examples_fit_into_a_configuration(block, monkeypatch):
    for name in re.findall(r"\$\{(\w+)\}", block):
        monkeypatch.setenv(name, "made-up")
    demo = tomllib.loads((DEMO / "config.toml").read_text(encoding="utf-8"))
    change = tomllib.loads(block.replace("sources.database", "sources.museum"))
    assert plurio_async.parse_config(merged(demo, change), DEMO).sources


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a shell in which the package comes from its wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
    )
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "site", "zip")
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    where = [sys.executable, "-c", "import plurio_async; print(plurio_async.__file__)"]
    assert subprocess.check_output(where, env=environment, cwd=folder, text=True).startswith(
        str(folder)
    )
    assert (folder / "site/plurio_async/py.typed").exists()
    return environment


def test_commands_and_programs_run_as_written(installed, tmp_path):
    for page in ROOT.glob("docs/**/*.md"):
        script = "".join(block for block in blocks(page, "sh") if block.startswith("plurio"))
        for number, program in enumerate(blocks(page, "python")):
            (tmp_path / f"{number}.py").write_text(program)
            script += f"{sys.executable} {tmp_path}/{number}.py\n"
        if script:
            (folder := tmp_path / page.stem).mkdir()
            if "plurio init" not in script:
                script = f"plurio init demo && cd demo && plurio run\n{script}"
            result = subprocess.run(
                ["bash", "-ec", script], cwd=folder, env=installed, capture_output=True, text=True
            )
            assert result.returncode == 0, (page.name, result.stderr)
