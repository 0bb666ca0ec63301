"""Says in words why a memory was chosen."""

import re

from memoryops.retrieval.scoring import Scored
from memoryops.search.analyser import analyse

_WORDS_SHOWN = 6
_QUERY_WORD = re.compile(r"\w+(?:[-./]\w+)*")


class Reasons:
    def __init__(self, query: str) -> None:
        self._words = {word: analyse(word).keys() for word in dict.fromkeys(_QUERY_WORD.findall(query))}

    def why(self, hit: Scored) -> str:
        breakdown, reasons = hit.signals, []
        matched = [
            word for word, terms in self._words.items() if not terms.isdisjoint(hit.candidate.matched_terms)
        ]
        if breakdown.answer:
            reasons.append("the fact asked for")
        if breakdown.exact:
            reasons.append("holds the identifier asked for")
        elif breakdown.link:
            reasons.append("linked to what was asked for")
        if matched:
            quoted = ", ".join(f'"{word}"' for word in matched[:_WORDS_SHOWN])
            reasons.append(f"matches {quoted} ({breakdown.keyword:.2f})")
        if hit.candidate.cosine is not None:
            similarity = breakdown.semantic_similarity
            closeness = "close" if similarity >= 0.5 else "related" if similarity >= 0.25 else "distant"
            reasons.append(f"{closeness} in meaning ({similarity:.2f})")
        further = {
            f"its thread matches ({breakdown.thread:.2f})": hit.candidate.thread and breakdown.thread >= 0.05,
            "by the person named": breakdown.actor,
            "about something named": breakdown.entity,
            f"the reranker agrees ({breakdown.rerank:.2f})": breakdown.rerank >= 0.5,
            "from the time named": breakdown.time >= 0.5,
            f"important ({breakdown.importance:.2f})": breakdown.importance >= 0.75,
            "rated helpful": breakdown.feedback > 0,
            "rated unhelpful": breakdown.feedback < 0,
            "supported by others": breakdown.support > 0,
            "contradicted by others": breakdown.support < 0,
            "recent": breakdown.recency >= 0.8,
            "specific to the scope asked for": breakdown.scope,
        }
        reasons += [reason for reason, holds in further.items() if holds]
        sentence = "; ".join(reasons) or "matches a word of the query"
        return f"{sentence[0].upper()}{sentence[1:]}."
