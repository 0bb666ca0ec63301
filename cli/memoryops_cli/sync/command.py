"""`memoryops sync`."""

import json
import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memoryops.platform.errors import SetupError
from memoryops_cli import api, display
from memoryops_cli.api import ApiError
from memoryops_cli.memory_commands import AsJson, Namespace
from memoryops_cli.sync.folder import project_of

if TYPE_CHECKING:
    from memoryops_cli.sync.mirror import Mirror, Report

_RETRY_MS = 5000


def sync(
    folder: Annotated[Path, typer.Argument(help="A folder of Markdown files.")],
    watch: Annotated[bool, typer.Option("--watch", help="Go on following it, until Ctrl-C.")] = False,
    project: Annotated[str | None, typer.Option(help="Use this name, and write no identity file.")] = None,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Make a Markdown folder's files documents, and follow their edits, renames and deletions."""
    # Late, since it brings in the server's models.
    from memoryops_cli.sync.mirror import Mirror

    if not folder.is_dir():
        raise SetupError(f"{folder} is not a folder.")
    with api.sdk() as client:
        mirror = Mirror(client, folder, project or project_of(folder), namespace)
        report = _run(mirror)
        _show(report, as_json)
        if watch:
            _follow(mirror, report, as_json)
        elif report.failed:
            raise ApiError(
                f"{len(report.failed):,} could not be synced; the first is {report.failed[0].path}."
            )


def _follow(mirror: "Mirror", last: "Report", as_json: bool) -> None:
    import watchfiles

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # At first too, for what changed before the watching began.
    is_behind = True
    changes = watchfiles.watch(
        mirror.folder, step=300, rust_timeout=_RETRY_MS, yield_on_timeout=True, ignore_permission_denied=True
    )
    with suppress(KeyboardInterrupt):
        for changed in changes:
            if not (changed or is_behind):
                continue
            try:
                report, is_behind = _run(mirror), False
            except ApiError as error:
                if error.status in (401, 403):
                    raise
                print(f"Not synced yet: {display.plain(str(error))}", file=sys.stderr)
                is_behind = True
                continue
            if (
                report.added
                or report.updated
                or report.renamed
                or report.deleted
                or report.failed != last.failed
            ):
                _show(report, as_json)
            last = report


def _run(mirror: "Mirror") -> "Report":
    with display.progress("Syncing") as update:
        return mirror.run(update)


def _show(report: "Report", as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(report)), flush=True)
        return
    for remark in (*report.warnings, *report.failed):
        display.say(f"{remark.path}: {remark.message}", "yellow")
    counts = {
        name: len(getattr(report, name)) for name in ("added", "updated", "renamed", "deleted", "failed")
    }
    said = [f"{count:,} {name}" for name, count in counts.items() if count]
    display.say(f"Project {report.project}: {', '.join([*said, f'{report.unchanged:,} unchanged'])}.")
