"""What every live portal's output must do, against stand-ins that have each portal's traps."""

import asyncio
import json
import re
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from aiohttp import web
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

import plurio_async
from plurio_async.errors import ConfigError
from plurio_async.model import causes
from plurio_async.outputs.portals import client
from tests.support.portals.fronts import FRONTS, Seen, delivering_to, id_of, seen, titles
from tests.support.servers import serving
from tests.support.site import NOW, Site, night
from tests.support.site import causes as causes_of


@pytest.fixture(params=FRONTS)
def portal(request, site):
    with delivering_to(request.param, site) as portal:
        yield portal


def run(site, portal, **options):
    portal.requests.clear()
    portal.writes.clear()
    report = site.run(**options)
    assert report.problems() == []
    return report


def lose_the_store(site):
    shutil.rmtree(site.folder / "store")


def test_text_stays_text(site, portal):
    title = '</script><b>R&D</b> &amp; "é" [x] a,b \\n 🎉'
    site.add(id="É/1", title=title, start="2031-05-10 19:00")
    run(site, portal)
    assert seen(portal) == [Seen(title, "2031-05-10T19:00")]


def test_only_changes_are_sent_and_a_quiet_night_asks_nothing(site, portal):
    site.add_many(60)
    site.add(id=99, title="Show", start="2030-12-01", end="2031-06-01", start_time="10-18 Uhr")
    run(site, portal)
    assert portal.most_at_once <= 4 and len(portal.places()) == 1
    run(site, portal, now=night(1))
    assert portal.requests == []
    site.sql("UPDATE events SET title = 'New' WHERE id = 7")
    sent = run(site, portal, now=night(2)).outputs[0].sent
    assert (len(portal.writes), sent.changed, "New" in titles(portal)) == (
        1,
        ["2031-05-10 New"],
        True,
    )


def test_cancelled_is_marked_gone_is_withdrawn_and_ended_is_left_alone(site, portal):
    foreign = portal.add_foreign("Theirs")
    site.add(
        "events",
        *({"id": n, "title": n} for n in "abc"),
        {"id": "d", "title": "d", "start": "2031-01-02"},
    )
    run(site, portal)
    site.sql("UPDATE events SET cancelled = 1 WHERE id = 'a'")
    site.sql("DELETE FROM events WHERE id IN ('b', 'd')")
    run(site, portal, now=night(5))
    assert {one.title: one.cancelled for one in seen(portal)} == {
        "Theirs": False,
        "a": True,
        "c": False,
        "d": False,
    }
    site.sql("UPDATE events SET cancelled = 0")
    site.add(id="b", title="b")
    lose_the_store(site)
    run(site, portal, now=night(6))
    assert (titles(portal), any(one.cancelled for one in seen(portal))) == (
        ["Theirs", *"abcd"],
        False,
    )
    assert foreign in portal.public() and len(portal.places()) == 1


@pytest.mark.parametrize("action", ["editor_deletes", "editor_unpublishes"])
def test_what_the_portals_editor_takes_down_stays_down(site, portal, action):
    site.add(id=1)
    run(site, portal)
    getattr(portal, action)(id_of(portal, "Atelier"))
    for title in ("Changed", "Changed", "Again"):
        site.sql("UPDATE events SET title = ?", (title,))
        assert causes_of(run(site, portal).notes) == [causes.TAKEN_DOWN]
        assert (portal.writes, seen(portal)) == ([], [])
    assert "by the portal's editor" in site.cli("explain", "museum", 1).stdout


def test_a_refusal_costs_that_event_or_that_picture(site, portal):
    portal.refused_titles.add("Bad")
    portal.bad_pictures.add("https://example.org/bad.jpg")
    site.add(id=1, title="Bad")
    for name in ("bad", "good"):
        site.add(id=name, title=name, pictures=f"https://example.org/{name}.jpg")
    report = run(site, portal)
    assert (report.exported, titles(portal)) == (2, ["bad", "good"])
    assert [portal.has_a_picture(id_of(portal, name)) for name in ("bad", "good")] == [False, True]
    assert (causes_of(report.omitted), causes_of(report.notes)) == (
        [causes.REFUSED],
        [causes.NO_PICTURE],
    )
    assert "title" in report.omitted[0].reason
    portal.refused_titles.clear()
    assert (run(site, portal).exported, len(portal.writes)) == (3, 1)


