"""Just enough of SQL Server's wire protocol for a driver to log in and read typed rows."""

import platform
import socketserver
import ssl
import struct
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support import needs_driver

REPLY, PRE_LOGIN, PAYLOAD = 0x04, 0x12, 4088
COLLATION = b"\x09\x04\xd0\x00\x34"  # Latin1_General, so code page 1252


def _microsoft_driver():
    """The library in Microsoft's own wheel. A connection string may name a driver by its path."""
    if not (package := find_spec("mssql_python_odbc")):
        return None
    pattern = f"libs/linux/debian_ubuntu/{platform.machine()}/lib/libmsodbcsql*"
    return next(map(str, Path(package.origin).parent.glob(pattern)), None)


MICROSOFT = _microsoft_driver()
needs_microsoft = pytest.mark.skipif(
    not MICROSOFT or needs_driver("FreeTDS").args[0],
    reason="needs unixODBC, FreeTDS and Microsoft's driver from mssql-python-odbc",
)
DRIVERS = [
    pytest.param("FreeTDS", marks=needs_driver("FreeTDS")),
    pytest.param(MICROSOFT, marks=needs_microsoft, id="Microsoft"),
]


def _short(text):
    return bytes([len(text)]) + text.encode("utf-16-le")


def _token(kind, body):
    return struct.pack("<BH", kind, len(body)) + body


def _done(status=0, count=0):
    return struct.pack("<BHHQ", 0xFD, status, 0xC1, count)


def _sized(kind, data, info=b""):
    """A column's type, and one value of it."""
    return bytes([kind]) + info, bytes([len(data)]) + data


def _days(day):
    return (day.toordinal() - 1).to_bytes(3, "little")


def _seconds(when):
    return (when.hour * 3600 + when.minute * 60).to_bytes(3, "little")


def _text(kind, data):
    return struct.pack("<BH", kind, 8000) + COLLATION, struct.pack("<H", len(data)) + data


def nvarchar(text):
    return _text(0xE7, text.encode("utf-16-le", "surrogatepass"))


def char(text):
    return _text(0xAF, text.encode("cp1252"))


def bit(value):
    return _sized(0x68, bytes([value]), b"\x01")


def money(ten_thousandths):
    return _sized(0x6E, struct.pack("<iI", 0, ten_thousandths), b"\x08")


def guid(value):
    return _sized(0x24, value.bytes_le, b"\x10")


def time_(clock):
    return _sized(0x29, _seconds(clock), b"\x00")


def datetime_(when):
    ticks = (when.hour * 3600 + when.minute * 60) * 300
    return _sized(0x6F, struct.pack("<iI", (when.date() - date(1900, 1, 1)).days, ticks), b"\x08")


