"""A Slack export, as a zip or a folder."""

import json
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memoryops.platform.errors import SetupError
from memoryops.platform.text import decode_text
from memoryops_cli.importers.upload import Problem, Record

Node = Path | zipfile.Path

_NAME_FIELDS = ("display_name", "real_name")


def records(export: Path, *, private: bool) -> Iterator[Record | Problem]:
    """Users and channels first, so that their names are known. Direct messages are never read."""
    root = _root(export)
    for user in (*_listed(root / "users.json"), *_listed(root / "org_users.json")):
        # Only the names: a profile also holds a phone number and an e-mail address.
        profile = {name: (user.get("profile") or {}).get(name) for name in _NAME_FIELDS}
        yield Record("users.json", {"id": user.get("id"), "name": user.get("name"), "profile": profile})
    channels = [*_listed(root / "channels.json"), *(_listed(root / "groups.json") if private else [])]
    yield from (
        Record("channels.json", {"id": each.get("id"), "name": each.get("name")}) for each in channels
    )
    ids = {spelling: each.get("id") for each in channels for spelling in _spellings(str(each.get("name")))}
    withheld = {
        spelling
        for listing in ("groups.json", "dms.json", "mpims.json")
        for each in _listed(root / listing)
        for spelling in _spellings(str(each.get("name") or each.get("id")))
    }
    for folder in _children(root):
        if folder.name in ids:
            for day in _days(folder):
                yield from _messages(day, f"{folder.name}/{day.name}", ids[folder.name])
        elif folder.name not in withheld and folder.is_dir() and any(_days(folder)):
            yield Problem(folder.name, "No list of channels names this folder.")


def _root(export: Path) -> Node:
    try:
        top: Node = export if export.is_dir() else zipfile.Path(export)
        # Zipping a folder puts the export one level down.
        for folder in (top, *_children(top)):
            if (folder / "channels.json").is_file():
                return folder
    except (OSError, zipfile.BadZipFile) as error:
        raise SetupError(f"Cannot read {export}: {getattr(error, 'strerror', None) or error}.") from None
    raise SetupError(f"{export} is not a Slack export: it has no channels.json.")


def _children(folder: Node) -> list[Node]:
    children: list[Node] = list(folder.iterdir()) if folder.is_dir() else []
    return sorted((child for child in children if not child.name.startswith((".", "__"))), key=str)


def _days(folder: Node) -> Iterator[Node]:
    return (child for child in _children(folder) if child.name.endswith(".json"))


def _spellings(name: str) -> set[str]:
    """Slack's zips do not say that their names are UTF-8, and macOS takes accents apart."""
    return {name, name.encode(errors="replace").decode("cp437"), unicodedata.normalize("NFD", name)}


def _messages(day: Node, where: str, channel: object) -> Iterator[Record | Problem]:
    try:
        for number, message in enumerate(_listed(day), start=1):
            yield Record(f"{where}, message {number}", message | {"channel": channel})
    except SetupError as error:
        yield Problem(where, str(error))


def _listed(file: Node) -> list[dict[str, Any]]:
    try:
        listed = json.loads(decode_text(file.read_bytes())) if file.is_file() else []
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise SetupError(f"Cannot read {file.name}: {error}.") from None
    if not (isinstance(listed, list) and all(isinstance(each, dict) for each in listed)):
        raise SetupError(f"{file.name} is not a list of objects.")
    return listed
