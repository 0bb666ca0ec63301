import pytest

from tests.support import github
from tests.support.client import ME, invalid, ok, refused

PAYROLL = {"purposes": ["payroll"]}


def test_a_write_outranks_its_integration_which_outranks_its_namespace(system, team):
    defaults = {"purposes": ["support"], "jurisdiction": "EU", "retain_days": 10}
    ok(team.patch("/v1/namespaces/default", json={"governance": defaults}))
    team.connect_github(governance={"purposes": ["engineering"], "data_class": "Internal"})
    ok(team.deliver("issues", github.event("opened", issue=github.issue())))
    system.drain()

    built = ok(team.post("/v1/governance/build", json={"source": "github"}))["governance"]
    wanted = {"purposes": ["engineering"], "jurisdiction": "EU", "data_class": "internal"}
    for block in (built, *(each["governance"] for each in team.memories(kinds="event,fact"))):
        assert block.items() >= wanted.items()
        assert block["retain_until"] > system.now.isoformat()
    own = team.remember("Mine.", governance={"jurisdiction": "US"})["governance"]
    assert (own["purposes"], own["jurisdiction"]) == (["support"], "US")


def test_defaults_can_be_given_to_what_has_none(team):
    team.remember("Older.")
    ok(team.patch("/v1/namespaces/default", json={"governance": PAYROLL, "apply_to_ungoverned": True}))
    assert (team.found("older"), team.found("older", purpose="payroll")) == ([], ["Older."])


def test_no_read_of_a_reader_shows_a_record_of_another_purpose(system, team):
    ok(team.patch("/v1/namespaces/default", json={"governance": PAYROLL}))
    secret = team.remember("The quokka earns 90.", tags=["quokka"])
    team.save("pay.md", "The quokka earns 90.")
    team.state("quokka", "earns", "90", derived_from=[secret["id"]])
    ok(team.post("/v1/entities", json={"name": "quokka"}))
    ok(team.post("/v1/cognitive", json={"type": "belief", "content": "The quokka is rich."}))
    ual = team.wrap(secret["id"])["ual"]
    plain = team.remember("The wombat earns 90.", governance={"purposes": []})["id"]
    ok(team.act(plain, "links", target_id=secret["id"]))
    system.drain()
    reader = team.new_key(role="reader")
    paths = [
        *("memory", "tags", "facts", "entities", "cognitive", "graph", "documents/pay.md", f"assets/{ual}"),
        *(f"memory/{secret['id']}{part}" for part in ("", "/history", "/provenance")),
        f"memory/{plain}/similar",
    ]
    for path in paths:
        assert "quokka" in reader.get(f"/v1/{path}", params={"purpose": "payroll"}).text, path
        assert "quokka" not in reader.get(f"/v1/{path}").text, path
    assert secret["id"] not in reader.get(f"/v1/memory/{plain}/links").text
    for mode in ("hybrid", "keyword", "vector"):
        assert "quokka" not in str(reader.retrieve("who earns 90?", mode=mode, include_trace=True))


def test_what_is_made_from_records_has_the_strictest_of_their_governance(team):
    blocks = [
        {"purposes": ["a", "b"], "data_class": "public"},
        {"purposes": ["b"], "data_class": "phi"},
        PAYROLL,
    ]
    ids = team.remember_many([{"content": "Said.", "governance": block} for block in blocks])
    clash = team.post("/v1/memory/merge", json={"source_ids": ids, "content": "All."})
    assert "governance.purposes" in refused(clash, 409, "conflict")
    merged = ok(team.post("/v1/memory/merge", json={"source_ids": ids[:2], "content": "Both."}))
    assert merged["governance"].items() >= {"purposes": ["b"], "data_class": "phi"}.items()


def test_only_an_admin_sets_or_lifts_a_hold_and_it_outlasts_deletion(system, team):
    writer, hold = team.new_key(), {"governance": {"legal_hold": True}}
    refused(writer.post("/v1/memory", json={"content": "Held."} | hold), 403, "forbidden")
    path = f"/v1/memory/{team.remember('Held.', **hold)['id']}"
    for lifted in (None, {"legal_hold": False}):
        refused(writer.patch(path, json={"governance": lifted}), 403, "forbidden")
    ok(writer.delete(path))
    system.advance(days=40)
    team.run("decay")
    system.drain()
    assert team.contents(deleted=True) == {"Held."}
    assert "legal hold" in refused(team.delete(ME, params={"name": "team"}), 409, "conflict")


