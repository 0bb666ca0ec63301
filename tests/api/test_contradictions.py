"""Disputes with more than two sides, resolved for each winner and in each order."""

import itertools

import pytest

from tests.support.client import ok

STARTS = {
    "at once": [{"valid_from": "2026-01-01"}] * 4,
    "overlapping": [{"valid_from": f"2026-01-0{day}", "valid_to": "2999-01-01"} for day in (1, 2, 3, 4)],
}


class Notes:
    def __init__(self, system, team, name, values, found_by="the write"):
        self.team, self.namespace = team, name
        checked = found_by == "the write"
        fields = {"namespace": name, "check_duplicates": checked}
        self.values = {team.remember(f"The cluster has {n} nodes.", **fields)["id"]: n for n in values}
        if not checked:
            system.drain()
            ok(team.post("/v1/reflect", json={"namespace": name}))

    def disputes(self):
        found = self.team.every("/v1/contradictions", namespace=self.namespace)
        return {tuple(side["id"] for side in each["memories"]): each["id"] for each in found}

    def current(self):
        """Each value that a search finds, and whether it is marked."""
        hits = self.team.search("cluster", namespace=self.namespace, mode="keyword")["results"]
        return {(self.values[hit["memory"]["id"]], bool(hit["contradicted_by"])) for hit in hits}

    def keep(self, kept, *, over):
        dispute = self.disputes()[tuple(sorted([kept, over]))]
        ok(self.team.post(f"/v1/contradictions/{dispute}/resolve", json={"keep": kept}))


class Facts(Notes):
    def __init__(self, team, name, values, predicate, times):
        self.team, self.namespace = team, name
        self.values = {
            team.state("cluster", predicate, value, namespace=name, **when)["id"]: value
            for value, when in zip(values, times, strict=False)
        }


def settle_in_every_order(make, values):
    """Where the true value is not offered, the person picks a wrong one, and must still reach it later."""
    for number, (truth, first, side) in enumerate(itertools.product(sorted(set(values)), (0, 1, -1), (0, 1))):
        case = make(f"case-{number}", values)
        while disputes := sorted(case.disputes()):
            pair = disputes[first % len(disputes)]
            kept = next((each for each in pair if case.values[each] == truth), pair[side])
            case.keep(kept, over=next(each for each in pair if each != kept))
            current, chosen = case.current(), case.values[kept]
            assert chosen in {value for value, _ in current}
            assert all(is_marked for value, is_marked in current if value != chosen)
        assert case.current() == {(truth, False)}


@pytest.mark.parametrize("values", ["357", "3579", "337", "373"])
@pytest.mark.parametrize("found_by", ["the write", "reflection"])
def test_of_several_notes_only_the_true_one_is_left(system, team, values, found_by):
    settle_in_every_order(lambda name, values: Notes(system, team, name, values, found_by), values)


@pytest.mark.parametrize("values", ["357", "3579", "373"])
@pytest.mark.parametrize("predicate", ["status", "nodes"], ids=["single-valued", "quantities"])
@pytest.mark.parametrize("times", STARTS)
def test_of_several_facts_only_the_true_one_is_left(team, values, predicate, times):
    settle_in_every_order(lambda name, values: Facts(team, name, values, predicate, STARTS[times]), values)


@pytest.mark.parametrize("kind", ["notes", "facts"])
def test_in_a_long_series_every_rival_is_disputed_with_the_chosen_one(system, team, kind):
    if kind == "notes":
        case = Notes(system, team, "default", "2345678")
    else:
        case = Facts(team, "default", "2345678", "nodes", [{}] * 7)
    assert len(case.disputes()) <= 3 * len(case.values)
    loser, kept = max(case.disputes())
    case.keep(kept, over=loser)
    assert {each for pair in case.disputes() if kept in pair for each in pair} == case.values.keys() - {loser}


def test_deleting_the_note_in_the_middle_leaves_the_others_in_dispute(system, team):
    case = Notes(system, team, "default", "357")
    team.bulk("delete", [list(case.values)[1]])
    assert case.current() == {("3", True), ("7", True)}


def test_a_note_about_something_else_is_untouched_and_deleting_the_winner_undoes_it(system, team):
    others = [
        team.remember("The queue has 9 workers.")["id"],
        team.remember("The cluster has 9 nodes.", user_id="bob")["id"],
    ]
    case = Notes(system, team, "default", "357")
    three, five, seven = case.values
    case.keep(seven, over=five)
    case.keep(seven, over=three)
    assert (case.disputes(), {each["id"] for each in team.memories()}) == ({}, {seven, *others})
    team.bulk("delete", [seven])
    assert list(case.disputes()) == [(three, five)]


@pytest.mark.parametrize("predicate", ["status", "nodes"])
@pytest.mark.parametrize("times", STARTS)
def test_restoring_the_loser_undoes_a_choice_among_facts(team, predicate, times):
    case = Facts(team, "default", "357", predicate, STARTS[times])
    three, five, _ = case.values
    before = case.current(), case.disputes()
    case.keep(three, over=five)
    ok(team.post(f"/v1/facts/{five}/restore"))
    assert (case.current(), before[1].items() <= case.disputes().items()) == (before[0], True)


@pytest.mark.parametrize(
    ("action", "target", "expected", "still_open"),
    [("restore", "7", "7", 1), ("invalidate", "7", "3", 0), ("invalidate", "3", "7", 0)],
)
def test_a_value_that_gave_way_can_be_restored_or_invalidated_and_outlives_a_mistaken_winner(
    team, action, target, expected, still_open
):
    case = Facts(team, "default", "357", "status", STARTS["at once"])
    ids = {value: fact for fact, value in case.values.items()}
    case.keep(ids["3"], over=ids["5"])
    body = {"never_true": True} if target == "3" else {}
    ok(team.post(f"/v1/facts/{ids[target]}/{action}", json=body))
    assert (team.values("cluster", "status"), len(case.disputes())) == ([expected], still_open)


def test_a_later_value_is_no_rival(team):
    case = Facts(team, "default", "357", "status", [*STARTS["at once"][:2], {"valid_from": "2026-02-01"}])
    three, five, _ = case.values
    case.keep(three, over=five)
    assert case.current() == {("7", False)}
    assert team.values("cluster", "status", valid_at="2026-01-15") == ["3"]
