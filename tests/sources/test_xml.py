"""XML feeds: namespaces, nesting, and what is no feed."""

import pytest

from plurio_async import ConfigError
from tests.support.feeds import notes, read_file

RSS = """
<?xml version="1.0" encoding="ISO-8859-1"?>
<rss xmlns:ev="urn:events" xmlns:media="urn:media"><channel><title>Feed</title>
<item><guid>1</guid><media:title>Poster</media:title><title>Caf\xe9 <!-- old -->night</title>
<ev:start>Sat, 10 May 2031 20:00:00 +0200</ev:start><category>A</category><category>B</category>
<media:content media:url="https://example.org/a.jpg"/><note/>
<description><![CDATA[<p>Come <b>in</b></p>]]></description></item>
</channel></rss>""".encode("latin-1")
FIELDS = {"id": "guid", "title": "title", "start": "ev:start"}


def read(site, content, records, **settings):
    return read_file(site, content, "feed.xml", records=records, **settings)


@pytest.mark.parametrize(
    "records", ["//item", "channel/item", "/rss/channel/item", "rss/channel/item"]
)
def test_a_feed_with_prefixes(site, records):
    fields = FIELDS | {
        "categories": "category",
        "pictures": "media:content/@media:url",
        "description": "description",
        "subtitle": "note",
        "place": "ev:plaec",
    }
    found = read(site, RSS, records, fields=fields, description_format="html")["1"]
    assert list(found.values())[1:] == [
        *("Café night", "2031-05-10 20:00", "<p>Come <b>in</b></p>", "A, B"),
        "https://example.org/a.jpg",
    ]
    assert notes(site) == ['No record has "ev:plaec".']


def test_a_default_namespace_languages_and_the_show_around_a_date(site):
    content = """<venue xmlns="urn:any" name="Hall"><show id="7">
      <name xml:lang="fr">Le Phare</name><name xml:lang="en">The Lighthouse</name>
      <about>A <b xmlns="http://www.w3.org/1999/xhtml">keeper</b> &amp; a ship.</about>
      <date><start><day>2031-05-10</day><time>20:00</time></start><left>0</left></date>
      <date><start><day>2031-05-11</day></start><left>5</left></date>
    </show></venue>"""
    fields = {
        "id": "../@id",
        "title": "../name",
        "description": "../about",
        "start": "start",
        "place": "ancestor::venue/@name",
        "status": "substring('sold out', 1, 8 * (left = 0))",
    }
    found = read(site, content, "//date", fields=fields, description_format="html")["7"]
    assert (found["dates"], found["place"]) == ("2031-05-10 20:00 (sold out); 2031-05-11", "Hall")
    assert site.events()["7"].titles == {"fr": "Le Phare", "en": "The Lighthouse"}
    assert found["description (en)"] == "A <b>keeper</b> &amp; a ship."
    read(site, content, "//date", fields=fields)
    assert site.events()["7"].descriptions["en"] == "A keeper &amp; a ship."


@pytest.mark.parametrize(
    ("content", "records", "result"),
    [
        ("<rss><channel><title>Feed</title></channel></rss>", "channel/item", None),
        ("<events/>", "//event", None),
        ("<events><event on='0'/></events>", "//event[@on = 1]", None),
        ("<error>No key</error>", "//event", "may be an error page"),
        ("<html><body>Log in</body></html>", "channel/item", "may be an error page"),
        (RSS[:-9], "//item", "cut short"),
        (RSS, "//item/@id | //title/text()", "must find elements"),
        ('<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>', "//item", "declares entities"),
    ],
    ids=range(8),
)
def test_an_empty_list_and_what_is_none(site, content, records, result):
    found = read(site, content, records, fields=FIELDS)
    assert result in found if result else found == {}


@pytest.mark.parametrize("expression", ["a[", "lower-case(title)"])
def test_an_expression_that_is_not_valid(site, expression):
    with pytest.raises(ConfigError, match=r"events\.fields\.title: not an XPath"):
        read(site, RSS, "//item", fields=FIELDS | {"title": expression})
