import pytest

from plurio_async.model import causes
from plurio_async.pipes.text import description
from plurio_async.support.markup import plain
from tests.support.site import causes as causes_of

WIKI = "https://wiki.example.org/wiki/"


@pytest.mark.parametrize(
    ("form", "typed", "right"),
    [
        ("text", "a <b> & c\r\nd", "a &lt;b&gt; &amp; c<br>d"),
        ("text", "Part 1\x0cPart 2\x07\ufffe\ud800", "Part 1 Part 2"),
        ("html", '<p onclick="x()">a<script>x()</script><img src=x onerror=x()></p>', "<p>a</p>"),
        ("html", '<a href="javascript:x()">a</a>&#7;<a href="/b">b</a>', "<a>a</a> <a>b</a>"),
        ("html", "<p>&nbsp;</p>", ""),
        (
            "wikitext",
            "'''a''' ''b''\nc\n\n* d\n* e < f",
            "<b>a</b> <i>b</i> c<br><br>•  d<br>•  e &lt; f",
        ),
        (
            "wikitext",
            "[[Old Mill|mill]] [[Has city::Esch]]",
            f'<a href="{WIKI}Old_Mill">mill</a> Esch',
        ),
        (
            "wikitext",
            "[https://example.org/?a&b kit]",
            '<a href="https://example.org/?a&amp;b">kit</a>',
        ),
        ("wikitext", "a[[File:X.png|thumb|X]][[Category:Y]]<!-- z --><ref>r</ref>", "a"),
        ("wikitext", "<nowiki>[[a]] <b></nowiki><script>x()</script>", "[[a]] &lt;b&gt;"),
    ],
)
def test_descriptions(form, typed, right):
    assert description(typed, form, WIKI, []) == right


def test_plain_text_keeps_paragraphs_and_links():
    markup = '<p>a &amp; b</p><ul><li>c</li><li><a href="https://example.org">d</a></li></ul>e<br>f'
    assert plain(markup) == "a & b\n\n• c\n• d (https://example.org)\ne\nf"


def test_repairs_leave_notes(site):
    event, report = site.one(title="Stären " * 60, description="Part 1\x0cPart 2\x07")
    assert len(event.title) <= 255
    assert event.title.endswith("Stären…")
    assert site.exported()["1"].findtext(".//longDescription") == "Part 1 Part 2"
    assert causes_of(report.notes) == [causes.TEXT_REPAIRED] * 2


def test_additions(site):
    site.source["events"]["additions"] = [
        {"text": {"en": "Led by {people}", "de": "Leitung: {people}"}},
        {"text": {"en": "Bring {ages} {subtitle}"}},
        {
            "text": {"en": "Sign up"},
            "link": "https://example.org/?e={title}",
            "organiser": "panda-club",
        },
        {"text": {"en": "Never"}, "category": "concert"},
    ]
    site.add("people", id=1, first_name="<Anne>", last_name="{title}")
    event, _ = site.one(
        title="A & B", description="Hi", people=1, organisers="Panda-Club ", ages="6-8"
    )
    assert event.descriptions == {
        "en": "Hi<p>Led by &lt;Anne&gt; {title}</p>"
        '<p><a href="https://example.org/?e=A%20%26%20B">Sign up</a></p>',
        "de": "<p>Leitung: &lt;Anne&gt; {title}</p>",
    }


def test_a_template_cannot_reach_into_objects(site):
    site.source["events"]["additions"] = [{"text": {"en": "{title.__class__}"}}]
    assert 'no column "title.__class__"' in site.run().sources[0].error
