"""The ledger shows what an agent was told, and shows it if anybody changes that."""

import pytest

from tests.support import tampering
from tests.support.client import ME, ok


@pytest.mark.parametrize("tamper", tampering.WAYS)
def test_verify_names_the_first_broken_entry(system, team, tamper):
    for batch in range(3):
        for number in range(4):
            team.remember(f"note {batch}.{number}", user_id="maria")
        system.sweep()
    assert team.verify()["verified"]

    tamper(system, seq=7)

    for _ in range(2):  # Later work is never signed over the damage.
        outcome = team.verify()
        assert (outcome["verified"], outcome["first_broken_seq"], outcome["checked"]) == (False, 7, 6)
        team.remember("life goes on")
        system.sweep()


def test_a_retrieval_is_replayed_as_the_agent_saw_it(team):
    memory = team.remember("The pool's limit is 10.")
    query_id = team.retrieve("pool limit")["query_id"]
    ok(team.patch(f"/v1/memory/{memory['id']}", json={"content": "The pool's limit is 20."}))

    (told,) = ok(team.get(f"{ME}/audit/replay/{query_id}"))["memories"]
    assert (told["id"], told["version"], told["content"]) == (memory["id"], 1, "The pool's limit is 10.")
