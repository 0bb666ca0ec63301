"""Brings a project's documents into step with a folder."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memoryops.core.redaction import redact
from memoryops.platform.canonical import sha256_of_text
from memoryops_cli.api import Api, ApiError
from memoryops_cli.sync.folder import Entry, Unreadable, entries

# The server's verdict on one document. Any other error would meet the next one too.
_REFUSALS = (400, 409, 413)


@dataclass(frozen=True)
class Remark:
    path: str
    message: str


@dataclass
class Report:
    project: str
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    renamed: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    unchanged: int = 0
    warnings: list[Remark] = field(default_factory=list)
    failed: list[Remark] = field(default_factory=list)


@dataclass(frozen=True)
class Mirror:
    api: Api
    folder: Path
    project: str
    namespace: str | None

    def run(self, on_progress: Callable[[str], None]) -> Report:
        report, found = Report(self.project), entries(self.folder)
        listed = self.api.patient.document.list(limit=100, **self._where)
        stored = {each["path"]: each["sha256"] for each in listed}
        # What cannot be read is not known to be gone.
        present, unread = (
            {entry.path for entry in found},
            tuple(f"{each.path}/" for each in found if each.problem),
        )
        gone = {
            path: sha for path, sha in stored.items() if path not in present and not path.startswith(unread)
        }
        for number, entry in enumerate(found, start=1):
            on_progress(f"Syncing file {number:,} of {len(found):,}")
            try:
                self._sync(entry, stored.get(entry.path), gone, report)
            except (Unreadable, ApiError) as error:
                if isinstance(error, ApiError) and error.status not in _REFUSALS:
                    raise
                report.failed.append(Remark(entry.path, str(error)))
        for path in gone:
            self.api.patient.document.delete(path, **self._where)
            report.deleted.append(path)
        return report

    def _sync(self, entry: Entry, stored: str | None, gone: dict[str, str], report: Report) -> None:
        content = entry.read()
        sha256 = sha256_of_text(redact(content))
        if sha256 == stored:
            report.unchanged += 1
            return
        old_path = None if stored else next((path for path in gone if gone[path] == sha256), None)
        saved = self.api.patient.document.save(entry.path, content, renamed_from=old_path, **self._where)
        if old_path:
            del gone[old_path]
            report.renamed.append(entry.path)
        else:
            (report.updated if stored else report.added).append(entry.path)
        report.warnings += [Remark(entry.path, warning) for warning in saved["warnings"]]

    @property
    def _where(self) -> dict[str, Any]:
        return {"project": self.project} | ({"namespace": self.namespace} if self.namespace else {})
