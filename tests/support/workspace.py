"""A workspace with something of every kind in it."""

from tests.support import github, slack
from tests.support.client import ok

QUESTIONS = ["why do exports time out?", "what is the pool's limit?", "how do I roll back?", "who is José?"]


def fill(system, team):
    team.configure(decay_half_life_days=90)
    team.connect_github()
    team.connect("slack")
    for delivery in github.small_week():
        ok(team.deliver(*delivery))
    ok(team.deliver("issues", github.event("deleted", issue=github.issue(number=99))))
    joined = {"type": "team_join", "user": {"id": "U1", "name": "maria"}}
    for said in (joined, slack.message(), slack.reaction(), slack.deletion(slack.later(5))):
        slack.deliver(team, said)
    ok(team.post("/v1/namespaces", json={"name": "legal", "governance": {"purposes": ["audit"]}}))
    team.remember("The contract ends in May.", namespace="legal", metadata={"z": 1e308, "a": [{"é": None}]})
    old = team.remember("The pool's limit is 10.", tags=["pool"], actor="José", user_id="u1")
    new = team.remember("The pool's limit is 20.", supersedes=old["id"], user_id="u1")
    ok(team.patch(f"/v1/memory/{new['id']}", json={"content": "The pool's limit is 25.", "pinned": True}))
    team.anchor(new["id"], target="audit_bundle")
    *twins, deleted, erased = team.remember_many(
        ["Deploy on Monday.", "Deploy on Mondays.", "Gone.", "Erased."]
    )
    ok(team.post("/v1/memory/merge", json={"source_ids": twins, "content": "Deploys are on Mondays."}))
    ok(team.delete(f"/v1/memory/{deleted}"))
    team.save("ops/rollback.md", "# Rollback\n\nRevert the tag.\n\n## After\n\nTell the team.")
    team.save("ops/rollback.md", "# Rollback\n\nRevert the tag, then deploy.\n\n## After\n\nTell the team.")
    ok(team.post("/v1/entities", json={"name": "José", "entity_type": "person", "aliases": ["jose"]}))
    for value, since in (("José", "2026-01-01"), ("Wei", "2026-02-01")):
        team.state("the pool", "assignee", value, valid_from=since, derived_from=[new["id"]])
    drafts = [team.state("the pool", "colour", value, status="draft")["id"] for value in ("mauve", "taupe")]
    ok(team.post(f"/v1/drafts/{drafts[0]}/reject", json={"reason": "Pools have none."}))
    ok(team.post("/v1/cognitive", json={"type": "belief", "content": "Mondays are risky."}))
    system.drain()
    (comment,) = (each for each in team.memories() if "only happens on Mondays" in each["content"])
    team.erase(memory_ids=[erased, comment["id"]])
    system.drain()


def answers(team):
    replies = [team.retrieve(question, record_access=False)["memories"] for question in QUESTIONS]
    return [[(hit["content"], round(hit["score"], 4)) for hit in hits] for hits in replies]
