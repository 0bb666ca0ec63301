"""Creating, swapping and dropping a workspace's indexes."""

from typing import Any
from uuid import UUID

from memoryops.platform.ids import new_id
from memoryops.platform.opensearch import SearchServer
from memoryops.search import bm25

PREFIX = "memoryops"
MARK = "mark"
SLOW_SECONDS = 20

_KEYWORDS = (
    "namespace agent_id user_id repo memory_type kind status source tags entity_keys purposes jurisdiction"
)
_TEMPLATE: dict[str, Any] = {
    "settings": {
        "knn": True,
        "knn.derived_source.enabled": False,
        "number_of_shards": 1,
        "auto_expand_replicas": "0-1",
        # Stated, because the default stops refreshing an index that nobody has searched for 30 s.
        "refresh_interval": "1s",
        "similarity.default": {"type": "BM25", "k1": bm25.K1, "b": bm25.B},
    },
    "mappings": {
        "dynamic": "strict",
        # Only ids are ever read back.
        "_source": {"enabled": False},
        "properties": {
            # Analysed by us, so that both indexes agree on what a term is.
            "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
            "importance_score": {"type": "double"},
            "is_governed": {"type": "boolean"},
            "retain_until": {"type": "long"},
            "pinned": {"type": "boolean"},
            "occurred_at": {"type": "long"},
            "expires_at": {"type": "long"},
            "superseded_at": {"type": "long"},
            **{name: {"type": "keyword"} for name in _KEYWORDS.split()},
        },
    },
}


def alias(workspace_id: UUID) -> str:
    return f"{PREFIX}-{workspace_id}"


def new_name(workspace_id: UUID) -> str:
    return f"{alias(workspace_id)}-{new_id().hex}"


def set_up(server: SearchServer) -> None:
    """Installs the index template. A server without the k-NN plugin refuses it."""
    with server.calling() as client:
        body = {"index_patterns": [f"{PREFIX}-*"], "template": _TEMPLATE}
        client.indices.put_index_template(name=PREFIX, body=body, request_timeout=SLOW_SECONDS)


def create(server: SearchServer, name: str, dimension: int) -> None:
    """Makes an index with an alias of its own, by which it is filled."""
    # Again, since the server may have been replaced by an empty one since the deploy.
    set_up(server)
    method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
    vector = {"type": "knn_vector", "dimension": dimension, "method": method}
    body = {
        "mappings": {"properties": {"passages": {"type": "nested", "properties": {"vector": vector}}}},
        "aliases": {write_alias(name): {}},
    }
    with server.calling() as client:
        if not client.indices.exists(index=name):
            client.indices.create(index=name, body=body, request_timeout=SLOW_SECONDS)


def write_alias(name: str) -> str:
    """Writes demand an alias, so that one to a lost index fails instead of making an empty one."""
    return f"{name}-write"


def make_live(server: SearchServer, workspace_id: UUID, name: str) -> None:
    """In one step, points the workspace's alias at this index and drops its others."""
    with server.calling() as client:
        client.indices.refresh(index=name, request_timeout=SLOW_SECONDS)
        others = set(client.indices.get_alias(index=f"{alias(workspace_id)}-*")) - {name}
        actions: list[object] = [{"add": {"index": name, "alias": alias(workspace_id)}}]
        actions += [{"remove_index": {"index": other}} for other in others]
        client.indices.update_aliases(body={"actions": actions}, request_timeout=SLOW_SECONDS)


def write_mark(server: SearchServer, name: str, mark: int) -> None:
    """The mark is the version of an empty document."""
    with server.calling() as client:
        versioned = {"version": mark, "version_type": "external_gte", "require_alias": "true"}
        client.index(index=write_alias(name), id=MARK, body={}, params=versioned)


def read_mark(server: SearchServer, name: str) -> int | None:
    """None if the index is gone, or has lost its shard."""
    with server.calling() as client:
        mark: int | None = client.get(index=name, id=MARK, _source=False, ignore=(404, 503)).get("_version")
        return mark


def existing(server: SearchServer) -> set[str]:
    with server.calling() as client:
        return set(client.indices.get_alias(index=f"{PREFIX}-*"))


def drop(server: SearchServer, workspace_id: UUID) -> None:
    with server.calling() as client:
        for name in client.indices.get_alias(index=f"{alias(workspace_id)}-*"):
            client.indices.delete(index=name, request_timeout=SLOW_SECONDS)
