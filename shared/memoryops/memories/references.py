"""What a memory is part of, and what it points to."""

from memoryops.domain.entities import entity_key
from memoryops.memories.models import Memory
from memoryops.search.analyser import COMMIT_HASH, SHORT_HASH
from memoryops.search.mentions import Mentions
from memoryops.sources import SOURCES

_MAX_KEYS = 100


def mentions_of(memory: Memory) -> Mentions:
    if not memory.traits.joins_its_thread:
        return Mentions(memory.id, memory.namespace, [], [])
    tickets = [entity.value for entity in memory.entities if entity.entity_type == "ticket"]
    text = memory.own_text
    threads = [thread for source in SOURCES.values() for thread in source.threads_linked_in(text)]
    commits = [found[:SHORT_HASH] for found in COMMIT_HASH.findall(text)]
    subjects = _subjects(memory) if memory.kind == "event" else []
    numbers = [subject[subject.rindex("#") :] for subject in subjects if "#" in subject]
    others = list(dict.fromkeys(map(entity_key, [*numbers, *tickets, *threads, *commits])))[:_MAX_KEYS]
    return Mentions(memory.id, memory.namespace, list(map(entity_key, subjects)), others)


def _subjects(memory: Memory) -> list[str]:
    thread = (memory.thread or "").partition(":")[2]
    # The pushes to a branch share a thread, but not a topic.
    return list(filter(None, ["" if "@" in thread else thread, memory.as_event.commit[:SHORT_HASH]]))
