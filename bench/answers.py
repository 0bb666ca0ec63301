"""Asks an engineer's questions of a running service: `python -m bench.answers questions.json`.

Each question has a `namespace`, and the `gold` texts that its context must hold. With none, it must be empty.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from bench.tables import table
from memoryops.client import MemoryOps

PHRASINGS = json.loads(Path(__file__).with_name("phrasings.json").read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    questions = json.loads(parser.parse_args().questions.read_text())["questions"]
    covered = [each for each in questions if str(each["id"]) in PHRASINGS]
    sets = {
        "As written": [(each, each["question"]) for each in covered],
        "In other words": [(each, words) for each in covered for words in PHRASINGS[str(each["id"])]],
        "About files, people and releases": [
            (each, each["question"]) for each in questions if each not in covered
        ],
    }
    with MemoryOps() as client:
        rows = [[name, *_figures(client, asked)] for name, asked in sets.items()]
    print(table(["Questions", "Passed", "Mean tokens"], rows))


def _figures(client, asked):
    passed, tokens = 0, []
    for question, words in asked:
        reply = client.retrieve(words, namespace=question["namespace"], record_access=False)
        missing = [each for each in question["gold"] if each not in reply["context"]]
        if has_passed := not missing if question["gold"] else not reply["memories"]:
            passed += 1
        tokens.append(reply["total_tokens"])
        print("pass" if has_passed else "FAIL", question["id"], f"{tokens[-1]:5}", repr(words[:70]), *missing)
    return f"{passed} of {len(asked)}", f"{fmean(tokens):,.0f}"


if __name__ == "__main__":
    main()
