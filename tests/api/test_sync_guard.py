"""`memoryops sync` holds back what would undo newer changes, and lets deliberate ones through."""

import json
import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from memoryops.schema import migrate
from memoryops_cli.sync.folder import IDENTITY_FILE
from tests.support.client import ok
from tests.support.clones import cloned, commit, git, new_clone, write
from tests.support.syncing import Syncing

FIRST = {"edited.md": "# Pool\n\nIt holds 10.\n", "gone.md": "gone", "old.md": "moved", "same.md": "same"}
CHANGE = {
    "edited.md": "# Pool\n\nIt holds 20.\n",
    "gone.md": None,
    "old.md": None,
    "new.md": "moved",
    "added.md": "added",
}
SECOND = {path: text for path, text in (FIRST | CHANGE).items() if text}
ALL_HELD = {"unchanged": 1, "held_back": sorted(CHANGE)}
FORWARD = {
    "added": ["added.md"],
    "updated": ["edited.md"],
    "renamed": ["new.md"],
    "deleted": ["gone.md"],
    "unchanged": 1,
}
BACKWARD = FORWARD | {"added": ["gone.md"], "renamed": ["old.md"], "deleted": ["added.md"]}


@pytest.fixture
def sync(system, team, tmp_path, monkeypatch, capsys):
    """The server's clock and git's move together: a minute before each sync, and one after."""
    system.now = datetime.now(UTC) - timedelta(hours=1)

    def tick():
        system.advance(minutes=1)
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(system.now.timestamp())} +0000")

    tick()
    return Syncing(team, tmp_path / "home", monkeypatch, capsys, tick)


@pytest.fixture(params=["with notes", "without notes"])
def settle(request, sync):
    """Syncs a folder as this release does, or as one that took no notes."""

    def settle(folder):
        report = sync(folder)
        if request.param == "without notes":
            sync.forget()
        return report

    return settle


@pytest.fixture
def ours(sync, tmp_path):
    return new_clone(tmp_path / "ours", FIRST | {IDENTITY_FILE: '{"project": "shared"}'})


@pytest.fixture
def theirs(ours, tmp_path):
    return cloned(ours, tmp_path / "theirs")


def test_a_clone_that_is_behind_changes_nothing_until_it_pulls(sync, settle, ours, theirs):
    settle(theirs)
    commit(ours, CHANGE)
    assert settle(ours) == FORWARD
    assert sync(theirs) == sync(theirs) == ALL_HELD
    assert all(message.endswith("Pull, or give --force.") for message in sync.said.values())
    assert sync.stored() == SECOND
    git(theirs, "pull")
    assert sync(theirs) == {"unchanged": 4}


def test_force_rolls_back(sync, ours, theirs):
    sync(ours)
    commit(ours, CHANGE)
    sync(ours)
    assert sync(theirs, force=True) == BACKWARD
    assert sync.stored() == FIRST


@pytest.mark.parametrize("back", ["checkout HEAD~", "checkout -b old HEAD~", "reset --hard HEAD~"])
def test_an_older_checkout_changes_nothing(sync, settle, ours, back):
    settle(ours)
    commit(ours, CHANGE)
    settle(ours)
    git(ours, *back.split())
    assert sync(ours) == ALL_HELD
    commit(ours, {"same.md": "changed on the old base"})
    assert sync(ours) == {"updated": ["same.md"], "held_back": sorted(CHANGE)}


def test_old_text_that_was_never_stored_is_held_too(sync, ours, theirs):
    commit(ours, CHANGE)
    sync(ours)
    assert sync(theirs, exclude=["gone.md"])["held_back"] == ["added.md", "edited.md", "new.md", "old.md"]
    assert sync.stored() == SECOND


