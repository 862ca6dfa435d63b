"""The ways of sentence-transformers to make one vector of a text's tokens, by its own names."""

from collections.abc import Callable

import numpy as np


def _weighted_mean(tokens: np.ndarray, first: int) -> np.ndarray:
    weights = np.arange(first + 1, len(tokens) + 1, dtype=np.float32)
    return (tokens[first:] * weights[:, None, None]).sum(axis=0) / weights.sum()


# Each takes tokens (length, texts, width), and the position of the first one that counts.
POOLINGS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "cls": lambda tokens, first: tokens[first],
    "max": lambda tokens, first: tokens[first:].max(axis=0),
    "mean": lambda tokens, first: tokens[first:].mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens, first: (
        tokens[first:].sum(axis=0) / (len(tokens) - first) ** 0.5
    ),
    "weightedmean": _weighted_mean,
    "lasttoken": lambda tokens, first: tokens[-1],
}
DENSE_ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Identity": lambda values: values,
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0),
}
