"""The thirteen rules of identity, in the order of docs/fields.md."""

from itertools import permutations

import pytest

from plurio_async import ConfigError
from plurio_async.model import causes
from tests.support.site import Site

ANNE = {"first_name": "Anne", "last_name": "Muster"}


def people(site, *rows):
    site.add("people", *({"id": n} | ANNE | row for n, row in enumerate(rows, 1)))
    site.add("events", *({"id": n, "people": n} for n in range(1, len(rows) + 1)))


def by_name(site, *names):
    """A second source, which has no table of people."""
    source = site.settings["sources"]["club"] = site.database("club.db")
    del source["people"]
    rows = ({"id": n, "title": f"Club {n}", "people": name} for n, name in enumerate(names, 101))
    site.add("events", *rows, file="club.db")


def ids(site):
    site.report = site.run()
    return [person.id for event in site.events().values() for person in event.people]


def weak_notes(site):
    return [note.reason for note in site.report.notes if note.cause == causes.WEAK]


def test_same_name_and_id_is_one_entity(site):
    people(site, {"identifier": "staff-17"}, {"identifier": "staff-17"})
    assert len(set(ids(site))) == 1
    assert site.xml.read_text().count("<entityPerson>") == 1
    assert "staff-17" not in site.xml.read_text()
    assert not weak_notes(site)


def test_namesakes_with_different_ids_stay_apart(site):
    people(site, {"identifier": "3"}, {"identifier": "1"}, {})  # row 3 is not member 3
    assert len(set(ids(site))) == 3


def test_no_id_and_no_candidate(site):
    by_name(site, "Zoé Essai", " ZOE\u0301  essai", "Zoe Essai")
    first, second, unaccented = ids(site)
    assert first == second != unaccented
    assert all("No candidate" in note for note in weak_notes(site))
    assert len(weak_notes(site)) == 2


@pytest.mark.parametrize("count", [1, 2])
def test_no_id_and_candidates(site, count):
    people(site, *({"identifier": f"m{n}", "email": "a@example.org"} for n in range(count)))
    by_name(site, "Anne Muster")
    *candidates, weak = ids(site)
    assert weak not in candidates
    assert not site.events()["101"].people[0].contact.emails
    (note,) = weak_notes(site)
    assert all(candidate in note for candidate in candidates)


def test_same_id_and_different_names_in_any_order(tmp_path):
    exports = set()
    for n, names in enumerate(permutations(["A.", "Anne", "Ann"])):
        site = Site(tmp_path / str(n))
        people(site, *({"identifier": "m1", "first_name": name} for name in names))
        assert len(set(ids(site))) == 1
        exports.add(site.xml.read_text())
    assert len(exports) == 1
    assert "<firstname>Anne</firstname>" in exports.pop()


def test_authorities(site):
    people(site, {"identifier": "m1"})
    club = site.settings["sources"]["club"] = site.database("club.db")
    site.add("people", file="club.db", id=9, identifier="m1", **ANNE)
    site.add(file="club.db", id=101, title="Club", people=9)
    assert len(set(ids(site))) == 2
    club["authority"] = "museum"
    assert len(set(ids(site))) == 1


def test_a_person_is_not_an_organisation(site):
    del site.source["people"]
    event, _ = site.one(people="Muster", organisers="Muster")
    assert event.people[0].id != event.organisers[0].id


def test_gaining_an_id_moves_the_link(site):
    people(site, {}, {"identifier": "m2"})
    before = ids(site)
    site.sql("UPDATE people SET identifier = 'm1' WHERE id = 1")
    after = ids(site)
    assert (after[0] != before[0], after[1]) == (True, before[1])
    assert [example.id for example in site.report.changed.examples] == ["1"]


def test_a_later_namesake_changes_no_link(site):
    by_name(site, "Anne Muster")
    (before,) = ids(site)
    people(site, {"identifier": "m1"})
    newcomer, after = ids(site)
    assert newcomer != after == before
    assert site.report.changed.count == 0


def test_an_entity_that_nothing_names_is_deleted_and_returns(site):
    people(site, {"identifier": "m1"})
    before = ids(site)
    site.sql("UPDATE events SET people = NULL")
    assert ids(site) == []
    deleted = site.cli("sql", "SELECT id FROM entries WHERE deleted_at NOT NULL").stdout
    assert deleted.split() == ["id", *before]
    site.sql("UPDATE events SET people = 1")
    assert ids(site) == before


def test_aliases_merge_along_chains_and_refuse_circles(site):
    people(site, {"identifier": "m1"}, {"identifier": "m2", "first_name": "Anne-Marie"})
    by_name(site, "A. Muster", "Anne M.")
    target, other, *_ = ids(site)
    aliases = {"a. muster": "Anne M.", "Anne M.": other, other: target}
    site.settings["aliases"] = {"people": aliases}
    assert ids(site) == [target] * 4
    assert {event.people[0].name for event in site.events().values()} == {"Anne Muster"}
    assert not weak_notes(site)
    aliases[target] = "A. Muster"
    with pytest.raises(ConfigError, match="circle"):
        site.run()


def test_no_name_and_no_id_is_no_entity(site):
    people(site, {"first_name": " ", "last_name": None})
    assert ids(site) == []
    assert "has no name" in site.report.notes[0].reason
