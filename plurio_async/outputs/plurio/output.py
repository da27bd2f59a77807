"""The plurio output's settings, and getting it ready for a run."""

from collections.abc import Mapping
from functools import partial

from msgspec import field

from ...errors import ConfigError, Held
from ...model import Organisation, Party
from ...model.values import name_key
from ...support.progress import Progress
from ...support.secrets import Location
from ...support.settings import Count, Text
from ..contract import Destination, FileDestination, FileOutput, OutputSettings, Setup
from .agenda import PlurioRenderer
from .download import ListingLoader
from .listings import ListingError
from .portal_rules import CommonPlace, PortalRules
from .schema import OWN_SCHEMA, Listings
from .writer import write


class PlurioOutput(FileOutput, kw_only=True, frozen=True):
    localisations: Location
    categories: Location | None = None
    schema: Location | None = None
    region: Text = "Luxembourg"
    common_place: CommonPlace | None = None
    no_common_place_for: list[Text] = field(default_factory=list)
    category_ids: dict[str, list[Count] | Count] = field(default_factory=dict)
    organisation_ids: dict[str, Count] = field(default_factory=dict)
    town_aliases: dict[str, Text] = field(default_factory=dict)

    content_type = "application/xml"

    async def open(self, setup: Setup) -> Destination:
        setup.tell(Progress("listings", setup.name))
        try:
            listings = await self.listings(setup)
        except ListingError as error:
            setup.tell(Progress("listings", setup.name, status="failed"))
            raise Held(str(error)) from None
        setup.tell(Progress("listings", setup.name, len(listings.localisations), "done"))
        rules = PortalRules(**{key: getattr(self, key) for key in PortalRules.__struct_fields__})
        renderer = PlurioRenderer(rules, listings.localisations, setup.contact, setup.language)
        return FileDestination(renderer, self.path, partial(write, rules, listings))

    async def listings(self, setup: Setup) -> Listings:
        """Raises ListingError."""
        locations = {"schema": Location(OWN_SCHEMA)} | self._locations()
        return await ListingLoader(self.region, setup).load(locations)

    def _locations(self) -> dict[str, Location]:
        return {key: at for key in Listings._fields if (at := getattr(self, key))}

    def files(self) -> dict[str, str]:
        return {key: at for key, at in self._locations().items() if not at.is_url}

    def identifies(self, party: Party) -> bool:
        named = map(name_key, self.organisation_ids)
        return isinstance(party, Organisation) and name_key(party.name) in named


def first_plurio_output(outputs: Mapping[str, OutputSettings]) -> tuple[str, PlurioOutput]:
    for name, output in outputs.items():
        if isinstance(output, PlurioOutput):
            return name, output
    raise ConfigError("outputs.plurio: the listings are set there, and it is missing.")
