"""What a parser has at hand, for tests that need no run."""

from datetime import date

from plurio_async import parse_config
from plurio_async.pipes.rules import Reading
from plurio_async.run.plan import make_plan

SQL = {
    "type": "sql",
    "connection": "x.db",
    "events": {"query": "q", "fields": {"title": "t", "start": "s"}},
}


def reading(source=SQL, today=date(2027, 1, 2), **settings):
    rules = make_plan(parse_config({"sources": {"s": source | settings}}), {}).sources["s"].rules
    return Reading(rules, rules.maps["events"], "", [], today)
