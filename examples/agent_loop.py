"""A plain agent loop: recall, answer, and remember. Type `remember: ...` to teach it something."""

import sys

from memoryops.client import MemoryOps


def answer(question: str, context: str) -> str:
    """Call your model here, with the context in its prompt."""
    return f"For {question!r}, the team knows:\n{context}" if context else "I know nothing of that."


with MemoryOps(session_id="agent-loop") as memory:
    for said in filter(None, map(str.strip, sys.stdin)):
        if said.startswith("remember:"):
            stored = memory.remember(said.removeprefix("remember:").strip())
            print(stored["advice"] or "Noted.")
        else:
            recalled = memory.retrieve(said, token_budget=800)
            print(answer(said, recalled["context"]))
