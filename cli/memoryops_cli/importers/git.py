"""The commits of a clone."""

import re
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from memoryops.platform.errors import SetupError
from memoryops_cli.importers.upload import Importable

_START = re.compile(r"\n?\x01([0-9a-f]{40,64})")
_LOG = ["log", "-z", "--name-only", "--no-renames", "--no-show-signature", "--encoding=UTF-8", "--reverse"]
_FORMAT = "--format=%x01%H%x00%aN%x00%aE%x00%aI%x00%B"
REMOTE = re.compile(
    r"(?:\w+://)?(?:[^/]*@)?(?P<host>[\w.-]+\.\w+)(?::\d+)?[:/](?P<repo>[\w./-]+?)(?:\.git)?/?"
)
_MAX_FILES = 100


def commits(clone: Path, repo: str | None) -> Iterator[Importable]:
    """Of the branch that is checked out, oldest first."""
    head = _git(clone, "rev-parse", "--verify", "HEAD")
    if head.returncode:
        is_empty = not _git(clone, "rev-parse", "--git-dir").returncode
        raise SetupError(f"Cannot read {clone}: {'it has no commits' if is_empty else _reason(head.stderr)}.")
    remote = REMOTE.fullmatch(_git(clone, "config", "remote.origin.url").stdout.strip())
    repo = repo or (remote["repo"] if remote else clone.resolve().name.removesuffix(".git"))
    command = ["git", "-C", str(clone), *_LOG, _FORMAT, "HEAD", "--"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as git:
        assert git.stdout
        for commit in _parse(_fields(git.stdout)):
            url = remote and f"https://{remote['host']}/{remote['repo']}/commit/{commit['id']}"
            yield Importable(f"commit {commit['id'][:7]}", commit | {"repo": repo, "url": url})
    if git.returncode:
        raise SetupError(f"git could not read all of {clone}.")


def _git(clone: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", "-C", str(clone), *arguments]
    try:
        return subprocess.run(command, capture_output=True, errors="replace", check=False)
    except FileNotFoundError:
        raise SetupError("Importing a clone needs git.") from None


def _reason(message: str) -> str:
    return message.partition("\n")[0].removeprefix("fatal: ")


def _fields(log: IO[bytes]) -> Iterator[str]:
    rest = b""
    for chunk in iter(partial(log.read, 1 << 16), b""):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from (field.decode(errors="replace") for field in whole)


def _parse(fields: Iterator[str]) -> Iterator[dict[str, Any]]:
    commit: dict[str, Any] = {}
    for field in fields:
        if start := _START.fullmatch(field):
            yield from filter(None, [commit])
            name, email, timestamp, message = islice(fields, 4)
            author = {"name": name, "email": email}
            commit = {
                "id": start[1],
                "author": author,
                "timestamp": timestamp,
                "message": message,
                "files": [],
            }
        elif len(commit["files"]) < _MAX_FILES:
            commit["files"].append(field.removeprefix("\n"))
    yield from filter(None, [commit])
