"""The logistic function and its inverse. SciPy has them, but takes too long to import."""

import numpy as np

SURE_LOG_ODDS = 30  # beyond which a probability would round to 1


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -SURE_LOG_ODDS, SURE_LOG_ODDS)))


def logit(probabilities: np.ndarray) -> np.ndarray:
    probabilities = np.clip(probabilities, 1e-6, 1 - 1e-6, dtype=float)
    return np.log(probabilities / (1 - probabilities))
