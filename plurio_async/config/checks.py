"""What a configuration must satisfy beyond the types of its settings."""

import os
import re
from concurrent.futures import wait
from itertools import permutations
from pathlib import Path

from ..errors import require
from ..sources.contract import SourceSettings
from ..sources.fetching import check_encoding
from ..sources.mapping import check_mapping
from ..support.daemons import Daemons
from ..support.settings import as_list
from .settings import Config, Mail

_NAME = re.compile(r"[\w.-]{1,50}")


def check(config: Config, origin: Path | None) -> None:
    for name, source in config.sources.items():
        check_mapping(f"sources.{name}", source)
        require(config.mail or not source.mail_to, f"sources.{name}.mail_to", "needs [mail].")
        _check_addresses(f"sources.{name}.mail_to", as_list(source.mail_to))
    check_names(config.sources)
    for name, output in config.outputs.items():
        require(_NAME.fullmatch(name), f"outputs.{name}", "use letters, digits, - and _.")
        output.check(f"outputs.{name}")
    destinations: dict[object, str] = {}
    for name, output in config.outputs.items():
        if destination := output.destination():
            other = destinations.setdefault(destination, name)
            require(other == name, f"outputs.{name}", f"needs a `mark`, to keep it from {other}.")
    _check_files(config, origin)
    if config.mail:
        _check_mail(config.mail)
    if config.corrections:
        check_encoding("corrections", config.corrections.encoding)


def check_names(sources: dict[str, SourceSettings]) -> None:
    """No two templates may give one id, or the portal would take two things for one."""
    shapes: dict[str, str] = {}
    for name, source in sources.items():
        require(_NAME.fullmatch(name), f"sources.{name}", "use letters, digits, - and _.")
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
    used: dict[str | Path, str] = {pipe_file(name, config.folder): "pipes" for name in config.pipes}
    if origin:
        used[origin] = "this configuration"
    if config.corrections:
        used[config.corrections.path] = "corrections"
    for name, source in config.sources.items():
        used |= dict.fromkeys(source.files(), f"sources.{name}")
    written = {"store": config.store, "log.path": config.log.path}
    for name, output in config.outputs.items():
        used |= {path: f"outputs.{name}.{key}" for key, path in output.files().items()}
        written[f"outputs.{name}.path"] = output.written()
        written[f"outputs.{name}.path, for its folder"] = output.folder()
    real = _real_paths([*used, *filter(None, written.values())])
    owners = {real[path]: owner for path, owner in used.items()}
    for key, file in written.items():
        other = owners.setdefault(real[file], key) if file else key
        require(other == key, key, f"is also the file of {other}.")


def _real_paths(paths: list[str | Path]) -> dict[str | Path, str]:
    """Without links. One on a dead mount stays as it is, so that it fails only what reads it."""
    threads = Daemons(len(paths))
    lookups = {path: threads.submit(os.path.realpath, path) for path in paths}
    late = wait(lookups.values(), timeout=2).not_done
    threads.shutdown(wait=not late)
    return {path: str(path) if found in late else found.result() for path, found in lookups.items()}


def _check_addresses(key: str, addresses: list[str]) -> None:
    for address in addresses:
        require("@" in address and address.isprintable(), key, "not an address.")


def _check_mail(mail: Mail) -> None:
    _check_addresses("mail.from", [mail.sender])
    _check_addresses("mail.to", as_list(mail.to))
    require(bool(mail.user) == bool(mail.password), "mail.password", "goes together with user.")
    require(not mail.user or mail.security != "none", "mail.security", "a login needs TLS.")
