import re

import msgspec
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from plurio_async.model import Reason, Record
from plurio_async.model.values import fold
from plurio_async.pipes.addresses import read_address


def read(fields, name="", country=None):
    notes = []
    record = Record({"address": fields} if isinstance(fields, str) else fields)
    return read_address(record, notes, name, country), notes


def parts(fields, **options):
    return "|".join(msgspec.structs.astuple(read(fields, **options)[0].address)[:5])


@pytest.mark.parametrize(
    "line",
    [
        "Haus, 25, rue Münster, L-2160 Luxembourg",
        "Haus, 25 rue Münster, 2160 Grund Luxembourg",
        "Haus\n25 rue Münster,\n2160 Luxembourg\nLuxemburg",
        "Haus, 25 rue Münster, Luxembourg, 2160, Luxembourg",
        "Haus @ 25, rue Münster, L - 2160 Luxembourg",
        "Haus - 25 rue Münster - L-2160 Luxembourg",
        "Haus 25, rue Münster L-2160 Luxembourg",
        "Haus 25 rue Münster 2160 Luxembourg.",
        "Haus, 25 rue Münster, Luxembourg, Luxembourg, lu, 2160",
        "Haus (Salle 2), 25 rue Münster, 2160 Luxembourg",
        "Haus, 25 rue Münster, Luxembourg 2160",
        "Haus (25 rue Münster, 2160 Luxembourg, Luxembourg)",
        "Haus, rue Münster, 25, 2160, Luxembourg",
        "Haus, 25, rue Münster, Grund, Luxembourg, Canton Luxembourg, 2160, Luxembourg",
        "Haus, L-2160 Luxembourg, 25 rue Münster",
    ],
)
def test_one_address_in_many_forms(line):
    located, notes = read(line)
    assert (located.name, notes) == ("Haus", [])
    assert parts(line).startswith("rue Münster|25|2160|Luxembourg|")


@pytest.mark.parametrize(
    ("line", "name", "right"),
    [
        ("12 rue des Exemples, Mersch", "12, rue des Exemples", "rue des Exemples|12||Mersch|"),
        ("Musterstraße 4, Trier", "Musterstraße 4", "Musterstraße|4||Trier|"),
        ("Lab @ Musterstr.5 in 54290 Trier", "Lab", "Musterstr.|5|54290|Trier|"),
        ("Rathaus Hauptstraße 5, D-54290 Trier", "Rathaus", "Hauptstraße|5|54290|Trier|DE"),
        (
            "Lab, Trierer Allee 1, 06108 Halle (Saale)",
            "Lab",
            "Trierer Allee|1|06108|Halle (Saale)|",
        ),
        ("Lab, Am Tor 2, 54290 Trier, Germany", "Lab", "Am Tor|2|54290|Trier|DE"),
        ("Lab, Straße des 17. Juni 4, 10623 Berlin", "Lab", "Straße des 17. Juni|4|10623|Berlin|"),
        ("Lab, 2 bis rue Haute 75004 Paris France", "Lab", "rue Haute|2 bis|75004|Paris|FR"),
        ("Lab, 2 rue Haute, 95700 Roissy en France", "Lab", "rue Haute|2|95700|Roissy en France|"),
        ("Lab, 2 rue Haute, BP 1234, 75004 Paris Cedex 04", "Lab", "rue Haute|2|75004|Paris|"),
        ("Lab, rue du 8 Mai 1945, 57000 Metz", "Lab", "rue du 8 Mai 1945||57000|Metz|"),
        ("Lab, 1234 route de Lyon, 38000 Grenoble", "Lab", "route de Lyon|1234|38000|Grenoble|"),
        ("Lab, Rue Haute 1151 bte 3, 7100 LA LOUVIERE", "Lab", "Rue Haute|1151|7100|LA LOUVIERE|"),
        ("Lab, Damweg 1, 1012 LG Amsterdam", "Lab", "Damweg|1|1012 LG|Amsterdam|"),
        ("1535 Hub, 115 rue Mark, 4620 Differdange", "1535 Hub", "rue Mark|115|4620|Differdange|"),
        ("Lab, rue Haute, côté cour, 32120 - Gers", "Lab", "rue Haute||32120||"),
        ("Salle 2, rue Haute, 7520 Mersch", "Salle 2", "rue Haute||7520|Mersch|"),
        ("Gare, place de la Gare 7520 Mersch", "Gare", "place de la Gare||7520|Mersch|"),
        ("Schloss, Studio 54, 7520 Mersch", "Schloss, Studio 54", "||7520|Mersch|"),
    ],
)
def test_lines(line, name, right):
    assert (read(line)[0].name, parts(line)) == (name, right)


