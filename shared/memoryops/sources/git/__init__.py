"""Commits from a clone. They only come by back-fill."""

from collections.abc import Iterator

from memoryops.platform.errors import InvalidRequest
from memoryops.sources.effects import Account, Activity, Effect, sentence, stated
from memoryops.sources.fixes import fixes_of_commit
from memoryops.sources.payload import Payload
from memoryops.sources.source import Fields, NameOf, Source
from memoryops.sources.text import file_list


def identity(name: str, email: str) -> str:
    """Many authors may commit from one address, so an account is a name and an address together."""
    return f"{name} <{email}>"


def read_record(commit: Payload, _: NameOf) -> Iterator[Effect]:
    sha, repo = (commit["id"] or commit["sha"]).text, commit["repo"].text
    if not (sha and commit["message"].text):
        raise InvalidRequest("A commit needs an `id` and a `message`.")
    subject, _newline, body = commit["message"].text.partition("\n")
    author = commit["author"]["name"].text or commit["author"].text
    files = [file.text for file in commit["files"].items]
    yield Activity(
        type="commit",
        weight="commit",
        record=sha,
        is_original=False,
        headline=sentence(author, "committed", sha[:7], repo and f"to {repo}", title=subject),
        text="\n\n".join(filter(None, [body.strip(), file_list(files)])),
        url=commit["url"].text,
        actor=author,
        account=identity(author, commit["author"]["email"].text),
        repo=repo,
        thread="",
        occurred_at=commit["timestamp"].time,
        entities=stated("file", files),
        tags=["commit"],
        metadata={"commit": sha},
    )
    yield from fixes_of_commit(sha, commit["message"].text, repo, commit["timestamp"].time)
    email = commit["author"]["email"].text
    yield Account(email or author, [author], email)


GIT = Source(
    name="git",
    read_record=read_record,
    authority=0.9,
    fields=Fields().plus(people=["committer"]),
    has_commits=True,
)
