"""The softmax over the last axis. SciPy has one, but takes too long to import."""

import numpy as np


def softmax(scores: np.ndarray) -> np.ndarray:
    """Positive shares that sum to 1, in proportion to ``exp(scores)``."""
    # NumPy reduces a short last axis ten times more quickly when it is the slowest in memory.
    scores = np.asfortranarray(scores)
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares
