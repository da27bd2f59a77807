"""What live portals have from us. It is saved posting by posting, so that any run can go on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import astuple

from ..model import Note
from ..support.sqlite import Db, as_json, insert, scalar, stream
from .db import transaction
from .versions import decode_notes

PostingState = Literal["live", "awaiting", "unsure", "refused", "withdrawing", "hidden", "removed"]
STATES: dict[PostingState, str] = {
    "live": "published",
    "awaiting": "awaiting moderation",
    "unsure": "sent, but not confirmed",
    "refused": "refused",
    "withdrawing": "being withdrawn",
    "hidden": "unpublished by the portal's editor",
    "removed": "deleted by the portal's editor",
}
_TABLES = ("portals", "postings", "portal_entries")


class Posted(msgspec.Struct, kw_only=True):
    """A row of `postings`. migrations/2.sql describes the columns."""

    key: str
    output: str
    source: str | None = None
    record: str = ""
    title: str = ""
    day: str | None = None
    ends: int
    state: PostingState
    remote: int | None = None
    link: str = ""
    digest: int | None = None
    notes: str | None = None

    def said(self) -> list[Note]:
        return decode_notes(self.notes or "[]")


class WantedPosting(NamedTuple):
    key: str
    digest: int
    ends: int
    body: bytes


class PortalEntry(NamedTuple):
    digest: int
    remote: int
    ours: bool


_COLUMNS = ", ".join(f"p.{name}" for name in Posted.__struct_fields__)
_UNWANTED = "p.portal = :portal AND p.key NOT IN (SELECT key FROM wanted)"


def _posted(db: Db, condition: str, given: dict[str, object]) -> Iterator[Posted]:
    rows = stream(db.execute(f"SELECT {_COLUMNS} FROM postings p WHERE {condition}", given))
    return (Posted(**dict(zip(Posted.__struct_fields__, row, strict=True))) for row in rows)


def open_portal(db: Db, portal: int, output: str, mark: str) -> tuple[str, bool]:
    """Returns the mark that it was first used with, and whether it has been surveyed."""
    db.execute("INSERT OR IGNORE INTO portals VALUES (?, ?, 0)", (portal, mark))
    db.execute(
        """UPDATE postings SET output = iif(portal = :portal, :output, '')
        WHERE (portal = :portal) != (output = :output)""",
        {"portal": portal, "output": output},
    )
    found = db.execute("SELECT mark, surveyed FROM portals WHERE id = ?", (portal,)).fetchone()
    return found[0], bool(found[1])


def adopt(db: Db, portal: int, found: Iterable[Posted]) -> None:
    """What a survey has found of ours. What we know already stays."""
    with transaction(db):
        _insert(db, "INSERT OR IGNORE", portal, found)
        db.execute("UPDATE portals SET surveyed = 1 WHERE id = ?", (portal,))


def save(db: Db, portal: int, postings: Iterable[Posted]) -> None:
    _insert(db, "INSERT OR REPLACE", portal, postings)


def _insert(db: Db, verb: str, portal: int, postings: Iterable[Posted]) -> None:
    columns = ", ".join(("portal", *Posted.__struct_fields__))
    insert(db, f"{verb} INTO postings ({columns})", ((portal, *astuple(one)) for one in postings))


def forget(db: Db, portal: int, key: str) -> None:
    db.execute("DELETE FROM postings WHERE portal = ? AND key = ?", (portal, key))


def list_wanted(db: Db, portal: int, wanted: Iterable[WantedPosting], long_ago: int) -> None:
    """All that the portal is to have. Postings that ended before `long_ago` are forgotten."""
    with transaction(db):
        db.execute("""CREATE TEMP TABLE IF NOT EXISTS wanted
            (key TEXT PRIMARY KEY, digest, ends, body)""")
        db.execute("DELETE FROM wanted")
        insert(db, "INSERT INTO wanted", wanted)
        sql = f"DELETE FROM postings AS p WHERE {_UNWANTED} AND ends < :long_ago"
        db.execute(sql, {"portal": portal, "long_ago": long_ago})


def is_wanted(db: Db, key: str) -> bool:
    return bool(scalar(db, "SELECT 1 FROM wanted WHERE key = ?", (key,)))


def wanted_count(db: Db) -> int:
    return int(scalar(db, "SELECT count(*) FROM wanted"))


def unsent(db: Db, portal: int) -> list[int]:
    """The numbers of the wanted postings that are new or have changed, the soonest first."""
    rows = db.execute(
        """SELECT w.rowid FROM wanted w LEFT JOIN postings p ON (p.portal, p.key) = (?, w.key)
        WHERE p.digest IS NOT w.digest ORDER BY w.ends, w.rowid""",
        (portal,),
    )
    return [number for (number,) in rows]


def wanted(db: Db, numbers: Sequence[int]) -> list[WantedPosting]:
    sql = "SELECT w.* FROM json_each(?) n CROSS JOIN wanted w ON w.rowid = n.value"
    return list(map(WantedPosting._make, db.execute(sql, (as_json(numbers),))))


def with_keys(db: Db, portal: int, keys: Sequence[str]) -> dict[str, Posted]:
    condition = "portal = :portal AND key IN (SELECT value FROM json_each(:keys))"
    return {
        one.key: one for one in _posted(db, condition, {"portal": portal, "keys": as_json(keys)})
    }


def to_withdraw(db: Db, portal: int, now: int) -> list[Posted]:
    """Not what has merely ended, nor what the portal's editor has taken down already."""
    condition = f"{_UNWANTED} AND ends > :now AND state NOT IN ('hidden', 'removed')"
    return list(_posted(db, condition, {"portal": portal, "now": now}))


