import pytest

from tests.support.clones import throwaway_home
from tests.support.runtime import Runtime, run


@pytest.fixture
def runtime(settings, tmp_path):
    """A runtime of its own, for a test that stops or breaks it."""
    with Runtime(tmp_path) as runtime:
        yield runtime


@pytest.fixture(scope="module")
def shared_runtime(settings, tmp_path_factory):
    with Runtime(tmp_path_factory.mktemp("runtime")) as runtime:
        yield runtime


@pytest.fixture
def team(shared_runtime):
    return shared_runtime.anonymous.new_workspace()


@pytest.fixture
def home(shared_runtime, tmp_path, monkeypatch):
    """Set once the runtime has started, which needs the real cache."""
    for name, value in throwaway_home(tmp_path / "home").items():
        monkeypatch.setenv(name, value)
    return tmp_path / "home"


@pytest.fixture
def command(shared_runtime, team, tmp_path):
    def command(*arguments, **environment):
        address = {"MEMORYOPS_URL": shared_runtime.url, "MEMORYOPS_API_KEY": team.key}
        return run(*map(str, arguments), cwd=tmp_path, **address, **environment)

    return command
