"""A source and a ranking signal that are defined here alone work everywhere, with no other edit."""

import hmac
import json
from unittest.mock import patch

import pytest

from memoryops.retrieval import signals
from memoryops.sources import SOURCES, with_webhooks
from memoryops.sources.effects import Account, Activity, Place
from memoryops.sources.source import Fields, Guide, Signature, Source, Webhook
from tests.support.client import WEBHOOK_SECRET, ok, refused
from tests.support.traces import places_with


def send_sample(team, source, text):
    sample = ok(team.post(f"/v1/sources/{source}/sample", json={"text": text}))
    digest = hmac.digest(
        WEBHOOK_SECRET.encode(), (sample["signed_preamble"] + sample["body"]).encode(), "sha256"
    )
    signature = {sample["signature_header"]: sample["signature_prefix"] + digest.hex()}
    return team.send_webhook(source, sample["body"], sample["headers"] | signature)


def test_a_toy_source_is_ingested_filtered_ranked_and_erased(system, team, monkeypatch):
    def read(sticky, _names):
        who = sticky["scribbler"]
        yield Activity(
            type="sticky.posted",
            weight="message",
            record=sticky["ref"].text,
            headline=f"{who['name'].text} posted on {sticky['wall'].text}",
            text=sticky["scrawl"].text,
            actor=who["name"].text,
            account=who["badge"].text,
            thread=f"corkboard:{sticky['wall'].text}",
            occurred_at=None,
        )
        yield Account(who["badge"].text, [who["name"].text])

    def sticky(ref, scrawl, wall="kitchen", name="Ines", **more):
        return {
            "ref": ref,
            "wall": wall,
            "scrawl": scrawl,
            "scribbler": {"badge": f"b-{name}", "name": name},
            **more,
        }

    corkboard = Source(
        name="corkboard",
        read_record=read,
        webhook=Webhook(
            Signature("x-pin"),
            interpret=lambda _type, payload, names: read(payload, names),
            guide=Guide(title="Corkboard", gives="Sticky notes", places="walls", steps=["Pin the address."]),
            sample=lambda text, _now: (sticky("sample", text), {}),
        ),
        authority=0.25,
        locate=lambda note, _: [
            Place(names=[note["wall"].text], access="private" if note["locked"] else "open")
        ],
        fields=Fields(anchors=("ref",), ids=("badge",)).plus(prose=["scrawl"], authors=["scribbler"]),
    )
    monkeypatch.setitem(SOURCES, "corkboard", corkboard)

    def deliver(note, secret=WEBHOOK_SECRET):
        body = json.dumps(note).encode()
        return team.send_webhook(
            "corkboard", body, {"x-pin": hmac.digest(secret.encode(), body, "sha256").hex()}
        )

    assert ok(team.get("/v1/sources"))["items"][-1]["title"] == "Corkboard"
    team.connect("corkboard", exclude=["hr-*"])
    refused(deliver(sticky("0", "Forged."), secret="wrong"), 401, "unauthorized")
    secret = sticky("1", "The spare key is under the axolotl.", name="Ozias")
    ok(deliver(secret), 202)
    ok(deliver(sticky("2", "Thanks, found the key.", answers=secret)), 202)
    ok(deliver(sticky("3", "The wombat gets a raise.", wall="hr-pay")), 202)
    ok(deliver(sticky("4", "The wombat is leaving.", locked=True)), 202)
    ok(send_sample(team, "corkboard", "Water the plants."), 202)
    team.backfill("corkboard", [sticky("5", "Lunch is at noon.")])
    system.drain()
    assert (len(team.memories()), bool(places_with(system, "wombat"))) == (4, False)

    best = team.retrieve("where is the spare key?", filters={"sources": ["corkboard"]})["memories"][0]
    assert (best["actor"], best["score_breakdown"]["source_authority"]) == ("Ozias", 0.25)

    receipt = team.erase(actor="corkboard:b-Ozias")
    system.drain()
    assert (receipt["complete"], receipt["counts"]["raw_events_redacted"]) == (True, 1)
    ok(deliver(sticky("6", "Again, thanks.", answers=secret)), 202)
    assert [word for word in ("axolotl", "Ozias") if places_with(system, word)] == []
    assert len(team.memories()) == 4


@pytest.mark.parametrize("source", with_webhooks())
def test_each_sources_sample_becomes_a_memory(team, source):
    team.connect(source)
    assert send_sample(team, source, "Checkout times out").is_success
    assert ["Checkout times out" in memory["content"] for memory in team.memories()] == [True]


def test_a_toy_signal_shows_in_scores_traces_and_reasons(system, team):
    team.remember("The pool is full.", actor="Ines")
    team.remember("The pool is full.", actor="OZIAS", importance_score=0.1)
    before = {hit["actor"]: hit["score"] for hit in team.retrieve("pool")["memories"]}
    assert list(before) == ["Ines", "OZIAS"]

    with patch.dict(signals.SIGNALS):

        @signals.signal("boost", 0.5, signals.says("its author shouts"))
        def shouting(contest):
            return (float(each.actor.isupper()) for each in contest.candidates)

        reply = team.retrieve("pool")

    loud, quiet = reply["memories"]
    assert (loud["actor"], loud["score_breakdown"]["shouting"], quiet["score_breakdown"]["shouting"]) == (
        "OZIAS",
        1,
        0,
    )
    assert (loud["score"] > before["OZIAS"], quiet["score"]) == (True, pytest.approx(before["Ines"]))
    assert ["its author shouts" in each["why_retrieved"] for each in (loud, quiet)] == [True, False]
    trace = ok(team.get(f"/v1/retrieve/trace/{reply['query_id']}"))
    assert [each["score_breakdown"] for each in trace["candidates"]] == [
        loud["score_breakdown"],
        quiet["score_breakdown"],
    ]
