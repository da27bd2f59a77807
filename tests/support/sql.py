"""A source that is one query."""

from plurio_async.report.explain import event_facts


def only_events(site, connection, query, **fields):
    site.settings["sources"]["museum"] = {
        "type": "sql",
        "connection": connection,
        "events": {"query": query, "fields": fields},
    }
    return site.settings["sources"]["museum"]


def select(site, connection, rest="", **expressions):
    """Runs a query with an expression for each field, and returns the report."""
    expressions = {"id": "1", "title": "'Atelier'", "start": "'2031-05-10'"} | expressions
    columns = ", ".join(f"{sql} AS the_{field}" for field, sql in expressions.items())
    fields = {field: f"the_{field}" for field in expressions}
    only_events(site, connection, f"SELECT {columns} {rest}", **fields)
    report = site.run()
    assert report.sources[0].error is None
    return report


def facts(site, name):
    """One fact of each event, by its key."""
    return {key: event_facts(event).get(name) for key, event in site.events().items()}


def reasons(findings):
    return [one.reason for one in findings]
