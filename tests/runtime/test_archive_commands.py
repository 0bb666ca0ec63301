import json

from tests.support.runtime import run


def test_export_verify_history_and_import(shared_runtime, team, command, tmp_path):
    team.remember("Deploys are frozen on Fridays.", tags=["ops"])
    assert b"Exported 1 memories" in command("export", "archive").stdout
    live = json.loads(command("verify", "--json").stdout)

    def offline(*arguments):
        return run(
            *arguments,
            cwd=tmp_path,
        )

    assert (
        json.loads(offline("verify", "archive", "--json").stdout).items()
        >= {"verified": True, "key": live["key"]}.items()
    )
    for asked in (["--tag", "ops"], ["--tag", "ops", "--stats"]):
        shown = offline("history", "--archive", "archive", *asked).stdout
        assert shown == command("history", *asked).stdout
        assert b"memory.create" in shown or b"1 operations" in shown

    other = shared_runtime.anonymous.new_workspace()
    address = {"MEMORYOPS_URL": shared_runtime.url, "MEMORYOPS_API_KEY": other.key}
    assert b"Imported 2 lines" in run("import", "archive", "archive", cwd=tmp_path, **address).stdout
    assert other.found("frozen", mode="keyword") == ["Deploys are frozen on Fridays."]

    (tmp_path / "archive/records.jsonl").write_text("")
    result = offline("verify", "archive")
    assert (result.returncode, result.stderr) == (
        1,
        b"Error: The archive is damaged: records.jsonl does not match its hash.\n",
    )
