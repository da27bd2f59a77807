import json

import pytest
from aiohttp import web

from plurio_async.model import causes
from plurio_async.outputs.plurio.schema import OWN_SCHEMA
from tests.support.servers import serving
from tests.support.site import LISTING
from tests.support.site import causes as causes_of

CATEGORY = "<category id='449'><level1>{}</level1><level2>Kurse</level2></category>"
FLAT = f"<categories>{CATEGORY.format('Bildung')}</categories>"
THREE = "<categories>{}</categories>".format(
    "".join(
        f"<{language}><agenda>{CATEGORY.format(name)}</agenda>"
        f"<guide><category id='41'/></guide></{language}>"
        for language, name in (
            ("german", "Bildung"),
            ("french", "Éducation"),
            ("english", "Education"),
        )
    )
)
SCHEMA = '<schema xmlns="http://www.w3.org/2001/XMLSchema"><include schemaLocation="{}"/></schema>'


@pytest.fixture
def portal(site):
    files = {
        "localisations.php": LISTING.read_text(),
        "categories.php": FLAT,
        "categoriesXML.php": THREE,
    }
    files |= {"a.xsd": SCHEMA.format("b.xsd"), "b.xsd": OWN_SCHEMA.read_text()}
    site.heard = {}

    async def handle(request):
        site.heard[request.path[1:]] = dict(await request.post())
        text = files.get(request.path[1:])
        return web.Response(text=text, status=200 if text else 404)

    with serving(handle) as site.address:
        site.plurio |= {key: f"{site.address}/{key}.php" for key in ("localisations", "categories")}
        site.plurio["schema"] = f"{site.address}/a.xsd"
        site.add_many(10)
        yield files


def test_the_portals_protocol(site, portal):
    site.plurio["category_ids"]["new"] = 715
    assert causes_of(site.run().notes) == [causes.UNLISTED]
    form = {"lang": "de", "xml": "get_as_xml"}
    assert site.heard["localisations.php"] == form | {
        "filterView": "Luxembourg",
        "type": "Luxembourg",
    }
    assert site.heard["categories.php"] == form | {"filterView": "agenda", "type": "agenda"}
    assert site.heard["b.xsd"] == {}


@pytest.mark.parametrize(
    "answer", [None, "<html>For sale</html>", "{", '<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>']
)
def test_a_bad_answer_keeps_the_last_good_copy(site, portal, answer):
    site.run()
    before = site.xml.read_bytes()
    portal.update(dict.fromkeys(portal, answer))
    report = site.run()
    assert (report.exit_code, site.xml.read_bytes()) == (0, before)
    assert causes_of(report.notes) == [causes.OLD_LISTING] * 3


def test_a_schema_imports_nothing_from_elsewhere(site, portal):
    portal["a.xsd"] = SCHEMA.format(f"{site.address}/b.xsd")
    assert "not beside it" in site.run().outputs[0].error
    assert "b.xsd" not in site.heard


def test_an_answer_past_the_limit_is_refused(site, portal):
    portal["localisations.php"] = " " * (64 * 2**20 + 1)
    assert "larger than the limit of 64 MB" in site.run().outputs[0].error


@pytest.mark.parametrize(
    "broken", ["<localisations/>", LISTING.read_text().replace("L-2160", "L-1111")]
)
def test_a_broken_listing_holds_that_output_alone(site, broken):
    site.with_all_outputs().add_many(10)
    site.run()
    before = site.xml.read_bytes()
    (site.folder / "towns.xml").write_text(broken)
    site.plurio["localisations"] = "towns.xml"
    report = site.run()
    assert (report.exit_code, site.xml.read_bytes()) == (3, before)
    assert [output.status for output in report.outputs[:2]] == ["held", "published"]


def test_searching(site, portal):
    site.plurio["categories"] = f"{site.address}/categoriesXML.php"
    found = json.loads(site.cli("listings", "education", "--json").stdout)
    assert found == [
        {
            "listing": "category",
            "id": "449",
            "name": "Bildung > Kurse | Éducation > Kurse | Education > Kurse",
        }
    ]
    assert site.cli("listings", "L-7520").stdout.splitlines()[1:] == [
        "localisation\tL04010010332012\tLU-7520 MERSCH"
    ]
