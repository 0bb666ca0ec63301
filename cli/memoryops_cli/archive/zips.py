"""Opens a zip from outside, and reads its files, within limits. A small one can unpack to terabytes."""

import zipfile
import zlib
from pathlib import Path

Node = Path | zipfile.Path

MAX_FILE_BYTES = 256_000_000
MAX_RATIO = 100
MAX_NAME = 1024

# RuntimeError is an encrypted file, or a feature that `zipfile` lacks.
UNREADABLE = (OSError, EOFError, RuntimeError, UnicodeError, zipfile.BadZipFile, zlib.error)

_HARMLESS_BYTES = 20_000_000


class OverLimit(OSError):
    pass


def opened(path: Path) -> zipfile.ZipFile:
    """It is judged by the sizes that it states, since no more than those is ever unpacked."""
    packed = zipfile.ZipFile(path)
    if objection := _objection(packed.infolist(), path.stat().st_size):
        packed.close()
        raise OverLimit(f"{objection}. If you trust it, unzip it and name the folder")
    return packed


def read_whole(file: Node) -> bytes:
    size = file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size
    if size > MAX_FILE_BYTES:
        raise OverLimit(f"it holds a file of over {MAX_FILE_BYTES // 10**6} MB")
    with file.open("rb") as stream:
        # Without a size, `zipfile` unpacks up to a gigabyte before it cuts that to the stated one.
        return stream.read(size + 1)


def reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error) or "it is cut off"


def _objection(entries: list[zipfile.ZipInfo], packed_bytes: int) -> str | None:
    if sum(entry.file_size for entry in entries) > max(_HARMLESS_BYTES, MAX_RATIO * packed_bytes):
        return f"it would unpack to over {MAX_RATIO} times its size"
    # `zipfile` cannot unpack the others a piece at a time.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        return "it is packed with another method than Deflate"
    if any(len(entry.filename) > MAX_NAME for entry in entries):
        return f"a name in it has over {MAX_NAME:,} characters"
    return None