@pytest.mark.parametrize(
    ("fields", "right"),
    [
        ({"street": "25a, rue Haute", "city": "2160, Grund"}, "rue Haute|25a|2160|Grund|"),
        ({"street": "Musterstraße 5", "city": "D-54290 Trier"}, "Musterstraße|5|54290|Trier|DE"),
        ({"street": "rue Haute, 1-3", "postcode": "l 2160 Grund"}, "rue Haute|1-3|2160|Grund|LU"),
        ({"street": "rue du 9 Mai 1944", "postcode": 2160.0}, "rue du 9 Mai 1944||2160||"),
        ({"street": "7 rue du 9 Mai", "city": "Mersch (L-7520)"}, "rue du 9 Mai|7|7520|Mersch|LU"),
        (
            {"postcode": 54290, "city": "Haus, Musterstraße 5, 54290 Trier"},
            "Musterstraße|5|54290|Trier|",
        ),
        ({"address": "3 rue Haute, 69120 Vaulx", "city": "Lyon"}, "rue Haute|3|69120|Vaulx|"),
        ({"street": "25 rue Münster", "number": 25}, "rue Münster|25|||"),
        ({"street": "Route 66", "number": 5}, "Route 66|5|||"),
        ({"street": "CR 101", "city": "Mersch"}, "CR 101|||Mersch|"),
        ({"street": "2 rue Haute L-7520 Mersch"}, "rue Haute|2|7520|Mersch|LU"),
        ({"address": "Kornhof 3", "postcode": "54.290", "city": "Trier"}, "Kornhof|3|54290|Trier|"),
        ({"postcode": "B-6700", "city": "Arlon", "country": "Luxembourg"}, "||6700|Arlon|BE"),
        ({"postcode": 8000, "city": "Charleville", "country": "France"}, "||08000|Charleville|FR"),
        ({"postcode": "D-4109", "city": "Leipzig"}, "||04109|Leipzig|DE"),
        ({"postcode": "CA 94080", "city": "Brisbane"}, "||CA 94080|Brisbane|"),
        ({"city": "Rom", "country": "Italien"}, "|||Rom|IT"),
    ],
)
def test_columns(fields, right):
    assert parts(fields) == right


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ("Musterstraße 76, Tor 2, 54290 Trier", "Musterstraße 76, Tor 2, 54290 Trier"),
        ("Musterstraße 4, 54290 Trier", "Musterstraße 4, 54290 Trier"),
        ("Haus, 2 rue Haute, L-7520 Mersch", "2, rue Haute, L-7520 Mersch"),
        ("Annexe, 2 rue Haute, L-7520 Mersch", "Annexe, 2 rue Haute, L-7520 Mersch"),
        ("Haus (Salle 2), 2 rue Haute, 7520 Mersch", "Salle 2, 2 rue Haute, 7520 Mersch"),
        ("derrière la gare", "derrière la gare"),
        ({"street": "2 rue Haute 1er étage", "city": "Mersch"}, "2 rue Haute 1er étage, Mersch"),
        ({"number": "12", "city": "Mersch"}, "12, Mersch"),
        (
            {"street": "100 E Main Dr", "postcode": "85281", "city": "Tempe", "country": "US"},
            "100 E Main Dr, Tempe 85281",
        ),
    ],
)
def test_what_says_more_than_the_parts_is_shown(fields, shown):
    located, notes = read(fields, "Haus")
    assert (str(located.address), notes) == (shown, [])


@pytest.mark.parametrize(
    "line",
    [
        "100 E Main Dr, Tempe, AZ 85281",
        "250 Example Blvd, South San Francisco, CA, 94080",
        "100 Example Street, Wilmington, DE 19801",
        "Bloomington, IN 47404, USA",
        "4023 Example Road Durham NC 27712",
        "12 Example Road, Hulme, Manchester M15 5DD",
        "1, rue des Exemples, Montréal (Québec) H2Y 1B6",
        "10 Example St, Sydney NSW 2000",
        "Rua do Exemplo 5, 1000-001 Lisboa",
        "2 rue Haute Paris 75004",
        "École 42 - 96 rue Haute, 57000 Metz",
        "20 lieux différents, 57000 Metz",
        "Centre 451 - 9 rue Haute, 57000 Metz",
        "Musterstraße / Ringweg, 54290 Trier",
        "Musterstraße 5 / Ringweg 7, 54290 Trier",
        "Bürgerhaus Trierer Straße 5, 54290 Trier",
    ],
)
def test_what_is_not_certain_is_kept_whole(line):
    located, notes = read(line, "Lab")
    assert parts(line).startswith("||||")
    assert (str(located.address), notes) == (line, [Reason.ADDRESS_AS_TYPED(value=line)])


