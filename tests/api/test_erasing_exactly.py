"""An erasure takes one person: all of their words, and nobody else's."""

import pytest

from memoryops.ingest import spool
from memoryops.platform import tables
from tests.support import github, jira, slack
from tests.support.client import invalid, ok, refused
from tests.support.traces import places_with

SAID = "The quokka gnawed through the fibre in rack nine."


def commit(number, name, email, message=None):
    author = {"name": name, "email": email}
    return {"id": f"{number:07x}" + "0" * 33, "message": message or f"Change {number}", "author": author}


def user(user_id, name, **profile):
    return {"id": user_id, "name": name, "profile": {"display_name": name, **profile}}


def said_by(user_id, text, second=0):
    return {"channel": "C1", "ts": slack.later(second), "user": user_id, "text": text}


def erasing(team, **fields):
    return team.post("/v1/erase", json={"legal_basis": "asked", **fields})


def statuses(team, **fields):
    return {each["account"]: each["status"] for each in team.erase(dry_run=True, **fields)["accounts"]}


def actors(team):
    return sorted(each["actor"] for each in team.memories())


@pytest.mark.parametrize("address", ["none@none", "root@localhost", "noreply@github.com", "dev@acme.example"])
def test_a_shared_address_merges_nobody_and_widens_no_erasure(system, team, address):
    commits = [
        commit(number, name, address) for number, name in enumerate(["Ada Byron", "Bo Chen", "Cy Diaz"] * 2)
    ]
    team.backfill("git", commits[:5])
    system.drain()
    assert len(team.every("/v1/entities")) == 3
    assert statuses(team, actor="Cy Diaz") == {
        f"git:Cy Diaz <{address}>": "erased",
        f"git:Ada Byron <{address}>": "doubtful",
        f"git:Bo Chen <{address}>": "doubtful",
    }
    assert "3 accounts" in refused(erasing(team, actor=address), 409, "conflict")

    receipt = team.erase(actor="Cy Diaz")
    assert (receipt["complete"], receipt["counts"]["doubtful_accounts"]) == (True, 2)
    team.backfill("git", [*commits, commit(9, "Di Evans", address)])
    system.drain()
    assert actors(team) == ["Ada Byron", "Ada Byron", "Bo Chen", "Bo Chen", "Di Evans"]
    assert places_with(system, "diaz") == set()


@pytest.mark.parametrize("leaver", ["Ada Byron", "Bo Chen"])
def test_authors_that_schema_9_made_one_entity_are_told_apart(system, team, leaver):
    team.backfill("git", [commit(1, "Ada Byron", "none@none"), commit(2, "Bo Chen", "none@none")])
    system.drain()
    second, first = (each["id"] for each in team.every("/v1/entities"))
    system.sql("UPDATE entity_names SET entity_id = %s WHERE key = 'bo chen'", first)
    system.sql("DELETE FROM memories WHERE id = %s", second)
    system.sql("DELETE FROM postings WHERE memory_id = %s", second)
    team.erase(actor=leaver)
    (stayer,) = {"Ada Byron", "Bo Chen"} - {leaver}
    assert (actors(team), [each["name"] for each in team.every("/v1/entities")]) == ([stayer], [stayer])
    assert places_with(system, leaver.split()[1].lower()) == set()


@pytest.fixture
def namesakes(system, team):
    """Two Slack accounts and a GitHub login, all called sam."""
    users = [user("U1", "sam", email="sam.ito@acme.example"), user("U2", "sam", email="sam.roy@acme.example")]
    team.backfill("slack", [*users, said_by("U1", "First."), said_by("U2", "Second.", 1)])
    team.backfill("github", [github.issue(body="Third.", user={"login": "sam"})])
    system.drain()
    return lambda: sorted(each["content"].split("\n\n")[1] for each in team.memories())


@pytest.mark.parametrize("actor", ["U1", "slack:U1", "sam.ito@acme.example"])
def test_a_shared_display_name_widens_no_erasure(system, team, namesakes, actor):
    preview = team.erase(actor=actor, dry_run=True)
    assert statuses(team, actor=actor) == {
        "slack:U1": "erased",
        "slack:U2": "doubtful",
        "github:sam": "doubtful",
    }
    assert ["First." in each["content"] for each in preview["memories"] if each["kind"] == "event"] == [True]
    for _ in range(2):
        assert team.erase(actor=actor)["complete"]
    team.run("replay")
    system.drain()
    assert namesakes() == ["Second.", "Third."]
    assert actors(team) == ["sam", "sam"]


def test_a_login_wins_over_a_name_and_the_receipt_says_that_others_fit(team, namesakes):
    for _ in range(2):
        receipt = team.erase(actor="sam")
        assert (receipt["complete"], [each["what"] for each in receipt["unreached"]]) == (False, ["accounts"])
    assert namesakes() == ["First.", "Second."]


