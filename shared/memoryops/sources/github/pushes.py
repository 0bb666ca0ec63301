"""Pushes: commits to a branch, and branches or tags made or deleted."""

from memoryops.sources.effects import Activity, stated
from memoryops.sources.github.common import is_default_branch, login, repository
from memoryops.sources.payload import Payload
from memoryops.sources.text import file_list


def push(payload: Payload) -> Activity:
    repo, ref, actor = repository(payload), payload["ref"].text, login(payload["sender"])
    is_tag = ref.startswith("refs/tags/")
    name = ref.removeprefix("refs/tags/" if is_tag else "refs/heads/")
    commits = payload["commits"].items
    files = list(dict.fromkeys(file for commit in commits for file in _files(commit)))
    to_default = bool(commits) and not is_tag and is_default_branch(payload, name)
    return Activity(
        type="push",
        weight="push_to_default_branch" if to_default else "push_to_other_branch",
        record=f"{repo}/{ref}/{payload['before'].text}..{payload['after'].text}",
        headline=f"{actor} {_did(payload, len(commits))} {'tag' if is_tag else 'branch'} {name} in {repo}",
        text="\n\n".join(filter(None, [file_list(files), *(_commit(commit, actor) for commit in commits)])),
        url=payload["compare"].text,
        actor=actor,
        account=actor,
        repo=repo,
        commits=[commit["id"].text for commit in commits],
        thread=f"github:{repo}@{name}",
        # A commit's own time says when it was written, which may be weeks before its push.
        occurred_at=payload["repository"]["pushed_at"].time or payload["head_commit"]["timestamp"].time,
        entities=[
            *stated("branch", [] if is_tag else [name]),
            *stated("person", (commit["author"]["username"].text for commit in commits)),
            *stated("file", files),
        ],
        tags=["push"],
        metadata={"ref": ref, "commit": payload["after"].text, "commits": len(commits)},
    )


def _did(payload: Payload, commits: int) -> str:
    if payload["deleted"]:
        return "deleted"
    pushed = "force-pushed" if payload["forced"] else "pushed"
    if commits:
        return f"{pushed} {commits} commit{'s' if commits > 1 else ''} to"
    return "created" if payload["created"] else f"{pushed} to"


def _commit(commit: Payload, pusher: str) -> str:
    author = commit["author"]["username"].text or commit["author"]["name"].text
    by = f" by {author}" if author not in ("", pusher) else ""
    return f"{commit['id'].text[:7]}{by}: {commit['message'].text}"


def _files(commit: Payload) -> list[str]:
    return [file.text for change in ("added", "modified", "removed") for file in commit[change].items]
