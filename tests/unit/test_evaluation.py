import json
import lzma
import math

import pytest

from memoryops.platform.errors import SetupError
from memoryops_cli.evaluation.measures import Outcome, summarise
from memoryops_cli.evaluation.sets import read_cases

CASE = {
    "name": "é",
    "memories": [{"key": "a", "content": "x\u2028y"}],
    "queries": [{"query": "q", "relevant": ["a"]}],
}
LINE = json.dumps(CASE, ensure_ascii=False)


def test_the_measures():
    half = Outcome("c", "q", frozenset("ab"), ["x", "a", "y"], 10, latency_ms=1)
    assert (half.recall, half.reciprocal_rank, half.missed) == (0.5, 0.5, ["b"])
    assert half.ndcg == pytest.approx((1 / math.log2(3)) / (1 + 1 / math.log2(3)))
    none, whole = (Outcome("c", "q", frozenset("a"), ranking, 10, latency_ms=3) for ranking in ([], ["a"]))
    assert (none.ndcg, none.reciprocal_rank, whole.ndcg) == (0, 0, 1)
    assert (
        summarise([half, none, whole]).items()
        >= {"recall": 0.5, "all": 1 / 3, "mrr": 0.5, "p50_ms": 3}.items()
    )


@pytest.mark.parametrize("pack", [bytes, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_set_is_read_however_it_was_saved(tmp_path, encoding, pack):
    (tmp_path / "set").write_bytes(pack(f"{LINE}\r\n\r\n{LINE}".encode(encoding)))
    assert [(case.name, case.memories[0].content) for case in read_cases(tmp_path / "set")] == [
        ("é", "x\u2028y")
    ] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{LINE}\n{{".encode(), "line 2: it is not valid"),
        (LINE.replace('["a"]', '["z"]').encode(), "line 1: queries.0.relevant"),
        (LINE.replace('"key"', '"id"').encode(), "memories.0.key: required"),
        (LINE.encode("latin-1", "replace"), "Cannot read"),
        (lzma.compress(LINE.encode())[:-9], "Cannot read"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, content, cause):
    (tmp_path / "set").write_bytes(content)
    with pytest.raises(SetupError, match=cause):
        list(read_cases(tmp_path / "set"))
