"""Drafting a configuration, and running it unedited."""

import asyncio
from tempfile import mkdtemp
from typing import NamedTuple

import plurio_async
from plurio_async.cli.init.draft import draft
from plurio_async.config import parse_config
from plurio_async.report.explain import event_facts

from .site import NOW

RIGHT = {
    "title": "Talk",
    "dates": "2031-05-10 14:30–16:00",
    "price": "7.50 €",
    "place": "Haus, 25, rue Münster, 2160 Luxembourg",
}


class Drafted(NamedTuple):
    text: str
    settings: dict
    questions: list
    events: list

    @property
    def source(self):
        (source,) = self.settings["sources"].values()
        return source

    @property
    def fields(self):
        return self.source["events"]["fields"]


def drafted(source, folder):
    async def run():
        found = await draft(str(source))
        config = parse_config(found.settings(), mkdtemp(dir=folder))
        (await plurio_async.harvest(config, now=NOW)).raise_for_status()
        events = [event_facts(event) async for event in plurio_async.events(config, now=NOW)]
        return Drafted(found.text, found.settings(), found.questions, events)

    return asyncio.run(run())
