import json


def test_commands_take_refs(team, command):
    stored = team.remember("Deploys are frozen on Fridays.")
    ref = stored["ref"]
    assert json.loads(command("show", ref, "--versions", "--json").stdout)["id"] == stored["id"]
    assert b"Forgot 1." in command("forget", ref).stdout
    partly = command("forget", "--undo", ref, "m0123abcde")
    assert b"Restored 1." in partly.stdout
    assert b"m0123abcde: No such memory." in partly.stderr

    command("export", "archive")
    by_id = command("history", "--memory-id", stored["id"]).stdout
    assert b"memory.create" in by_id
    assert command("history", "--memory-id", ref).stdout == by_id
    assert command("history", "--memory-id", ref, "--archive", "archive").stdout == by_id
