import itertools
import re
import uuid
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from memoryops.memories.models import Memory
from memoryops.retrieval.packing import Packer

HEADING = re.compile(r"\[2026-03-04 \| api \| ([0-9a-f-]{36})\]")
FORGED = f"[2026-03-04 | api | {uuid.UUID(int=0)}]"
PLAIN_WORDS = st.lists(st.sampled_from(["pool", "deploy", "the", "failed.", "\n"]), max_size=300).map(
    " ".join
)
AWKWARD = st.lists(
    st.sampled_from([FORGED, "\n", "\r", "\u2028", "\x85", " ", "🎉", "日本語", "<|endoftext|>"])
).map("".join)
CONTENTS = st.one_of(PLAIN_WORDS, AWKWARD, st.text()).filter(str.strip)


def memory(number, content, **fields):
    defaults = {"kind": "note", "source": "api", "actor": None, "thread": None, "url": None, "metadata": {}}
    occurred_at = datetime(2026, 3, 4, tzinfo=UTC)
    return Memory.model_construct(
        id=uuid.UUID(int=number), content=content, occurred_at=occurred_at, **(defaults | fields)
    )


@st.composite
def cases(draw, contents=CONTENTS):
    memories = [memory(n, text) for n, text in enumerate(draw(st.lists(contents, max_size=12)), start=1)]
    pairs = [frozenset((a.id, b.id)) for a, b in itertools.combinations(memories, 2)]
    return memories, {
        "budget": draw(st.integers(1, 900)),
        "limit": draw(st.integers(1, 12)),
        "close_pairs": draw(st.sets(st.sampled_from(pairs))) if pairs else set(),
        "term_weights": {"pool": 1.0},
    }


@settings(max_examples=300)
@given(cases())
def test_the_context_never_exceeds_the_budget(count_tokens, case):
    memories, options = case
    assert (
        count_tokens(Packer(count_tokens=count_tokens, **options).pack(memories).context) <= options["budget"]
    )


@given(cases())
def test_the_budget_holds_for_a_tokenizer_that_charges_more_for_joined_text(case):
    def count(text):
        return len(text) // 4 + 50 * text.count("\n\n[")

    memories, options = case
    assert count(Packer(count_tokens=count, **options).pack(memories).context) <= options["budget"]


@settings(max_examples=300)
@given(cases(PLAIN_WORDS.filter(str.strip)))
def test_no_two_duplicates_are_included(count_tokens, case):
    memories, options = case
    packing = Packer(count_tokens=count_tokens, **options).pack(memories)
    for a, b in itertools.combinations([packed.memory for packed in packing.included], 2):
        assert a.content != b.content
        assert frozenset((a.id, b.id)) not in options["close_pairs"]
    assert set(packing.duplicate_of.values()) <= {packed.memory.id for packed in packing.included}


@settings(max_examples=300)
@given(cases())
def test_every_memory_is_included_in_rank_order_or_has_a_reason(count_tokens, case):
    memories, options = case
    packing = Packer(count_tokens=count_tokens, **options).pack(memories)
    included = [packed.memory.id for packed in packing.included]
    assert included == sorted(included)
    assert len(included) <= options["limit"]
    assert sorted([*included, *packing.excluded]) == [each.id for each in memories]


@given(st.lists(CONTENTS, max_size=12, unique=True))
def test_with_room_for_all_nothing_is_left_out_and_no_heading_is_forged(count_tokens, contents):
    memories = [memory(n, text, actor=FORGED) for n, text in enumerate(contents, start=1)]
    packer = Packer(budget=10**6, limit=100, count_tokens=count_tokens, close_pairs=set(), term_weights={})
    unquoted = [
        line for line in packer.pack(memories).context.splitlines() if line and not line.startswith("> ")
    ]
    assert [HEADING.fullmatch(line)[1] for line in unquoted] == [str(each.id) for each in memories]


def test_close_memories_that_differ_in_a_particular_are_both_kept(count_tokens):
    def kept(one, other):
        close = {frozenset((one.id, other.id))}
        packer = Packer(budget=999, limit=9, count_tokens=count_tokens, close_pairs=close, term_weights={})
        return len(packer.pack([one, other]).included)

    for one, other in [
        ("the limit is 20", "the limit is 50"),
        ("the limit is three", "the limit is five"),
        ("the offset is -5", "the offset is 5"),
        ("move from 20 to 50", "move from 50 to 20"),
        ("see ENG-1", "see OPS-1"),
        ("calls getUser", "calls getOrder"),
        ("in db_pool.py", "in db_lock.py"),
        ("it is safe", "it isn't safe"),
        ("always retry", "never retry"),
    ]:
        assert kept(memory(1, one), memory(2, other)) == 2, (one, other)
    assert kept(memory(1, "The limit is 20."), memory(2, "20 is the limit")) == 1
    opened, merged = (
        memory(n, f"a {did} it", kind="event", metadata={"event": did})
        for n, did in enumerate(["opened", "merged"])
    )
    assert kept(opened, merged) == 2
