"""A connection string that asks for protection gets it before the login, or is refused."""

import hashlib
import os
import ssl
from contextlib import contextmanager
from datetime import date

import pytest
import trustme

from plurio_async.sources.sql.drivers import connection_string
from tests.support import mariadb, needs_driver, postgres, tds
from tests.support.sql import facts, only_events

needs_postgres, needs_mariadb = needs_driver("PostgreSQL Unicode"), needs_driver("MariaDB Unicode")
needs_freetds = needs_driver("FreeTDS")

AUTHORITY = trustme.CA()
CERTIFICATE = AUTHORITY.issue_cert("127.0.0.1", "localhost")
FOR_ANOTHER_HOST = AUTHORITY.issue_cert("db.example.org")
FROM_A_STRANGER = trustme.CA().issue_cert("127.0.0.1", "localhost")


@pytest.fixture
def ca(tmp_path):
    AUTHORITY.cert_pem.write_to_path(path := tmp_path / "ca.pem")
    return path


def outcome(site, connection, query="SELECT 'T' AS title, '2031-05-10' AS start"):
    """The error, or else the title."""
    only_events(site, connection, query, title="title", start="start")
    return site.run().sources[0].error or next(iter(facts(site, "title").values()))


@contextmanager
def sql_server(driver, certificate):
    row = {"title": tds.nvarchar("T"), "start": tds.date_(date(2031, 5, 10))}
    with tds.sql_server(driver, certificate, events=[row]) as found:
        yield found


def logins(heard):
    return [one for one in heard if one.endswith("login")]


def logins_with(site, driver, certificate, keywords):
    with sql_server(driver, certificate) as (connection, heard):
        result = outcome(site, f"{connection};{keywords}", "SELECT * FROM events")
    assert (result == "T") == bool(logins(heard)), result
    return logins(heard)


@needs_freetds
@pytest.mark.parametrize(
    "keywords",
    [
        "Encrypt=yes",
        "Encryption = require",
        "sslmode=require",
        "Encrypt=yes;TrustServerCertificate=yes;Encryption=off",
        "Encrypt=yes;TDS_Version=7.0",
        "PWD=cut;short;Encrypt=yes",
    ],
)
def test_freetds_encrypts(site, keywords):
    assert logins_with(site, "FreeTDS", FROM_A_STRANGER, keywords) == ["encrypted login"]
    assert logins_with(site, "FreeTDS", None, keywords) == []


@pytest.mark.parametrize("driver", tds.DRIVERS)
def test_the_defaults_that_microsofts_tools_write_ask_for_nothing(site, driver):
    assert logins_with(site, driver, None, "Encrypt=no;TrustServerCertificate=no") == ["login"]


@needs_freetds
@pytest.mark.parametrize(
    ("certificate", "expected"),
    [(CERTIFICATE, ["encrypted login"]), (FOR_ANOTHER_HOST, []), (FROM_A_STRANGER, []), (None, [])],
)
def test_freetds_checks_as_its_refusal_advises(site, ca, monkeypatch, certificate, expected):
    monkeypatch.setenv("FREETDSCONF", str(conf := site.folder / "freetds.conf"))
    with sql_server("FreeTDS", certificate) as (connection, heard):
        port = connection.split(",")[1].split(";")[0]
        conf.write_text(f"[agenda]\nhost = 127.0.0.1\nport = {port}\nca file = {ca}\n")
        connection = "Driver=FreeTDS;Servername=agenda;UID=r;PWD=p;Encrypt=yes"
        outcome(site, connection, "SELECT * FROM events")
    assert logins(heard) == expected


def in_a_process(site, connection, query, **variables):
    """For what libraries read from the environment only once."""
    only_events(site, connection, query, title="title", start="start")
    return site.cli("run", env=os.environ | {k: str(v) for k, v in variables.items()})


