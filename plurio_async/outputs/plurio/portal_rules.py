"""The settings that decide how events are shown on the portal."""

from msgspec import Struct

from ...support.settings import Count, Settings, Text


class CommonPlace(Settings, kw_only=True, frozen=True):
    name: Text
    plurio_id: Count


class PortalRules(Struct, frozen=True, kw_only=True):
    common_place: CommonPlace | None
    no_common_place_for: list[str]
    category_ids: dict[str, list[int] | int]
    organisation_ids: dict[str, int]
    town_aliases: dict[str, str]