def test_a_diverged_clone_sends_only_what_does_not_collide(sync, settle, ours, theirs):
    settle(theirs)
    commit(ours, CHANGE)
    settle(ours)
    commit(theirs, {"edited.md": "# Pool\n\nIt holds 30.\n", "gone.md": "edited", "theirs.md": "theirs"})
    write(theirs, {"same.md": "not committed", "added.md": "another text"})
    assert sync(theirs) == {"added": ["theirs.md"], "updated": ["same.md"], "held_back": sorted(CHANGE)}

    write(theirs, {"added.md": None})
    git(theirs, "pull", "--no-rebase", "--no-commit", "--strategy=ours")
    commit(theirs, {"edited.md": "# Pool\n\nIt holds 25.\n"})
    assert sync(theirs)["updated"] == ["edited.md"]


def test_a_revert_goes_through_and_a_clone_that_lacks_it_does_not_undo_it(sync, settle, ours, theirs):
    settle(ours)
    commit(ours, CHANGE)
    settle(ours)
    git(theirs, "pull")
    settle(theirs)
    git(ours, "revert", "--no-edit", "HEAD")
    assert settle(ours) == BACKWARD
    assert sync(theirs) == ALL_HELD
    git(ours, "revert", "--no-edit", "HEAD")
    assert settle(ours) == FORWARD


def test_uncommitted_changes_go_through_and_so_does_undoing_them(sync, settle, ours):
    settle(ours)
    assert sync(write(ours, CHANGE)) == FORWARD
    assert sync(write(ours, {"edited.md": "again"}))["updated"] == ["edited.md"]
    git(ours, "stash", "--include-untracked")
    assert sync(ours) == BACKWARD


def test_a_hand_edit_back_to_an_earlier_text_goes_through(settle, ours):
    settle(ours)
    commit(ours, CHANGE)
    settle(ours)
    assert settle(write(ours, FIRST | {"new.md": None, "added.md": None})) == BACKWARD


def test_an_amended_commit_goes_through(sync, ours):
    commit(ours, CHANGE)
    sync(ours)
    git(write(ours, {"edited.md": "amended"}), "commit", "--all", "--amend", "--no-edit")
    assert sync(ours) == {"updated": ["edited.md"], "unchanged": 3}


def test_stepping_through_old_commits_brings_nothing_back(sync, ours):
    for files in ({"brief.md": "brief"}, {"brief.md": None}):
        commit(ours, files)
        sync(ours)
    git(ours, "checkout", "main~2")
    assert sync(ours) == {"unchanged": 4}
    git(ours, "checkout", "main~1")
    assert sync(ours) == {"unchanged": 4, "held_back": ["brief.md"]}


def test_what_was_done_through_the_api_stays_until_the_file_takes_it_in(sync, settle, team, ours):
    settle(ours)
    team.save("edited.md", "# Pool\n\nIt holds 15.\n", project="shared")
    team.save("api.md", "new", project="shared")
    ok(team.delete("/v1/documents/gone.md", params={"project": "shared"}))
    assert sync(ours) == {"unchanged": 2, "held_back": ["api.md", "edited.md", "gone.md"]}
    assert "updated" not in sync(write(ours, {"edited.md": "# Pool\n\nIt holds 10.\n\nMore.\n"}))
    assert sync(write(ours, {"edited.md": "# Pool\n\nIt holds 15.\n\nMore.\n"}))["updated"] == ["edited.md"]


def test_a_deletion_is_remembered_after_the_purge(sync, system, team, ours, theirs):
    sync(ours)
    sync(write(ours, {"gone.md": None}))
    system.advance(days=31)
    team.run("decay")
    assert system.count("documents") == 3
    assert sync(theirs) == {"unchanged": 3, "held_back": ["gone.md"]}


def test_deletions_and_renames_from_before_the_upgrade_are_known(sync, system, ours, theirs):
    sync(ours)
    sync(write(ours, CHANGE))
    system.sql("DROP TABLE document_removals")
    system.sql("ALTER TABLE document_versions DROP source_sha256")
    system.sql("DELETE FROM schema_migrations WHERE version = 11")
    assert migrate(system.database_url) == [11]
    assert sync(theirs) == ALL_HELD