def datetimeoffset(text):
    when = datetime.fromisoformat(text)
    utc, minutes = when.astimezone(UTC), int(when.utcoffset().total_seconds() // 60)
    return _sized(0x2B, _seconds(utc) + _days(utc) + struct.pack("<h", minutes), b"\x00")


def _in_chunks(data):
    """A value of a type without a limit."""
    if data is None:
        return b"\xff" * 8
    return struct.pack("<QI", len(data), len(data)) + data + bytes(4)


def nvarchar_max(text):
    return b"\xe7\xff\xff" + COLLATION, _in_chunks(text.encode("utf-16-le"))


def user_type(name, data):
    """Such as geography and hierarchyid."""
    names = _short("agenda") + _short("sys") + _short(name) + b"\x01\x00a\x00"
    return b"\xf0\xff\xff" + names, _in_chunks(data)


def variant(cell):
    """A sql_variant that holds a cell of `datetime_`."""
    data = b"\x3d\x00" + cell[1][1:]
    return struct.pack("<BI", 0x62, 8009), struct.pack("<I", len(data)) + data


def numeric(whole):
    return _sized(0x6C, b"\x01" + whole.to_bytes(16, "little"), bytes([17, 38, 0]))


def date_(day):
    return _sized(0x28, _days(day))


def result(rows):
    """A row count, as a trigger or a procedure sends it, and then the rows."""
    first = rows[0].items()
    columns = b"".join(b"\0\0\0\0\x01\0" + kind + _short(name) for name, (kind, _) in first)
    values = b"".join(b"\xd1" + b"".join(value for _, value in row.values()) for row in rows)
    header = struct.pack("<BH", 0x81, len(first))
    return _done(0x11, 3) + header + columns + values + _done(0x10, len(rows))


def _password(login):
    start, length = struct.unpack("<HH", login[44:48])
    masked = [byte ^ 0xA5 for byte in login[start : start + 2 * length]]
    return bytes(byte >> 4 | byte << 4 & 0xF0 for byte in masked).decode("utf-16-le")


class _Session(socketserver.BaseRequestHandler):
    tls = None

    def handle(self):
        with suppress(EOFError, OSError):
            while True:
                kind, message = self.receive()
                if kind == PRE_LOGIN:
                    self.agree_on_tls(message)
                elif reply := self.reply(kind, message):
                    self.send(REPLY, reply)

    def read(self, count):
        data = b""
        while len(data) < count:
            if not (more := self.read_some(count - len(data))):
                raise EOFError
            data += more
        return data

    def read_some(self, count):
        while self.tls:
            try:
                return self.tls.read(count)
            except ssl.SSLWantReadError:
                if not self.incoming.write(self.request.recv(2**16)):
                    return b""
        return self.request.recv(count)

    def receive(self):
        message, last = b"", 0
        while not last & 1:
            kind, last, length = struct.unpack(">BBH4x", self.read(8))
            message += self.read(length - 8)
        return kind, message

    def send(self, kind, message):
        for start in range(0, len(message), PAYLOAD):
            part, last = message[start : start + PAYLOAD], start + PAYLOAD >= len(message)
            packet = struct.pack(">BBHHBB", kind, last, len(part) + 8, 0, 1, 0) + part
            if self.tls:
                self.tls.write(packet)
                packet = self.outgoing.read()
            self.request.sendall(packet)

    def agree_on_tls(self, request):
        """Only if the client insists. The handshake travels inside pre-login packets."""
        (offset,) = struct.unpack(">H", request[6:8])  # of the second option, on encryption
        wanted = self.server.context and request[offset] in (1, 3)
        version = b"\x00\x00\x0b\x00\x06\x01\x00\x11\x00\x01\xff\x0f\x00\x07\xd0\x00\x00"
        self.send(REPLY, version + (b"\x01" if wanted else b"\x02"))
        if not wanted:
            return
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        tls = self.server.context.wrap_bio(self.incoming, self.outgoing, server_side=True)
        while not tls.version():
            self.incoming.write(self.receive()[1])
            with suppress(ssl.SSLWantReadError):
                tls.do_handshake()
            self.send(PRE_LOGIN, self.outgoing.read())
        self.tls = tls

    def reply(self, kind, message):
        heard = self.server.heard
        if kind == 0x10:
            heard.append("encrypted login" if self.tls else "login")
            heard.append(f"password {_password(message)}")
            ack = b"\x01\x74\x00\x00\x04" + _short("Microsoft SQL Server") + b"\x0f\x00\x07\xd0"
            return _token(0xE3, b"\x07\x05" + COLLATION + b"\x00") + _token(0xAD, ack) + _done()
        if kind == 0x06:
            heard.append("cancel")
            return _done(0x20)
        if kind == 0x03:  # Microsoft's driver calls a procedure on connecting
            error = struct.pack("<IBBH", 2812, 1, 16, 0) + _short("") * 2 + bytes(4)
            return _token(0xAA, error) + b"\xfe" + _done(0x02)[1:]
        if kind == 0x01:
            heard.append(sql := message[struct.unpack("<I", message[:4])[0] :].decode("utf-16-le"))
            if "WAITFOR" in sql:
                return None
            for table, rows in self.server.tables.items():
                if f"FROM {table}" in sql:
                    return result(rows)
        return _done()


@contextmanager
def sql_server(driver="FreeTDS", certificate=None, **tables):
    """Yields a connection string, and the list of what the server hears."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Session) as server:
        server.tables, server.heard, server.daemon_threads = tables, [], True
        server.context = certificate and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if certificate:
            server.context.maximum_version = ssl.TLSVersion.TLSv1_2
            certificate.configure_cert(server.context)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        port = server.server_address[1]
        version = ";TDS_Version=7.4" if driver == "FreeTDS" else ""
        try:
            address = f"Driver={driver};Server=127.0.0.1,{port}{version}"
            yield f"{address};UID=r;PWD=tds-password", server.heard
        finally:
            server.shutdown()
