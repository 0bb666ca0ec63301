"""Packs ranked memories into a context, free of I/O.

Three rules hold: the context never exceeds the budget, it holds no two duplicates, and until the limit
is reached, every memory offered is either in it or has a reason why not.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from memoryops.memories.models import Memory
from memoryops.memories.wording import long_words, say_the_same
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
    tokens: int


@dataclass
class Packing:
    included: list[Packed] = field(default_factory=list)
    excluded: dict[UUID, Exclusion] = field(default_factory=dict)
    duplicate_of: dict[UUID, UUID] = field(default_factory=dict)
    tokens: int = 0
    """Of the context."""

    @property
    def context(self) -> str:
        """Threads in the order of their best hit, and each in the order in which it happened."""
        threads: dict[object, list[Packed]] = {}
        for packed in self.included:
            memory = packed.memory
            # What holds now is not buried in the history that led to it.
            threads.setdefault((memory.traits.joins_its_thread and memory.thread) or memory.id, []).append(
                packed
            )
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
    term_weights: Mapping[str, float]
    drops_rewordings: bool = True
    """If false, only identical texts are duplicates."""
    remarks: Callable[[Memory], Sequence[str]] = lambda _: ()
    """They stay with a memory, however it is cut."""

    def pack(self, ranked: Iterable[Memory]) -> Packing:
        packing, used = Packing(), 0
        look_alikes = defaultdict[object, list[Memory]](list)
        for memory in ranked:
            alike = look_alikes[long_words(memory.content)]
            if twin := next((kept for kept in alike if self._covers(kept, memory)), None):
                packing.excluded[memory.id] = "duplicate"
                packing.duplicate_of[memory.id] = twin.id
            elif (packed := self._fit(memory, self.budget - used, is_first=not packing.included)) is None:
                packing.excluded[memory.id] = "token_budget"
            else:
                packing.included.append(packed)
                alike.append(memory)
                used += packed.tokens + len(_SEPARATOR)
            if len(packing.included) == self.limit:
                break
        # Blocks were counted apart, and a tokenizer may count them differently when joined.
        packing.tokens = self.count_tokens(packing.context)
        while packing.included and packing.tokens > self.budget:
            packing.excluded[packing.included.pop().memory.id] = "token_budget"
            packing.tokens = self.count_tokens(packing.context)
        return packing

    def _fit(self, memory: Memory, room: int, *, is_first: bool) -> Packed | None:
        content = memory.content
        if (whole := self._packed(memory, content)).tokens <= room:
            return whole
        if self._packed(memory, content[:1]).tokens >= room:
            return None
        # An excerpt leaves half of the room to the hits below it, unless nothing would fit at all.
        offset = best_offset(content, self.term_weights)
        for allowed in [room // 2, room] if is_first else [room // 2]:
            length = min(len(content), allowed * 6)
            while length >= _MIN_EXCERPT_CHARACTERS:
                if (part := self._packed(memory, window(content, offset, length))).tokens <= allowed:
                    return part
                length = length * 4 // 5
        return None

    def _packed(self, memory: Memory, text: str) -> Packed:
        block = "\n".join([_quotation(memory, text), *(f"({remark})" for remark in self.remarks(memory))])
        return Packed(memory, text, block, self.count_tokens(block))

    def _covers(self, kept: Memory, other: Memory) -> bool:
        """Whether the kept one says all that the other does, with who said it and any doubt about it."""
        if other.actor not in (None, kept.actor) or other.traits.is_knowledge != kept.traits.is_knowledge:
            return False
        if not set(self.remarks(other)) <= set(self.remarks(kept)):
            return False
        return kept.content == other.content or (
            self.drops_rewordings and say_the_same(kept.content, other.content)
        )


def _quotation(memory: Memory, text: str) -> str:
    """Every line that is not ours is quoted, so that none can pose as a heading."""
    if memory.actor and not text.startswith(memory.actor):
        text = f"{memory.actor}: {text}"
    if memory.url and memory.url not in text:
        text = f"{text}\n{memory.url}"
    heading = f"[{memory.occurred_at.date().isoformat()} | {memory.source} | {memory.id}]"
    return "\n".join([heading, *(f"> {line}" for line in text.splitlines() if line.strip())])
