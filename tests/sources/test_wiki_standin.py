"""The stand-in keeps the habits of a real wiki, on which the tests of the source rely."""

import json

import pytest
from aiohttp import DummyCookieJar
from aiohttp.test_utils import TestClient, TestServer
from lxml import etree

from tests.support.wiki import Wiki, make_app

FORMAT = {"format": "json", "formatversion": "2"}


def call(wiki, action="query", **parameters):
    return json.loads(wiki.answer(FORMAT | {"action": action} | parameters).text)


def results(wiki, query):
    return dict(call(wiki, "ask", query=query)["query"]["results"])


def linked(wiki, title, name):
    row = results(wiki, f"[[:{title}]]|?{name}=pages")[title]
    return [(page["fulltext"], page["exists"]) for page in row["printouts"]["pages"]]


def test_an_offset_above_the_bound_wraps():
    wiki = Wiki()
    wiki.offset_bound = 3
    first, last, beyond = (results(wiki, f"[[Category:Event]]|offset={n}") for n in (0, 3, 4))
    assert first == beyond != last


def test_paging_through_ties_loses_rows():
    wiki = Wiki(bulk=40, sample=False)

    def read(sort):
        query = f"[[Category:Event]]|sort={sort}|limit=10"
        return {title for n in range(0, 40, 10) for title in results(wiki, f"{query}|offset={n}")}

    assert len(read("StartDate")) < len(read("StartDate,#")) == 40


def test_a_german_wiki():
    wiki = Wiki(sample=False, language="de")
    wiki.put("Category:Fest")
    wiki.put("Kirmes", values={"Category": ["Fest"], "Bild": ["File:rad.png"]})
    assert list(results(wiki, "[[Kategorie:Fest]][[Category:Fest]]")) == ["Kirmes"]
    assert linked(wiki, "Kirmes", "Kategorie") == [("Kategorie:Fest", "1")]
    assert linked(wiki, "Kirmes", "Bild") == [("Datei:Rad.png", "")]
    assert "gültige Kategorie" in call(wiki, "ask", query="[[Kategorie::+]]")["error"]["query"][0]
    site = call(wiki, meta="siteinfo", siprop="general|namespaces|namespacealiases")["query"]
    assert (site["general"]["lang"], site["namespaces"]["102"]["name"]) == ("de", "Attribut")
    listed = call(wiki, list="allpages", apnamespace="14")["query"]["allpages"]
    assert listed == [{"pageid": 1, "ns": 14, "title": "Kategorie:Fest"}]


@pytest.mark.parametrize(
    ("raw", "timestamp"),
    [
        ("1/+2031/6/10/19/0/0/0", "1938884400"),
        ("1/2031/6/10/18/0/0/Europe/Luxembourg", "1938880800"),
        ("1/2031/6/10/19/0/1.5/0", "1938884401"),
        ("1/10", "-61851600000"),
        ("2/1500/3/1", "-14825808000"),
    ],
)
def test_odd_dates(raw, timestamp):
    wiki = Wiki(sample=False)
    wiki.put("A", values={"Start": [raw]})
    wiki.types["Start"] = "_dat"
    printouts = results(wiki, "[[Start::+]]|?Start|sort=Start")["A"]["printouts"]
    assert printouts == {"Start": [{"timestamp": timestamp, "raw": raw}]}


def test_subobjects_and_values_follow_a_move():
    wiki = Wiki(sample=False, language="fr")
    wiki.put("Old#talk")
    wiki.put("Other", values={"See": ["Old", "Old#talk"]})
    wiki.move("Old", "New")
    assert list(results(wiki, "[[-Has subobject::+]]")) == ["New#talk"]
    assert linked(wiki, "New#talk", "-Has subobject") == [("New", "1")]
    assert linked(wiki, "Other", "See") == [("New", "1"), ("New#talk", "1")]
    assert call(wiki, titles="Old", redirects="1")["query"]["pages"][0]["pageid"] == 1
    dump = etree.fromstring(wiki.dump())
    assert dump.xpath("@xml:lang") == ["fr"]
    assert [title.text for title in dump.iter("{*}title")] == ["New", "Other", "Old"]
    assert dump.find("{*}page/{*}redirect").get("title") == "New"


def test_texts_past_the_size_limit_are_continued():
    wiki = Wiki(sample=False)
    wiki.largest_answer = 10
    for title in "ABC":
        wiki.put(title, "12345")
    texts = {"titles": "A|B|C", "prop": "revisions", "rvprop": "content", "rvslots": "main"}
    first = call(wiki, **texts)
    second = call(wiki, **texts, **first["continue"])
    assert ["revisions" in page for page in first["query"]["pages"]] == [True, True, False]
    assert ["revisions" in page for page in second["query"]["pages"]] == [False, False, True]
    assert "continue" not in second


async def test_a_lost_session_is_replaced_and_takes_its_token_along():
    wiki = Wiki(sample=False)
    wiki.private = ("Reader@harvest", "right")
    async with TestClient(TestServer(make_app(wiki)), cookie_jar=DummyCookieJar()) as client:

        async def post(cookies, **parameters):
            response = await client.post("/w/api.php", data=FORMAT | parameters, cookies=cookies)
            return await response.json(), {n: one.value for n, one in response.cookies.items()}

        body, session = await post({}, action="query", meta="tokens", type="login")
        login = {"action": "login", "lgname": "Reader@harvest", "lgpassword": "right"}
        login["lgtoken"] = body["query"]["tokens"]["logintoken"]
        body, logged_in = await post(session, **login)
        assert body["login"]["result"] == "Success"
        wiki.drop_sessions()
        body, one = await post(session | logged_in, action="query", **{"assert": "user"})
        assert body["error"]["code"] == "assertuserfailed"
        body, another = await post(session | logged_in, action="query")
        assert body["error"]["code"] == "readapidenied"
        assert len({cookies["wiki_session"] for cookies in (session, one, another)}) == 3
        body, _ = await post(another, **login)
        assert "timed out" in body["login"]["reason"]


@pytest.mark.parametrize(
    "printout", ["Has location.Has city", "Has query", "Has local title|+lang"]
)
def test_what_is_not_imitated_is_refused(printout):
    response = Wiki().answer(FORMAT | {"action": "ask", "query": f"[[:1984]]|?{printout}"})
    assert (response.status, response.headers["MediaWiki-API-Error"]) == (
        501,
        "standin-unsupported",
    )
