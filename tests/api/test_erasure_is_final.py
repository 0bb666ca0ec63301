"""Nothing that is under way, and nothing that comes later, undoes an erasure."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memoryops.erasure import events
from memoryops.erasure.erase import erase as erase_operation
from memoryops.erasure.reapplying import apply_journal
from memoryops.memories import governing
from memoryops.retrieval import traces
from memoryops_cli.api import Api
from memoryops_cli.archive import exporting
from tests.support import github, slack
from tests.support.client import ME, eventually, ok, refused
from tests.support.traces import places_with

GUIDE = """# Guide

## Deploys

Ship on Mondays.

## Quokka contacts

Ring the quokka keeper at home, on any night that the pager fails.

- Gate code: wombat

```sh
ssh numbat
```

## Rollback

Revert the tag.

```sh
git revert
```
"""


def erase_the_contacts(team):
    team.save("guide.md", GUIDE)
    team.erase(
        memory_ids=[each["id"] for each in team.memories(kinds="chunk") if "keeper" in each["content"]]
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_erased_section_stays_away_when_another_is_edited(system, team, newline):
    erase_the_contacts(team)
    edited = GUIDE.replace("Mondays", "Tuesdays").replace("\n", newline)
    assert "erased" in team.save("renamed.md", edited)["warnings"][0]
    assert not team.save("renamed.md", edited)["is_new_version"]
    assert team.document("renamed.md")["content"].split() == (
        "# Guide ## Deploys Ship on Tuesdays. ## Rollback Revert the tag. ```sh git revert ```".split()  # noqa: SIM905
    )
    assert [places_with(system, word) for word in ("quokka", "wombat", "numbat")] == [set()] * 3


@pytest.mark.parametrize(
    ("old", "new", "stays"),
    [
        ("- Gate code", "- Ask the porter.\n- Gate code", "Ask the porter."),
        ("Quokka contacts", "Contacts", "Contacts"),
        ("at home, on", "at home,\non", "Revert the tag."),
    ],
)
def test_it_stays_away_when_its_own_section_is_edited(system, team, old, new, stays):
    erase_the_contacts(team)
    team.save("guide.md", GUIDE.replace(old, new))
    assert stays in team.document("guide.md")["content"]
    assert places_with(system, "keeper") == places_with(system, "wombat") == set()


def test_other_documents_keep_the_lines_that_they_happen_to_share(team):
    erase_the_contacts(team)
    other = "# Hosts\n\n```sh\nssh numbat\n```\n"
    assert team.save("hosts.md", other)["warnings"] == []
    assert team.document("hosts.md")["content"] == other


@pytest.mark.parametrize("path", ["/v1/cognitive", "/v1/facts"])
def test_a_write_that_cites_a_memory_while_it_is_erased_is_refused_or_erased(system, team, path, monkeypatch):
    """The write is held just after it has checked its evidence, and the erasure starts then."""
    memory = team.remember("The quokka naps.")
    record = {"subject": "quokka", "predicate": "does", "object": "naps"}
    if path == "/v1/cognitive":
        record = {"type": "belief", "content": "A quokka sleeps."}
    has_checked, inherited = threading.Event(), governing.inherited

    def wait_for_the_erasure(*given):
        has_checked.set()
        eventually(lambda: erasure.done() or system.count("pg_locks WHERE NOT granted"))
        return inherited(*given)

    def erase():
        assert has_checked.wait(30)
        with system.other_process() as services:
            request = {"memory_ids": [memory["id"]], "legal_basis": "asked"}
            return system.perform(services, team, erase_operation, request)

    monkeypatch.setattr(governing, "inherited", wait_for_the_erasure)
    with ThreadPoolExecutor() as pool:
        erasure = pool.submit(erase)
        ok(team.post(path, json=record | {"derived_from": [memory["id"]], "evidence_excerpt": "The quokka"}))
    assert erasure.result().counts.memories == 2
    assert places_with(system, "quokka") == set()


def test_a_read_whose_reply_is_stored_cannot_outlast_an_erasure(system, team, monkeypatch):
    """The retrieval is held once it has loaded its hits, and the erasure starts then."""
    memory = team.remember("The quokka naps.")
    erasures, keep = [], traces.keep

    def erase():
        with system.other_process() as services:
            system.perform(
                services, team, erase_operation, {"memory_ids": [memory["id"]], "legal_basis": "asked"}
            )

    def wait_for_the_erasure(*given):
        erasures.append(pool.submit(erase))
        eventually(lambda: erasures[0].done() or system.count("pg_locks WHERE NOT granted"))
        keep(*given)

    monkeypatch.setattr(traces, "keep", wait_for_the_erasure)
    with ThreadPoolExecutor() as pool:
        ok(team.post("/v1/retrieve", json={"query": "naps"}, headers={"Idempotency-Key": "once"}))
    erasures[0].result()
    assert places_with(system, "quokka") == set()


def test_a_write_cannot_repeat_words_that_were_just_cut_from_what_it_cites(system, team):
    said = "The quokka gnawed through the fibre in rack nine."
    team.connect("slack")
    slack.deliver(team, slack.message(said))
    slack.deliver(team, slack.message(f"&gt; {said}\n\nWho let it in?", slack.later(1), user="U2"))
    team.erase(actor="U1")
    (reply,) = team.memories()
    belief = {"type": "belief", "derived_from": [reply["id"]]}
    refused(team.post("/v1/cognitive", json=belief | {"content": said}), 409, "conflict")
    ok(team.post("/v1/cognitive", json=belief | {"content": "Somebody let it in."}))
    assert places_with(system, "quokka") == set()


def test_an_export_that_an_erasure_overtook_cannot_go_on(system, team):
    secret, _ = team.remember_many(["A quokka.", "Kept."])
    cursor = team.get(f"{ME}/export", params={"limit": 2}).headers["X-Next-Cursor"]
    team.erase(memory_ids=[secret])
    assert "start again" in refused(team.get(f"{ME}/export", params={"after": cursor}), 409, "conflict")


def test_an_export_waits_for_the_job_that_ends_an_erasure(system, team, monkeypatch):
    monkeypatch.setattr(events, "BATCH", 1)
    monkeypatch.setattr(events, "INLINE_MS", -1)
    team.backfill("github", [github.issue(number=number) for number in range(1, 4)])
    system.drain()
    assert team.erase(memory_ids=[team.memories()[0]["id"]])["continues_as_jobs"]
    assert "under way" in refused(team.get(f"{ME}/export"), 409, "conflict")
    system.drain()
    assert team.exported()


@pytest.mark.parametrize("when", ["Exporting: 2 lines", "Exporting the history"])
def test_an_archive_that_ends_after_an_erasure_lacks_its_text(team, tmp_path_factory, when):
    folder, doomed = tmp_path_factory.mktemp("archive"), team.remember_many(["A quokka.", "Kept."])[:1]

    def status(message):
        if message == when and doomed:
            team.erase(memory_ids=[doomed.pop()])

    exporting.export(Api(team), folder, status)
    everything = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert (doomed, b"quokka" in everything, b"Kept." in everything) == ([], False, True)


def test_a_restored_database_has_its_erasures_and_revocations_applied_again(system, team, new_database):
    team.connect("slack")
    slack.deliver(team, {"type": "team_join", "user": {"id": "U1", "name": "wombat"}})
    slack.deliver(team, slack.message("A numbat."))
    slack.deliver(team, slack.message("Kept.", slack.later(1), user="U2"))
    purged = team.remember("Deleted before the erasure: a quokka.", user_id="quokka")
    note = team.remember("A bilby.")
    revoked, bound = team.new_key(), team.new_key(user_id="quokka")
    team.backfill(
        "slack", [{"channel": "C1", "ts": slack.later(2), "user": "U1", "text": "A queued numbat."}]
    )
    backup = system.snapshot(new_database)

    team.bulk("delete", [purged["id"]])
    system.night(after_days=31)
    receipts = [team.erase(actor="U1", user_id="quokka"), team.erase(memory_ids=[note["id"]])]
    ok(team.delete(f"{ME}/keys/{revoked.key_id}"))
    system.restore(backup)
    assert len(team.memories()) == 4

    assert apply_journal(system.services) == {"erasure": 2, "revocation": 1}
    assert apply_journal(system.services) == {}
    system.sweep(queue_was_lost=True)
    system.drain()
    assert [each["actor"] for each in team.memories()] == ["U2"]
    assert [places_with(system, word) for word in ("quokka", "wombat", "numbat", "bilby")] == [set()] * 4
    assert json.dumps(team.every("/v1/erasures")) == json.dumps(receipts[::-1])
    for key in (revoked, bound):
        refused(key.get("/v1/memory"), 401, "unauthorized")
