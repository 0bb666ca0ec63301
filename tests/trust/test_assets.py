"""Anyone can check an asset, with no code of ours."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.client import ok


def check(folder, asset, anchor):
    files = {folder / "asset.json": asset, folder / "anchor.json": anchor}
    for file, value in files.items():
        file.write_text(json.dumps(value))
    script = Path(__file__).with_name("check_asset.py")
    result = subprocess.run([sys.executable, "-I", script, *files], capture_output=True, text=True)
    return (result.stdout + result.stderr).strip()


def test_a_short_independent_script_hashes_an_asset_again(team, tmp_path):
    memory = team.remember("Zoë approved the release 🚀", tags=["q3"], metadata={"b": 1.5, "a": ["é", None]})
    anchor = team.anchor(memory["id"])
    (hit,) = team.retrieve("who approved the release?")["memories"]
    assert hit["verification_status"] == "anchored"
    asset = ok(team.get(f"/v1/assets/{hit['ual']}"))

    assert check(tmp_path, asset, anchor) == "The asset is what was anchored."
    assert (
        check(tmp_path, asset | {"content": "Nobody did."}, anchor) == "The content is not what was anchored."
    )
    assert check(tmp_path, asset | {"metadata": {}}, anchor) == "The metadata is not what was anchored."
