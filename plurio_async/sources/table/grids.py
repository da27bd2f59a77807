"""The cells of a text file or a workbook."""

import csv
import io
from collections.abc import Generator, Iterator

from ...errors import SourceError
from ..fetching import decoding
from ..files import SourceFile
from .cells import Grid, Sheet

WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
LONGEST_ROW = 64 * 2**20
"""Characters of text. A far shorter row is too large to publish, but this is where reading ends."""


class Unended(list[str]):
    """The cells of a file's last row, if no line end follows it."""


def grids(
    file: SourceFile, form: str, encoding: str, sheet: str | None
) -> Generator[Sheet, None, None]:
    """Each way to read the file: its sheets by name, or its text under each delimiter."""
    if form in WORKBOOKS:
        from .workbooks import sheets

        yield from sheets(file, sheet)
        return
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))  # the limit is the process's
    for delimiter in ",;\t|":
        with file.open_text(encoding, newline="") as text:
            yield Sheet("", _rows(_Lines(text), delimiter, encoding))


class _Lines:
    """Feeds the CSV reader."""

    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text = text
        self.row_length, self.last_is_ended = 0, True

    def __iter__(self) -> Iterator[str]:
        while line := self._text.readline(LONGEST_ROW + 1):
            self.row_length += len(line)
            if self.row_length > LONGEST_ROW:
                raise OverflowError
            self.last_is_ended = line[-1] in "\r\n"
            yield line


def _rows(lines: _Lines, delimiter: str, encoding: str) -> Grid:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    with decoding(encoding, lambda: reader.line_num + 1):
        while True:
            first_line, lines.row_length = reader.line_num + 1, 0
            try:
                cells = next(reader, None)
            except OverflowError:
                raise SourceError(
                    f"line {first_line}: the row is longer than the limit of "
                    f"{LONGEST_ROW >> 20} MB, or a quotation mark is not closed"
                ) from None
            except csv.Error as error:
                if reader.line_num > first_line or "end of data" in str(error):
                    raise SourceError(
                        f"line {first_line}: a quotation mark is not closed, so the rows after "
                        "it cannot be told apart"
                    ) from None
                yield error
                continue
            if cells is None:
                return
            if first_line == 1 and "\0" in "".join(cells):
                raise UnicodeError
            yield cells if lines.last_is_ended else Unended(cells)
