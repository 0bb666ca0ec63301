from tests.support.client import ME, invalid, ok, refused

ONCE = {"Idempotency-Key": "once"}


def test_a_repeat_gets_the_first_reply_and_stores_nothing(system, team):
    for path, body, status in [
        ("/v1/memory", {"content": "a"}, 201),
        ("/v1/memory/batch", {"items": [{"content": "b"}, {}]}, 200),
    ]:
        first, second = (
            ok(team.post(path, json=body, headers={"Idempotency-Key": path}), status) for _ in range(2)
        )
        assert first == second
    assert system.count("memories") == 2


def test_a_repeated_retrieval_counts_one_access(team):
    team.remember("pool size")
    first, second = (ok(team.post("/v1/retrieve", json={"query": "pool"}, headers=ONCE)) for _ in range(2))
    assert first == second
    assert team.memories()[0]["access_count"] == 1


def test_the_same_key_with_another_request_is_a_conflict(team):
    ok(team.post("/v1/memory", json={"content": "a"}, headers=ONCE))
    refused(team.post("/v1/memory", json={"content": "b"}, headers=ONCE), 409, "conflict")


def test_a_failed_request_does_not_use_up_its_key(team):
    invalid(team.post("/v1/memory", json={"content": "a", "expires_at": "2001-01-01"}, headers=ONCE))
    ok(team.post("/v1/memory", json={"content": "a"}, headers=ONCE), 201)


def test_one_key_cannot_replay_anothers_reply(team):
    team.remember("pool size")
    assert ok(team.post("/v1/retrieve", json={"query": "pool"}, headers=ONCE))["memories"]
    bound = team.new_key(namespace="other")
    assert ok(bound.post("/v1/retrieve", json={"query": "pool"}, headers=ONCE))["memories"] == []


def test_a_reply_that_holds_a_key_is_never_stored(system, team):
    ok(team.post(f"{ME}/keys", json={"name": "ci"}, headers=ONCE), 201)
    refused(team.post(f"{ME}/keys", json={"name": "ci"}, headers=ONCE), 409, "conflict")
    assert system.sql("SELECT reply FROM idempotent_replies") == [{"reply": None}]
    assert system.count("api_keys") == 2


def test_keys_are_forgotten_after_a_day(system, team):
    for hours, memories in [(23, 1), (2, 1), (0, 2)]:
        ok(team.post("/v1/memory", json={"content": "a"}, headers=ONCE))
        assert system.count("memories") == memories
        system.advance(hours=hours)
        system.sweep()
