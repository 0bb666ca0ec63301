"""The fact store: its two times, against a simple model."""

import itertools
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

import psycopg
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memoryops.platform.ids import ref_of
from tests.support.client import invalid, ok, refused

FACT = {"subject": "pool", "predicate": "limit", "object": "20"}
DAYS = range(7)


def day(number):
    return (datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=number)).isoformat()


def act(team, fact, action, **body):
    return team.post(f"/v1/facts/{fact['id']}/{action}", json=body)


@dataclass
class Said:
    value: str
    start: int
    end: float
    cut: float = 99
    cut_as: str = ""


def model(log, is_single, moment):
    """Whoever said a value, for a time that includes this one, unless another value was said in between."""
    standing = sorted(
        (said for said in log if min(said.end, said.cut) > said.start <= moment), key=lambda said: said.start
    )
    return [
        said
        for place, said in enumerate(standing)
        if moment < min(said.end, said.cut)
        and not (is_single and any(later.value != said.value for later in standing[place:]))
    ]


def days_of(fact):
    return range(
        *(datetime.fromisoformat(fact[name] or day(30)).day - 1 for name in ("valid_from", "valid_to"))
    )


def behind(log, is_single, fact):
    """What was said of a fact's value within the fact's own time, and was then true."""
    return [
        said
        for moment in days_of(fact)
        for said in model(log, is_single, moment)
        if said.value == fact["object"]
    ]


def history(team, subject, **params):
    return team.every("/v1/facts", subject=subject, history=True, **params)


def timeline(facts):
    return [sorted(each["object"] for each in facts if moment in days_of(each)) for moment in range(12)]


write = st.tuples(
    st.just("write"), st.sampled_from("abc"), st.sampled_from(DAYS), st.sampled_from([None, None, 1, 2, 4])
)
other = st.tuples(
    st.sampled_from(["invalidate", "restore"]), st.integers(0, 9), st.sampled_from([0, 0, 1, 3]), st.none()
)
subjects = itertools.count()


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(
    steps=st.lists(write | write | other, min_size=3, max_size=9),
    predicate=st.sampled_from(["status", "reviewer"]),
)
def test_the_store_agrees_with_a_simple_model_now_and_as_it_was_known(system, team, steps, predicate):
    subject, is_single, log, cuts, beliefs = f"thing {next(subjects)}", predicate == "status", [], [], {}

    for action, which, number, length in steps:
        whole = [each for each in history(team, subject) if each["valid_from"] != each["valid_to"]]
        if action == "write":
            team.state(
                subject, predicate, which, valid_from=day(number), valid_to=length and day(number + length)
            )
            log.append(Said(which, number, number + length if length else 99))
        elif action == "invalidate" and whole:
            fact = whole[which % len(whole)]
            at = days_of(fact).start + number
            # What was overruled in the instant it was said shows in no answer, so `behind` cannot find it.
            if is_single and len({said.start for said in log}) < len(log):
                continue
            for said in behind(log, is_single, fact):
                said.cut, said.cut_as = min(said.cut, at), fact["id"]
            ok(act(team, fact, "invalidate", valid_to=day(at)))
            cuts.append(fact)
        elif action == "restore" and cuts:
            fact = cuts.pop(which % len(cuts))
            for said in (said for said in log if said.cut_as == fact["id"]):
                said.cut, said.cut_as = 99, ""
            ok(act(team, fact, "restore"))
        expected = [sorted({said.value for said in model(log, is_single, moment)}) for moment in range(12)]
        beliefs[system.now.isoformat()] = expected
    for known_at, expected in beliefs.items():
        assert timeline(history(team, subject, known_at=known_at)) == expected
    for moment in (2, 5):
        assert team.values(subject, predicate, valid_at=day(moment)) == expected[moment]
        retrieved = team.search(subject, mode="keyword", as_of=day(moment), limit=100)["results"]
        assert (
            sorted(each["fact"]["object"] for each in retrieved if each["fact"]["subject"] == subject)
            == expected[moment]
        )


