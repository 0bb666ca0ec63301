import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
import yaml

from memoryops.platform.errors import SetupError
from memoryops_cli.api import Api, ApiError
from memoryops_cli.archive import exporting, importing, reading
from tests.support import workspace
from tests.support.client import ok
from tests.support.system import System


def export(team, folder):
    exporting.export(Api(team), folder, print)
    return folder


def rebuild(team, source):
    with reading.opened(source) as archive:
        return importing.rebuild(Api(team), archive, print)


def check(source):
    with reading.opened(source) as archive:
        return archive.check()


def notes_in(folder):
    return {
        str(file.relative_to(folder / "vault"))[:-3]: file.read_text() for file in folder.glob("vault/*/*.md")
    }


def edit_manifest(folder, **fields):
    """With every hash brought up to date, as a forger would."""
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"] = {name: reading.sha256_of_file(folder / name) for name in manifest["files"]}
    (folder / "manifest.json").write_text(json.dumps(manifest | fields))


@pytest.fixture
def small(team, tmp_path):
    for text in ("First.", "Second.", "Third."):
        team.remember(text)
    return export(team, tmp_path / "archive")


def test_export_zip_unpack_import_and_export_again(system, team, new_database, embedder, tmp_path):
    workspace.fill(system, team)
    first = export(team, tmp_path / "first")
    answers = workspace.answers(team)
    assert all(answers)
    shutil.unpack_archive(
        shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "first"), tmp_path / "elsewhere"
    )

    settings = system.services.settings.model_copy(update={"data_dir": tmp_path / "elsewhere"})
    with closing(System(settings, new_database(), embedder)) as elsewhere:
        elsewhere.now = system.now
        other = elsewhere.anonymous.new_workspace()
        assert rebuild(other, tmp_path / "elsewhere").skipped == 0
        elsewhere.drain()
        second = export(other, tmp_path / "second")
        assert (second / "records.jsonl").read_text().splitlines() == (
            first / "records.jsonl"
        ).read_text().splitlines()
        assert notes_in(second) == notes_in(first)
        assert workspace.answers(other) == answers
        assert rebuild(other, tmp_path / "packed.zip").imported == 0


def test_the_vault_has_a_folder_per_layer_front_matter_and_links_that_resolve(system, team, tmp_path):
    workspace.fill(system, team)
    folder = export(team, tmp_path / "archive")
    notes = notes_in(folder)
    layers = {"episodic", "semantic", "facts", "entities", "cognitive", "documents"}
    assert {name.partition("/")[0] for name in notes} == layers
    groups = json.loads((folder / "vault/.obsidian/graph.json").read_text())["colorGroups"]
    assert {group["query"] for group in groups} == {f"path:{layer}/" for layer in layers}
    assert all(yaml.safe_load(text.split("---\n")[1])["id"] for text in notes.values())
    links = re.findall(r"^- ([a-z ]+): \[\[(.+)]]$", "".join(notes.values()), re.MULTILINE)
    assert {target for _, target in links} <= notes.keys()
    assert {relation for relation, _ in links} >= {"derived from", "superseded by", "mentions", "about"}
    assert not re.search("mauve|taupe|Gone", "".join(notes.values()))
    assert ["then deploy" in file.read_text() for file in sorted(folder.glob("documents/*/v*.md"))] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    "text",
    ["../../etc/passwd", "CON", "日本語", "---\nid: x\n---", "![[a]] <img src=x> ```dataviewjs\n````", "```"],
)
def test_a_users_text_stays_text(team, tmp_path, text):
    line = text.replace("\n", " ")
    team.remember(text, actor=f'{line}": \ufffe[', tags=[line])
    ((name, note),) = notes_in(export(team, tmp_path / "archive")).items()
    assert re.fullmatch(r"episodic/[a-z0-9-]+", name)
    front, body = note.removeprefix("---\n").split("\n---\n\n", 1)
    assert yaml.safe_load(front).items() >= {"actor": f'{line}": \ufffe[', "tags": [line]}.items()
    fence = "`" * (5 if "dataview" in text else 4)
    assert body == (f"{fence}text\n{text}\n{fence}\n" if "`" in text else f"{text}\n")


def test_exporting_again_drops_what_was_erased_and_keeps_the_users_own_files(team, small):
    (small / "vault/mine.md").write_text("My own note.")
    shutil.copytree(small / "vault", small / ".staging-killed")
    team.erase(memory_ids=[each["id"] for each in team.memories() if each["content"] == "Second."])
    export(team, small)
    assert not [file for file in small.rglob("*") if file.is_file() and b"Second." in file.read_bytes()]
    assert (small / "vault/mine.md").exists()
    assert check(small).verified