def test_a_request_confirms_or_leaves_out_each_doubtful_account(team, namesakes):
    choice = {"actor": "U1", "confirm": ["github:sam"], "leave_out": ["slack:U2"]}
    assert statuses(team, **choice) == {"slack:U1": "erased", "github:sam": "erased", "slack:U2": "left_out"}
    assert "slack:U9" in invalid(erasing(team, **choice | {"leave_out": ["slack:U9"]}))
    for _ in range(2):
        assert team.erase(**choice)["complete"]
    assert namesakes() == ["Second."]


def test_accounts_are_one_person_by_address_and_name_together_or_by_a_persons_word(system, team):
    address = "mira@acme.example"
    team.backfill("slack", [user("U1", "mira", email=address), said_by("U1", "Hello.")])
    team.backfill("git", [commit(1, "Mira Patel", address), commit(2, "Mira Patel", "mp@home.example")])
    team.backfill("github", [github.issue(user={"login": "quokka"})])
    system.drain()
    login, account = (ok(team.get(f"/v1/entities/find/{name}"))["id"] for name in ("quokka", "slack:U1"))
    ok(team.post(f"/v1/entities/{login}/merge", json={"target_id": account}))
    assert statuses(team, actor="U1") == {
        "slack:U1": "erased",
        f"git:Mira Patel <{address}>": "erased",
        "github:quokka": "erased",
        "git:Mira Patel <mp@home.example>": "doubtful",
    }


def test_a_namesakes_ticket_and_a_note_in_their_name_stay(system, team):
    def assigned(key, account):
        person = {"accountId": account, "displayName": "Sam Lee"}
        return jira.issue(key, reporter=person, assignee={"displayName": "Al Bo", "accountId": "a3"})

    team.backfill("jira", [assigned("OPS-1", "a1"), assigned("OPS-2", "a2")])
    team.remember("Prefers tabs.", actor="Sam Lee")
    system.drain()
    assert "Nothing was erased" in refused(erasing(team, actor="Sam Lee"), 409, "conflict")
    team.erase(actor="a1")
    assert sorted(each["content"][:32] for each in team.memories()) == [
        "Prefers tabs.",
        "Sam Lee opened issue OPS-2: Invo",
    ]


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(("actor", "hint"), [("@mira", "Close names: mira."), ("Nobody At All", "erased.")])
def test_a_name_that_matches_nobody_gets_no_receipt(team, actor, hint, dry_run):
    team.remember("Prefers tabs.", actor="mira")
    message = refused(erasing(team, actor=actor, dry_run=dry_run), 404, "not_found")
    assert "Nothing matched" in message
    assert message.endswith(hint)
    assert team.every("/v1/erasures") == []


def test_an_author_whose_import_is_still_queued_is_found_by_their_real_name(system, team):
    users = [user("U1", "mp", real_name="Mira Patel"), user("U2", "bo")]
    team.backfill("slack", [*users, said_by("U1", SAID), said_by("U2", "Kept.", 1)])
    assert team.erase(actor="Mira Patel")["complete"]
    system.drain()
    assert actors(team) == ["bo"]
    assert places_with(system, "quokka") == places_with(system, "patel") == set()


def repeat_in_every_way(team):
    title = "Rewire the wombat rack"
    forward = {
        "is_share": True,
        "author_id": "U1",
        "author_name": "Mira Patel",
        "ts": slack.TS,
        "text": SAID,
        "fallback": f"[March 4th] mpatel: {SAID}",
    }
    slack.deliver(team, slack.message("Forwarding this.", slack.later(9), user="U2", attachments=[forward]))
    for number, quoted in enumerate([SAID, "gnawed through the fibre in"]):
        reply = github.comment(
            f"> {quoted}\n\nI saw that too.", id=number, html_url=f"{github.SITE}/issues/7#{number}"
        )
        ok(team.deliver("issue_comment", github.event("created", issue=github.issue(), comment=reply)))
    notice = {
        "pretext": "Pull request opened by <https://github.com/mpatel|mpatel>",
        "title": f"#8 {title}",
        "text": "The numbat keeps tripping\nover the loose cables.",
        "fallback": f"[acme/api] Pull request opened: #8 {title}",
    }
    slack.deliver(
        team, slack.message("", slack.later(20), bot_id="B1", username="GitHub", attachments=[notice])
    )
    merge = f"Merge pull request #8 from mpatel/wombat\n\n{title}"
    thanks = "Tidy up\n\nCo-authored-by: Mira Patel <mira@acme.example>"
    team.backfill(
        "git", [commit(1, "Bo", "bo@acme.example", merge), commit(2, "Bo", "bo@acme.example", thanks)]
    )
    comment = jira.comment(f"{{quote}}{SAID}{{quote}}\nAgreed.")
    jira.deliver(team, jira.event("comment_created", issue=jira.issue(), comment=comment))


