"""CSV files as people save them: in any common encoding, with any separator, under a title."""

import codecs
import csv
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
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
            with file.open(encoding=encoding, errors=_errors(encoding)) as text:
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
        for number, values in islice(enumerate(self._records(), start=1), self.header_number, None):
            # Exports that were joined repeat their header.
            if any(map(str.strip, values)) and list(map(_column, values)) != self.columns:
                cells: dict[str, list[str]] = {}
                for column, value in zip(self.columns, map(str.strip, values), strict=False):
                    if value:
                        cells.setdefault(column, []).append(value)
                is_long = any(map(str.strip, values[len(self.columns) :]))
                yield Row(
                    number,
                    cells,
                    f"It has {len(values)} cells, and the header {len(self.columns)}." * is_long,
                )

    def check_quotes(self) -> None:
        """A quote that is not closed would take later rows into its cell."""
        number = 0
        try:
            for number, _ in enumerate(self._records(strict=True), start=1):  # noqa: B007
                pass
        except csv.Error:
            raise SetupError(
                f"{self.file}, row {number + 1}: a quote is never closed, or the file is cut off."
            ) from None

    def _records(self, *, strict: bool = False) -> Iterator[list[str]]:
        with self.file.open(encoding=self.encoding, errors=_errors(self.encoding)) as text:
            yield from csv.reader(text, delimiter=self.separator, skipinitialspace=True, strict=strict)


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
    return "utf-8-sig"


def _errors(encoding: str) -> str:
    return "as_windows_1252" if encoding == "utf-8-sig" else "replace"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """What Excel writes on Windows."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("as_windows_1252", _as_windows_1252)