@tds.needs_microsoft
@pytest.mark.parametrize(
    ("certificate", "expected"),
    [(CERTIFICATE, ["encrypted login"]), (FOR_ANOTHER_HOST, []), (FROM_A_STRANGER, []), (None, [])],
)
def test_microsofts_driver_checks(site, ca, certificate, expected):
    with sql_server(tds.MICROSOFT, certificate) as (connection, heard):
        connection = connection.replace("127.0.0.1", "localhost")  # it matches no IP address
        connection += ";TrustServerCertificate=yes;sslmode=verify-full"
        in_a_process(site, connection, "SELECT * FROM events", SSL_CERT_FILE=ca)
    assert logins(heard) == expected


@tds.needs_microsoft
def test_microsofts_driver_encrypts_without_a_check_if_told_so(site):
    keywords = "Encrypt=no;TrustServerCertificate=yes;sslmode=require"
    assert logins_with(site, tds.MICROSOFT, FROM_A_STRANGER, keywords) == ["encrypted login"]
    assert logins_with(site, tds.MICROSOFT, None, keywords) == []


@pytest.mark.parametrize(
    ("driver", "keyword", "advice"),
    [
        pytest.param(driver, keyword, advice, marks=needs_driver(driver))
        for driver, keyword, advice in [
            ("FreeTDS", "Encrypt=strict", "`ca file`"),
            ("FreeTDS", "TrustServerCertificate=no", "`ca file`"),
            ("FreeTDS", "SSLVERIFY=1", "`ca file`"),
            ("FreeTDS", "ssl-mode=VERIFY_IDENTITY", "`ca file`"),
            ("FreeTDS", "ServerCertificate=ca.pem", "`ca file`"),
            ("PostgreSQL Unicode", "SSLCA=ca.pem", "pqopt={sslrootcert=FILE}"),
            ("PostgreSQL Unicode", "sslrootcert=ca.pem", "pqopt={sslrootcert=FILE}"),
            ("MariaDB Unicode", "Encrypt=yes", "SSLVERIFY=1"),
            ("MariaDB Unicode", "FORCETLS=1", "SSLVERIFY=1"),
            ("MariaDB Unicode", "ssl-mode=REQUIRED", "SSLVERIFY=1"),
            ("MariaDB Unicode", "ssl-ca=ca.pem", "SSLCA=FILE"),
        ]
    ]
    + [pytest.param("Another", "useSSL=true", "in a DSN", marks=needs_freetds)],
)
def test_what_a_driver_cannot_do_is_refused(site, driver, keyword, advice):
    with sql_server("FreeTDS", CERTIFICATE) as (connection, heard):
        error = outcome(site, f"{connection.replace('FreeTDS', driver)};{keyword}")
    assert advice in error
    assert keyword.partition("=")[0] in error
    assert heard == []


@needs_freetds
@pytest.mark.parametrize(
    ("connection", "in_the_dsn"),
    [
        ("DSN=agenda", "Encrypt = yes"),
        ("DSN=agenda;Encrypt=yes", "Encryption = off"),
    ],
)
def test_a_dsn_whose_driver_has_another_name(site, connection, in_the_dsn):
    folder = site.folder
    (folder / "odbcinst.ini").write_text("[ODBC Driver 18 for SQL Server]\nDriver=libtdsodbc.so\n")
    with sql_server("FreeTDS", CERTIFICATE) as (direct, heard):
        lines = [*direct.split(";")[1:3], "Driver=ODBC Driver 18 for SQL Server", in_the_dsn, ""]
        (folder / "odbc.ini").write_text("\n".join(["[agenda]", *lines]))
        connection = f"{connection};UID=r;PWD=p"
        in_a_process(site, connection, "SELECT * FROM events", ODBCSYSINI=folder)
    assert logins(heard) == ["encrypted login"]


@needs_freetds
def test_a_file_dsn_is_read_too(tmp_path):
    (file := tmp_path / "agenda.dsn").write_text("[ODBC]\nDriver = FreeTDS\nEncrypt = yes\n")
    assert connection_string(f"FILEDSN={file}").startswith("Encryption=require;")


@needs_freetds
def test_the_dsn_of_an_unknown_driver_is_left_to_it(tmp_path):
    (file := tmp_path / "agenda.dsn").write_text("[ODBC]\nDriver = Another\nSecurity_SSL = 1\n")
    assert connection_string(f"FILEDSN={file}") == f"FILEDSN={file};"


