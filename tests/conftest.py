import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from plurio_async.support import workers
from tests.support import mariadb, postgres
from tests.support.site import Site

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# The outside tools call `plurio`, and must find the one under test.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PLURIO_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skips are forbidden here: {report.longrepr}"
    return report


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture(autouse=True)
def no_worker_fails(caplog, request):
    """A run goes on without a worker that fails, so only the log shows it."""
    yield
    failures = [r.getMessage() for r in caplog.get_records("call") if r.name == workers.log.name]
    assert not failures or request.node.get_closest_marker("breaks_a_worker")


@pytest.fixture
def at_once_in_workers(monkeypatch):
    """Sends even small work to two workers. Gives the names of the jobs that they answered."""
    answered, call = set(), workers._Worker.call

    def recorded(worker, job, batch):
        result = call(worker, job, batch)
        answered.add(type(job).__name__)
        return result

    monkeypatch.setattr(workers, "ALONE_FOR", 0)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers._Worker, "call", recorded)
    return answered


@pytest.fixture(scope="session")
def pg():
    if not postgres.INITDB:
        pytest.skip("needs the PostgreSQL server programs")
    with postgres.cluster() as connection:
        yield connection


@pytest.fixture(scope="session")
def maria():
    if not mariadb.MARIADBD:
        pytest.skip("needs the MariaDB server programs")
    with mariadb.server() as connection:
        yield connection


@pytest.fixture
def browser():
    """A Chromium page that reaches only files and loopback."""
    from playwright.sync_api import sync_playwright

    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[offline]
        )
        yield chromium.new_page()
        chromium.close()
