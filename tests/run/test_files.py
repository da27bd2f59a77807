"""Who can read the store and the published files, and what several writers do to them."""

import json
import os
import shutil
import stat
import subprocess
import urllib.request
from contextlib import closing

import pytest

from plurio_async import StoreError
from plurio_async.store import db
from plurio_async.support.files import NextFile
from tests.support import PLURIO, plurio

AS_ROOT = os.geteuid() == 0
needs_root = pytest.mark.skipif(not AS_ROOT, reason="needs root, to change a file's owner")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("drafted", [False, True])
def test_init_keeps_the_store_and_the_log_private(tmp_path, drafted):
    (tmp_path / "a.csv").write_text("title,date\nTalk,2099-05-10\nFilm,2099-05-11\n")
    plurio("init", "site", *(["--from", "a.csv"] * drafted), cwd=tmp_path)
    assert plurio("run", cwd=tmp_path / "site", umask=0o022).returncode == 0
    private, out = (list((tmp_path / "site" / name).rglob("*.*")) for name in ("private", "out"))
    assert {"plurio.db", "plurio.log"} <= {file.name for file in private}
    assert {mode(file) for file in private} == {0o600}
    assert {(mode(file), file.suffix in (".db", ".log")) for file in out} == {(0o644, False)}


def test_access_that_an_administrator_gave_stays(site):
    site.cli("run")
    files = [site.folder / "store" / name for name in ("plurio.db", "plurio.log")]
    for file in files:
        file.chmod(0o640)
    site.cli("run")
    assert list(map(mode, files)) == [0o640, 0o640]


@pytest.fixture
def reader(site):
    """The command, for a user who may only read the store."""
    site.with_all_outputs().add_many(3)
    site.run()
    site.write_config()
    site.config().store.chmod(0o400)
    (site.folder / "store").chmod(0o500)
    if AS_ROOT and not shutil.which("setpriv"):
        pytest.skip("needs setpriv, to make root heed a file's mode")
    yield ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] * AS_ROOT + PLURIO
    (site.folder / "store").chmod(0o700)


def test_status_and_serve_need_only_read_access(site, reader):
    before = sorted((site.folder / "store").iterdir())
    status = subprocess.run([*reader, "status", "--json"], cwd=site.folder, capture_output=True)
    assert json.loads(status.stdout)["outputs"][0]["exported"] == 3
    get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    command = [*reader, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=site.folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[2]
            assert len(json.load(get(f"{address}rpde"))["items"]) == 3
            assert json.load(get(f"{address}health"))["last_good_run"]
        finally:
            server.terminate()
    assert sorted((site.folder / "store").iterdir()) == before


def test_such_a_reader_notices_a_run_that_came_between(site, monkeypatch):
    site.run()
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        store = db.open_for_reading(site.config().store)
    with closing(store):
        db.check_unchanged(store)
        site.run()
        with pytest.raises(StoreError, match="while it was being read"):
            db.check_unchanged(store)


def test_two_writers_of_one_path_each_publish_a_whole_file(tmp_path):
    path = tmp_path / "plurio.xml"
    with NextFile(path) as one:
        one.file.write(b"one" * 10**6)
        with NextFile(path) as other:
            other.file.write(b"other")
            other.publish()
        assert path.read_bytes() == b"other"
        one.publish()
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"one" * 10**6, [path])


@needs_root
def test_a_replaced_file_keeps_its_group_owner_and_mode(site):
    site.add(id=1)
    site.run()
    os.chown(site.xml, 4321, 1234)
    site.xml.chmod(0o640)
    site.run()
    assert (site.xml.stat().st_uid, site.xml.stat().st_gid, mode(site.xml)) == (4321, 1234, 0o640)


def test_a_leftover_draft_blocks_nothing_and_is_cleared_away(site):
    site.add(id=1)
    (out := site.folder / "out").mkdir()
    (out / ".plurio.xml.draft").mkdir()
    (out / ".plurio.xml.01234567.draft").touch(0)
    (out / ".plurio.xml.89abcdef.draft").symlink_to(site.folder / "museum.db")
    assert (site.run().exit_code, site.run().exported) == (0, 1)
    assert sorted(file.name for file in out.iterdir()) == [".plurio.xml.draft", "plurio.xml"]
