"""Compares word vectors of which only the signs are kept."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np


def best_matches(
    asked: Sequence[bytes], texts: Sequence[bytes], weights: Sequence[float]
) -> list[list[float]]:
    """For each text and each word asked: the word's weight, times how well the text's closest word agrees.

    Agreement is 1 in all signs, and 0 by chance. A text is the signs of one word or more, end to end.
    """
    size = len(asked[0])
    lane = np.uint64 if size % 8 == 0 else np.uint8
    held, wanted = (
        np.frombuffer(b"".join(words), np.uint8).reshape(-1, size).view(lane).T for words in (texts, asked)
    )
    differing = np.zeros((len(asked), held.shape[1]), np.uint16)
    for theirs, ours in zip(np.ascontiguousarray(held), wanted, strict=True):
        differing += np.bitwise_count(ours[:, None] ^ theirs)
    starts = [0, *accumulate(len(text) // size for text in texts[:-1])]
    agreement = 1 - np.minimum.reduceat(differing, starts, axis=1).T / (4 * size)
    weighted: list[list[float]] = (agreement.clip(0) * weights).tolist()
    return weighted
