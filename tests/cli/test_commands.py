import json
import os
import pty
import socket
import subprocess
from contextlib import suppress

import pytest

from tests.support import PLURIO, plurio
from tests.support.smtp import mail_server

NOW = ("--now", "2031-01-01")
HOSTILE = "[complet] [/b] :smile: \x1b[31m"


@pytest.fixture
def ran(site):
    site.add("places", id=2, name="Wood", postcode=None)
    site.add(
        "events",
        {"id": 1, "price": "7,50", "start_time": "14h30", "place": 2},
        {"id": 2, "title": HOSTILE, "start": HOSTILE},
    )
    site.result = site.cli("run", *NOW, env=os.environ | {"FORCE_COLOR": "1"})
    return site


def test_plain_lines_without_a_terminal(ran):
    assert ran.result.returncode == 0
    assert "museum: fetch done, 2" in ran.result.stderr
    assert "Left out: no readable start (1)" in ran.result.stdout
    assert "[complet] [/b] :smile:" in ran.result.stdout
    assert "\x1b" not in ran.result.stdout + ran.result.stderr


def test_a_progress_display_on_a_terminal(ran):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "150"}
    with subprocess.Popen(
        [*PLURIO, "run", *NOW], cwd=ran.folder, stdout=theirs, stderr=theirs, env=environment
    ):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert all(
        word in shown.decode()
        for word in ("━", "normalise", "[complet] [/b] :smile:", "Published: 1 event")
    )


def test_json_stands_alone_on_standard_output(ran):
    report = json.loads(ran.cli("run", "--json", *NOW).stdout)
    assert report["exported"] == 1
    keys = ("source", "id", "output")
    assert [[one[key] for key in keys] for one in (report["omitted"][0], report["notes"][0])] == [
        ["museum", "2", None],
        ["museum", "1", "plurio"],
    ]


def test_exit_codes_and_no_traceback_without_debug(ran):
    ran.source["connection"] = "gone.db"
    failed = ran.cli("run")
    assert (failed.returncode, "Source museum failed" in failed.stderr) == (1, True)
    assert "Traceback" not in failed.stderr
    assert "Traceback" in ran.cli("run", "--debug").stderr
    assert [
        ran.cli("run", *wrong).returncode
        for wrong in (["--only", "x"], ["--now", "x"], ["-c", "x"])
    ] == [2, 2, 2]


def test_the_log_file_and_syslog(ran):
    with socket.socket(type=socket.SOCK_DGRAM) as syslog:
        syslog.bind(("127.0.0.1", 0))
        syslog.settimeout(10)
        ran.settings["log"] = {"syslog": f"127.0.0.1:{syslog.getsockname()[1]}"}
        ran.cli("run", *NOW)
        assert syslog.recv(1000).startswith(b"<14>plurio: Published: 1 event, 1 left out")
    assert (ran.folder / "store/plurio.log").read_text().count("Published: 1 event") == 2


def test_status(ran):
    status = json.loads(ran.cli("status", "--json", "--now", "2031-01-02").stdout)
    assert (
        status["sources"][0]["stale_hours"],
        status["outputs"][0]["exported"],
        status["runs"][0]["exit_code"],
    ) == (24, 1, 0)
    assert "museum\t1\t0\t0\t1" in ran.cli("status", *NOW).stdout


def test_explain(ran):
    text = ran.cli("explain", "museum", 1, *NOW).stdout
    for expected in (
        "price: 7,50",
        "price: 7.50 €",
        "dates: 2031-05-10 14:30",
        "Raw row of Wood",
        'plurio: In. The place "Wood" has no postcode',
    ):
        assert expected in text
    assert "Out: The start" in ran.cli("explain", "museum", 2, *NOW).stdout
    assert "Out: it has ended" in ran.cli("explain", "museum", 1, "--now", "2032-01-01").stdout
    assert ran.cli("explain", "museum", 3).returncode == 1


def test_sql_reads_and_only_reads(ran):
    query = (
        "SELECT id, status, place, json_extract(raw, '$[0].price') AS typed FROM events ORDER BY 1"
    )
    assert json.loads(ran.cli("sql", query, "--json", *NOW).stdout)[0] == {
        "id": "1",
        "status": "live",
        "place": "Wood",
        "typed": "7,50",
    }
    assert (
        ran.cli("sql", "SELECT cause FROM notes WHERE omitted").stdout
        == "cause\nno readable start\n"
    )
    for statement in (
        "DELETE FROM records",
        "ATTACH 'x.db' AS x",
        "VACUUM INTO 'x.db'",
        "PRAGMA user_version = 9",
    ):
        assert ran.cli("sql", statement).returncode == 2
    assert not (ran.folder / "x.db").exists()


def test_reset(ran):
    def statuses():
        return ran.cli(
            "sql",
            "SELECT DISTINCT source || ' ' || status FROM events WHERE id = '1' ORDER BY 1",
            *NOW,
        ).stdout.split("\n")[1:-1]

    ran.settings["sources"]["club"] = ran.database("club.db")
    ran.add(file="club.db", id=1)
    ran.run()
    ran.cli("reset", "club")
    assert statuses() == ["club deleted", "museum live"]
    assert ran.cli("reset", "--hard").returncode == 1
    assert statuses() == ["club deleted", "museum live"]
    ran.cli("reset", "--hard", "museum", input="y\n")
    assert statuses() == ["club deleted"]


def test_check_tries_everything_and_publishes_nothing(site):
    site.add(id=1, start_time="14h30")
    with mail_server(site, tls=True) as inbox:
        site.settings["mail"] |= {"user": "plurio", "password": "right-password"}
        good = site.cli("check", *NOW)
        site.settings["mail"]["password"] = "wrong-password"
        site.source["events"]["fields"]["price"] = "prise"
        bad = site.cli("check", *NOW)
    assert (good.returncode, bad.returncode, inbox.messages) == (0, 1, [])
    assert "dates: 2031-05-10 14:30" in good.stdout
    assert "mail: logged in" in good.stdout
    assert (bad.stdout.count("problem  "), bad.stdout.count("Remedy:")) == (2, 2)
    assert {path.name for path in site.folder.iterdir()} == {"ca.pem", "config.toml", "museum.db"}


@pytest.mark.parametrize(("now", "exported"), [("2027-01-02", 5), ("2090-12-31", 4)])
def test_the_demo_never_runs_out(tmp_path, now, exported):
    plurio("init", tmp_path)
    report = json.loads(plurio("run", "--json", "--now", now, cwd=tmp_path).stdout)
    assert (report["exported"], len(report["omitted"]), len(report["notes"])) == (exported, 1, 2)
    assert plurio("init", tmp_path).returncode == 2
