"""The softmax over the last axis. SciPy has one, but takes too long to import."""

import numpy as np


def softmax(scores: np.ndarray) -> np.ndarray:
    """Positive shares that sum to 1, in proportion to ``exp(scores)``."""
    shares = np.exp(_less_largest(scores))
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """The logarithm of the softmax, which stays finite where a share rounds to 0."""
    shifted = _less_largest(scores)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def _less_largest(scores: np.ndarray) -> np.ndarray:
    # NumPy reduces a short last axis ten times more quickly when it is the slowest in memory.
    scores = np.asfortranarray(scores)
    return scores - scores.max(axis=-1, keepdims=True)