@pytest.mark.parametrize("block", [{"purposes": "a"}, {"retain_until": "soon"}, {"hold": True}])
def test_a_bad_block_is_refused(team, block):
    assert invalid(team.post("/v1/memory", json={"content": "x", "governance": block})).startswith(
        "governance"
    )


def test_an_asset_goes_from_unverified_to_verified_to_anchored(system, team):
    memory = team.remember("Release 4 is approved.")
    assert memory["ual"] is None
    asset = team.wrap(memory["id"])
    path = f"/v1/assets/{asset['ual']}"
    assert (asset["verification_status"], team.wrap(memory["id"])) == ("unverified", asset)
    refused(team.post(f"{path}/anchors"), 409, "conflict")
    assert ok(team.post(f"{path}/status"))["verification_status"] == "verified"

    local = ok(team.post(f"{path}/anchors"), 201)
    assert asset["content_hash"] in (system.services.settings.data_dir / local["location"]).read_text()
    bundle = ok(team.post(f"{path}/anchors", json={"target": "audit_bundle"}))["proof"]["statement"]
    assert bundle["entries"][0]["action"] == "memory.create"
    assert "AWS" in invalid(team.post(f"{path}/anchors", json={"target": "s3"}))
    assert [each["target"] for each in team.new_key(role="reader").every(f"{path}/anchors")] == ["local"]
    hit = team.search("release")["results"][0]["memory"]
    assert (hit["content_hash"], hit["verification_status"]) == (asset["content_hash"], "anchored")


def test_an_edit_needs_a_new_version_of_the_asset_and_the_old_one_stays(team):
    memory = team.remember("Release 4 is approved.")["id"]
    path = f"/v1/assets/{team.anchor(memory)['proof']['statement']['ual']}"
    assert ok(team.patch(f"/v1/memory/{memory}", json={"content": "It is not."}))["ual"] is None
    assert team.wrap(memory).items() >= {"asset_version": 2, "verification_status": "unverified"}.items()
    first = ok(team.get(path, params={"version": 1}))
    assert (first["content"], first["is_intact"], first["is_current"]) == (
        "Release 4 is approved.",
        True,
        False,
    )


def test_an_asset_whose_record_was_tampered_with_says_so(system, team):
    path = f"/v1/assets/{team.wrap(team.remember('Pay 10.')['id'])['ual']}/status"
    system.sql("UPDATE memories SET content = 'Pay 1000.'")
    assert not ok(team.get(path))["is_intact"]
    refused(team.post(path), 409, "conflict")


def test_tightening_a_memory_tightens_what_was_made_from_it_and_its_traces(team):
    source = team.remember("Maria has diabetes.")["id"]
    fact = team.state("Maria", "has", "diabetes", derived_from=[source])
    ok(
        team.post(
            "/v1/cognitive", json={"type": "belief", "content": "Maria is ill.", "derived_from": [fact["id"]]}
        )
    )
    trace = f"/v1/retrieve/trace/{team.retrieve('Maria')['query_id']}"
    ok(team.patch(f"/v1/memory/{source}", json={"governance": {"purposes": ["care"]}}))
    reader = team.new_key(role="reader")
    for stated, count in (({}, 0), ({"purpose": "care"}, 3)):
        assert (
            len(reader.found("Maria", **stated))
            == len(ok(reader.get(trace, params=stated))["candidates"])
            == count
        )


def test_an_empty_document_has_its_namespaces_governance(team):
    ok(team.patch("/v1/namespaces/default", json={"governance": PAYROLL}))
    team.save("dismissals.md", "")
    reader = team.new_key(role="reader")
    assert [len(reader.every("/v1/documents", **stated)) for stated in ({}, {"purpose": "payroll"})] == [0, 1]
