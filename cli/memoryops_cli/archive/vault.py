"""The archive's readable side: a vault of the live, approved records, and each document's versions."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from memoryops.domain.entities import entity_key
from memoryops_cli.archive.markdown import file_stem, note

Line = dict[str, Any]

GRAPH_SETTINGS = "vault/.obsidian/graph.json"

_COLOURS = {
    "episodic": 0x4C8DF6,
    "semantic": 0x2FB67C,
    "facts": 0xF2A33C,
    "entities": 0xB57BEE,
    "cognitive": 0xEE6C8B,
    "documents": 0x8A94A6,
}
_FOLDERS = {"fact": "facts", "entity": "entities", "cognitive": "cognitive"}
_PROPERTIES = (
    *(
        "id",
        "kind",
        "namespace",
        "agent_id",
        "user_id",
        "repo",
        "source",
        "source_ref",
        "url",
        "actor",
        "thread",
    ),
    *(
        "tags",
        "importance_score",
        "pinned",
        "version",
        "occurred_at",
        "created_at",
        "superseded_at",
        "expires_at",
    ),
)
_FROM_METADATA = {
    "fact": ("subject", "predicate", "object", "confidence"),
    "entity": ("name", "entity_type"),
    "cognitive": ("type", "confidence"),
}


def graph_settings() -> str:
    groups = [{"query": f"path:{name}/", "color": {"a": 1, "rgb": rgb}} for name, rgb in _COLOURS.items()]
    return json.dumps({"colorGroups": groups, "showArrow": True}, indent=2)


def files(read_lines: Callable[[], Iterable[Line]]) -> Iterator[tuple[str, str]]:
    """Names and texts. It reads the lines twice, and keeps only names and links in between."""
    index = _Index()
    for line in read_lines():
        index.add(line)
    for line in read_lines():
        if line["type"] == "memory" and line["kind"] != "chunk" and line["id"] in index.paths:
            yield f"vault/{index.paths[line['id']]}.md", _memory_note(line, index)
        elif line["type"] == "document_version" and (document := index.documents.get(line["document_id"])):
            stem = file_stem(document["path"], document["id"])
            yield f"documents/{stem}/v{line['version']}.md", line["content"]
            if line["version"] == document["version"]:
                yield f"vault/documents/{stem}.md", _document_note(document, line)


class _Index:
    def __init__(self) -> None:
        self.paths: dict[str, str] = {}
        self.links: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.documents: dict[str, Line] = {}
        self.entities: dict[tuple[str, str], str] = {}
        self._namespaces: dict[str, str] = {}

    def add(self, line: Line) -> None:
        match line["type"]:
            case "memory" if (
                line["status"] == "approved" and not line["deleted_at"] and line["kind"] != "chunk"
            ):
                folder = _FOLDERS.get(line["kind"], line["memory_type"])
                self.paths[line["id"]] = f"{folder}/{file_stem(line['content'], line['id'])}"
                self._namespaces[line["id"]] = line["namespace"]
            case "succession":
                self.links[line["id"]].append(("superseded_by", line["superseded_by"]))
            case "link":
                self.links[line["source_id"]].append((line["relation"], line["target_id"]))
            case "document" if not line["deleted_at"]:
                self.documents[line["id"]] = line | {"held": None}
            case "chunk" if document := self.documents.get(line["document_id"]):
                self.paths[line["memory_id"]] = f"documents/{file_stem(document['path'], document['id'])}"
            case "entity_name" if line["entity_id"] in self.paths:
                self.entities[self._namespaces[line["entity_id"]], line["key"]] = line["entity_id"]


def _memory_note(memory: Line, index: _Index) -> str:
    own = {name: memory["metadata"].get(name) for name in _FROM_METADATA.get(memory["kind"], ())}
    named = [("about", own[name]) for name in ("subject", "object") if name in own]
    named += [("mentions", entity["value"]) for entity in memory["entities"]]
    targets = [
        (relation, index.entities.get((memory["namespace"], entity_key(name)))) for relation, name in named
    ]
    links = [
        (relation, index.paths[target])
        for relation, target in [*index.links[memory["id"]], *targets]
        if target in index.paths and target != memory["id"]
    ]
    properties = {name: memory[name] for name in _PROPERTIES} | own | (memory["governance"] or {})
    return note(properties, memory["content"], list(dict.fromkeys(links)))


def _document_note(document: Line, version: Line) -> str:
    properties = {
        name: document[name] for name in ("id", "namespace", "project", "path", "version", "updated_at")
    }
    return note(properties | {"title": version["title"]}, version["content"], [])
