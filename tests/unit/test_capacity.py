import pytest

from memoryops_runtime import capacity


@pytest.mark.parametrize(
    ("cores", "gigabytes", "workers"),
    [(1, 8, 1), (2, 8, 2), (8, 16, 4), (8, 2, 2), (8, 0.5, 1), (64, 256, 8)],
)
def test_background_work_follows_the_machine(cores, gigabytes, workers):
    assert capacity.background_workers(cores, int(gigabytes * 1e9)) == workers


def test_a_containers_limits_count(tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "CGROUP", tmp_path)
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text("1000\n")
    assert (capacity.cores(), capacity.memory_bytes()) == (1, 1000)
    (tmp_path / "memory.max").write_text("max\n")
    assert capacity.memory_bytes() > 1e8
