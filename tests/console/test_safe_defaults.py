"""The console says truly what is erased, deleted, pruned and kept out."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.console.conftest import HOSTILE
from tests.support import github, slack
from tests.support.browser import CHROMIUM
from tests.support.client import ME, ok
from tests.support.runtime import settle

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="this machine has no Chromium")

SAID = "The quokka gnawed through the fibre in rack nine."


def looks_right(console):
    """Narrow and wide: accessible, no wider than the screen, and with no markup from a user."""
    for width in (375, 1360):
        console.page.set_viewport_size({"width": width, "height": 860})
        assert console.faults() == []
    assert console.page.locator("main img, main script, a[href^='javascript']").count() == 0


def expected_refusal(console, status):
    console.problems[:] = [each for each in console.problems if f"status of {status}" not in each]


def preview(console, team, label, value):
    page = console.sign_in(team.key, "/audit?tab=erasure")
    page.get_by_label(label).fill(value)
    page.get_by_label("Legal basis").fill("GDPR Art. 17")
    console.click("Preview")
    return page


def erase(console):
    console.click("Erase")
    console.click("Erase")


def heading(console, name):
    return console.page.get_by_role("heading", name=name, exact=True)


def items(console, name):
    return console.page.get_by_role("list", name=name).get_by_role("listitem")


def cannot_erase(console):
    expect(console.page.get_by_role("button", name="Erase", exact=True)).to_have_count(0)


def said_by(user_id, text, second=0):
    return {"channel": "C1", "ts": slack.later(second), "user": user_id, "text": text}


def test_an_erasure_waits_for_a_choice_among_namesakes(team, console):
    users = [{"id": f"U{n}", "name": "sam", "profile": {"display_name": "sam"}} for n in (1, 2, 3)]
    texts = ["First.", f"Second. {HOSTILE}", "Third."]
    team.backfill("slack", [*users, *(said_by(f"U{n}", text, n) for n, text in enumerate(texts, 1))])
    settle(team)
    page = preview(console, team, "A person", "sam")
    console.sees("Nothing can be erased yet.")
    accounts = items(console, "Accounts")
    expect(accounts).to_contain_text(["doubtful"] * 3)
    expect(accounts.first).to_contain_text("It is one of several that the request could mean.")
    cannot_erase(console)
    looks_right(console)

    for choice in ("Confirm slack:U1", "Confirm slack:U2", "Leave out slack:U1"):
        console.click(choice)
    expect(accounts).to_contain_text(["left out", "would be erased", "doubtful"])
    expect(items(console, "Would not be reached")).to_contain_text(["accounts: 1"])
    looks_right(console)
    console.click("Leave out slack:U3")
    expect(accounts).to_contain_text(["left out", "would be erased", "left out"])
    expect(items(console, "Memories that would go").filter(has_text="event in")).to_contain_text(["Second."])
    erase(console)
    expect(heading(console, "Erased")).to_be_visible()
    expect(page.get_by_role("table").get_by_text("complete", exact=True)).to_be_visible()
    assert sorted(each["content"].split("\n\n")[1] for each in team.memories()) == ["First.", "Third."]


def test_confirming_an_account_keeps_the_one_that_was_named(team, console):
    commits = [
        {"id": str(n) * 40, "message": f"Change {n}", "author": {"name": name, "email": "none@none"}}
        for n, name in enumerate(["Di Evans", "Cy Diaz"], 1)
    ]
    team.backfill("git", commits)
    settle(team)
    preview(console, team, "A person", "Cy Diaz")
    accounts = items(console, "Accounts")
    expect(accounts).to_contain_text(["would be erased", "doubtful"])
    accounts.last.get_by_role("button", name="Confirm").click()
    expect(accounts).to_contain_text(["would be erased"] * 2)
    erase(console)
    expect(heading(console, "Erased")).to_be_visible()
    assert team.memories() == []


def test_a_partial_erasure_is_sent_once_and_says_what_is_left(team, console):
    team.backfill("slack", [said_by("U1", SAID), said_by("U2", f"So: {SAID}", 2)])
    settle(team)
    page = preview(console, team, "A person", "U1")
    erase(console)
    expect(heading(console, "Partly erased")).to_be_visible()
    expect(page.get_by_role("table")).to_contain_text("incomplete")
    left = items(console, "Not reached")
    expect(left).to_contain_text(["Erase those by id."])
    assert len(team.every("/v1/erasures")) == 1
    looks_right(console)
    left.get_by_role("link").click()
    console.sees(f"So: {SAID}")


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_a_large_erasure_goes_on_until_it_is_done_or_says_how_far_it_got(team, console, is_cut_off):
    for start in range(0, 1100, 100):
        team.remember_many([{"content": f"n{start + n}", "user_id": "u1"} for n in range(100)])
    page = preview(console, team, "A user's id", "u1")
    console.sees("There is more, and all of it would go.")
    console.sees("The first 100 memories")
    if is_cut_off:
        page.route(
            "**/v1/erase", lambda route: route.abort() if team.every("/v1/erasures") else route.continue_()
        )
    erase(console)
    expect(heading(console, "Partly erased" if is_cut_off else "Erased")).to_be_visible(timeout=60_000)
    expect(page.get_by_role("definition").first).to_have_text("1,000" if is_cut_off else "1,100")
    console.sees("The server cannot be reached." if is_cut_off else "It took 2 calls.")
    assert len(team.memories()) == (100 if is_cut_off else 0)
    console.problems[:] = [each for each in console.problems if "ERR_FAILED" not in each]


@pytest.mark.parametrize(
    ("label", "value", "said"),
    [("A person", "@mira", "Close names: mira."), ("A user's id", "nobody", "There is nothing to erase.")],
)
def test_nothing_is_erased_when_nothing_matched(team, console, label, value, said):
    team.remember("Prefers tabs.", actor="mira")
    preview(console, team, label, value)
    console.sees(said)
    cannot_erase(console)
    expected_refusal(console, 404)


def test_a_preview_that_is_out_of_date_erases_nothing(team, console):
    team.remember("Prefers tabs.", user_id="u1")
    page = preview(console, team, "A user's id", "u1")
    going = items(console, "Memories that would go")
    expect(going).to_have_count(1)
    team.remember("Lives in Leeds.", user_id="u1")
    erase(console)
    console.sees("What would go has changed since the preview")
    assert team.every("/v1/erasures") == []
    console.click("Try again")
    expect(going).to_have_count(2)
    page.get_by_label("A user's id").fill("u2")
    cannot_erase(console)


def test_a_namespace_says_all_that_it_holds_and_its_deletion_can_be_undone(team, console):
    team.save("a.md", "# Plan\n\nShip it.", namespace="shop")
    team.state("billing", "assignee", "Asha", namespace="shop")
    team.new_key(role="proposer").remember("Perhaps.", namespace="shop")
    settle(team)
    before = ok(team.get("/v1/namespaces/shop"))
    page = console.sign_in(team.key, "/settings?tab=namespaces")
    console.click("Delete")
    console.sees(f"goes with it: 1 document, 1 draft and {before['knowledge']} knowledge record")
    looks_right(console)
    with page.expect_response("**/v1/namespaces/shop?*") as reply:
        console.click("Delete")
    deleted = reply.value.json()["deleted"]
    console.sees(f"Deleted shop, with 1 document and {deleted} records in all.")
    expect(page.get_by_role("table")).not_to_contain_text("shop")
    looks_right(console)
    console.click("Undo")
    console.sees(f"Restored shop, with {deleted} records.")
    expect(page.get_by_role("table")).to_contain_text("shop")
    assert ok(team.get("/v1/namespaces/shop")) == before


def test_a_writer_deletes_only_an_empty_namespace_and_has_no_undo(team, console):
    team.state("billing", "assignee", "Asha", namespace="facts")
    ok(team.post("/v1/namespaces", json={"name": "empty"}), 201)
    page = console.sign_in(team.new_key().key, "/settings?tab=namespaces")
    expect(page.get_by_role("button", name="Delete")).to_have_count(1)
    console.click("Delete")
    console.click("Delete")
    console.sees("Deleted empty.")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)


def test_an_integration_says_what_it_withholds_and_what_waits(team, console):
    team.connect("slack", exclude=["hr-*", HOSTILE[:100]])
    team.connect("jira")
    slack.deliver(team, slack.message())
    slack.deliver(team, slack.message(channel="C2", channel_type="group"))
    settle(team)
    page = console.sign_in(team.key, "/integrations")
    for text in (
        "1 of those accepted, as private or filtered out",
        "1 delivery",
        "Run `memoryops import slack` on an export",
        "Leaves out private channels",
        "level is EMPTY",
    ):
        console.sees(text)
    looks_right(console)

    console.click("Connect Linear")
    page.get_by_label("Signing secret").fill("shh")
    expect(page.get_by_label("Also take private teams")).not_to_be_checked()
    page.get_by_label("Also take private teams").check()
    looks_right(console)
    console.click("Connect")
    console.sees("Takes private teams")
    assert [each["source"] for each in team.every(f"{ME}/integrations") if each["private"]] == ["linear"]


def test_pruning_is_turned_on_only_by_choice_and_its_purge_is_previewed(team, console):
    def saved_by(button):
        with page.expect_response("**/config") as saved:
            console.click(button)
        console.settled()
        return saved.value.request.post_data_json

    memory = team.remember(f"Fading. {HOSTILE}", importance_score=0.3)["id"]
    page = console.sign_in(team.key, "/lifecycle")
    console.sees("With pruning off, a faded memory only ranks lower.")
    looks_right(console)
    page.get_by_label("Prune below").fill("0.4")
    console.click("Preview")
    assert saved_by("Save these") == {"pruning_threshold": 0.4}
    console.go("/settings")
    page.get_by_label("Half-life, in days").fill("20")
    assert saved_by("Save changes") == {"decay_half_life_days": 20}
    looks_right(console)
    page.get_by_label("Purge pruned memories too").check()
    assert saved_by("Save changes") == {"purge_pruned": True}
    team.configure(purge_pruned=False)
    console.sign_in(team.key, f"/memory/{memory}")
    console.sees("Pruning is off, so it only ranks lower.")

    console.go(f"/lifecycle?at={(datetime.now(UTC) + timedelta(days=365)).date()}")
    page.get_by_role("combobox", name="Pruning").select_option("on")
    fading = page.get_by_role("cell", name="Fading.")
    expect(fading).to_have_count(1)
    page.get_by_label("Purge what is pruned").select_option("on")
    console.sees("To be purged, which cannot be undone")
    expect(fading).to_have_count(2)
    looks_right(console)
    assert not ok(team.get(ME))["config"]["pruning_enabled"]
    assert saved_by("Save these") == {"pruning_enabled": True, "purge_pruned": True}


def test_what_its_source_deleted_has_no_words_and_no_restore(team, console):
    team.connect_github()
    for action in ("created", "deleted"):
        ok(
            team.deliver(
                "issue_comment", github.event(action, issue=github.issue(), comment=github.comment())
            )
        )
        settle(team)
    ok(team.delete(f"/v1/memory/{team.remember('A slip.')['id']}"))
    rows = console.sign_in(team.key, "/lifecycle?tab=deleted").get_by_role("row")
    for text, buttons in (("(deleted at its source)", []), ("A slip.", ["Restore"])):
        expect(rows.filter(has_text=text)).to_be_visible()
        expect(rows.filter(has_text=text).get_by_role("button")).to_have_text(buttons)


def test_an_export_that_an_erasure_overtakes_saves_no_file(team, console):
    first, *_ = team.remember_many(["One.", "Two.", "Three."])

    def in_small_pages(route):
        if "after=" in route.request.url:
            team.erase(memory_ids=[first])
        route.continue_(url=route.request.url.replace("limit=2000", "limit=2"))

    page, downloads = console.sign_in(team.key, "/settings?tab=export"), []
    page.on("download", lambda download: downloads.append(download))
    page.route("**/export?*", in_small_pages)
    console.click("Download")
    console.sees("No file was saved. Something was erased since this export began.")
    looks_right(console)
    assert downloads == []
    expected_refusal(console, 409)
