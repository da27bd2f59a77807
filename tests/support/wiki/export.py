"""The pages as a MediaWiki XML export."""

from lxml import etree
from lxml.builder import ElementMaker

from .titles import MAIN_PAGE, SITE_NAME

SCHEMA = "http://www.mediawiki.org/xml/export-0.11/"
XML = "{http://www.w3.org/XML/1998/namespace}"
E = ElementMaker(namespace=SCHEMA, nsmap={None: SCHEMA})


def export(content):
    pages = [page for page in content.pages.values() if "pageid" in page]
    pages.sort(key=lambda page: page["pageid"])
    root = E.mediawiki(
        {"version": "0.11", f"{XML}lang": content.language},
        _siteinfo(content.titles),
        *(_page(page, content.titles) for page in pages),
    )
    return etree.tostring(root, encoding="utf-8", pretty_print=True)


def _siteinfo(titles):
    namespaces = [
        E.namespace(name, key=str(number), case="first-letter")
        for number, name in titles.names.items()
    ]
    return E.siteinfo(
        E.sitename(SITE_NAME), E.base(MAIN_PAGE), E.case("first-letter"), E.namespaces(*namespaces)
    )


def _page(page, titles):
    number = str(page["pageid"])
    element = E.page(E.title(page["title"]), E.ns(str(titles.namespace(page["title"]))))
    element.append(E.id(number))
    if "redirect" in page:
        element.append(E.redirect(title=page["redirect"]))
    revision = E.revision(
        E.id(number),
        E.timestamp("2027-01-02T10:00:00Z"),
        E.contributor(E.username("Admin"), E.id("1")),
        E.model("wikitext"),
        E.format("text/x-wiki"),
        E.text(page["text"], {"bytes": str(len(page["text"].encode())), f"{XML}space": "preserve"}),
    )
    element.append(revision)
    return element
