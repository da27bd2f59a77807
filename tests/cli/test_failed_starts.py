"""A run that cannot start under cron leaves a log line, and a mail if it can."""

import os
import pty
import subprocess

import pytest

from plurio_async.store.db import locked
from tests.support import PLURIO, plurio
from tests.support.smtp import mail_server


def told(site, inbox):
    (message,) = inbox.messages
    assert message["Subject"].startswith("[plurio] Failed")
    (line,) = (site.folder / "store/plurio.log").read_text().splitlines()
    return line, message.get_body(("plain",)).get_content()


@pytest.mark.parametrize(
    ("setting", "why"),
    [
        ({"timezone": "Mars"}, "timezone"),
        ({"stor": "x"}, "unknown key"),
        ({"pipes": ["gone.py:tidy"]}, "cannot be loaded"),
        ({"sources": {"s": {"type": "sql", "connection": "${UNSET_NAME}"}}}, "is not set"),
        ({"sources": {}}, "none to harvest"),
        ({"publisher": {"email": "nobody"}}, "publisher.email"),
    ],
)
def test_a_wrong_configuration(site, setting, why):
    site.settings |= setting
    with mail_server(site) as inbox:
        assert site.cli("run").returncode == 2
    assert all("could not start" in words and why in words for words in told(site, inbox))


@pytest.mark.parametrize("slip", [b'title = "unclosed', b'title = "caf\xe9"'])
def test_a_file_that_is_toml_only_in_part(site, slip):
    with mail_server(site) as inbox:
        (site.folder / "config.toml").write_bytes(
            b'store = "store/plurio.db"\n[outputs.html]\n%s\n[mail]\nhost = "127.0.0.1"\n'
            b'port = %d\nfrom = "a@example.org"\nto = [\n  "b@example.org",\n]\n'
            % (slip, site.settings["mail"]["port"])
        )
        assert plurio("run", cwd=site.folder).returncode == 2
    assert all("config.toml" in words for words in told(site, inbox))


def test_a_store_that_is_in_use(site):
    with mail_server(site) as inbox, locked(site.config().store):
        assert site.cli("run").returncode == 1
    assert all("Another run is using the store" in words for words in told(site, inbox))


def test_without_a_readable_mail_table_or_file_there_is_still_the_log(site):
    site.settings["mail"] = {"host": "${UNSET_NAME}"}
    assert site.cli("run").returncode == 2
    assert "could not start" in (site.folder / "store/plurio.log").read_text()
    assert plurio("run", "-c", "gone.toml", cwd=site.folder).returncode == 2
    assert "gone.toml" in (site.folder / "plurio.log").read_text()


def test_a_log_that_would_overwrite_a_source_is_not_written(site):
    site.settings["log"] = {"path": "museum.db"}
    before = (site.folder / "museum.db").read_bytes()
    assert (site.cli("run").returncode, (site.folder / "museum.db").read_bytes()) == (2, before)


def test_at_a_terminal_or_in_a_dry_run_nobody_is_mailed(site):
    site.settings["stor"] = "x"
    ours, terminal = pty.openpty()
    with mail_server(site) as inbox:
        assert site.cli("run", "--dry-run").returncode == 2
        assert subprocess.run([*PLURIO, "run"], cwd=site.folder, stderr=terminal).returncode == 2
    for descriptor in (ours, terminal):
        os.close(descriptor)
    assert inbox.messages == []
