"""The built console, and the headers under which a laptop and CloudFront serve it."""

import gzip
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).with_name("console")
PREFIX = "/console/"
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_NOT_BUILT = b"This install has no console. `make setup` in a checkout builds it. The API is not affected.\n"


@dataclass(frozen=True)
class Page:
    status: int
    headers: dict[str, str]
    body: bytes = b""


def is_built() -> bool:
    return (FOLDER / "index.html").is_file()


def page_at(path: str, *, may_compress: bool) -> Page:
    """A path without an extension is one of the console's own views."""
    if not path.startswith(PREFIX):
        return Page(307, {"Location": PREFIX})
    name = path.removeprefix(PREFIX) if Path(path).suffix else "index.html"
    # By a list of what is there, so that no path can lead elsewhere.
    file = {each.relative_to(FOLDER).as_posix(): each for each in FOLDER.rglob("*.*")}.get(name)
    if file is None or file.suffix not in _TYPES:
        return Page(404, {"Content-Type": "text/plain"}, b"No such file.\n" if is_built() else _NOT_BUILT)
    headers = {
        "Content-Type": f"{_TYPES[file.suffix]}; charset=utf-8",
        "Content-Security-Policy": CONTENT_SECURITY_POLICY,
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "max-age=31536000, immutable" if name.startswith("assets/") else "no-cache",
        "Vary": "Accept-Encoding",
    }
    if may_compress:
        return Page(200, headers | {"Content-Encoding": "gzip"}, gzip.compress(file.read_bytes(), 6))
    return Page(200, headers, file.read_bytes())
