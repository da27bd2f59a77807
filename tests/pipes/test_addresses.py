import msgspec
import pytest

from plurio_async.model import Record
from plurio_async.pipes.addresses import read_address


@pytest.mark.parametrize(
    ("fields", "right"),
    [
        (
            {"street": "25a, rue Münster", "city": "2160, Luxembourg"},
            "|rue Münster|25a|2160|Luxembourg|",
        ),
        (
            {"street": "Beispielstraße 5", "city": "D-54290 Trier"},
            "|Beispielstraße|5|54290|Trier|DE",
        ),
        (
            {"street": "rue Münster, 1-3", "postcode": "l 2160 Grund"},
            "|rue Münster|1-3|2160|Grund|LU",
        ),
        (
            {"street": "rue du 10 Septembre 1944", "postcode": 2160.0},
            "|rue du 10 Septembre 1944||2160||",
        ),
        ({"street": "7 rue du 9 Mai", "city": "Mersch (L-7520)"}, "|rue du 9 Mai|7|7520|Mersch|LU"),
        ({"street": "25 rue Münster", "number": 25}, "|rue Münster|25|||"),
        ({"street": "2 rue Haute, L-7520 Mersch"}, "|rue Haute|2|7520|Mersch|LU"),
        ({"postcode": "B-6700", "city": "Arlon", "country": "Luxembourg"}, "|||6700|Arlon|BE"),
        ({"city": "Rom", "country": "Italien"}, "||||Rom|IT"),
        (
            {"address": "Musée, 25, rue Münster, L-2160 Luxembourg"},
            "Musée|rue Münster|25|2160|Luxembourg|LU",
        ),
        ({"address": "Haus\nAm Markt 3\n54290 Trier\nGermany"}, "Haus|Am Markt|3|54290|Trier|DE"),
        (
            {"address": "25 Rue Münster, 2160 Grund Luxembourg, Luxembourg"},
            "|Rue Münster|25|2160|Grund Luxembourg|LU",
        ),
        ({"address": "Gare, place de la Gare 7520 Mersch"}, "Gare|place de la Gare||7520|Mersch|"),
        (
            {"address": "1535 Creative Hub, 115 rue Mark, 4620 Differdange"},
            "1535 Creative Hub|rue Mark|115|4620|Differdange|",
        ),
        (
            {"address": "Haus (145 route de Trèves, 6940 Niederanven, Luxembourg)"},
            "Haus|route de Trèves|145|6940|Niederanven|LU",
        ),
        (
            {"address": "Haus, 116, Rue Haute, Lallange, Esch, Canton Esch, 4221, Luxembourg"},
            "Haus|Rue Haute|116|4221|Esch|LU",
        ),
        ({"address": "Haus, rue Haute, 11, 8018, Strassen"}, "Haus|rue Haute|11|8018|Strassen|"),
        ({"address": "Room 2, first floor"}, "Room 2, first floor|||||"),
    ],
)
def test_addresses(fields, right):
    name, address = read_address(Record(fields), [])
    assert "|".join([name, *msgspec.structs.astuple(address)[:5]]) == right