def test_a_dry_run_and_check_list_the_changes_and_write_nothing(site, portal):
    site.add("events", *({"id": n, "title": n} for n in ("Stays", "Old", "Goes")))
    assert len(run(site, portal, dry_run=True).outputs[0].sent.created) == 3
    assert portal.writes == []
    run(site, portal)
    site.sql("UPDATE events SET title = 'Edited' WHERE id = 'Old'")
    site.sql("UPDATE events SET id = 4, title = 'Comes', start = '2031-06-01' WHERE id = 'Goes'")
    portal.writes.clear()
    for command in (["run", "--dry-run"], ["check"]):
        words = " ".join(site.cli(*command, "--now", "2031-01-01").stdout.split())
        for verb, line in (
            ("created", "06-01 Comes"),
            ("changed", "05-10 Edited"),
            ("withdrawn", "05-10 Goes"),
        ):
            assert re.search(rf"Would be {verb} on \w+ \(1\) 2031-{line}", words)
    assert portal.writes == []
    run(site, portal)
    assert titles(portal) == ["Comes", "Edited", "Stays"]
    rows = json.loads(site.cli("status", "--json").stdout)["postings"]
    assert [(row["state"], row["link"][:4]) for row in rows] == [("published", "http")] * 3
    assert rows[-1]["link"] in "".join(site.cli("explain", "museum", 4).stdout.split())


@pytest.mark.parametrize("store_is_lost", [False, True])
def test_nothing_is_sent_past_the_guard(site, portal, store_is_lost):
    site.add_many(10)
    run(site, portal)
    site.sql("DELETE FROM events WHERE id > 2")
    site.add(id=11, title="New")
    if store_is_lost:
        lose_the_store(site)
    portal.writes.clear()
    for _ in range(2):
        assert (site.run().exit_code, len(seen(portal))) == (3, 10)
    assert portal.writes == []
    run(site, portal, force=True)
    assert titles(portal) == ["Event 1", "Event 2", "New"]


def test_with_a_lost_store_a_source_that_is_down_keeps_its_events(site, portal):
    site.settings["sources"]["club"] = site.database("club.db")
    site.add_many(10)
    site.add(file="club.db", id=1, title="Club")
    run(site, portal)
    lose_the_store(site)
    (site.folder / "club.db").unlink()
    assert (site.run().outputs[0].status, "Club" in titles(portal)) == ("held", True)


def test_a_new_name_for_the_output_or_the_publisher_sends_nothing(site, portal):
    site.add(id=1)
    run(site, portal)
    ((kind, own),) = site.settings["outputs"].items()
    site.settings["outputs"] = {"renamed": own | {"type": kind}}
    site.settings["publisher"]["website"] = "https://example.org"
    run(site, portal)
    assert portal.requests == []


def test_two_publishers_with_the_same_ids_leave_each_other_alone(site, portal, tmp_path):
    other = Site(tmp_path / "other")
    other.settings |= {"outputs": site.settings["outputs"], "publisher": {"name": "Other"}}
    for each, title in ((site, "Ours"), (other, "Theirs")):
        each.add(id=1, title=title)
        run(each, portal)
    assert titles(portal) == ["Ours", "Theirs"]


@pytest.mark.parametrize("mishap", ["lost", "down", "500", "slow"])
def test_an_unknown_outcome_makes_no_duplicate(site, portal, mishap):
    def meet(request):
        if request.method == "GET" or "events" not in request.path.rpartition("v1")[2]:
            return None
        if mishap == "slow":
            time.sleep(0.25)
        return {"500": web.Response(status=500), "slow": None}.get(mishap, mishap)

    site.add_many(2)
    portal.mishap, portal.output["timeout"] = meet, 0.2 if mishap == "slow" else 60
    assert site.run().outputs[0].status == "failed"
    portal.mishap, portal.output["timeout"] = None, 60
    run(site, portal)
    assert titles(portal) == ["Event 1", "Event 2"]


def test_all_wait_when_the_portal_asks(site, portal):
    times = []

    def meet(request):
        times.append(time.monotonic())
        if len(times) == 12:
            return web.Response(status=429, headers={"Retry-After": "1"})
        return None

    site.add_many(30)
    portal.mishap = meet
    run(site, portal)
    assert len(set(titles(portal))) == len(seen(portal)) == 30
    assert times[11 + 4] - times[11] >= 1  # three others may have been on their way


