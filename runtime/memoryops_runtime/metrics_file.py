"""CloudWatch, locally: a file for the metrics that the workers print."""

import io
from contextlib import suppress
from pathlib import Path

_MAX_BYTES = 10_000_000


class MetricsFile(io.TextIOBase):
    """On a full disk it drops what it is given, since a metric must never fail the work that it counts."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._line = ""

    def write(self, text: str) -> int:
        self._line += text
        if text.endswith("\n"):
            with suppress(OSError), self._file.open("ab", buffering=0) as output:
                output.write(self._line.encode())
            self._line = ""
        return len(text)


def rotate(file: Path) -> None:
    if file.exists() and file.stat().st_size > _MAX_BYTES:
        file.replace(file.with_suffix(".1.jsonl"))
