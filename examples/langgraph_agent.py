"""A LangGraph agent that recalls before it answers the question in its argument, and rates what it used."""

import asyncio
import sys
from typing import TypedDict

from langgraph.graph import START, StateGraph

from memoryops.client import AsyncMemoryOps
from memoryops.client.types import RetrieveReply


class State(TypedDict, total=False):
    question: str
    recalled: RetrieveReply
    answer: str
    cited: list[str]


async def main(question: str) -> None:
    async with AsyncMemoryOps(session_id="langgraph") as memory:

        async def recall(state: State) -> State:
            return {"recalled": await memory.retrieve(state["question"], token_budget=800)}

        async def respond(state: State) -> State:
            """Call your model here, with `context` in its prompt, and have it cite the ids that it used."""
            best = state["recalled"]["memories"][:1]
            return {
                "answer": best[0]["content"] if best else "I don't know.",
                "cited": [each["id"] for each in best],
            }

        async def rate(state: State) -> None:
            for cited in state["cited"]:
                await memory.memory.feedback(cited, state["recalled"]["query_id"], rating=1)

        graph = StateGraph(State).add_sequence([recall, respond, rate]).add_edge(START, "recall").compile()
        print((await graph.ainvoke({"question": question}))["answer"])


asyncio.run(main(sys.argv[1]))
