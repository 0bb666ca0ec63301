"""Mem0's side of the comparison. It runs in Mem0's own environment: a case a line in, a result a line out."""

import json
import sys
import tempfile
import time
from pathlib import Path

from fastembed import SparseTextEmbedding, TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from mem0 import Memory
from mem0.embeddings import fastembed as mem0_embeddings
from mem0.utils import spacy_models
from spacy.lang.en.stop_words import STOP_WORDS

MODEL = "memoryops-embedder"
DIMENSIONS = 384


def main(model_folder: str, legs: str) -> None:
    _use_our_model(model_folder)
    if legs == "vectors":
        spacy_models._load_failed_full = spacy_models._load_failed_lemma = True
    elif spacy_models.get_nlp_full() is None or spacy_models.get_nlp_lemma() is None:
        sys.exit("spaCy's model did not load, and Mem0 would drop a leg without saying so.")
    print("ready", flush=True)
    for line in sys.stdin:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(_trial(_open(Path(folder), legs), json.loads(line))), flush=True)


def _use_our_model(folder: str) -> None:
    weights = "onnx/model_quantized.onnx"
    TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS, weights)
    mem0_embeddings.TextEmbedding = lambda model_name: TextEmbedding(model_name, specific_model_path=folder)


def _open(folder: Path, legs: str) -> Memory:
    store = {"path": str(folder / "qdrant"), "embedding_model_dims": DIMENSIONS, "on_disk": True}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": MODEL, "embedding_dims": DIMENSIONS}},
            "vector_store": {"provider": "qdrant", "config": store},
            # Mem0 insists on one, and never calls it with infer=False.
            "llm": {
                "provider": "openai",
                "config": {"api_key": "-", "openai_base_url": "http://127.0.0.1:9"},
            },
            "history_db_path": str(folder / "history.db"),
        }
    )
    # Its BM25 "model" is only a list of stop words.
    (folder / "english.txt").write_text("\n".join(STOP_WORDS))
    encoder = legs == "all" and SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(folder))
    memory.vector_store._bm25_encoder = encoder
    return memory


def _trial(memory: Memory, case: dict) -> dict:
    began, keys = time.perf_counter(), {}
    for each in case["memories"]:
        (added,) = memory.add(each["content"], user_id="case", infer=False)["results"]
        keys[added["id"]] = each["key"]
    seconds, answers = time.perf_counter() - began, []
    for question in case["queries"]:
        began = time.perf_counter()
        hits = memory.search(question["query"], top_k=10, filters={"user_id": "case"})["results"]
        answers.append([[keys[hit["id"]] for hit in hits], (time.perf_counter() - began) * 1000])
    return {"write_seconds": seconds, "answers": answers}


if __name__ == "__main__":
    main(*sys.argv[1:])
