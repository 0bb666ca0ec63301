import psycopg
import pytest

from tests.support import github
from tests.support.client import ME, invalid, ok, refused


def entry_of(system, response):
    (entry,) = system.sql(
        """SELECT e.*, d.session_id, d.user_id, d.namespace, d.diff
           FROM ledger_entries e LEFT JOIN ledger_details d ON d.entry_id = e.id WHERE request_id = %s""",
        response.headers["X-Request-ID"],
    )
    return entry


def test_writes_and_reads_each_get_one_entry_that_holds_no_content(system, team):
    writer = team.new_key()
    created = writer.post(
        "/v1/memory", json={"content": "marker one", "user_id": "u"}, headers={"X-Session-ID": "s"}
    )
    memory_id = created.json()["id"]
    expected = {"actor": f"key:{writer.key_id}", "action": "memory.create", "operation": "ADD", "error": None}
    expected |= {"target_id": memory_id, "session_id": "s", "user_id": "u", "namespace": "default"}
    assert entry_of(system, created).items() >= expected.items()

    edited = entry_of(system, team.patch(f"/v1/memory/{memory_id}", json={"content": "marker two"}))
    assert (edited["operation"], edited["diff"]) == ("UPDATE", {"changed": ["content"]})
    retrieved = entry_of(system, team.post("/v1/retrieve", json={"query": "marker", "user_id": "u"}))
    assert (retrieved["operation"], retrieved["versions"]) == ("RETRIEVE", {memory_id: 2})
    assert entry_of(system, team.delete(f"/v1/memory/{memory_id}"))["operation"] == "DELETE"
    assert "marker" not in str(
        system.sql("SELECT * FROM ledger_entries") + system.sql("SELECT * FROM ledger_details")
    )


def test_config_changes_and_webhooks_are_recorded(system, team):
    changed = entry_of(system, team.patch(f"{ME}/config", json={"purge_after_days": 3}))
    assert changed["diff"] == {"purge_after_days": {"from": 30, "to": 3}}
    team.connect_github()
    delivered = entry_of(system, team.deliver(*github.small_week()[0]))
    assert (delivered["actor"], delivered["action"]) == ("webhook:github", "event.ingest")
    (read,) = system.sql("SELECT * FROM ledger_entries WHERE action = 'event.interpret'")
    assert (read["target_id"], read["versions"]) == (delivered["target_id"], {team.memories()[0]["id"]: 1})


def test_failures_and_denials_are_recorded(system, team):
    reader = team.new_key(role="reader")
    assert entry_of(system, reader.post("/v1/memory", json={"content": "x"}))["error"] == "forbidden"
    assert entry_of(system, team.post("/v1/memory", content=b"{"))["error"] == "validation_error"
    ok(team.delete(f"{ME}/keys/{reader.key_id}"))
    assert entry_of(system, reader.get(ME))["error"] == "unauthorized"
    invalid(team.get(ME, headers={"X-Session-ID": "x" * 257}))


def test_a_write_whose_entry_fails_does_not_happen(system, team):
    system.sql("REVOKE INSERT ON ledger_entries FROM memoryops_app")
    refused(team.post("/v1/memory", json={"content": "x"}), 500, "internal_error")
    assert (system.count("memories"), system.queue.messages) == (0, [])


@pytest.mark.parametrize("statement", ["UPDATE ledger_entries SET actor = 'x'", "DELETE FROM ledger_entries"])
def test_the_application_cannot_rewrite_entries(system, team, statement):
    with (
        pytest.raises(psycopg.errors.InsufficientPrivilege),
        system.transaction(team) as tx,
    ):
        tx.execute(statement)
