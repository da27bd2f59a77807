"""Workers change nothing but the time."""

import logging
import os
import shutil
import sys

import pytest

from plurio_async.support import workers
from tests.support.jobs import ProcessIds
from tests.support.site import unnumbered


def files(site):
    return {name: unnumbered(content) for name, content in site.public().items()}


@pytest.fixture
def busy_site(site):
    site.with_all_outputs().add("people", id=1, last_name="Muster")
    site.source["events"]["additions"] = [{"text": {"en": "With {people}"}}]
    site.add_many(1500, people=1, price="sur demande", categories="talk")
    site.add(id=1, title="Event 1", start="2031-06-01", place=1)
    return site


def test_workers_build_and_render_what_this_process_would(busy_site, request, monkeypatch):
    monkeypatch.setattr(workers, "ALONE_FOR", float("inf"))
    alone, before = busy_site.run(), files(busy_site)
    shutil.rmtree(busy_site.folder / "store")
    answered = request.getfixturevalue("at_once_in_workers")
    shared = busy_site.run()
    assert answered == {"BuildEvents", "RenderParts"}
    assert (shared.notes, files(busy_site)) == (alone.notes, before)


def test_a_users_pipe_stays_in_this_process(busy_site, at_once_in_workers):
    processes = set()
    busy_site.run(pipes=[lambda _: processes.add(os.getpid())])
    assert (processes, at_once_in_workers) == ({os.getpid()}, {"RenderParts"})


def test_work_moves_to_workers_once_it_has_proved_large(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    with workers.Workers() as pool:
        assert pool.call(ProcessIds(), 0) == os.getpid()
        monkeypatch.setattr(workers, "ALONE_FOR", 0)
        assert len({pool.call(ProcessIds(), 0) for _ in range(4)} - {os.getpid()}) == 2


def test_one_core_gets_no_worker(at_once_in_workers, monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 1)
    with workers.Workers() as pool:
        assert pool.call(ProcessIds(), 0) == os.getpid()


@pytest.mark.breaks_a_worker
def test_a_fault_in_a_worker_is_logged_with_its_traceback(at_once_in_workers, caplog):
    with workers.Workers() as pool:
        assert pool.call(ProcessIds(only_in=os.getpid()), 0) == os.getpid()
    (record,) = caplog.records
    assert record.levelno == logging.WARNING
    assert "RuntimeError: made-up fault" in record.getMessage()


@pytest.mark.breaks_a_worker
def test_a_worker_that_cannot_start_costs_only_time(
    busy_site, at_once_in_workers, monkeypatch, caplog, capfd
):
    (broken := busy_site.folder / "python").symlink_to(shutil.which("false"))
    monkeypatch.setattr(sys, "executable", str(broken))
    assert (busy_site.run().exported, at_once_in_workers) == (1500, set())
    assert "exit code 1" in caplog.text
    assert capfd.readouterr() == ("", "")