def test_a_shallow_clone_sends_new_commits_and_says_what_a_deletion_needs(sync, ours, tmp_path):
    sync(ours)
    old = cloned(ours, tmp_path / "old", "--depth=1")
    commit(ours, CHANGE)
    report = sync(cloned(ours, tmp_path / "new", "--depth=1"))
    assert report.pop("held_back") == ["gone.md"]
    assert report | {"deleted": ["gone.md"]} == FORWARD
    assert "git fetch --unshallow" in sync.said["gone.md"]
    assert sync(old) == {"unchanged": 2, "held_back": ["added.md", "edited.md", "new.md", "old.md"]}


@pytest.mark.parametrize("edit", ["", "\nA note.\n"])
def test_a_stale_plain_copy_changes_nothing(sync, settle, tmp_path, edit):
    docs = write(tmp_path / "docs", FIRST)
    settle(docs)
    zipped = shutil.make_archive(tmp_path / "zipped", "zip", docs)
    sync(docs)
    assert settle(write(docs, CHANGE)) == FORWARD
    shutil.rmtree(docs)
    shutil.unpack_archive(zipped, docs)
    write(docs, {"edited.md": FIRST["edited.md"] + edit})
    assert sync(docs) == sync(docs) == ALL_HELD
    assert sync.said["gone.md"].endswith("Get a current copy, or give --force.")
    assert sync.stored() == SECOND


def test_a_plain_folder_may_go_back_by_hand_even_after_it_is_moved(sync, tmp_path):
    docs = write(tmp_path / "docs", FIRST)
    sync(docs)
    sync(write(docs, CHANGE))
    assert (
        sync(write(docs.rename(tmp_path / "moved"), FIRST | {"new.md": None, "added.md": None})) == BACKWARD
    )


def test_with_no_notes_or_history_only_later_edits_and_renames_go_through(sync, tmp_path):
    docs = write(tmp_path / "docs", FIRST)
    sync(docs)
    sync.forget()
    write(docs, CHANGE | {"same.md": "from an old backup"})
    os.utime(docs / "same.md", (0, 0))
    assert sync(docs) == {
        "added": ["added.md"],
        "updated": ["edited.md"],
        "renamed": ["new.md"],
        "held_back": ["gone.md", "same.md"],
    }


def test_text_that_another_release_redacted_is_still_known(sync, team, ours):
    team.save("edited.md", "# Pool\n\nIt [REDACTED] [REDACTED].\n", project="shared")
    commit(ours, CHANGE)
    assert sync(ours)["updated"] == ["edited.md"]


def test_a_file_that_is_stored_without_an_erased_section_is_unchanged(sync, settle, team, ours, monkeypatch):
    send = team.send

    def send_to_a_server_that_cuts(request, **options):
        if request.method != "PUT" or b"Erased." not in request.content:
            return send(request, **options)
        body = json.loads(request.content)
        reply = team.put(request.url, json=body | {"content": body["content"].replace("Erased.", "")})
        return type(reply)(200, json=reply.json() | {"warnings": ["A section was erased."]}, request=request)

    monkeypatch.setattr(team, "send", send_to_a_server_that_cuts)
    commit(ours, {"edited.md": "One. Erased."})
    settle(ours)
    assert settle(ours) == {"unchanged": 4, "warnings": ["edited.md"]}
    commit(ours, {"edited.md": "Two. Erased."})
    assert settle(ours) == {"updated": ["edited.md"], "unchanged": 3, "warnings": ["edited.md"]}
    commit(ours, {"edited.md": "Two. Erased.Erased."})
    assert settle(ours) == settle(ours) == {"unchanged": 4, "warnings": ["edited.md"]}
    git(ours, "checkout", "HEAD~2")
    assert settle(ours) == {"unchanged": 3, "held_back": ["edited.md"]}


def test_notes_that_are_damaged_or_cannot_be_written_stop_nothing(sync, ours):
    sync(ours)
    (notes,) = (sync.home / "cache" / "sync").iterdir()
    notes.write_text("[")
    assert sync(ours) == {"unchanged": 4}
    sync.forget()
    write(sync.home, {"cache": "not a folder"})
    assert sync(write(ours, CHANGE)) == FORWARD | {"warnings": [str(notes)]}
