import pytest

from tests.support.runtime import Runtime


@pytest.fixture
def runtime(settings, tmp_path):
    """A runtime of its own, for a test that stops or breaks it."""
    with Runtime(tmp_path) as runtime:
        yield runtime


@pytest.fixture(scope="module")
def shared_runtime(settings, tmp_path_factory):
    with Runtime(tmp_path_factory.mktemp("runtime")) as runtime:
        yield runtime
