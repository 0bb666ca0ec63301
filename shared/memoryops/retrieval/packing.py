"""Packs ranked memories into a context, free of I/O.

Three rules hold: the context never exceeds the budget, it holds no two duplicates, and every memory
offered is either in it or has a reason why not.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from memoryops.memories.models import Memory
from memoryops.memories.wording import say_the_same
from memoryops.platform.models.tokens import TokenCounter
from memoryops.retrieval.excerpts import best_offset, window
from memoryops.retrieval.models import Exclusion

_SEPARATOR = "\n\n"
_MIN_EXCERPT_CHARACTERS = 80


@dataclass(frozen=True)
class Packed:
    memory: Memory
    text: str
    """Its content, or the part of it that fits."""
    block: str


@dataclass
class Packing:
    included: list[Packed] = field(default_factory=list)
    excluded: dict[UUID, Exclusion] = field(default_factory=dict)
    duplicate_of: dict[UUID, UUID] = field(default_factory=dict)

    @property
    def context(self) -> str:
        """Threads in the order of their best hit, and each in the order in which it happened."""
        threads: dict[object, list[Packed]] = {}
        for packed in self.included:
            memory = packed.memory
            # What holds now is not buried in the history that led to it.
            threads.setdefault((memory.kind != "fact" and memory.thread) or memory.id, []).append(packed)
        in_order = (
            sorted(thread, key=lambda each: (each.memory.occurred_at, each.memory.id))
            for thread in threads.values()
        )
        return _SEPARATOR.join(each.block for thread in in_order for each in thread)


@dataclass(frozen=True, kw_only=True)
class Packer:
    budget: int
    limit: int
    count_tokens: TokenCounter
    close_pairs: Collection[frozenset[UUID]]
    """Pairs whose cosine reaches the workspace's threshold."""
    term_weights: Mapping[str, float]
    remarks: Mapping[UUID, Sequence[str]] = field(default_factory=dict)
    """They stay with a memory, however it is cut."""

    def pack(self, ranked: Sequence[Memory]) -> Packing:
        packing, used = Packing(), 0
        for memory in ranked:
            if len(packing.included) == self.limit:
                packing.excluded[memory.id] = "limit"
            elif twin := next((kept for kept in packing.included if self._covers(kept.memory, memory)), None):
                packing.excluded[memory.id] = "duplicate"
                packing.duplicate_of[memory.id] = twin.memory.id
            elif (text := self._fit(memory, self.budget - used, is_first=not packing.included)) is None:
                packing.excluded[memory.id] = "token_budget"
            else:
                packing.included.append(Packed(memory, text, self._block(memory, text)))
                used += self.count_tokens(packing.included[-1].block) + len(_SEPARATOR)
        # Blocks were counted apart, and a tokenizer may count them differently when joined.
        while packing.included and self.count_tokens(packing.context) > self.budget:
            packing.excluded[packing.included.pop().memory.id] = "token_budget"
        return packing

    def _fit(self, memory: Memory, room: int, *, is_first: bool) -> str | None:
        content = memory.content
        if self.count_tokens(self._block(memory, content)) <= room:
            return content
        if self.count_tokens(self._block(memory, content[:1])) >= room:
            return None
        # An excerpt leaves half of the room to the hits below it, unless nothing would fit at all.
        offset = best_offset(content, self.term_weights)
        for allowed in [room // 2, room] if is_first else [room // 2]:
            length = min(len(content), allowed * 6)
            while length >= _MIN_EXCERPT_CHARACTERS:
                text = window(content, offset, length)
                if self.count_tokens(self._block(memory, text)) <= allowed:
                    return text
                length = length * 4 // 5
        return None

    def _block(self, memory: Memory, text: str) -> str:
        return "\n".join(
            [_quotation(memory, text), *(f"({remark})" for remark in self.remarks.get(memory.id, ()))]
        )

    def _covers(self, kept: Memory, other: Memory) -> bool:
        """Whether the kept one says all that the other does, with who said it and any doubt about it."""
        if other.actor not in (None, kept.actor):
            return False
        if self.remarks.get(other.id) and not self.remarks.get(kept.id):
            return False
        is_close = frozenset((kept.id, other.id)) in self.close_pairs
        return kept.content == other.content or (is_close and say_the_same(kept.content, other.content))


def _quotation(memory: Memory, text: str) -> str:
    """Every line that is not ours is quoted, so that none can pose as a heading."""
    if memory.actor and not text.startswith(memory.actor):
        text = f"{memory.actor}: {text}"
    if memory.url and memory.url not in text:
        text = f"{text}\n{memory.url}"
    heading = f"[{memory.occurred_at.date().isoformat()} | {memory.source} | {memory.id}]"
    return "\n".join([heading, *(f"> {line}" for line in text.splitlines() if line.strip())])
