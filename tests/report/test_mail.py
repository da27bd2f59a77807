import pytest
import trustme

from plurio_async.model import causes
from tests.support.site import causes as causes_of
from tests.support.site import night
from tests.support.smtp import attached, attached_rows, body, mail_server


def test_a_nights_mail(site):
    site.add("people", id=1, first_name="Anne", last_name="Muster")
    site.add_many(3)
    site.run()
    site.sql(
        "UPDATE events SET start = iif(id = 1, 'Mai', '2031-06-01'), "
        "title = '<b>' || id, people = 1 WHERE id < 3"
    )
    site.add(id=4, organisers="Club")
    site.settings["publisher"]["name"] = "Musée\r\nBcc: x@example.org\u2028"
    with mail_server(site) as inbox:
        site.run(dry_run=True)
        site.run()
    (message,) = inbox.messages
    assert message["Subject"].startswith("[plurio] Published: 3 events, 1 left out, 2 new problems")
    assert (message["Bcc"], bool(message["Date"] and message["Message-ID"])) == (None, True)
    for expected in (
        "1 new, 1 changed, 1 gone",
        "Left out",
        "Write a full date",
        "in charge: Anne Muster",
        "known by name alone (1)",
        "dates 2031-05-10 → 2031-06-01",
    ):
        assert expected in body(message)
        assert expected in body(message, "html").replace("\r\n", "")
    assert "<b>1" not in body(message, "html")


def test_ten_thousand_omissions_stay_readable(site):
    site.add("events", *({"id": n, "title": "=1+1"} for n in range(10_000)), start=None)
    with mail_server(site) as inbox:
        site.run()
    text = body(inbox.messages[0])
    assert len(text.split()) < 500
    assert f"The attachment has {10_000 - text.count('The start is empty'):,} more" in text
    assert len(attached_rows(inbox.messages[0])) == 10_000


def test_failures_are_mailed_and_quiet_nights_need_not_be(site):
    site.add(id=1)
    with mail_server(site) as inbox:
        site.settings["mail"]["when"] = "problems"
        site.run()
        site.sql("DROP TABLE events")
        site.run()
        site.config().store.write_text("not a database, " * 100)
        site.run()
    assert [message["Subject"][9:15] for message in inbox.messages] == ["Failed"] * 2
    assert "no such table: events" in body(inbox.messages[0])
    assert "The store" in body(inbox.messages[1])


@pytest.mark.parametrize(("tls", "trusted"), [(True, True), (True, False), (False, False)])
def test_a_login_travels_only_over_verified_tls(site, tls, trusted):
    with mail_server(site, tls) as inbox:
        site.settings["mail"] |= {"user": "plurio", "password": "right-password"}
        if not trusted:
            site.settings["mail"].pop("ca_file", None)
        report = site.run()
    assert (len(inbox.logins), len(inbox.messages), len(report.notes)) == (
        trusted,
        trusted,
        not trusted,
    )


def test_mail_trouble_is_reported_and_undoes_nothing(site):
    site.add(id=1)
    with mail_server(site) as inbox:
        site.settings["mail"]["to"].append("nobody@example.org")
        assert "refused nobody@example.org (550" in site.run().notes[0].reason
    assert len(inbox.messages) == 1
    assert causes_of(site.run().notes) == [causes.MAIL]
    result = site.cli("run", "--now", "2031-01-01")
    assert (result.returncode, "not mailed" in result.stderr, list(site.exported())) == (
        0,
        True,
        ["1"],
    )


@pytest.mark.parametrize("when", ["always", "problems"])
def test_what_a_dead_server_swallowed_is_in_the_next_mail(site, when):
    site.add_many(3)
    site.run()
    with mail_server(site):
        site.settings["mail"]["when"] = when
    for number in (1, 2):
        site.add(id=10 + number, title=f"Night {number}")
        site.sql("UPDATE events SET title = NULL WHERE id = ?", (number,))
        assert causes.MAIL in causes_of(site.run(now=night(number)).notes)
    site.sql("DELETE FROM events WHERE title IS NULL")
    with mail_server(site) as inbox:
        site.settings["mail"]["when"] = when
        site.run(now=night(3))
        assert site.run(now=night(4)).new.count == 0
    text = body(inbox.messages[0])
    assert "Since the last mail that was delivered: 2 new, 0 changed, 2 gone" in text
    assert ("Night 1" in text, len(inbox.messages)) == (True, 1 + (when == "always"))


def test_the_attachments_cells_are_text_so_excel_neither_runs_nor_changes_them(site):
    typed = ("=1+1", "007", "6-8", "12345678901234567890", "http://example.org", "{=A1}")
    site.add("events", *({"id": one, "title": one, "start": one} for one in typed))
    with mail_server(site) as inbox:
        site.run()
    _, *rows = attached(inbox.messages[0]).active.rows
    assert {(cell.data_type, cell.number_format) for row in rows for cell in row if cell.value} == {
        ("s", "@")
    }
    assert {(row[1].value, row[4].value) for row in rows} == {(one, one) for one in typed}


@pytest.mark.parametrize("broken", [False, True])
def test_without_a_login_a_relays_own_certificate_will_do(site, broken):
    with mail_server(site, tls=True, certificate=not broken) as inbox:
        del site.settings["mail"]["ca_file"]
        assert site.run().notes == []
    assert inbox.encrypted == [not broken]


def test_but_not_if_the_settings_ask_for_more(site):
    with mail_server(site, tls=True) as inbox:
        trustme.CA().cert_pem.write_to_path(site.folder / "ca.pem")
        assert causes_of(site.run().notes) == [causes.MAIL]
        del site.settings["mail"]["ca_file"]
        site.settings["mail"]["security"] = "starttls"
        assert causes_of(site.run().notes) == [causes.MAIL]
    assert inbox.messages == []
