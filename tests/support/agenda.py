"""Reading the agenda site as a visitor with no scripts would."""

import json
from urllib.parse import unquote, urlsplit

from lxml import html


def parsed(file):
    return html.fromstring(file.read_text(encoding="utf-8"))


def words(element):
    return " ".join(element.text_content().split())


def crawl(front):
    """Each page that links lead to, and the files that they name but that are missing."""
    pages, missing, waiting = {}, set(), [front.resolve()]
    while waiting:
        if (file := waiting.pop()) in pages:
            continue
        pages[file] = parsed(file)
        links = [link for _, _, link, _ in pages[file].iterlinks()]
        for form in pages[file].forms:
            links.append(form.get("data-root") + form.get("data-index"))
        for link in map(urlsplit, links):
            if not link.scheme and link.path:
                target = (file.parent / unquote(link.path)).resolve()
                if not target.is_file():
                    missing.add(target)
                elif target.suffix == ".html":
                    waiting.append(target)
    return pages, missing


def event_titles(front):
    pages = (page for file, page in crawl(front)[0].items() if file.parent.name == "events")
    return [page.findtext(".//h1") for page in pages]


def page_of(site, key=1, language="en"):
    return parsed(site.folder / f"out/agenda/{language}/events/museum-event-{key}.html")


def linked_data(page):
    return json.loads(page.findtext(".//script[@type='application/ld+json']"))
