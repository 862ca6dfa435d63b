"""The softmax over the last axis. SciPy has one, but takes too long to import."""

import numpy as np


def softmax(scores: np.ndarray) -> np.ndarray:
    """Positive shares that sum to 1, in proportion to ``exp(scores)``."""
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return shares / shares.sum(axis=-1, keepdims=True)


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """The logarithm of the softmax, which stays finite where a share rounds to 0."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
