import json


def test_review_walks_through_what_is_held(command, team):
    proposer, cited = team.new_key(role="proposer"), [team.remember("Asha and Bruno own billing.")["id"]]
    for owner, confidence in [("Asha", 1), ("Bruno", 0.5), ("Chen", 1)]:
        proposer.state("billing", "owner", owner, confidence=confidence, derived_from=cited)
    listed = json.loads(command("review", "--auto", "--json").stdout)
    assert (listed["approved"], listed["rejected"], len(listed["held"])) == (1, 1, 1)

    proposer.state("billing", "owner", "Dara", derived_from=cited)
    for text in ("skipped \x1b[2J", "never reached"):
        proposer.remember(text)
    shown = command("review", stdin=b"a\na\nr\nnot her\ns\nq\n").stdout.decode()
    assert "Asha and Bruno own billing." in shown
    assert "\x1b" not in shown
    assert "1 approved, 1 rejected, 1 skipped" in shown
    assert (team.values("billing", "owner"), len(team.every("/v1/drafts"))) == (["Asha", "Bruno"], 2)
