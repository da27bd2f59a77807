"""The reference configurations, unchanged, before the outside judge."""

import json
import os
import subprocess
import sys

import pytest
from lxml import etree

from tests.support import SHARED, needs_driver, needs_shared, plurio, postgres
from tests.support.servers import serving
from tests.support.wiki import Wiki, make_app

pytestmark = needs_shared


def tool(name, *arguments):
    command = [sys.executable, SHARED / "tools" / name, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True).stdout


def run(sample, out, **variables):
    environment = os.environ | {"OUT": str(out)} | {k: str(v) for k, v in variables.items()}
    result = plurio(
        "run", "-c", SHARED / "samples" / sample, "--now", "2027-01-02", env=environment
    )
    assert result.returncode == 0, result.stderr
    return out / "plurio.xml"


def event_ids(export):
    return [event.findtext("userspecific/entityId") for event in etree.parse(export).iter("event")]


def test_the_museum_on_two_nights(tmp_path):
    for change in (0, 5):
        tool("make_museum.py", 2000, tmp_path / "m.db", "--change", change)
        export = run("museum.toml", tmp_path, MUSEUM_DB=tmp_path / "m.db")
        assert tool("check_export.py", export, tmp_path / "m.expected.jsonl") == "0 faults\n"


@needs_driver("PostgreSQL Unicode")
def test_the_museum_from_postgres(tmp_path, pg):
    tool("make_museum.py", 100, tmp_path / "m.db")
    postgres.copy_from_sqlite(pg, tmp_path / "m.db")
    export = run("museum.toml", tmp_path, MUSEUM_DB=pg)
    assert tool("check_export.py", export, tmp_path / "m.expected.jsonl") == "0 faults\n"


@pytest.mark.parametrize(("name", "cases"), [("typed-rows", 55), ("typed-rows-more", 73)])
def test_typed_rows(name, cases):
    result = tool("try_cases.py", SHARED / f"samples/{name}.jsonl")
    assert result == f"0 faults in {cases} cases\n"


@pytest.mark.parametrize("dump", ["dump.xml", "dump-history.xml"])
def test_the_wiki_by_its_api_and_by_its_dumps(tmp_path, dump):
    with serving(Wiki().handle) as address:
        by_api = run("wiki.toml", tmp_path / "api", WIKI_API=f"{address}/w/api.php")
    by_dump = run("dump.toml", tmp_path / "dump", WIKI_DUMP=SHARED / "wiki" / dump)
    for export in (by_api, by_dump):
        assert (
            tool("check_export.py", export, SHARED / "samples/wiki.expected.jsonl") == "0 faults\n"
        )
    assert set(event_ids(by_dump)) == set(event_ids(by_api))


def test_twelve_thousand_events_from_a_flaky_wiki(tmp_path):
    app = make_app(Wiki(bulk=12_000), fail_rate=0.05)
    with serving(app) as address:
        export = run("wiki.toml", tmp_path, WIKI_API=f"{address}/w/api.php")
    names = [
        name for name in etree.parse(export).xpath("//event/name/text()") if name.startswith("Bulk")
    ]
    assert sorted(names) == [f"Bulk event {n:06}" for n in range(12_000)]


def test_a_draft_for_the_museum_is_right_unedited(tmp_path):
    tool("make_museum.py", 300, tmp_path / "m.db")
    listing = SHARED / "plurio/localisations-luxembourg.xml"
    plurio("init", tmp_path, "--from", tmp_path / "m.db", "--localisations", listing)
    assert plurio("run", "--now", "2027-01-02", cwd=tmp_path).returncode == 0
    lines = []
    for want in map(json.loads, (tmp_path / "m.expected.jsonl").read_text().splitlines()):
        # The database does not say which place is the common one.
        common = "plurio_id" in want.get("place", {}) and want["place"]["plurio_id"] == 1001
        kept = {
            key: want[key]
            for key in want.keys() & {"id", "title", "dates", "times", "prices", "place", "omitted"}
        }
        lines.append(json.dumps(kept | {"optional": common}))
    (tmp_path / "wanted.jsonl").write_text("\n".join(lines))
    assert (
        tool("check_export.py", tmp_path / "out/plurio.xml", tmp_path / "wanted.jsonl")
        == "0 faults\n"
    )
