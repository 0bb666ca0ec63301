"""A repository's issues, pull requests, reviews, comments and releases."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from memoryops.platform.blobs import write_private
from memoryops_cli.importers.github_api import Absent, GitHubApi
from memoryops_cli.importers.upload import Checkpoint, Importable

# Oldest first, so that what is added meanwhile moves nothing to another page.
_ORDER = "per_page=100&sort=created&direction=asc"
_LISTS = {
    "issues": f"{_ORDER}&state=all",
    "pulls": f"{_ORDER}&state=all",
    "issues/comments": _ORDER,
    "pulls/comments": _ORDER,
    "releases": "per_page=100",
}


class Progress(BaseModel):
    """Kept in a file, since GitHub allows few requests an hour."""

    next_pages: dict[str, str | None] = {}
    titles: dict[str, str] = {}


def records(api: GitHubApi, repo: str, progress_file: Path) -> Iterator[Importable | Checkpoint]:
    progress = Progress()
    with suppress(OSError, ValidationError):
        progress = Progress.model_validate_json(progress_file.read_bytes())
    for name, query in _LISTS.items():
        try:
            for page, next_page in api.pages(progress.next_pages.get(name, f"/repos/{repo}/{name}?{query}")):
                for record in page:
                    yield from _with_context(api, repo, name, record, progress.titles)
                progress.next_pages[name] = next_page
                yield Checkpoint(partial(_save, progress, progress_file))
        except Absent:
            # The first list shows that the repository is there. It may have another feature turned off.
            if name == "issues" or name in progress.next_pages:
                raise
    yield Checkpoint(partial(progress_file.unlink, missing_ok=True))


def _with_context(
    api: GitHubApi, repo: str, listing: str, record: dict[str, Any], titles: dict[str, str]
) -> Iterator[Importable]:
    where = str(record.get("html_url") or f"{listing} {record.get('id')}")
    parent = str(record.get("issue_url") or record.get("pull_request_url")).rpartition("/")[2]
    number = str(record.get("number") or parent)
    titles.setdefault(number, str(record.get("title") or ""))
    context = {"issue": {"title": titles[number]}}
    # The list of issues has the pull requests too, without their branches.
    if "pull_request" not in record:
        yield Importable(where, _lean(record) | (context if "comments" in listing else {}))
    if listing == "pulls":
        with suppress(Absent):
            for reviews, _ in api.pages(f"/repos/{repo}/pulls/{number}/reviews?per_page=100"):
                yield from (Importable(f"a review of {where}", review | context) for review in reviews)


def _lean(record: dict[str, Any]) -> dict[str, Any]:
    """Without its copies of the repository, whose counts change daily and would make it a new record."""
    branches = {
        side: {
            "ref": branch.get("ref"),
            "repo": {"default_branch": (branch.get("repo") or {}).get("default_branch")},
        }
        for side in ("head", "base")
        if isinstance(branch := record.get(side), dict)
    }
    return {name: value for name, value in record.items() if name != "assets"} | branches


def _save(progress: Progress, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_private(file, progress.model_dump_json().encode())
