from tests.support import github
from tests.support.client import eventually
from tests.support.runtime import Runtime, check_main_path


def test_with_small_payloads(runtime):
    check_main_path(runtime, github.small_week(), f"{github.SITE}/pull/8")


def test_with_githubs_public_samples(runtime):
    check_main_path(runtime, github.samples(), "https://github.com/Codertocat/Hello-World/pull/2")
    assert [log for log in runtime.logs if log["level"] != "INFO"] == []


def test_with_opensearch_through_one_setting(settings, opensearch, tmp_path):
    with Runtime(tmp_path, MEMORYOPS_OPENSEARCH_URL=opensearch.url) as runtime:
        check_main_path(runtime, github.small_week(), f"{github.SITE}/pull/8")
        records = runtime.team.memories(kinds="event,fact,entity")
        assert len(records) > 4
        eventually(lambda: opensearch.documents(runtime.team.workspace_id) >= len(records))
