"""Outputs. Each type is one module or folder that fulfils `contract`, and one line here."""

from ..support.settings import Registry

# Outputs are published in this order, and the first one's count is the report's.
OUTPUT_TYPES = Registry(
    __name__,
    plurio="plurio.output:PlurioOutput",
    ical="ical:CalendarOutput",
    jsonld="jsonld:JsonLdOutput",
    html="html.output:SiteOutput",
    rpde="rpde.output:FeedOutput",
    openagenda="openagenda.output:OpenAgendaOutput",
    wordpress="wordpress.output:WordPressOutput",
)
