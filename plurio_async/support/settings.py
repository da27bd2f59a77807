"""What the tables of the configuration are declared with."""

from pkgutil import resolve_name
from typing import Annotated, Any

from msgspec import Meta, Struct

Text = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0)]
Language = Annotated[str, Meta(pattern="^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}$")]
HeaderName = Annotated[str, Meta(pattern="^[A-Za-z0-9_-]+$")]
HeaderValue = Annotated[str, Meta(pattern="^[ -~]+$")]
Country = Annotated[str, Meta(pattern="^[A-Z]{2}$")]


class Settings(Struct, kw_only=True, frozen=True):
    """A table of the configuration. docs/settings.md describes each key."""


def as_list(value: str | list[str] | None) -> list[str]:
    return [] if value is None else [value] if isinstance(value, str) else value


class Registry:
    """The types of source, or of output. A type's module loads only when it is asked for."""

    def __init__(self, package: str, /, **types: str) -> None:
        """Each type is given as "module:Class", within the package."""
        self._package, self._types = package, types
        self.names = list(types)

    def __getitem__(self, name: str) -> Any:
        return resolve_name(f"{self._package}.{self._types[name]}")
