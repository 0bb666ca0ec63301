"""Word-level matching: each word of a query finds the word of a memory that is closest to it in meaning."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from memoryops.platform.models.embedder import Passage, Vector
from memoryops.search.analyser import STOP_WORDS, analyse

# For a whole memory: 52 words of the default model. It also bounds what a search must read.
MEMORY_BYTES = 2500
# A longer query is a pasted text. Some word of any memory is then close to most of its own.
_MOST_ASKED = 16
# A longer word is an identifier. One of its many tokens cannot stand for it, and keywords find it better.
_LONGEST_WORD = 18
# About how well one word agrees with itself in another sentence.
_SAME_WORD = 0.65


def words_of(passages: Sequence[Vector]) -> dict[str, bytes] | None:
    """None if the model gives none, and empty if it could read none of the passages."""
    read = [each.words for each in passages if isinstance(each, Passage)]
    return {word: signs for words in read for word, signs in words.items()} if read else None


def to_store(passages: Sequence[Vector]) -> list[bytes | None]:
    """Each passage's `words`: None if the model gives none, and empty if it could not read the passage."""
    stored: list[bytes | None] = []
    room = MEMORY_BYTES
    for left, passage in zip(range(len(passages), 0, -1), passages, strict=True):
        kept = _kept(passage.words, room // left) if isinstance(passage, Passage) else None
        stored.append(kept)
        room -= len(kept or b"")
    return stored


def _kept(words: Mapping[str, bytes], room: int) -> bytes:
    """The longest words tend to be the rarest. One is always kept, to show that the passage was read."""
    signs = [words[word] for word in sorted(_telling(words), key=len, reverse=True)]
    return b"".join(signs[: max(room // len(signs[0]), 1)]) if signs else b""


def _telling(words: Collection[str]) -> Collection[str]:
    return [word for word in words if len(word) > 1 and word not in STOP_WORDS] or words


@dataclass(frozen=True)
class WordQuery:
    signs: Sequence[bytes]
    terms: Sequence[Collection[str]]
    """Each word as the keyword index knows it."""

    @classmethod
    def of(cls, words: Mapping[str, bytes], topic: str) -> Self | None:
        """The words of the query's topic. None if it is not to be matched word by word."""
        telling = _telling(words)
        if len(telling) > _MOST_ASKED or any(len(word) > _LONGEST_WORD for word in telling):
            return None
        in_topic = analyse(topic)
        asked = {word: terms for word in telling if (terms := analyse(word).keys() & in_topic.keys())}
        return cls([words[word] for word in asked], list(asked.values())) if asked else None

    def matches(
        self,
        memories: Mapping[UUID, bytes],
        rarity: Mapping[str, float],
        held: Mapping[UUID, Collection[str]],
    ) -> dict[UUID, list[float]]:
        """For each memory, what each word earns: its best match, times its share of the query's rarity.

        A long memory keeps only some of its words, so there a term that it has `held` counts as a match too.
        """
        # Imported late: functions that embed nothing are deployed without numpy.
        from memoryops.platform.models.signs import best_matches

        rarest = max(rarity.values(), default=1)
        weights = [max(rarity.get(term, rarest) for term in terms) for terms in self.terms]
        shares = [weight / sum(weights) for weight in weights]
        earned = dict(zip(memories, best_matches(self.signs, list(memories.values()), shares), strict=True))
        for each in (each for each, signs in memories.items() if len(signs) > MEMORY_BYTES * 3 // 4):
            for place, terms in enumerate(self.terms):
                if all(term in held[each] for term in terms):
                    earned[each][place] = max(earned[each][place], _SAME_WORD * shares[place])
        return earned
