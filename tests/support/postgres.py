"""A throwaway PostgreSQL cluster on loopback."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

INITDB = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
PASSWORD = "cluster-password"


@contextmanager
def cluster(certificate=None):
    """Yields an ODBC connection string. With a certificate of trustme's, it offers TLS."""
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(PASSWORD)

        def run(program, *arguments):
            command = [Path(INITDB).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-Ureader", "-Amd5", "--pwfile=password", "-EUTF8", "--locale=C", "--no-sync")
        options = f"-p {port} -k {folder} -h 127.0.0.1 -c fsync=off -c timezone=America/Lima"
        if certificate:
            certificate.private_key_and_cert_chain_pem.write_to_path(pem := f"{folder}/server.pem")
            Path(pem).chmod(0o600)
            shutil.chown(pem, user or os.geteuid())
            options += f" -c ssl=on -c ssl_cert_file={pem} -c ssl_key_file={pem}"
        run("pg_ctl", "-w", "-l", "log", "-o", options, "start")
        try:
            server = f"Driver={{PostgreSQL Unicode}};Server=127.0.0.1;Port={port}"
            yield f"{server};Database=postgres;UID=reader;PWD={PASSWORD}"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def execute(connection, *statements):
    import pyodbc

    with closing(pyodbc.connect(connection, autocommit=True)) as db:
        for statement in statements:
            cursor = db.execute(statement)
        return cursor.description and cursor.fetchall()


def copy_from_sqlite(connection, path):
    import pyodbc

    with closing(sqlite3.connect(path)) as source, closing(pyodbc.connect(connection)) as target:
        tables = source.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'table'")
        for name, definition in tables.fetchall():
            target.execute(f"DROP TABLE IF EXISTS {name}; {definition}")
            rows = source.execute(f"SELECT * FROM {name}")
            while batch := rows.fetchmany(200):
                marks = ",".join([f"({','.join('?' * len(batch[0]))})"] * len(batch))
                values = [value for row in batch for value in row]
                target.execute(f"INSERT INTO {name} VALUES {marks}", values)
        target.commit()
