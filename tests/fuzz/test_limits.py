import json
import subprocess
import sys
from pathlib import Path

from tests.fuzz import oversize


def test_a_request_past_a_limit_is_told_the_limit_and_stores_nothing(system, team):
    for name, request in oversize.requests().items():
        response = request.sender(team)()
        assert response.status_code == request.status, name
        assert request.message in response.json()["error"]["message"], name
        assert len(response.content) < 300, name
    assert system.count("memories") == system.count("documents") == system.count("raw_events") == 0


def test_a_file_past_a_limit_is_refused_before_it_fills_the_memory(tmp_path):
    command = [sys.executable, "-m", "tests.fuzz.capped", tmp_path]
    outcomes = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    assert outcomes
    for name, cause, error in outcomes:
        assert cause in error, name
