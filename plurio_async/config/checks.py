"""What a configuration must satisfy beyond the types of its settings."""

import codecs
import os
import re
from ipaddress import ip_address
from itertools import permutations
from pathlib import Path
from urllib.parse import urlsplit

from ..errors import ConfigError, suggest
from ..model import Kind
from .fields import FIELDS
from .settings import (
    CalendarSource,
    Config,
    DumpSource,
    FileOutput,
    FileSource,
    Mail,
    Section,
    SourceSettings,
    SqlSource,
    TableSource,
    WikiSource,
    as_list,
)

_LOCATING_KEYS = ("query", "series", "path", "sheet", "category", "template")


def require(condition: object, key: str, message: str) -> None:
    if not condition:
        raise ConfigError(f"{key}: {message}")


def check(config: Config, origin: Path | None) -> None:
    for name, source in config.sources.items():
        _check_source(name, source)
    check_names(config.sources)
    _check_files(config, origin)
    if config.mail:
        _check_mail(config.mail)


def _check_source(name: str, source: SourceSettings) -> None:
    key = f"sources.{name}"
    for kind, section in source.sections():
        _check_section(f"{key}.{kind}", kind, section, source)
    events = source.events
    if isinstance(source, CalendarSource):
        require(not events.fields, f"{key}.events.fields", "a calendar needs no mapping.")
        require(len([*source.sections()]) == 1, key, "a calendar holds events only.")
    else:
        for field in ("start",) if source.is_wiki else ("title", "start"):
            require(field in events.fields, f"{key}.events.fields.{field}", "this key is required.")
    for field in events.id_from or ():
        known = events.fields or FIELDS["events"]
        require(
            field in known or (source.is_wiki and field in ("id", "title")),
            f"{key}.events.id_from",
            f'"{field}" is not a mapped field. {suggest(field, known)}',
        )
    if isinstance(source, WikiSource):
        _check_wiki(key, source)
    if isinstance(source, DumpSource):
        require(events.category or events.template, f"{key}.events", "set category or template.")
    if isinstance(source, TableSource | CalendarSource):
        try:
            codecs.lookup(source.encoding)
        except LookupError:
            raise ConfigError(f"{key}.encoding: unknown. Try cp1252, utf-16 or utf-8.") from None


def _check_section(key: str, kind: Kind, section: Section, source: SourceSettings) -> None:
    for name in _LOCATING_KEYS:
        require(
            name in source.section_keys or not getattr(section, name, None),
            f"{key}.{name}",
            "this type of source has no such key.",
        )
    for field, columns in section.fields.items():
        at = f"{key}.fields.{field}"
        if field not in FIELDS[kind]:
            raise ConfigError(f"{at}: unknown field. {suggest(field, FIELDS[kind])}")
        require(columns, at, "name a column.")
        require(field == "description" or not isinstance(columns, dict), at, "expected a column.")
    if isinstance(source, SqlSource):
        require(section.query, f"{key}.query", "this key is required.")
    if kind != "events" and not source.is_wiki:
        names = section.fields.keys() & {"name", "last_name"}
        require(names, f"{key}.fields.name", "this key is required.")
    flat = [field for field in section.fields if field.startswith("place_")]
    if kind == "events" and flat and source.places:
        raise ConfigError(f"{key}.fields.{flat[0]}: the places section already gives the address.")


def _check_wiki(key: str, wiki: WikiSource) -> None:
    require(wiki.api.is_url, f"{key}.api", "expected the http(s) address of api.php.")
    require(wiki.events.query, f"{key}.events.query", "this key is required.")
    require(
        not re.search(r"(?<!\|)\|(?!\|)", wiki.events.query or ""),
        f"{key}.events.query",
        "give the conditions alone, without printouts or parameters.",
    )
    for kind, section in wiki.sections():
        require(kind == "events" or not section.query, f"{key}.{kind}.query", "not used on a wiki.")
    require(bool(wiki.user) == bool(wiki.password), f"{key}.password", "goes together with user.")
    require(
        not wiki.password or wiki.insecure_login or _is_private_channel(wiki.api),
        f"{key}.api",
        "the password would travel in clear. Use https, or set insecure_login = true.",
    )


def _is_private_channel(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        return parts.scheme == "https" or host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def check_names(sources: dict[str, SourceSettings]) -> None:
    """No two templates may give one id, or the portal would take two things for one."""
    shapes: dict[str, str] = {}
    for name, source in sources.items():
        require(
            re.fullmatch(r"[\w.-]{1,50}", name), f"sources.{name}", "use letters, digits, - and _."
        )
        for setting in ("event_id", "place_id"):
            key, template = f"sources.{name}.{setting}", getattr(source, setting)
            require(
                re.fullmatch(r"[\w.:/@ -]{0,100}\{id\}", template.replace("{source}", name)),
                key,
                'expected letters, digits or {source}, then {id}, as in "ev{id}".',
            )
            shapes[key] = template.replace("{source}", name).removesuffix("{id}")
    for (key, prefix), (other, start) in permutations(shapes.items(), 2):
        require(not prefix.startswith(start), key, f"could give the same ids as {other}.")


def pipe_file(name: str, folder: Path) -> Path:
    """Where the pipe "file.py:function" or "file:function" is looked for."""
    return folder / (name.rpartition(":")[0].removesuffix(".py") + ".py")


def _check_files(config: Config, origin: Path | None) -> None:
    """Nothing that a run writes may be a file that it reads, or writes for another purpose."""
    used = {pipe_file(name, config.folder).resolve(): "pipes" for name in config.pipes}
    if origin:
        used[origin.resolve()] = "this configuration"
    for name, source in config.sources.items():
        own = source.path if isinstance(source, FileSource) else getattr(source, "connection", None)
        for path in filter(None, (own, *(section.path for _, section in source.sections()))):
            used[Path(os.path.realpath(path))] = f"sources.{name}"
    for key in ("localisations", "categories", "schema"):
        if (location := getattr(config.outputs.plurio, key, None)) and not location.is_url:
            require(Path(location).is_file(), f"outputs.plurio.{key}", f"no file {location}.")
            used[Path(location).resolve()] = f"outputs.plurio.{key}"
    written = {"store": config.store, "log.path": config.log.path} | {
        f"outputs.{name}.path": output.path
        for name, output in config.outputs.configured().items()
        if isinstance(output, FileOutput)
    }
    for key, file in written.items():
        other = used.setdefault(file.resolve(), key) if file else key
        require(other == key, key, f"is also the file of {other}.")


def _check_mail(mail: Mail) -> None:
    for key, addresses in (("from", [mail.sender]), ("to", as_list(mail.to))):
        for address in addresses:
            require("@" in address and address.isprintable(), f"mail.{key}", "not an address.")
    require(bool(mail.user) == bool(mail.password), "mail.password", "goes together with user.")
    require(not mail.user or mail.security != "none", "mail.security", "a login needs TLS.")
