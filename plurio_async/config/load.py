"""Reading a configuration, with messages that name the key at fault."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin
from zoneinfo import ZoneInfo

import msgspec

from ..errors import ConfigError, describe, require, suggest
from ..outputs import OUTPUT_TYPES
from ..outputs.contract import OutputSettings
from ..sources import SOURCE_TYPES
from ..sources.contract import SourceSettings
from ..support.secrets import Location, Password, passwords_in, scrub
from ..support.settings import Registry, Settings
from .checks import check
from .settings import Config

_VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")
_DEFAULTS = {"timezone": "Europe/Luxembourg", "store": "plurio.db"}


def load_config(path: str | os.PathLike[str] = "config.toml") -> Config:
    """Read and check a TOML file. Raises ConfigError."""
    file = Path(path)
    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"{describe(error)}. `plurio init DIR` writes an example.") from None
    except UnicodeDecodeError as error:
        raise ConfigError(
            f"{file}: byte {error.start} is not UTF-8. Save the file with the encoding UTF-8."
        ) from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(
            f"{file} is not valid TOML: {error}. "
            "Text needs straight quotes, and single ones if it holds a backslash."
        ) from None
    return _checked(settings, file.absolute().parent, file)


def parse_config(settings: Mapping[str, Any], folder: str | os.PathLike[str] = ".") -> Config:
    """Check settings shaped like the TOML file. Relative paths start at `folder`."""
    return _checked(settings, Path(folder).absolute(), None)


def _checked(settings: Mapping[str, Any], folder: Path, origin: Path | None) -> Config:
    loader = _Loader(folder)
    if isinstance(address := settings.get("corrections"), str | os.PathLike):
        settings = {**settings, "corrections": {"path": address}}
    try:
        config: Config = msgspec.structs.replace(
            loader.table(Config, {**_DEFAULTS, **settings, "sources": {}, "outputs": {}}, ""),
            sources=loader.sources(settings.get("sources", {})),
            outputs=loader.outputs(settings.get("outputs", {})),
            _folder=loader.folder,
            _passwords=tuple(map(Password, loader.passwords)),
        )
        check(config, origin)
    except ConfigError as error:
        message = scrub(str(error), loader.passwords)
    else:
        return config
    raise ConfigError(message)  # out here, so that it has no context with a password in it


class _Loader:
    """Walks the tables itself, because msgspec's messages leave out the keys of a dict."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.passwords: set[str] = set()

    def table(self, kind: type[Any], given: object, prefix: str) -> Any:
        if not isinstance(given, Mapping):
            raise ConfigError(f"{prefix[:-1]}: expected a table.")
        known = {f.encode_name: f for f in msgspec.structs.fields(kind) if f.name[0] != "_"}
        for key in given:
            if key not in known:
                raise ConfigError(f"{prefix}{key}: unknown key. {suggest(str(key), known)}")
        for key, field in known.items():
            if field.required and key not in given:
                raise ConfigError(f"{prefix}{key}: this key is required.")
        return kind(
            **{known[k].name: self.value(known[k].type, v, prefix + k) for k, v in given.items()}
        )

    def sources(self, given: object) -> dict[str, SourceSettings]:
        found = {}
        for name, table in _tables(given, "sources").items():
            key = f"sources.{name}"
            source = self.typed(SOURCE_TYPES, table.get("type", ""), table, key)
            found[name] = source.checked(key, self.folder)
        return found

    def outputs(self, given: object) -> dict[str, OutputSettings]:
        """In the order of their types, and then as given."""
        tables = _tables(given, "outputs")
        types = {name: table.get("type", name) for name, table in tables.items()}
        found = {
            name: self.typed(OUTPUT_TYPES, types[name], table, f"outputs.{name}")
            for name, table in tables.items()
        }
        in_order = sorted(found, key=lambda name: OUTPUT_TYPES.names.index(types[name]))
        return {name: found[name] for name in in_order}

    def typed(self, registry: Registry, name: object, given: Mapping[str, Any], key: str) -> Any:
        """The settings of a source or an output, as its type declares them."""
        if not isinstance(name, str) or name not in registry.names:
            hint = suggest(str(name), registry.names)
            raise ConfigError(f'{key}.type: "{name}" is no type. {hint}')
        rest = {setting: value for setting, value in given.items() if setting != "type"}
        return self.table(registry[name], rest, f"{key}.")

    def value(self, kind: Any, given: Any, key: str) -> Any:
        if get_origin(kind) in (Union, UnionType) and type(None) in get_args(kind):
            if given is None:
                return None
            if len(get_args(kind)) == 2:
                kind = get_args(kind)[0]
        if isinstance(kind, type) and issubclass(kind, Settings):
            return self.table(kind, given, key + ".")
        if get_origin(kind) is dict and isinstance(given, Mapping):
            names, item = get_args(kind)
            return {
                self.value(names, name, f"{key}.{name}"): self.value(item, value, f"{key}.{name}")
                for name, value in given.items()
            }
        if get_origin(kind) is list and isinstance(given, list):
            return [self.value(get_args(kind)[0], v, f"{key}[{n}]") for n, v in enumerate(given, 1)]
        try:
            # Not strict, so that a port may come from an environment variable.
            return msgspec.convert(_expand(given, key), kind, strict=False, dec_hook=self.special)
        except msgspec.ValidationError as error:
            raise ConfigError(f"{key}: {str(error).replace('`', '')}.") from None

    def special(self, kind: type[Any], given: object) -> object:
        if not isinstance(given, str) or not given:
            raise ValueError("Expected text that is not empty")
        if kind is Path:
            return self.path(given)
        if kind is ZoneInfo:
            try:
                return ZoneInfo(given)
            except (KeyError, ValueError, OSError):
                raise ValueError(f'"{given}" is not a time zone like Europe/Luxembourg') from None
        secret = kind(re.sub("^webcal://", "https://", given) if kind is Location else given)
        self.passwords.update(passwords_in(secret))
        if kind is Location and not secret.is_url:
            if "://" in given:
                raise ValueError("Expected a file, or a URL that starts with http or https")
            return Location(self.path(given))
        return secret

    def path(self, text: str) -> Path:
        return self.folder / Path(text).expanduser()


def _tables(given: object, key: str) -> dict[str, Mapping[str, Any]]:
    if not isinstance(given, Mapping):
        raise ConfigError(f"{key}: expected a table.")
    tables = {str(name): table for name, table in given.items() if table is not None}
    for name, table in tables.items():
        require(isinstance(table, Mapping), f"{key}.{name}", "expected a table.")
    return tables


def _expand(given: object, key: str) -> object:
    def variable(found: re.Match[str]) -> str:
        if found[1]:
            return found[0][1:]
        if found[2] not in os.environ:
            raise ConfigError(f"{key}: the environment variable {found[2]} is not set.")
        return os.environ[found[2]]

    if isinstance(given, str | os.PathLike):
        return _VARIABLE.sub(variable, str(given))
    if isinstance(given, list):
        return [_expand(item, key) for item in given]
    if isinstance(given, Mapping):
        return {name: _expand(item, key) for name, item in given.items()}
    return given
