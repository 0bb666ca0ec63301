"""Rebuilds a workspace from an archive, once all of the archive has been checked."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from memoryops.core.config import WorkspaceConfig
from memoryops.core.schema import validate
from memoryops.platform.errors import InvalidRequest
from memoryops_cli.api import Api
from memoryops_cli.archive.reading import Archive, Damaged

# Small enough for a request's time, at which each line is indexed.
_PAGE_LINES, _PAGE_BYTES = 500, 1_000_000
# These depend on the installation, or would remove memories or ledger entries that are here.
_NOT_CARRIED = ("llm_", "embedding_", "rate_limits", "history_retention_days", "pruning_enabled", "purge_")


@dataclass(frozen=True)
class Outcome:
    imported: int
    skipped: int
    erased: int
    settings_not_applied: list[str]


def rebuild(api: Api, archive: Archive, status: Callable[[str], None]) -> Outcome:
    status("Checking the archive")
    try:
        config = validate(WorkspaceConfig, archive.manifest.config).model_dump(mode="json")
    except InvalidRequest as error:
        raise Damaged(f"config.{error}") from None
    if not (ledger := archive.check()).verified:
        raise Damaged(f"its ledger does not verify. {ledger.reason}")
    not_applied = _configure(api, config)
    totals = Counter[str]()
    for page in _pages(archive.lines()):
        headers = {"Content-Type": "application/x-ndjson"}
        reply = api.patient.call("POST", "/v1/workspaces/me/import", content=page, headers=headers)
        totals.update({name: reply[name] for name in ("imported", "skipped", "erased")})
        status(f"Importing: {totals.total():,} of {sum(archive.manifest.counts.values()):,} lines")
    return Outcome(totals["imported"], totals["skipped"], totals["erased"], not_applied)


def _configure(api: Api, archived: dict[str, Any]) -> list[str]:
    """A setting that was changed here stays as it is."""
    defaults, here = WorkspaceConfig().model_dump(mode="json"), api.workspace.get()["config"]
    wanted = {
        name: value for name, value in archived.items() if value not in (defaults[name], here.get(name))
    }
    applied = {
        name: value
        for name, value in wanted.items()
        if here.get(name) == defaults[name] and not name.startswith(_NOT_CARRIED)
    }
    if applied:
        api.patient.workspace.configure(**applied)
    return sorted(wanted.keys() - applied.keys())


def _pages(lines: Iterable[bytes]) -> Iterator[bytes]:
    page: list[bytes] = []
    size = 0
    for line in lines:
        if page and (len(page) == _PAGE_LINES or size + len(line) > _PAGE_BYTES):
            yield b"".join(page)
            page, size = [], 0
        page.append(line)
        size += len(line)
    if page:
        yield b"".join(page)
