"""What replaces a hit comes along and stands first, and the hit is marked."""

import json
from pathlib import Path
from uuid import UUID

import pytest

from memoryops.platform.ids import ref_of
from tests.support import slack
from tests.support.client import ok

OLD, NEW, ASKED = "Parcels ship with Hermes.", "We dropped Hermes in favour of DPD.", "how do parcels ship?"
# Model-labelled.
PAIRS = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "data/later_notes.jsonl").read_text().splitlines()
]


def marks(team, query=ASKED, **fields):
    """Each hit's id, with the id of what replaces it."""
    results = team.search(query, **fields)["results"]
    return [(hit["memory"]["id"], hit["replaced"] and hit["replaced"]["by"]) for hit in results]


def test_nine_corrections_in_ten_come_first_and_what_both_holds_is_left_alone(system, team):
    notes = [
        {"content": text, "namespace": f"pair-{n}"}
        for n, pair in enumerate(PAIRS)
        for text in (pair["note"], pair.get("correction") or pair["other"])
    ]
    ids = team.remember_many(notes)
    system.drain()
    corrected = whole = 0
    for n, (pair, old, new) in enumerate(zip(PAIRS, ids[::2], ids[1::2], strict=True)):
        found = marks(team, pair["question"], namespace=f"pair-{n}")
        corrected += "correction" in pair and found == [(new, None), (old, new)]
        whole += "other" in pair and dict(found) == {old: None, new: None}
    assert corrected >= 36
    assert whole >= 38


@pytest.mark.parametrize(
    "stored", ["singly", "unchecked", "in a batch", "in a batch, reversed", "out of order"]
)
def test_a_correction_stands_first_however_it_was_stored(team, stored):
    if stored == "in a batch":
        old, new = team.remember_many([OLD, NEW])
    elif stored == "in a batch, reversed":
        new, old = team.remember_many([NEW, OLD])
    elif stored == "out of order":
        new, old = team.remember(NEW)["id"], team.remember(OLD, occurred_at="2020-01-01")["id"]
    else:
        old, new = (team.remember(text, check_duplicates=stored == "singly")["id"] for text in (OLD, NEW))
    assert marks(team) == [(new, None), (old, new)]
    context = team.retrieve(ASKED)["context"]
    assert context.index(NEW) < context.index(f"{OLD}\n(Probably replaced by {ref_of(UUID(new))}.)")


def test_a_correction_that_does_not_match_the_query_is_brought_with_its_own(team):
    old, new, newest = team.remember_many([OLD, NEW, "Evri replaces DPD."])
    assert marks(team, "parcels", mode="keyword") == [(newest, None), (new, newest), (old, new)]
    assert marks(team, "parcels", mode="keyword", limit=1) == [(newest, None)]


def test_news_that_may_not_replace_a_hit_stands_first_and_marks_nothing(team):
    old = team.remember("The kiln room is in the basement.")["id"]
    new = team.remember("The kiln room now has a lock.")["id"]
    assert marks(team, "kiln room") == [(new, None), (old, None)]


@pytest.mark.parametrize(
    "hidden", [{"user_id": "hugo"}, {"namespace": "other"}, {"governance": {"purposes": ["billing"]}}]
)
def test_a_correction_that_the_query_may_not_see_leaves_no_sign(team, hidden):
    old = team.remember(OLD)["id"]
    team.remember(NEW, **hidden)
    assert marks(team, purpose="support") == [(old, None)]


def test_one_users_change_is_not_anothers(team):
    team.remember(OLD, user_id="ines"), team.remember(NEW, user_id="hugo")
    assert [by for _, by in marks(team, all_users=True)] == [None, None]


def test_a_correction_counts_from_its_time_until_it_is_deleted_and_a_filter_only_leaves_it_out(team):
    old = team.remember(OLD, occurred_at="2020-01-01", tags=["post"])["id"]
    new = team.remember(NEW, occurred_at="2020-03-01")["id"]
    assert marks(team, as_of="2020-02-01") == [(old, None)]
    assert marks(team, filters={"tags": ["post"]}) == [(old, new)]
    ok(team.delete(f"/v1/memory/{new}"))
    assert marks(team) == [(old, None)]


