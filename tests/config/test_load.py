import re
from functools import reduce

import pytest

from plurio_async import ConfigError, load_config


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        (
            "sources.museum.conection",
            "x",
            'sources.museum.conection: unknown key. Did you mean "connection"?',
        ),
        ("sources.museum.type", "sqll", 'Did you mean "sql"?'),
        (
            "sources.museum.events.fields.titel",
            "x",
            'sources.museum.events.fields.titel: unknown field. Did you mean "title"?',
        ),
        ("sources.museum.events.fields.start", 3, "sources.museum.events.fields.start: Expected"),
        (
            "sources.museum.events.sheet",
            "x",
            "sources.museum.events.sheet: unknown key",
        ),
        (
            "sources.museum.connection",
            "${NOT_SET_ANYWHERE}",
            "the environment variable NOT_SET_ANYWHERE is not set",
        ),
        (
            "sources.museum.connection",
            "postgres://u:hush@db/x",
            "expected a SQLite file, or an ODBC",
        ),
        ("sources.museum.event_id", "fixed", "sources.museum.event_id: expected"),
        ("sources.museum.event_id", "museum-{id}", "could give the same ids"),
        ("sources.w", {"type": "smw"}, "sources.w.api: this key is required"),
        (
            "outputs.plurio.common_place.plurio_id",
            0,
            "outputs.plurio.common_place.plurio_id: Expected int >= 1",
        ),
        (
            "outputs.plurio.path",
            "museum.db",
            "outputs.plurio.path: is also the file of sources.museum",
        ),
        ("outputs.plurio.only_sources", ["muzeum"], 'Did you mean "museum"?'),
        ("log", {"path": "museum.db"}, "log.path: is also the file of sources.museum"),
        ("timezone", "Luxembourg", 'timezone: "Luxembourg" is not a time zone'),
        ("publisher.email", "info", "publisher.email: "),
        (
            "mail",
            {
                "host": "h",
                "from": "a@b",
                "to": "a@b",
                "user": "u",
                "password": "hush",
                "security": "none",
            },
            "a login needs TLS",
        ),
    ],
)
def test_a_wrong_setting_is_named_before_anything_starts(site, key, value, message):
    *tables, name = key.split(".")
    reduce(dict.get, tables, site.settings)[name] = value
    with pytest.raises(ConfigError, match=re.escape(message)) as refusal:
        site.run()
    assert "hush" not in str(refusal.value)
    assert not (site.folder / "store").exists()


def test_a_wiki_password_is_not_sent_in_clear(site):
    events = {"query": "[[A]]", "fields": {"start": "S"}}
    site.settings["sources"]["w"] = {
        "type": "smw",
        "api": "http://wiki.example.org",
        "user": "u",
        "password": "hush",
        "events": events,
    }
    with pytest.raises(ConfigError, match="in clear"):
        site.config()


def test_variables_paths_and_a_file_saved_by_windows(tmp_path, monkeypatch):
    monkeypatch.setenv("DAYS", "30")
    path = tmp_path / "config.toml"
    text = 'store = "é/$${X}.db"\r\nkeep_days = "${DAYS}"\r\n'
    path.write_bytes(text.encode("utf-8-sig"))
    config = load_config(path)
    assert (config.store, config.keep_days) == (tmp_path / "é/${X}.db", 30)
    for data, message in ((text.encode("utf-16"), "UTF-8"), (b'store = "C:\\data"', "backslash")):
        path.write_bytes(data)
        with pytest.raises(ConfigError, match=message):
            load_config(path)


@pytest.mark.parametrize(
    ("file", "owner"), [("config.toml", "this configuration"), ("own.py", "pipes")]
)
def test_an_output_may_not_replace_what_the_user_wrote(tmp_path, file, owner):
    path = tmp_path / "config.toml"
    path.write_text(f'pipes = ["own.py:tidy"]\n[outputs.ical]\npath = "{file}"\n')
    with pytest.raises(ConfigError, match=f"is also the file of {owner}"):
        load_config(path)
