"""Sources. Each type is one module or folder that fulfils `contract`, and one line here."""

from ..support.settings import Registry

SOURCE_TYPES = Registry(
    __name__,
    sql="sql.source:SqlSource",
    smw="smw.source:WikiSource",
    wikidump="wikidump.source:DumpSource",
    table="table.source:TableSource",
    ical="ical.source:CalendarSource",
    json="json.source:JsonSource",
    xml="xml.source:XmlSource",
    schema_org="schema_org.source:SchemaOrgSource",
)
