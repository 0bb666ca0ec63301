"""Names that mean something to a file system, wherever a user can give one."""

import json
import re
import shutil
import zipfile

import pytest

from memoryops.platform.errors import SetupError
from memoryops_cli.api import Api
from memoryops_cli.archive import exporting, importing, reading
from tests.support.client import invalid, ok

RESERVED = ["CON", "nul", "Aux.md", "COM1", "lpt9.txt"]


@pytest.fixture
def archive(team, tmp_path):
    team.remember("A note.")
    exporting.export(Api(team), tmp_path / "archive", print)
    return tmp_path / "archive"


def test_a_namespace_or_a_document_of_such_a_name_is_kept_and_names_no_file(system, team, tmp_path):
    names = [*RESERVED, "Default"]
    for name in names:
        team.remember(name, namespace=name)
        ok(
            team.put(
                f"/v1/documents/{name}", params={"namespace": name, "project": name}, json={"content": name}
            )
        )
    system.drain()
    exporting.export(Api(team), tmp_path / "archive", print)
    # The server's own data folder is here too.
    parts = {part for file in tmp_path.rglob("*") for part in file.relative_to(tmp_path).parts}
    assert not {part.partition(".")[0] for part in parts} & {name.partition(".")[0].lower() for name in names}
    assert all(re.fullmatch(r"[a-z0-9_.-]+", part) for part in parts)

    other = system.anonymous.new_workspace()
    with reading.opened(tmp_path / "archive") as opened:
        importing.rebuild(Api(other), opened, print)
    assert [each["name"] for each in other.every("/v1/namespaces")] == sorted(map(str.lower, names))
    for name in names:
        assert other.contents(namespace=name) == {name}
        assert other.document(name, namespace=name, project=name)["content"] == name


@pytest.mark.parametrize("name", ["", ".", ".."])
def test_an_empty_or_dotted_name_is_no_namespace_and_no_path(system, team, name):
    team.save("a.md", "Text.")
    (document,) = (line for line in team.exported() if line["type"] == "document")
    other = system.anonymous.new_workspace()
    assert "name" in invalid(other.post("/v1/namespaces", json={"name": name}))
    assert "namespace" in invalid(other.get("/v1/memory", params={"namespace": name}))
    assert "namespace" in invalid(other.send_lines([document | {"namespace": name}]))
    assert not other.put(f"/v1/documents/{name.replace('.', '%2e')}", json={"content": "x"}).is_success
    assert other.every("/v1/documents") == []


def test_a_manifest_can_name_no_file_outside_its_archive(team, archive):
    beside = archive.with_name("beside")
    beside.write_text("Mine.")
    manifest = json.loads((archive / "manifest.json").read_text())
    for name in ("", ".", "..", "../beside", "vault/../../beside", str(beside), "..\\beside", "C:beside"):
        files = manifest["files"] | {name: reading.sha256_of_file(beside)}
        (archive / "manifest.json").write_text(json.dumps(manifest | {"files": files}))
        with pytest.raises(SetupError, match="damaged"), reading.opened(archive):
            pass
        # An export over an earlier one removes the files that that one names.
        with pytest.raises(SetupError, match="damaged"):
            exporting.export(Api(team), archive, print)
    assert beside.read_text() == "Mine."


def test_a_zips_entries_of_such_names_are_never_unpacked(system, archive, tmp_path, monkeypatch):
    packed = shutil.make_archive(tmp_path / "packed", "zip", archive)
    with zipfile.ZipFile(packed, "a") as entries:
        for name in ("..", "../planted", str(tmp_path / "planted"), "Default", *RESERVED):
            entries.writestr(zipfile.ZipInfo(name), "Planted.")
    (inside := tmp_path / "temporary" / "inside").mkdir(parents=True)
    monkeypatch.chdir(inside)
    monkeypatch.setattr("tempfile.tempdir", str(inside))
    before, other = set(tmp_path.rglob("*")), system.anonymous.new_workspace()
    with reading.opened(tmp_path / "packed.zip") as opened:
        importing.rebuild(Api(other), opened, print)
    assert (other.contents(), set(tmp_path.rglob("*"))) == ({"A note."}, before)


@pytest.mark.parametrize("name", ["", ".", ".."])
def test_an_imported_document_has_a_valid_path(system, team, name):
    team.save("a.md", "Text.")
    (document,) = (line for line in team.exported() if line["type"] == "document")
    other = system.anonymous.new_workspace()
    assert "path" in invalid(other.send_lines([document | {"path": name}]))