def test_a_person_who_says_that_both_hold_is_believed(team):
    old, new = (team.remember(f"The kiln has {n} shelves.")["id"] for n in (4, 6))
    assert marks(team, "shelves") == [(new, None), (old, new)]
    (dispute,) = team.every("/v1/contradictions")
    ok(team.post(f"/v1/contradictions/{dispute['id']}/resolve", json={"keep": "both"}))
    assert dict(marks(team, "shelves")) == {old: None, new: None}


def test_a_message_corrects_an_earlier_one(system, team):
    team.connect("slack")
    for n, text in enumerate((OLD, NEW), start=1):
        slack.deliver(team, slack.message(text=text, ts=slack.later(n)))
    system.drain()
    first, second = team.search(ASKED, filters={"kinds": ["event"]})["results"]
    assert NEW in first["memory"]["content"]
    assert second["replaced"] == {"how": "probably_replaced", "by": first["memory"]["id"]}


def test_a_store_says_what_it_probably_replaces(team):
    old, new = team.remember(OLD), team.remember(NEW)
    assert [each["id"] for each in new["probably_replaces"]] == [old["id"]]
    assert f"probably replaces {old['id']}" in new["advice"]
    more = team.remember("Parcels are insured.")
    assert (more["probably_replaces"], more["advice"]) == ([], None)


def test_a_revert_stands_first_until_it_is_itself_reverted(system, team):
    def commit(day, message):
        sha = f"{day}abc" * 10
        fields = {"author": "Ines", "repo": "acme/kiln", "timestamp": f"2026-01-0{day}T10:00:00Z"}
        team.backfill("git", [{"id": sha, "message": message, **fields}])
        system.drain()
        return sha

    def found():
        results = team.search("overnight", mode="keyword")["results"]
        return [
            (hit["memory"]["metadata"]["commit"], hit["replaced"] and hit["replaced"]["how"])
            for hit in results
        ]

    change = commit(1, "Cool the kiln overnight")
    revert = commit(2, f"Pots crack\n\nThis reverts commit {change}.")
    assert found() == [(revert, None), (change, "reverted")]
    commit(3, f"It was the clay\n\nThis reverts commit {revert}.")
    assert found() == [(change, None)]


@pytest.mark.parametrize(
    ("opening", "claim"),
    [
        ("# Fuel\n\n## Status\n\nSuperseded by [Gas](0002-gas.md)", ""),
        ("---\nstatus: superseded by ADR-0002\n---\n# Fuel", ""),
        ("# Fuel\n\nStatus: Superseded", "Supersedes [1](0001-wood.md)."),
    ],
)
def test_every_section_of_a_superseded_record_is_marked_and_brings_its_successor(team, opening, claim):
    record = "{}\n\n## Context\n\nOak is cheap.\n\n## Decision\n\nBurn oak."
    team.save("adr/0001-wood.md", record.format(opening))
    team.save("adr/0002-gas.md", f"# Gas\n\n## Status\n\nAccepted. {claim}\n\n## Decision\n\nBurn propane.")
    first, *rest = team.search("oak", mode="keyword")["results"]
    assert "Burn propane." in first["memory"]["content"]
    assert [hit["replaced"] for hit in rest] == [{"how": "superseded", "by": first["memory"]["id"]}] * 2

    team.save("adr/0001-wood.md", record.format("# Fuel\n\nStatus: Accepted"))
    assert [by for _, by in marks(team, "oak", mode="keyword")] == [None, None]


def test_a_deprecated_record_needs_no_successor(team):
    team.save("wood.md", "---\nstatus: deprecated\n---\n# Fuel\n\nBurn oak.")
    assert "Burn oak.\n(Deprecated.)" in team.retrieve("oak")["context"]
