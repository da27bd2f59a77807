import pytest
from aiohttp import web

from tests.support import needs_driver, plurio
from tests.support.servers import free_port, serving
from tests.support.smtp import mail_server

MARK = "Zq7marked9Zq"


async def echoing(request):
    """A server that quotes whatever it was sent."""
    form = await request.post()
    if request.query.get("meta") == "tokens":
        return web.json_response({"query": {"tokens": {"logintoken": "t"}}})
    if "lgpassword" in form:
        return web.json_response(
            {"login": {"result": "Failed", "reason": f"Not {form['lgpassword']}"}}
        )
    return web.Response(status=401, reason=str(request.url))


@needs_driver("FreeTDS")
@pytest.mark.parametrize("mail_password", ["right-password", MARK])
def test_a_marked_password_shows_nowhere(site, pg, monkeypatch, mail_password):
    monkeypatch.setenv("MARK", MARK)
    events = {"fields": {"title": "t", "start": "s"}}
    queried = {"events": events | {"query": "[[Q]]"}}
    dead = f"127.0.0.1:{free_port()}"
    with serving(echoing) as server, mail_server(site, tls=True) as inbox:
        login = server.replace("//", "//user:${MARK}@")
        strings = [
            pg.rpartition("=")[0] + "=${MARK}",
            "Driver=FreeTDS PWD=${MARK}",
            "Driver={FreeTDS}PWD={a;${MARK}}",
            f"Driver=FreeTDS;Server=127.0.0.1;Port={dead[10:]};UID=r;Password=a;${{MARK}}",
        ]
        site.settings["sources"] |= {
            f"sql{n}": {"type": "sql", "connection": text} | queried
            for n, text in enumerate(strings)
        }
        site.settings["sources"] |= {
            "bot": {"type": "smw", "api": server, "user": "Bot", "password": "${MARK}"} | queried,
            "basic": {"type": "smw", "api": login} | queried,
            "table": {"type": "table", "path": f"{server}/a.csv?key=${{MARK}}", "events": events},
            "ical": {"type": "ical", "path": f"http://{dead}/private-${{MARK}}/a.ics"},
            "invalid": {"type": "ical", "path": "http://user:${MARK}@[/a.ics"},
            "dump": {"type": "wikidump", "path": login, "events": events | {"template": "E"}},
        }
        site.plurio |= {"localisations": f"{login}/l.php", "schema": f"{login}/s.xsd"}
        site.settings["mail"] |= {
            "user": "plurio",
            "password": mail_password.replace(MARK, "${MARK}"),
        }
        results = [
            site.cli(*command, "--debug")
            for command in (["run"], ["run", "--json"], ["check"], ["listings"], ["status"])
        ]
        results += [
            plurio("init", site.folder / "new", "--from", text.replace("${MARK}", MARK), "--debug")
            for text in (*strings[:3], login)
        ]
    assert results[0].stdout.count(" failed ") == 10
    assert "Traceback" in results[0].stderr
    assert len(inbox.messages) == 2 * (mail_password != MARK)
    seen = [result.stdout + result.stderr for result in results] + [repr(site.config())]
    seen += (
        str(part.get_payload(decode=True)) for message in inbox.messages for part in message.walk()
    )
    seen += (str(path.read_bytes()) for path in site.folder.rglob("*") if path.is_file())
    assert [text for text in seen if MARK in text] == []
