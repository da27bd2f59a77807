"""The sitemap. Past the protocol's limit, it becomes an index of further ones."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from markupsafe import escape

from .folder import SiteFolder
from .layout import SiteLayout

MOST_ADDRESSES = 50_000
_HEAD = b'<?xml version="1.0" encoding="UTF-8"?>\n<!-- plurio-async -->\n'
_NAMESPACE = b"http://www.sitemaps.org/schemas/sitemap/0.9"


def write_sitemap(folder: SiteFolder, layout: SiteLayout, names: Iterator[str]) -> None:
    """`names` are those of all pages. They hold nothing that an address would need quoted."""
    fronts = [escape(layout.public(layout.front_name(code))) for code in layout.languages]
    root = str(escape(layout.public("")))
    addresses = chain(map(str, fronts), (root + name for name in names))
    first = list(islice(addresses, MOST_ADDRESSES + 1))
    if len(first) <= MOST_ADDRESSES:
        _write(folder, "sitemap.xml", b"urlset", b"url", first)
        return
    addresses, sitemaps = chain(first, addresses), list[str]()
    while some := list(islice(addresses, MOST_ADDRESSES)):
        name = f"sitemap-{len(sitemaps) + 1}.xml"
        _write(folder, name, b"urlset", b"url", some)
        sitemaps.append(root + name)
    _write(folder, "sitemap.xml", b"sitemapindex", b"sitemap", sitemaps)


def _write(folder: SiteFolder, name: str, root: bytes, item: bytes, escaped: Iterable[str]) -> None:
    with folder.streamed(name) as file:
        file.write(b'%s<%s xmlns="%s">\n' % (_HEAD, root, _NAMESPACE))
        file.writelines(b"<%s><loc>%s</loc></%s>\n" % (item, url.encode(), item) for url in escaped)
        file.write(b"</%s>\n" % root)
