"""A JSON or XML source."""

import json

from plurio_async.report.explain import event_facts

BASIC = {"id": "id", "title": "title", "start": "start"}


def event(number, **more):
    return {"id": number, "title": f"Event {number}", "start": "2031-05-10"} | more


def read(site, path, kind="json", fields=BASIC, source=None, **events):
    """The facts of each event by its id, or else the source's error."""
    settings = {"type": kind, "path": path, "events": events | {"fields": fields}} | (source or {})
    site.settings["sources"] = {"feed": settings}
    site.report = site.run(force=True)
    if error := site.report.sources[0].error:
        return error
    return {key: event_facts(one) for key, one in site.events().items()}


def read_file(site, content, name="feed.json", **settings):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    (site.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(site, name, "xml" if name.endswith("xml") else "json", **settings)


def notes(site):
    return [note.reason for note in site.report.notes if note.output is None]
