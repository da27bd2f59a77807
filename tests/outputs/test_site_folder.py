"""How the site's folder changes from one night to the next, and what is served of it."""

import os
import shutil
import stat

import pytest

from plurio_async.cli.server import make_app
from plurio_async.support.files import alone_in
from tests.support.agenda import crawl, event_titles
from tests.support.servers import get, serving
from tests.support.site import night


@pytest.fixture
def site(site):
    site.settings["outputs"] = {"html": {"path": "out/agenda.html", "languages": ["en", "fr"]}}
    site.add("events", *({"id": n, "title": f"T{n}", "start": f"2031-0{n}-10"} for n in (2, 3, 4)))
    site.run().raise_for_status()
    site.front, site.inside = site.folder / "out/agenda.html", site.folder / "out/agenda"
    return site


def written_by(site, run):
    def identities():
        return {name: (site.front.parent / name).stat().st_mtime_ns for name in site.public()}

    before = identities()
    run().raise_for_status()
    return {name for name, _ in identities().items() - before.items() if "/." not in name}


def test_only_changed_pages_are_written(site):
    site.settings["outputs"]["html"]["languages"] = ["en"]
    site.run()
    assert not (site.inside / "fr").exists()
    assert written_by(site, lambda: site.run(now=night(1))) == {"agenda.html"}
    site.sql("UPDATE events SET title = 'New' WHERE id = 3")
    changed = ("2031-03.html", "calendar.ics", "index.js", "events/museum-event-3.html")
    assert written_by(site, lambda: site.run(now=night(2))) == {
        "agenda.html",
        "agenda/en/events/museum-event-3.ics",
        *(f"agenda/en/{name}" for name in changed),
    }


@pytest.mark.parametrize("loss", ["page", "half a page", "folder", "list"])
def test_what_is_lost_from_the_folder_comes_back(site, loss):
    page = site.inside / "fr/events/museum-event-2.html"
    before = site.public()
    {
        "page": page.unlink,
        "half a page": lambda: page.write_bytes(b""),
        "folder": lambda: shutil.rmtree(site.inside),
        "list": (site.inside / ".plurio-files").unlink,
    }[loss]()
    site.run().raise_for_status()
    assert site.public() == before


@pytest.mark.parametrize("store_is_lost", [False, True])
def test_we_delete_our_own_files_and_no_others(site, store_is_lost):
    theirs = [site.inside / "en/events/own.html", site.inside / "notes.txt", site.folder / "a.txt"]
    for file in theirs:
        shutil.copy(site.inside / "en/events/museum-event-3.html", file)
    with (site.inside / ".plurio-files").open("a") as manifest:
        manifest.write(f"../../a.txt\t1\t1\n{theirs[2]}\t1\t1\n")
    site.sql("UPDATE events SET published = 0 WHERE id = 3")
    if store_is_lost:
        shutil.rmtree(site.folder / "store")
    site.run().raise_for_status()
    having_it = [name for name, content in site.public().items() if b"T3" in content]
    assert sorted(having_it) == ["agenda/en/events/own.html", "agenda/notes.txt"]
    assert theirs[2].exists()


def test_anothers_file_is_not_replaced(site):
    (site.inside / "de").mkdir()
    (site.inside / "de/index.html").write_text("Willkommen")
    before = site.public()
    site.settings["outputs"]["html"]["languages"] = ["en", "de"]
    for dry_run in (True, False):
        assert (
            "de/index.html is not a file that plurio wrote"
            in site.run(dry_run=dry_run).outputs[0].error
        )
    assert site.public() == before


def change_much(site):
    site.sql("DELETE FROM events WHERE id = 3")
    site.add(id=5, title="T5", start="2031-07-01")
    site.settings["outputs"]["html"]["languages"] = ["de", "en"]


def test_no_link_leads_to_a_missing_file_at_any_step(site, monkeypatch):
    missing = []

    def watched(call):
        def step(*arguments, **options):
            call(*arguments, **options)
            missing.append(crawl(site.front)[1])

        return step

    change_much(site)
    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))
    site.run().raise_for_status()
    assert len(missing) > 30 and not any(missing)


@pytest.mark.parametrize("steps", [0, 1, 3, 17, 22])
def test_a_stopped_run_leaves_nothing_behind_once_its_changes_are_taken_back(
    site, monkeypatch, steps
):
    before, replace, left = site.public().keys(), os.replace, iter(range(steps))

    def failing(*arguments):
        if next(left, None) is None:
            raise OSError(5, "Input/output error")
        replace(*arguments)

    change_much(site)
    monkeypatch.setattr(os, "replace", failing)
    assert site.run().outputs[0].status == "failed"
    assert crawl(site.front)[1] == set()
    monkeypatch.undo()
    site.sql("UPDATE events SET id = 3, title = 'T3', start = '2031-03-10' WHERE id = 5")
    site.settings["outputs"]["html"]["languages"] = ["en", "fr"]
    site.run().raise_for_status()
    assert site.public().keys() == before
    assert (sorted(set(event_titles(site.front))), crawl(site.front)[1]) == (
        ["T2", "T3", "T4"],
        set(),
    )


def test_two_runs_do_not_mix_their_files(site):
    with alone_in(site.inside):
        assert "another run is writing it" in site.run().outputs[0].error


def test_new_files_can_be_read_by_whoever_can_read_the_front_page(site):
    site.front.chmod(0o640)
    shutil.rmtree(site.inside)
    site.run()
    modes = {(one.is_dir(), stat.S_IMODE(one.stat().st_mode)) for one in site.inside.rglob("[!.]*")}
    assert modes == {(True, 0o750), (False, 0o640)}


def test_all_of_it_is_served_and_nothing_else(site):
    site.settings["outputs"]["other"] = {"type": "html", "path": "out/more/agenda.html"}
    site.run()
    (site.inside / "en/own.html").write_text("no")
    ours = {n: content for n, content in site.public().items() if "/." not in n and "own" not in n}
    with serving(make_app(site.config())) as server:
        for name, content in ours.items():
            assert get(f"{server}/{name.replace('more/', 'other/')}")[2] == content
        assert get(f"{server}/agenda/assets/site.css")[1]["Content-Type"].startswith("text/css")
        paths = ("en/own.html", ".plurio-files", "", "en", "../agenda.html", "%2e%2e/agenda.html")
        paths += ("en/calendar.ics%00", "en%0Aen/index.js")
        assert {get(f"{server}/agenda/{path}")[0] for path in paths} == {404}
