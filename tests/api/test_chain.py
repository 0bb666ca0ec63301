import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest

from memoryops.core.transaction import Transaction
from memoryops.governance import audit
from memoryops.ledger import entries, sealing, verification
from memoryops.ledger.entries import LedgerEntry, Subject
from memoryops.ledger.heads import Heads
from memoryops.platform.database import Database
from memoryops.platform.errors import Unavailable
from memoryops.platform.vault import FolderVault
from tests.support import tampering
from tests.support.client import ME, invalid, ok, refused


def append(services, team, count=1):
    with Transaction(services, uuid.UUID(team.workspace_id)) as tx:
        for _ in range(count):
            entries.append(
                tx, LedgerEntry(tx.workspace_id, "test", "test", "ADD", Subject(user_id="u"), "r", tx.now, 1)
            )


def chain_of(team):
    return team.every(f"{ME}/audit", direction="asc")


def test_writes_reads_denials_keys_and_config_are_one_chain(team):
    team.remember("kept")
    team.retrieve("kept")
    refused(team.new_key(role="reader").post("/v1/memory", json={"content": "no"}), 403, "forbidden")
    team.configure(purge_after_days=3)
    chain = chain_of(team)
    assert [(entry["action"], entry["error"]) for entry in chain] == [
        ("workspace.create", None),
        ("memory.create", None),
        ("retrieval.retrieve", None),
        ("key.create", None),
        ("memory.create", "forbidden"),
        ("workspace.configure", None),
    ]
    assert [entry["seq"] for entry in chain] == [1, 2, 3, 4, 5, 6]
    assert [entry["prev_hash"] for entry in chain] == ["0" * 64, *(entry["hash"] for entry in chain[:-1])]
    assert "purge_after_days" in chain[-1]["diff"]
    assert [each["seq"] for each in team.every(f"{ME}/audit", action="memory.create")] == [5, 2]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE ledger_entries SET actor = 'x'",
        "DELETE FROM ledger_entries",
        "TRUNCATE ledger_entries CASCADE",
        "UPDATE ledger_details SET user_id = 'x'",
        """INSERT INTO ledger_entries
           SELECT gen_random_uuid(), workspace_id, actor, action, operation, target_type, target_id,
                  versions, error, duration_ms, request_id, occurred_at, 99 FROM ledger_entries LIMIT 1""",
    ],
)
def test_the_application_may_not_rewrite_entries(system, team, statement):
    system.sweep()
    with pytest.raises(psycopg.errors.InsufficientPrivilege), system.transaction(team) as tx:
        tx.execute(statement)


def test_the_application_can_neither_seal_again_nor_expire_early(system, team):
    team.configure(history_retention_days=1)
    system.sweep()
    with system.transaction(team) as tx:
        assert tx.execute("UPDATE ledger_entries SET hash = 'x', seq = NULL") == 0
        tx.execute("SELECT expire_entries(100)")
    assert team.verify()["checked"] == 2


def test_concurrent_writers_and_sealers_never_fork_it(system, team):
    def work(is_sealer):
        services = replace(system.services, database=Database(lambda: [system.database_url]))
        heads = Heads(services, uuid.UUID(team.workspace_id))
        for _ in range(25):
            if is_sealer:
                with Transaction(services, heads.workspace_id) as tx:
                    audit.seal(tx, services)
            else:
                append(services, team, 2)
        services.database.close()

    with ThreadPoolExecutor(7) as pool:
        list(pool.map(work, [True, False] * 3 + [False]))
    outcome = team.verify()
    assert (outcome["verified"], outcome["checked"]) == (True, 201)
    assert system.count("(SELECT DISTINCT prev_hash FROM ledger_entries WHERE seq > 0) each") == 201


def test_a_head_that_could_not_be_kept_is_made_up_for(system, team, monkeypatch):
    def down(*_):
        raise Unavailable("down")

    with monkeypatch.context() as patch:
        patch.setattr(FolderVault, "put", down)
        system.sweep()
    team.remember("later")
    assert team.verify()["verified"]
    tampering.drop_the_tail(system, 1)
    assert team.verify()["first_broken_seq"] == 1


def test_a_head_with_another_signature_is_refused(system, team):
    system.sweep()
    (head,) = system.services.settings.data_dir.glob("*/ledger/*/heads/*")
    head.write_text(head.read_text().replace('"seq":1', '"seq":0'))
    outcome = team.verify()
    assert (outcome["verified"], "signature" in outcome["reason"]) == (False, True)


@pytest.mark.parametrize("tamper", [None, *tampering.WAYS])
def test_a_long_chain_is_verified_in_steps(system, team, monkeypatch, tamper):
    monkeypatch.setattr(audit, "VERIFY_BUDGET_MS", -1)
    monkeypatch.setattr(verification, "BATCH", 10)
    monkeypatch.setattr(sealing, "BATCH", 16)
    append(system.services, team, 60)
    system.sweep()
    if tamper:
        tamper(system, 41)
    steps = [team.verify()]
    while cursor := steps[-1]["next_cursor"]:
        steps.append(team.verify(after=cursor))
    assert [step["checked"] for step in steps[:4]] == [10, 20, 30, 40]
    assert {step["verified"] for step in steps[:-1]} == {None}
    assert (steps[-1]["verified"], steps[-1]["first_broken_seq"]) == ((False, 41) if tamper else (True, None))
    assert "after" in invalid(team.get(f"{ME}/audit/verify", params={"after": "x"}))


def test_verification_can_start_past_an_explained_break(system, team):
    append(system.services, team, 9)
    system.sweep()
    tampering.edit_a_row(system, 4)
    assert team.verify(from_seq=5)["verified"]
    assert "from_seq" in invalid(team.get(f"{ME}/audit/verify", params={"from_seq": 999}))


@pytest.fixture
def aged(system):
    """A workspace whose first six entries are 100 days old."""
    system.advance(days=-100)
    team = system.anonymous.new_workspace()
    append(system.services, team, 5)
    system.advance(days=100)
    team.configure(history_retention_days=30)
    assert team.verify()["checked"] == 7
    return team


def test_retention_removes_old_entries_and_the_rest_still_verifies(system, aged):
    system.sweep()
    assert chain_of(aged)[0]["seq"] == 7
    assert system.count("ledger_keys WHERE entry_id NOT IN (SELECT id FROM ledger_entries)") == 0
    assert ok(aged.get(f"{ME}/audit/head"))["floor"]["statement"]["seq"] == 6
    assert aged.verify()["verified"]
    tampering.remove_a_row(system, 7)
    assert aged.verify()["first_broken_seq"] == 7


def test_retention_does_not_remove_the_evidence_of_tampering(system, aged):
    tampering.rewrite_with_fresh_hashes(system, 3)
    system.sweep()
    assert aged.verify()["first_broken_seq"] == 3