def noted(db: Db, portal: int, now: int) -> list[Posted]:
    condition = """portal = :portal AND notes NOT NULL AND ends > :now
        AND (state = 'withdrawing' OR key IN (SELECT key FROM wanted)) ORDER BY ends, key"""
    return list(_posted(db, condition, {"portal": portal, "now": now}))


def upcoming(db: Db, output: str, now: int) -> list[Posted]:
    """Those that are not plainly published come first."""
    condition = "output = :output AND ends > :now ORDER BY state = 'live', day, key"
    return list(_posted(db, condition, {"output": output, "now": now}))


def of_event(db: Db, output: str, source: str, record: str) -> list[Posted]:
    condition = "output = :output AND source = :source AND record = :record ORDER BY day, key"
    return list(_posted(db, condition, {"output": output, "source": source, "record": record}))


def entry(db: Db, portal: int, key: str) -> PortalEntry | None:
    sql = "SELECT digest, remote, ours FROM portal_entries WHERE portal = ? AND key = ?"
    found = db.execute(sql, (portal, key)).fetchone()
    return PortalEntry._make(found) if found else None


def save_entry(db: Db, portal: int, key: str, known: PortalEntry | None) -> None:
    db.execute("DELETE FROM portal_entries WHERE portal = ? AND key = ?", (portal, key))
    if known:
        db.execute("INSERT INTO portal_entries VALUES (?, ?, ?, ?, ?)", (portal, key, *known))


def entries_with_id(db: Db, portal: int, remote: int) -> dict[str, PortalEntry]:
    sql = "SELECT key, digest, remote, ours FROM portal_entries WHERE portal = ? AND remote = ?"
    return {key: PortalEntry(*rest) for key, *rest in db.execute(sql, (portal, remote))}


def wanted_values(db: Db, path: str) -> set[str]:
    """What the wanted postings have at that JSON path."""
    sql = "SELECT DISTINCT json_extract(CAST(body AS TEXT), ?) FROM wanted"
    return {value for (value,) in db.execute(sql, (path,)) if value is not None}


def distrust(db: Db) -> None:
    """The portals are surveyed again, and everything is sent again."""
    db.execute("UPDATE portals SET surveyed = 0")
    db.execute("UPDATE postings SET digest = NULL")
    db.execute("UPDATE portal_entries SET digest = 0")


def copy(source: Db, target: Db) -> None:
    for table in _TABLES:
        insert(
            target,
            f"INSERT OR REPLACE INTO {table}",
            stream(source.execute(f"SELECT * FROM {table}")),
        )
