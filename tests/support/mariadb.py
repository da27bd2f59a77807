"""A throwaway MariaDB server on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.servers import free_port

MARIADBD = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
PASSWORD = "mariadb-password"

_ACCOUNTS = f"""
CREATE DATABASE agenda CHARACTER SET utf8mb4;
CREATE USER owner@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';
GRANT ALL ON *.* TO owner@'127.0.0.1';
CREATE USER reader@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';
GRANT SELECT ON agenda.* TO reader@'127.0.0.1';
"""


@contextmanager
def server(certificate=None, zone="America/Lima"):
    """Yields the ODBC connection string of an account that can only read.

    It has no zone tables. With a certificate of trustme's, it offers TLS.
    """
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "accounts.sql").write_text(_ACCOUNTS)
        common = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        common += ["--skip-name-resolve", "--innodb-log-file-size=4M", "--skip-sync-frm"]
        install = ["mariadb-install-db", *common, "--skip-test-db"]
        subprocess.run(install, check=True, capture_output=True)
        own = [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
        own += [f"--init-file={folder}/accounts.sql", f"--log-error={folder}/log"]
        if certificate:
            certificate.private_key_and_cert_chain_pem.write_to_path(pem := f"{folder}/server.pem")
            own += [f"--ssl-cert={pem}", f"--ssl-key={pem}"]
        command, environment = [MARIADBD, *common, *own], os.environ | {"TZ": zone}
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
            try:
                while not _greets(port):
                    assert process.poll() is None, Path(folder, "log").read_text()
                    time.sleep(0.05)
                address = f"Driver={{MariaDB Unicode}};Server=127.0.0.1;Port={port}"
                yield f"{address};Database=agenda;UID=reader;PWD={PASSWORD}"
            finally:
                process.kill()


def _greets(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as connection:
        return bool(connection.recv(1))
    return False


def as_owner(connection):
    return connection.replace("UID=reader", "UID=owner")