@pytest.mark.parametrize("is_late", [False, True])
def test_it_reaches_forwards_quotes_notices_and_merge_commits(system, team, is_late):
    for source in ("github", "slack", "jira"):
        team.connect(source)
    slack.deliver(team, {"type": "team_join", "user": user("U1", "mp", real_name="Mira Patel")})
    slack.deliver(team, slack.message(SAID))
    body = "The numbat keeps tripping over the loose cables."
    request = github.pull_request(title="Rewire the wombat rack", body=body, user={"login": "mpatel"})
    ok(team.deliver("pull_request", github.event("opened", "mpatel", pull_request=request)))
    team.backfill("git", [commit(3, "Mira Patel", "mira@acme.example")])
    if not is_late:
        repeat_in_every_way(team)
    system.drain()
    receipt = team.erase(actor="U1", confirm=["github:mpatel", "git:Mira Patel <mira@acme.example>"])
    if is_late:
        repeat_in_every_way(team)
    system.drain()

    assert (receipt["complete"], receipt["unreached"]) == (True, [])
    for word in ("quokka", "wombat", "numbat", "patel", *["gnawed"] * (not is_late)):
        assert places_with(system, word) == set(), word
    kept = " ".join(team.contents())
    assert [
        words
        for words in ("Forwarding this.", "I saw that too.", "Tidy up", "Agreed.", "#8")
        if words not in kept
    ] == []


def test_what_others_wrote_is_not_cut_and_a_pasted_passage_is_in_the_receipt(system, team):
    template = "I have read the contributing guide and signed the licence agreement."
    messages = [
        said_by("U2", template),
        said_by("U1", f"{template} {SAID}", 1),
        said_by("U2", f"So: {SAID}", 2),
    ]
    team.backfill("slack", [*messages, said_by("U2", "> Somebody else said this.\nTrue.", 3)])
    system.drain()
    theirs = {each["id"]: each["content"] for each in team.memories() if each["actor"] == "U2"}
    receipt = team.erase(actor="U1")
    assert {each["id"]: each["content"] for each in team.memories()} == theirs
    (unreached,) = receipt["unreached"]
    assert (receipt["complete"], unreached["what"]) == (False, "repeated_words")
    assert [SAID in theirs[each] for each in unreached["memory_ids"]] == [True]


def test_a_title_is_cut_from_headlines_that_came_by_archive(system, team):
    team.connect_github()
    issue = github.issue(title="A quokka is loose")
    ok(team.deliver("issues", github.event("opened", issue=issue)))
    ok(team.deliver("issue_comment", github.event("created", issue=issue, comment=github.comment())))
    moved = system.anonymous.new_workspace()
    ok(moved.send_lines(team.exported()))
    for each in (moved, team):
        each.erase(actor="reporter")
    assert (actors(moved), places_with(system, "quokka")) == (["commenter"], set())


def test_what_a_hold_or_the_quarantine_keeps_is_in_the_receipt(system, team):
    team.connect_github()
    ok(team.deliver("issues", github.event("opened", issue=github.issue())))
    ok(team.deliver("issue_comment", github.event("created", issue=github.issue(), comment=github.comment())))
    held = team.memories()[0]["id"]
    ok(team.patch(f"/v1/memory/{held}", json={"governance": {"legal_hold": True}}))
    system.services.blobs.put(f"{spool.QUARANTINE}/{team.workspace_id}/stray", b"anything")
    receipt = team.erase(actor="reporter")
    assert not receipt["complete"]
    assert {each["what"]: each["memory_ids"] for each in receipt["unreached"]} == {
        "legal_hold": [held],
        "quarantine": [],
    }


@pytest.mark.parametrize("has_time", [True, False])
def test_an_erased_word_goes_from_the_oldest_trace_or_the_receipt_says_not(
    system, team, monkeypatch, has_time
):
    monkeypatch.setattr(tables, "READ_AT_ONCE", 2)
    monkeypatch.setattr(tables, "READING_MS", 60_000 if has_time else -1)
    for query in ("quokka", *"abcd"):
        team.search(query)
        ok(team.post("/v1/history", json={"operation": "SEARCH", "name": f"asked {query}"}))
    receipt = team.erase(memory_ids=[team.remember("A quokka.")["id"]])
    unreached = {each["what"]: each["count"] for each in receipt["unreached"]}
    assert (receipt["complete"], unreached) == (has_time, {} if has_time else {"traces": 3, "reports": 3})
    assert bool(places_with(system, "quokka")) != has_time