def test_an_export_that_fails_leaves_the_earlier_archive_whole(team, small, monkeypatch):
    def fail(*_):
        raise ApiError("cut off")

    before = {file: file.is_file() and file.read_bytes() for file in small.rglob("*")}
    team.remember("Fourth.")
    monkeypatch.setattr(exporting, "write_history", fail)
    with pytest.raises(ApiError):
        export(team, small)
    assert {file: file.is_file() and file.read_bytes() for file in small.rglob("*")} == before


def test_a_folder_with_other_files_is_not_written_to(team, tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(SetupError, match="has other files"):
        export(team, tmp_path)


def bad_last_line(folder):
    with (folder / "records.jsonl").open("a") as file:
        file.write('{"type": "memory"}\n')
    edit_manifest(folder)


def lost_line(folder):
    file = folder / "records.jsonl"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    edit_manifest(folder)


def change_history(folder, statement="UPDATE ledger_entries SET actor = 'x' WHERE seq = 3"):
    with closing(sqlite3.connect(folder / "history.sqlite")) as connection, connection:
        connection.execute(statement)
    edit_manifest(folder)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: edit_manifest(folder, version=2, novelty=1), "version 2.*Upgrade"),
        (lambda folder: edit_manifest(folder, files={"../secret": ""}), "inside the archive"),
        (lambda folder: edit_manifest(folder, files={}), "is missing"),
        (lambda folder: edit_manifest(folder, config={"policy_mode": "lax"}), "config.policy_mode"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "manifest.json is not valid"),
        (lambda folder: (folder / "manifest.json").unlink(), "has no manifest.json"),
        (lambda folder: (folder / "history.sqlite").unlink(), "history.sqlite is missing"),
        (lambda folder: next(folder.glob("vault/*/*.md")).write_text("x"), "does not match its hash"),
        (lambda folder: (folder / "records.jsonl").write_text(""), "records.jsonl does not match"),
        (bad_last_line, "Line 5: id: required"),
        (lost_line, "does not have the lines"),
        (change_history, "ledger does not verify"),
    ],
)
def test_a_damaged_or_newer_archive_is_refused_before_anything_is_written(system, small, damage, message):
    damage(small)
    other = system.anonymous.new_workspace()
    with pytest.raises(SetupError, match=message):
        rebuild(other, small)
    assert [entry["name"] for entry in other.every("/v1/history")] == ["workspace.create"]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE ledger_entries SET actor = 'x' WHERE seq = 3",
        "UPDATE ledger_entries SET versions = 'not json' WHERE seq = 3",
        "DELETE FROM ledger_entries WHERE seq = 3",
        "DELETE FROM ledger_entries WHERE seq >= 3",
    ],
)
def test_verify_names_the_first_broken_entry_without_a_server(small, statement):
    assert check(small).verified
    change_history(small, statement)
    assert check(small).first_broken_seq == 3


def test_an_import_leaves_settings_that_were_changed_here_or_belong_to_the_installation(
    system, team, tmp_path
):
    team.configure(purge_after_days=5, promotion_threshold=0.5, history_retention_days=2)
    other = system.anonymous.new_workspace(purge_after_days=60, policy_mode="strict")
    outcome = rebuild(other, export(team, tmp_path / "archive"))
    assert outcome.settings_not_applied == ["history_retention_days", "purge_after_days"]
    wanted = {"purge_after_days": 60, "policy_mode": "strict", "promotion_threshold": 0.5}
    assert ok(other.get("/v1/workspaces/me"))["config"].items() >= wanted.items()


def test_an_import_never_turns_pruning_on(system, team, tmp_path):
    team.configure(pruning_enabled=True, purge_pruned=True)
    other = system.anonymous.new_workspace()
    outcome = rebuild(other, export(team, tmp_path / "archive"))
    assert outcome.settings_not_applied == ["pruning_enabled", "purge_pruned"]
    assert not ok(other.get("/v1/workspaces/me"))["config"]["pruning_enabled"]


def test_the_deepest_metadata_survives_being_wrapped(team, tmp_path):
    team.wrap(team.remember("Deep.", metadata=json.loads('{"a":' * 99 + "1" + "}" * 99))["id"])
    assert check(export(team, tmp_path / "archive")).verified
