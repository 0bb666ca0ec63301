"""CSV files as people save them: in any common encoding, with any separator, under a title."""

import codecs
import csv
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Self

from memoryops.platform.errors import SetupError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet shows it."""
    cells: dict[str, list[str]]
    """Those that are filled, by their column's name in lower case. A name may stand over several."""
    fault: str = ""

    def first(self, *columns: str) -> str:
        return next((self.cells[column][0] for column in columns if column in self.cells), "")


@dataclass(frozen=True)
class Table:
    file: Path
    encoding: str
    separator: str
    header_number: int
    columns: list[str]

    @classmethod
    def find(cls, file: Path, known_columns: Collection[str]) -> Self:
        """The header is the early row with the most known columns."""
        try:
            encoding = _encoding(file)
            with file.open(encoding=encoding, newline=None, errors="replace") as text:
                lines = list(islice(text, _HEADER_WITHIN))
        except OSError as error:
            raise SetupError(f"Cannot read {file}: {error.strerror}.") from None
        tables = [
            cls(file, encoding, separator, number, [_column(cell) for cell in cells])
            for separator in _SEPARATORS
            for number, cells in enumerate(csv.reader(lines, delimiter=separator), start=1)
        ]
        if not tables:
            raise SetupError(f"{file} is empty.")
        return max(tables, key=lambda table: len(set(table.columns).intersection(known_columns)))

    def rows(self) -> Iterator[Row]:
        with self.file.open(encoding=self.encoding, newline=None, errors="replace") as text:
            records = enumerate(csv.reader(text, delimiter=self.separator, skipinitialspace=True), start=1)
            for number, values in islice(records, self.header_number, None):
                filled = [
                    (column, value.strip()) for column, value in zip(self.columns, values, strict=False)
                ]
                # Exports that were joined repeat their header.
                if any(map(str.strip, values)) and list(map(_column, values)) != self.columns:
                    cells: dict[str, list[str]] = {}
                    for column, value in filled:
                        if value:
                            cells.setdefault(column, []).append(value)
                    is_long = any(map(str.strip, values[len(self.columns) :]))
                    fault = f"It has {len(values)} cells, and the header {len(self.columns)}." * is_long
                    yield Row(number, cells, fault)

    def check_quotes(self) -> None:
        """An unclosed quote would take every later row into one cell."""
        with self.file.open(encoding=self.encoding, newline=None, errors="replace") as text:
            reader = csv.reader(chain(text, ["\n", "\0"]), delimiter=self.separator, skipinitialspace=True)
            (last,) = deque(enumerate(reader, start=1), maxlen=1)
        if last[1] != ["\0"]:
            raise SetupError(f"{self.file}, row {last[0]}: a quote is never closed, or the file is cut off.")


def _column(cell: str) -> str:
    return " ".join(cell.strip('\ufeff" ').replace("_", " ").casefold().split())


def _encoding(file: Path) -> str:
    with file.open("rb") as raw:
        start = raw.read(4)
        if start.startswith(b"PK\x03\x04"):
            raise SetupError(f"{file} is a workbook or an archive. Save it as CSV.")
        if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
            return "utf-32"
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-16"
        if b"\0" in start[:2]:
            return "utf-16-le" if start[0] else "utf-16-be"
        raw.seek(0)
        try:
            deque(codecs.iterdecode(raw, "utf-8"), maxlen=0)
        except UnicodeDecodeError:
            return "cp1252"  # What Excel writes on Windows.
    return "utf-8-sig"
