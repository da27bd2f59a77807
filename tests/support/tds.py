"""Just enough of SQL Server's wire protocol for FreeTDS to log in and read typed rows."""

import socketserver
import struct
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime

COLLATION = b"\x09\x04\xd0\x00\x34"  # Latin1_General, so code page 1252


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


def result(row):
    """A row count, as a trigger or a procedure sends it, and then one row."""
    columns = b"".join(b"\0\0\0\0\x01\0" + kind + _short(name) for name, (kind, _) in row.items())
    values = b"".join(value for _, value in row.values())
    return (
        _done(0x11, 3)
        + struct.pack("<BH", 0x81, len(row))
        + columns
        + b"\xd1"
        + values
        + _done(0x10, 1)
    )


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        message = b""
        with suppress(ConnectionError):
            while header := self.rfile.read(8):
                kind, last, length = struct.unpack(">BBH", header[:4])
                message += self.rfile.read(length - 8)
                if last & 1:
                    if reply := self.reply(kind, message):
                        self.wfile.write(
                            struct.pack(">BBHHBB", 4, 1, len(reply) + 8, 0, 1, 0) + reply
                        )
                    message = b""

    def reply(self, kind, message):
        heard = self.server.heard
        if kind == 0x12:  # pre-login: a version, and no encryption
            return b"\x00\x00\x0b\x00\x06\x01\x00\x11\x00\x01\xff\x0f\x00\x07\xd0\x00\x00\x02"
        if kind == 0x10:
            heard.append("login")
            ack = b"\x01\x74\x00\x00\x04" + _short("Microsoft SQL Server") + b"\x0f\x00\x07\xd0"
            return _token(0xE3, b"\x07\x05" + COLLATION + b"\x00") + _token(0xAD, ack) + _done()
        if kind == 0x06:
            heard.append("cancel")
            return _done(0x20)
        if kind == 0x01:
            heard.append(sql := message[struct.unpack("<I", message[:4])[0] :].decode("utf-16-le"))
            if "WAITFOR" in sql:
                return None
            for table, row in self.server.tables.items():
                if f"FROM {table}" in sql:
                    return result(row)
        return _done()


@contextmanager
def sql_server(**tables):
    """Yields a connection string, and the list of what the server hears."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Session) as server:
        server.tables, server.heard, server.daemon_threads = tables, [], True
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        port = server.server_address[1]
        try:
            yield (
                f"Driver=FreeTDS;Server=127.0.0.1;Port={port};TDS_Version=7.4;UID=r;PWD=tds-password",
                server.heard,
            )
        finally:
            server.shutdown()
