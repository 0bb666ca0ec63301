"""`export`, `import archive` and `verify`. What they need is imported late, to keep other commands quick."""

import base64
import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from memoryops_cli import api, display
from memoryops_cli.memory_commands import AsJson

_ARCHIVE = "An archive's folder, or a zip of it."


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Empty, or an earlier archive to replace.")],
    as_json: AsJson = False,
) -> None:
    """Write the workspace's portable archive."""
    from memoryops_cli.archive import exporting

    with api.sdk() as client, display.progress("Exporting") as status:
        written = exporting.export(client, folder, status)
    if as_json:
        display.print_json({"folder": str(folder), "counts": written.counts, "files": len(written.files)})
    else:
        memories, documents = (written.counts.get(name, 0) for name in ("memory", "document"))
        display.say(f"Exported {memories:,} memories and {documents:,} documents to {folder}.")
        display.say(f"Open {folder / 'vault'} in Obsidian to read them.", "dim")


def import_archive(source: Annotated[Path, typer.Argument(help=_ARCHIVE)], as_json: AsJson = False) -> None:
    """Rebuild a workspace from an archive. It adds only what is missing."""
    from memoryops_cli.archive import importing, reading

    with (
        reading.opened(source) as archive,
        api.sdk() as client,
        display.progress("Importing") as status,
    ):
        outcome = importing.rebuild(client, archive, status)
    if as_json:
        display.print_json(asdict(outcome))
        return
    display.say(f"Imported {outcome.imported:,} lines; {outcome.skipped:,} were already there.")
    if outcome.erased:
        display.say(f"{outcome.erased:,} were left out, since they have been erased.")
    if outcome.settings_not_applied:
        display.say(
            f"These settings differ, and were left: {', '.join(outcome.settings_not_applied)}.", "yellow"
        )


def verify(
    source: Annotated[Path | None, typer.Argument(metavar="[DIR]", help=_ARCHIVE)] = None,
    as_json: AsJson = False,
) -> None:
    """Check the workspace's ledger, or a whole archive without a server."""
    outcome = _verify_archive(source) if source else _verify_live()
    if as_json:
        display.print_json(outcome)
    elif outcome["verified"]:
        files = f"{outcome['files']:,} files and " if source else ""
        display.say(f"Verified {files}{outcome['checked']:,} ledger entries.")
        display.say(f"Signed by the key {outcome['key']}", "dim")
    if not outcome["verified"]:
        place = f" at entry {outcome['first_broken_seq']}" if outcome["first_broken_seq"] else ""
        raise api.ApiError(f"The ledger is broken{place}. {outcome['reason']}")


def _verify_archive(source: Path) -> dict[str, Any]:
    from memoryops_cli.archive import reading

    with reading.opened(source) as archive:
        outcome = archive.check().model_dump(exclude={"next_cursor"})
        return outcome | {"files": len(archive.manifest.files), "key": _fingerprint(archive.public_key)}


def _verify_live() -> dict[str, Any]:
    with api.sdk() as client, display.progress("Verifying") as status:
        outcome: dict[str, Any] = {**client.patient.audit.verify()}
        while cursor := outcome.pop("next_cursor"):
            status(f"Verifying: {outcome['checked']:,} entries")
            outcome = {**client.patient.audit.verify(after=cursor)}
        if outcome["verified"]:
            outcome["key"] = _fingerprint(base64.b64decode(client.audit.head()["public_key"]))
    return outcome


def _fingerprint(public_key: bytes) -> str:
    return f"sha256:{hashlib.sha256(public_key).hexdigest()}"
