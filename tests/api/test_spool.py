import pytest

from memoryops.ingest import webhooks
from memoryops.platform.database import connect
from memoryops_functions import topology
from tests.support import github
from tests.support.client import ME, invalid, ok, refused

OPENED = github.small_week()[0]


@pytest.fixture
def team(team):
    team.connect_github()
    return team


def waiting(system, folder="spool"):
    return list(system.services.blobs.keys(folder))


def test_a_delivery_during_an_outage_is_acknowledged_and_remembered_once_afterwards(system, team):
    with system.outage():
        receipts = [ok(team.deliver(*OPENED), 202) for _ in range(2)]
        messages = system.take_messages()
        assert system.deliver(topology.REPLAY, messages) == messages
    assert all(receipt["spooled"] for receipt in receipts)

    system.queue.messages = messages * 2
    system.drain()
    (memory,) = team.memories()
    assert memory["source_events"] == [receipts[0]["event_id"]]
    assert (team.stats()["events"], waiting(system)) == (1, [])


def test_the_sweep_finds_a_spooled_delivery_whose_message_was_lost(system, team):
    system.queue.is_down = True
    with system.outage():
        ok(team.deliver(*OPENED), 202)
    system.queue.is_down = False
    system.sweep()
    system.drain()
    assert len(team.found("exports")) == 1


def test_nothing_unverified_or_broken_is_spooled(system, team):
    stranger, former = system.anonymous.new_workspace(), system.anonymous.new_workspace()
    former.connect_github()
    ok(former.delete(f"{ME}/integrations/github"))
    with system.outage():
        refused(team.deliver(*OPENED, secret="wrong"), 401, "unauthorized")
        for client in (stranger, former):
            refused(client.deliver(*OPENED), 401, "unauthorized")
        invalid(team.deliver("issues", b"{"))
    assert waiting(system) == []


@pytest.mark.parametrize(
    "tamper",
    [
        lambda stored: stored.replace(b'"issues"', b'"issuez"'),
        lambda stored: b"\n" + stored.partition(b"\n")[2],
        lambda stored: b"not ours",
    ],
)
def test_what_we_did_not_sign_is_quarantined_and_never_remembered(system, team, tamper):
    with system.outage():
        ok(team.deliver(*OPENED))
    (key,), blobs = waiting(system), system.services.blobs
    blobs.put(key, tamper(blobs.get(key)))
    system.drain()
    assert (system.count("raw_events"), waiting(system), len(waiting(system, "quarantine"))) == (0, [], 1)


def test_a_deleted_workspace_leaves_nothing_in_the_blob_store(system, team):
    with system.outage():
        ok(team.deliver(*OPENED))
    ok(team.delete(ME, params={"name": "team"}))
    system.drain()
    assert waiting(system) == waiting(system, "webhook-secrets") == waiting(system, "quarantine") == []
    assert system.count("raw_events") == 0


def test_a_deleted_workspace_takes_its_own_quarantined_deliveries_with_it(system, team):
    own, others = (
        f"quarantine/{each.workspace_id}/event" for each in (team, system.anonymous.new_workspace())
    )
    for key in (own, others):
        system.services.blobs.put(key, b"set aside")
    ok(team.delete(ME, params={"name": "team"}))
    system.drain()
    assert waiting(system, "quarantine") == [others]


def test_a_database_that_is_too_slow_counts_as_down(system, team, monkeypatch):
    monkeypatch.setattr(webhooks, "DATABASE_SECONDS", 0.5)
    with connect(system.database_url) as holder, holder.transaction():
        holder.execute("LOCK TABLE raw_events")
        assert ok(team.deliver(*OPENED), 202)["spooled"]
    system.drain()
    assert team.stats()["memories"] == 1


def test_a_delivery_that_can_be_kept_nowhere_is_not_acknowledged(system, team):
    (system.services.settings.data_dir / "blobs" / "spool").touch()
    with system.outage():
        refused(team.deliver(*OPENED), 503, "unavailable")


def test_a_delivery_whose_integration_a_restore_lost_is_set_aside(system, team):
    with system.outage():
        ok(team.deliver(*OPENED))
    system.sql("DELETE FROM integrations")
    system.drain()
    assert (waiting(system), len(waiting(system, "quarantine"))) == ([], 1)


def test_a_queue_that_is_down_does_not_keep_the_sweep_from_sealing(system, team):
    team.remember("Something happened.")
    system.queue.is_down = True
    with pytest.raises(ConnectionError):
        system.sweep()
    assert system.count("ledger_entries WHERE seq IS NULL") == 0
