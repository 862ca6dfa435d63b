"""Seeded draws of a few labelled rows a class, the same for every model."""

from typing import Any

import numpy as np
import pandas as pd

TEST_ROWS = 500


def draw(y: Any, shots: int, seed: int, n_test: int = TEST_ROWS) -> tuple[np.ndarray, np.ndarray]:
    """The positions of ``shots`` labelled rows a class, and of up to ``n_test`` other rows.

    A class that is too small gives all its rows but one, or its only row.

    Examples
    --------
    >>> labelled, test = draw(list("aaabbb"), shots=2, seed=0)
    >>> len(labelled), len(test)
    (4, 2)
    """
    rng = np.random.default_rng([shots, seed])
    labelled = _choose(y, shots, rng, spare=1)
    return labelled, rng.permutation(np.delete(np.arange(len(y)), labelled))[:n_test]


def draw_labelled(y: Any, shots: int, seed: int) -> np.ndarray:
    """The labelled rows alone, for data with a test set of its own. A small class gives all."""
    return _choose(y, shots, np.random.default_rng([shots, seed]), spare=0)


def draw_tagged(has_tag: np.ndarray, shots: int, seed: int) -> np.ndarray:
    """Rows among which each tag (a column) has ``shots`` examples, and as many with no tag."""
    rng, is_drawn = np.random.default_rng([shots, seed]), np.zeros(len(has_tag), dtype=bool)
    rarest_first = has_tag.T[np.argsort(has_tag.sum(axis=0), kind="stable")]
    for is_member in [*rarest_first, ~has_tag.any(axis=1)]:
        n_lacking = max(shots - int((is_member & is_drawn).sum()), 0)
        is_drawn[rng.permutation(np.flatnonzero(is_member & ~is_drawn))[:n_lacking]] = True
    return np.flatnonzero(is_drawn)


def balanced_accuracy(truth: Any, predicted: Any) -> float:
    """The share of a class's rows that are right, averaged over the classes in ``truth``."""
    truth = np.asarray(truth)
    codes = pd.factorize(truth)[0]
    return float(np.mean(np.bincount(codes, truth == np.asarray(predicted)) / np.bincount(codes)))


def named_f1(truth: Any, predicted: Any, other: Any) -> float:
    """The F1 of each class in ``truth`` but the catch-all, averaged."""
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    pairs = ((truth == name, predicted == name) for name in np.unique(truth) if name != other)
    return float(np.mean([2 * (has & got).sum() / (has.sum() + got.sum()) for has, got in pairs]))


def _choose(y: Any, shots: int, rng: np.random.Generator, spare: int) -> np.ndarray:
    if shots < 1:
        raise ValueError(f"shots must be 1 or more; got {shots}.")
    codes = pd.factorize(np.asarray(y), sort=True)[0]
    if not len(codes) or codes.min() < 0:
        raise ValueError("Draws need a label for every row: drop the rows that have none.")
    classes = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    return np.concatenate(
        [rng.choice(rows, max(1, min(shots, len(rows) - spare)), replace=False) for rows in classes]
    )
