import sqlite3
from contextlib import closing
from datetime import timedelta

from plurio_async.store import db, losses
from tests.support.site import NOW


def in_store(site, sql):
    with closing(sqlite3.connect(site.config().store)) as store, store:
        return store.execute(sql).fetchall()


def test_a_newer_format_and_a_foreign_database_are_refused_untouched(site):
    site.run()
    in_store(site, "PRAGMA user_version = 99")
    site.database("other.db")
    for store, message in (
        ("store/plurio.db", "newer format 99"),
        ("other.db", "another program's"),
    ):
        site.settings["store"] = store
        before = (site.folder / store).read_bytes()
        assert message in site.run().error
        assert message in site.cli("status").stderr
        assert (site.folder / store).read_bytes() == before


def test_migrations_run_in_order_and_a_failed_one_changes_nothing(site, monkeypatch):
    site.add_many(3)
    site.run()
    script = site.folder / "later.sql"
    monkeypatch.setattr(db, "MIGRATIONS", [*db.MIGRATIONS, script])
    script.write_text("DELETE FROM records; NOT SQL;")
    assert site.run().exit_code == 1
    script.write_text("CREATE TABLE later (x);")
    assert (site.run().new.count, in_store(site, "PRAGMA user_version")) == (
        0,
        [(len(db.MIGRATIONS),)],
    )


def test_deleted_records_and_old_runs_are_pruned(site):
    site.with_all_outputs().add_many(3)
    site.run()
    site.sql("DELETE FROM events WHERE id = 1")
    counts = "SELECT " + ", ".join(
        f"(SELECT count(*) FROM {t})" for t in ("records", "versions", "bodies", "feed", "runs")
    )
    site.run()
    site.run(now=NOW + timedelta(89))
    assert in_store(site, counts) == [(3, 3, 3, 3, 3)]
    site.run(now=NOW + timedelta(91))
    assert in_store(site, counts) == [(2, 2, 2, 3, 2)]  # the feed's consumers live by the clock
    in_store(site, "UPDATE feed SET deleted_at = date('now', '-91 days') WHERE data IS NULL")
    site.run(now=NOW + timedelta(91))
    assert in_store(site, "SELECT count(*) FROM feed") == [(2,)]


def test_only_mapped_columns_are_kept(site):
    site.add(id=1)
    site.source["events"]["query"] = "SELECT *, 'confidential' AS remark FROM events"
    site.run()
    assert b"Atelier" in site.config().store.read_bytes()
    assert b"confidential" not in site.config().store.read_bytes()


def test_a_changed_place_redoes_only_its_events(site):
    site.add("places", id=2)
    site.add_many(5)
    site.add(id=6, place=2)
    site.run()
    site.sql("UPDATE places SET name = 'Annexe' WHERE id = 2")
    report = site.run()
    assert (report.sources[0].normalised, [e.id for e in report.changed.examples]) == (1, ["6"])


def test_a_dry_run_that_loses_its_transaction_commits_nothing(site, monkeypatch):
    def fill_the_disk(store, *_):
        store.execute("ROLLBACK")  # as SQLite does
        raise sqlite3.OperationalError("database or disk is full")

    site.with_all_outputs().add_many(3)
    site.run()
    before = in_store(site, "SELECT * FROM outputs"), in_store(site, "SELECT * FROM parts")
    monkeypatch.setattr(losses, "of_output", fill_the_disk)
    assert "dry run was stopped" in site.run(dry_run=True).error
    assert (
        in_store(site, "SELECT * FROM outputs"),
        in_store(site, "SELECT * FROM parts"),
    ) == before