@pytest.mark.parametrize("trouble", ["login", "down", "echo", "redirect"])
def test_trouble_fails_this_output_alone_and_shows_no_credential(site, portal, trouble, caplog):
    caplog.set_level("DEBUG", "plurio_async")
    elsewhere = []

    async def listen(request):
        elsewhere.append(request)
        return web.Response()

    def echo(request):
        return web.json_response(
            {"message": f"{portal.credential} {dict(request.headers)}"}, status=401
        )

    site.add(id=1)
    site.settings["outputs"]["jsonld"] = {"path": "out/events.jsonld"}
    with serving(listen) as address:
        portal.mishap = {
            "down": lambda _: "down",
            "echo": echo,
            "redirect": lambda _: web.Response(status=307, headers={"Location": address}),
        }.get(trouble)
        if trouble == "login":
            portal.output |= portal.settings(portal.address, "not-the-one")
        report = site.run()
    assert [output.status for output in report.outputs] == ["published", "failed"]
    assert (report.exit_code, elsewhere, portal.writes) == (3, [], [])
    sent = {
        request.headers.get("Authorization", "Basic none").split()[1] for request in portal.requests
    }
    kept = report.to_json() + caplog.text + site.config().store.read_bytes().decode("latin-1")
    assert [one for one in {portal.credential, *sent} - {"none"} if one in kept] == []


def test_a_login_needs_https_and_two_outputs_need_two_marks(site, portal):
    ((kind, own),) = site.settings["outputs"].items()
    site.settings["outputs"]["second"] = own | {"type": kind}
    with pytest.raises(ConfigError, match="mark"):
        site.config()
    site.settings["outputs"] = {kind: portal.settings("http://portal.example.org")}
    with pytest.raises(ConfigError, match="https"):
        site.config()


class Deliveries(RuleBasedStateMachine):
    kind = ""

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.site = site = Site(Path(self.stack.enter_context(tempfile.TemporaryDirectory())))
        self.portal = self.stack.enter_context(delivering_to(self.kind, site))
        self.theirs = self.portal.add_foreign("Theirs")
        self.as_it_was = repr(self.portal.events[self.theirs])
        site.add("places", id=2, name="Gare", street="1 rue de la Gare")
        site.add_many(5, start_time="19:00")

    def teardown(self):
        with self.stack:
            self.good_night()

    @rule(
        key=st.integers(1, 5),
        change=st.sampled_from(
            [
                "title = title || '!'",
                "start = date(start, '+1 day')",
                "start_time = '20:00'",
                "recurrence = iif(recurrence IS NULL, 'FREQ=WEEKLY;COUNT=2', NULL)",
                "cancelled = cancelled IS NOT 1",
                "published = NOT published",
                "place = 3 - place",
            ]
        ),
    )
    def edit(self, key, change):
        self.site.sql(f"UPDATE events SET {change} WHERE id = {key}")

    @rule()
    def lose_the_store(self):
        shutil.rmtree(self.site.folder / "store", ignore_errors=True)

    @rule(step=st.integers(1, 3))
    def night_of_lost_answers(self, step):
        writes = self.portal.writes
        self.portal.mishap = lambda one: (
            "lost" if writes[-1:] == [one] and len(writes) % step == 0 else None
        )
        self.site.run()

    @rule(after=st.integers(1, 6))
    def kill(self, after):
        """The run stops when the portal has done a write, and before it hears of that."""

        async def run():
            loop, stop = asyncio.get_running_loop(), asyncio.Event()
            last = len(self.portal.writes) + after

            def meet(_):
                if len(self.portal.writes) < last:
                    return None
                if not loop.is_closed():
                    loop.call_soon_threadsafe(stop.set)
                return "lost"

            self.portal.mishap = meet
            async with plurio_async.start(self.site.config(), now=NOW) as started:
                waits = [asyncio.create_task(one) for one in (stop.wait(), started.join())]
                await asyncio.wait(waits, return_when="FIRST_COMPLETED")
                for one in waits:
                    one.cancel()

        asyncio.run(run())

    @rule()
    def good_night(self):
        self.portal.mishap = None
        run(self.site, self.portal, force=True)
        agenda = [
            Seen(event.title, f"{one.first}T{one.start:%H:%M}", event.cancelled)
            for event in self.site.events().values()
            for one in event.dates
        ]
        assert [one for one in seen(self.portal) if one.title != "Theirs"] == sorted(agenda)
        assert repr(self.portal.events[self.theirs]) == self.as_it_was
        assert len(self.portal.places()) <= 2
        run(self.site, self.portal)
        assert self.portal.requests == []


@pytest.mark.parametrize("kind", FRONTS)
def test_after_any_history_the_portal_equals_the_agenda(kind, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0)
    machine = type(kind, (Deliveries,), {"kind": kind})
    run_state_machine_as_test(machine, settings=settings(max_examples=15, stateful_step_count=20))
