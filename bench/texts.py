"""English to store and to ask about, which needs no download."""

import random
from pathlib import Path

WORDS = Path(__file__).parents[1].joinpath("docs", "architecture.md").read_text().split()


def text(seed, words):
    start = random.Random(seed).randrange(len(WORDS) - words)
    return " ".join(WORDS[start : start + words])
