"""The logistic function and its inverse. SciPy has them, but takes too long to import."""

import numpy as np


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def logit(probabilities: np.ndarray) -> np.ndarray:
    probabilities = np.clip(probabilities, 1e-6, 1 - 1e-6, dtype=float)
    return np.log(probabilities / (1 - probabilities))