def test_a_correction_is_current_the_old_value_stays_in_its_time_and_an_invalidation_can_be_undone(
    system, team
):
    team.configure(single_valued_predicates=["Pool Limit"])
    note = team.remember("The db pool limit is 20.", occurred_at=day(0))
    old = team.state("db", "pool limit", "20", valid_from=day(0), derived_from=[note["id"]])
    new = team.state("DB", "pool_limit", "50", valid_from=day(5))
    assert (team.values("db", "pool-limit"), team.values("db", "pool_limit", valid_at=day(4))) == (
        ["50"],
        ["20"],
    )
    assert ok(team.get(f"/v1/facts/{old['id']}"))["replaced_by"] == new["id"]
    context = team.retrieve("db pool limit")["context"]
    assert '(Outdated: "db pool limit: 20" was replaced on 2026-03-06. Now: "DB pool limit: 50".)' in context
    then = team.retrieve("db pool limit", as_of=day(4))["context"]
    assert f"(True from 2026-03-01 until 2026-03-06. Evidence: {ref_of(UUID(note['id']))}.)" in then
    assert "Outdated" not in then

    assert ok(act(team, new, "invalidate"))["invalidated"]
    assert (team.values("db", "pool_limit"), team.values("db", "pool_limit", valid_at=day(6))) == ([], ["50"])
    ok(act(team, new, "invalidate", never_true=True))
    assert team.values("db", "pool_limit") == ["20"]
    assert not ok(act(team, new, "restore"))["invalidated"]
    assert team.values("db", "pool_limit") == ["50"]
    with pytest.raises(psycopg.errors.InsufficientPrivilege), system.transaction(team) as tx:
        tx.execute("UPDATE fact_spans SET valid_to = NULL")


def test_a_fact_that_is_said_again_gains_evidence_and_one_of_the_future_waits(system, team):
    notes = team.remember_many(["one", "two"])
    first, again = (team.state("api", "status", "Up", derived_from=[note]) for note in notes)
    assert (again["id"], again["derived_from"]) == (first["id"], notes)
    team.state("api", "status", "retired", valid_from=(system.now + timedelta(days=1)).isoformat())
    assert team.found("api status", mode="keyword") == ["api status: Up"]
    system.advance(days=2)
    assert team.found("api status", mode="keyword") == ["api status: retired"]


def test_scopes_keep_their_own_facts(team):
    alice, bob = (team.new_key(user_id=name) for name in ("alice", "bob"))
    private = alice.remember("secret")["id"]
    shared = team.state("editor", "status", "vi", derived_from=[private])
    alice.state("editor", "status", "emacs")
    assert (alice.values("editor", "status"), bob.values("editor", "status")) == (["emacs", "vi"], ["vi"])
    assert private not in bob.get("/v1/facts").text + str(bob.retrieve("editor"))
    refused(act(bob, shared, "invalidate"), 403, "forbidden")
    refused(bob.post("/v1/facts", json=FACT | {"derived_from": [private]}), 404, "not_found")


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("facts", '"subject": "a", "predicate": "b", "object": "c"'),
        ("entities", '"name": "a"'),
        ("cognitive", '"type": "belief", "content": "a"'),
    ],
)
def test_a_bad_confidence_is_refused(team, route, body):
    ok(team.post(f"/v1/{route}", content=f'{{{body}, "confidence": 0.5}}'))
    for confidence in ["NaN", "Infinity", "-Infinity", "1e999", "1.01", "-0.01", '"0.5"']:
        invalid(team.post(f"/v1/{route}", content=f'{{{body}, "confidence": {confidence}}}'))


def test_an_end_before_its_start_is_refused(system, team):
    for times in ({"valid_from": day(2), "valid_to": day(1)}, {"valid_to": day(1)}):
        assert invalid(team.post("/v1/facts", json=FACT | times)).startswith("valid_to")
    assert system.count("memories") == 0
    assert invalid(act(team, team.state("a", "b", "c"), "invalidate", valid_to=day(1))).startswith("valid_to")


@pytest.mark.parametrize("late", ["2026-02-01", "2026-04-01"])
def test_a_late_arrival_does_not_undo_an_invalidation_and_its_date_can_move(team, late):
    fact = team.state("T", "status", "open", valid_from="2026-03-01")["id"]
    ok(team.post(f"/v1/facts/{fact}/invalidate", json={"valid_to": "2026-06-01"}))
    assert team.state("T", "status", "open", valid_from=late)["valid_to"] == "2026-06-01T00:00:00Z"
    moved = ok(team.post(f"/v1/facts/{fact}/invalidate", json={"valid_to": "2026-07-01"}))
    assert (moved["valid_to"], team.values("T", "status")) == ("2026-07-01T00:00:00Z", [])


def test_a_timeline_goes_on_when_its_subject_becomes_an_alias(team):
    team.state("checkout", "status", "down", valid_from="2026-01-01")
    ok(team.post("/v1/entities", json={"name": "Checkout Service", "aliases": ["checkout"]}))
    for subject, value in (("checkout", "up"), ("Checkout Service", "slow")):
        team.state(subject, "status", value)
        assert team.values("checkout", "status") == [value]