@pytest.fixture(scope="module")
def pg_with_tls(pg):
    with postgres.cluster(CERTIFICATE) as connection:
        yield connection


@pytest.fixture(scope="module")
def maria_with_tls(maria):
    with mariadb.server(CERTIFICATE) as connection:
        yield connection


@pytest.fixture
def other_ca(tmp_path):
    trustme.CA().cert_pem.write_to_path(path := tmp_path / "other.pem")
    return path


PG_TLS = """SELECT ssl::text AS title, '2031-05-10' AS start
    FROM pg_stat_ssl WHERE pid = pg_backend_pid()"""
MARIA_TLS = """SELECT IF(variable_value = '', 'false', 'true') AS title, '2031-05-10' AS start
    FROM information_schema.session_status WHERE variable_name = 'Ssl_cipher'"""


@needs_postgres
@pytest.mark.parametrize(
    "keywords",
    [
        "Encrypt=yes",
        "sslmode=REQUIRE",
        "ssl-mode=required;sslmode=prefer",
        "pqopt={sslmode=require}",
    ],
)
def test_postgres_encrypts(site, pg, pg_with_tls, keywords):
    assert outcome(site, f"{pg_with_tls};{keywords}", PG_TLS) == "true"
    assert "server does not support SSL" in outcome(site, f"{pg};{keywords}")


@needs_postgres
@pytest.mark.parametrize("keywords", ["sslmode=verify-full", "Encrypt=strict", "SSLVERIFY=1"])
def test_postgres_checks(site, pg_with_tls, ca, other_ca, keywords):
    def trusting(file, more=""):
        return f"{pg_with_tls};{keywords};pqopt={{sslrootcert={file} {more}}}"

    assert outcome(site, trusting(ca), PG_TLS) == "true"
    assert "certificate verify failed" in outcome(site, trusting(other_ca))
    by_another_name = trusting(ca, "hostaddr=127.0.0.1").replace("Server=127.0.0.1", "Server=other")
    assert "does not match host name" in outcome(site, by_another_name)


@needs_mariadb
@pytest.mark.parametrize("keywords", ["SSLVERIFY=1", "SSLVERIFY=true", "Encrypt=yes"])
def test_mariadb_checks(site, maria, maria_with_tls, ca, other_ca, keywords):
    assert outcome(site, f"{maria_with_tls};{keywords};SSLCA={ca}", MARIA_TLS) == "true"
    assert "TLS/SSL error" in outcome(site, f"{maria_with_tls};{keywords};SSLCA={other_ca}")
    assert "SSL is required" in outcome(site, f"{maria};{keywords};SSLCA={ca}")


@needs_mariadb
@pytest.mark.usefixtures("maria")
def test_mariadb_checks_the_host(site, ca):
    with mariadb.server(FOR_ANOTHER_HOST) as connection:
        assert "TLS/SSL error" in outcome(site, f"{connection};SSLVERIFY=1;SSLCA={ca}")


@needs_mariadb
def test_mariadb_checks_a_fingerprint(site, maria, maria_with_tls):
    der = ssl.PEM_cert_to_DER_cert(CERTIFICATE.cert_chain_pems[0].bytes().decode())
    pinned = f"SSLFP={hashlib.sha1(der).hexdigest()}"
    assert outcome(site, f"{maria_with_tls};{pinned}", MARIA_TLS) == "true"
    assert "TLS/SSL error" in outcome(site, f"{maria_with_tls};SSLFP={'0' * 40}")
    assert "SSL is required" in outcome(site, f"{maria};{pinned}")


@needs_mariadb
def test_mariadb_stops_a_query_without_a_login_in_clear_text(site, maria_with_tls, ca):
    def logins_in_clear():
        status = dict(map(tuple, postgres.execute(secure, "SHOW GLOBAL STATUS")))
        return int(status["Connections"]) - int(status["Ssl_accepts"])

    secure = f"{maria_with_tls};SSLVERIFY=1;SSLCA={ca}"
    before = logins_in_clear()
    only_events(site, secure, "SELECT SLEEP(60) AS t", title="t", start="t")["timeout"] = 1
    assert "timeout" in site.run().sources[0].error
    assert logins_in_clear() == before