@pytest.mark.parametrize(
    "name",
    ["Room 2, first floor", "Expo 2031", "Café de la Place", "G6 - 10:30am", "1535 Arts Hub"],
)
def test_a_plain_name_is_no_fault(name):
    located, notes = read(name)
    assert (located.name, str(located.address), notes) == (name, "", [])


@pytest.mark.parametrize(
    ("fields", "right"),
    [
        ({"postcode": 4109, "city": "Leipzig"}, "||04109|Leipzig|DE"),
        ({"postcode": 2160, "city": "Luxembourg"}, "||2160|Luxembourg|LU"),
        ({"postcode": 5020, "city": "Salzburg"}, "||5020|Salzburg|"),
        ({"postcode": 1010, "address": "Musterstraße 5, 1010 Wien"}, "Musterstraße|5|1010|Wien|"),
        ({"postcode": "B-6700", "city": "Arlon"}, "||6700|Arlon|BE"),
        ("2 rue Haute, 7520 Mersch", "rue Haute|2|7520|Mersch|"),
        ("Rathaus", "||||"),
    ],
)
def test_the_sources_country_holds_where_none_is_named(fields, right):
    assert parts(fields, country="DE") == right


@pytest.mark.parametrize(
    ("line", "name", "address"),
    [
        ("Haus - Saal 2", "Haus, Saal 2", ""),
        ("Musterstraße 4, 54290 Trier", "4, Musterstraße", "4, Musterstraße, 54290 Trier"),
        ("A (Saal 2), 2 rue Haute, L-7520 Mersch", "A (Saal 2)", "2, rue Haute, L-7520 Mersch"),
        ("A, 2 rue Haute, 2160 Grund Luxembourg", "A", "2, rue Haute, 2160 Grund Luxembourg"),
        ("A, Ringweg 7, Tor 2, 54290 Trier", "A", "7, Ringweg, 54290 Trier, Tor 2"),
    ],
)
def test_what_ids_derive_from_is_fixed(line, name, address):
    for country in (None, "DE"):
        located, _ = read(line, country=country)
        assert (located.name_for_id, located.address_for_id) == (name, address)


PIECES = [
    *("Haus", "Mairie", "Salle 2", "Tor 9", "1er étage", "BP 77", "rue Haute", "rue du 8 Mai 1945"),
    *("Musterstraße", "Am Markt", "Main St", "25", "3a", "12-14", "bis", "2160", "54290", "75004"),
    *("M15 5DD", "Mersch", "Trier", "Paris", "Cedex 4", "Grund", "AZ", "Canton Esch", "in", "à"),
]
texts = st.lists(
    st.tuples(
        st.sampled_from(PIECES), st.sampled_from([", ", ", ", " ", " ", " - ", "\n", " (", ") "])
    ),
    min_size=1,
    max_size=7,
).map(lambda pairs: "".join(piece + gap for piece, gap in pairs))
columns = st.dictionaries(
    st.sampled_from(["address", "street", "number", "postcode", "city"]), texts
)


def words(text):
    return set(re.findall(r"\d+|[^\W\d]+", fold(text)))


@seed(1)
@settings(max_examples=400, deadline=None)
@given(texts.map(lambda text: {"address": text}) | columns, st.sampled_from(["", "Lab"]))
def test_no_number_or_word_vanishes(fields, name):
    located, _ = read(fields, name)
    assert words(" ".join(fields.values())) <= words(f"{located.name} {located.address}")


def test_a_letter_belongs_to_the_number_that_it_touches():
    assert parts("Hauptstraße 12 a, 54290 Trier") == "Hauptstraße|12 a|54290|Trier|"
    located, _ = read("Parking P2, L-1347 Luxembourg")
    assert (located.address.number, "Parking P2" in f"{located.name} {located.address}") == (
        "",
        True,
    )
