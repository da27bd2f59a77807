"""Expanding a compressed answer. aiohttp would take one that is cut short for a whole one."""

import zlib
from collections.abc import Iterator

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


class Unzipper:
    """Raises zlib.error for what is damaged or incomplete."""

    def __init__(self) -> None:
        self._stream = zlib.decompressobj(_GZIP_OR_ZLIB)

    def feed(self, data: bytes) -> Iterator[bytes]:
        """In pieces of at most 1 MB, however well they were compressed."""
        while data:
            if self._stream.eof:  # another member follows, or padding
                if not (data := data.lstrip(b"\0\r\n")):
                    return
                self._stream = zlib.decompressobj(_GZIP_OR_ZLIB)
            yield self._stream.decompress(data, 2**20)
            data = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail

    def finish(self) -> None:
        if not self._stream.eof:
            raise zlib.error("the end is missing")
