"""Rank every row by a weighted ridge regression on its kernel coordinates and its words.

This is the slow step of a search. It changes nothing, so it can run on any thread.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos._utils.threads import one_blas_thread
from neurochaos.readout.geometry import conjugate_gradients
from neurochaos.search.index import Query, SearchIndex
from neurochaos.search.marks import IRRELEVANT, RELEVANT, UNREAD
from neurochaos.search.terms import Terms

# A label's mean weight, against a penalty of 1. Words are so many that they are fitted loosely.
_MEAN_WEIGHT, _MEAN_WEIGHT_WITH_WORDS = 0.5, 0.2
_RELEVANT_SHARE = 0.85  # of all the labels' weight
_WORDS_WEIGHT = 0.5  # of the words' kernel, beside the Gaussian one
_BACKGROUND_ROWS = 500
_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Ranking:
    """`order` has every row, read or not, from the highest of the `scores` down."""

    scores: np.ndarray
    order: np.ndarray
    terms: Terms | None
    word_scores: np.ndarray | None

    def words(self, row: int | None = None, n: int = 10) -> list[str]:
        """The words that most raise the score of any text, or of this row's, but for stop words."""
        if self.terms is None or self.word_scores is None:
            return []
        words, gains = self.terms.words, self.word_scores * ~self.terms.is_common
        if row is not None:
            own = self.terms.weights[[row]]
            words, gains = words[own.indices], own.data * gains[own.indices]
        raising = np.flatnonzero(gains > 0)
        return words[raising[np.argsort(-gains[raising], kind="stable")[:n]]].tolist()


def rank_rows(index: SearchIndex, marks: np.ndarray, query: Query | None = None) -> Ranking:
    """The ranking that these labels give. A query counts as one more relevant row.

    With nothing relevant to go by, the rows that are least like the irrelevant ones come first.
    """
    relevant, irrelevant = np.flatnonzero(marks == RELEVANT), np.flatnonzero(marks == IRRELEVANT)
    n_relevant = len(relevant) + (query is not None)
    mean_weight = _MEAN_WEIGHT_WITH_WORDS if index.terms else _MEAN_WEIGHT
    total_weight = mean_weight * max(n_relevant + len(irrelevant), 1)
    if not len(irrelevant):  # most unread rows are irrelevant, so some of them stand in
        unread = np.flatnonzero(marks == UNREAD)
        irrelevant = unread[spaced(len(unread), _BACKGROUND_ROWS)]
    sizes = [len(irrelevant), n_relevant]
    shares = np.array([1 - _RELEVANT_SHARE, _RELEVANT_SHARE]) / np.maximum(sizes, 1)
    weights, targets = np.repeat(total_weight * shares, sizes), np.repeat([-1, 1], sizes)

    rows = np.append(irrelevant, relevant)
    examples: list[Any] = [index.coordinates[rows]]
    if index.terms:
        examples.append(index.terms.weights[rows])
    if query:
        from scipy.sparse import vstack

        examples = [
            np.vstack([examples[0], query.coordinates]),
            vstack([examples[1], query.weights], "csr"),
        ]
    # With one class, an intercept would explain every label and leave nothing to rank by.
    dense, *sparse = _fit_ridge(examples, targets, weights, has_intercept=n_relevant > 0)
    scores = index.coordinates @ dense
    if index.terms:
        scores += index.terms.weights @ sparse[0]
    order = np.argsort(-scores, kind="stable")
    return Ranking(scores, order, index.terms, sparse[0] if sparse and n_relevant else None)


def _fit_ridge(
    examples: list[Any], targets: np.ndarray, weights: np.ndarray, has_intercept: bool
) -> list[np.ndarray]:
    """The coefficients of each matrix's columns, from the dual problem with no kernel formed."""
    roots = np.sqrt(weights).astype(np.float32)
    transposed = [matrix.T for matrix in examples]

    def coefficients(duals: np.ndarray) -> list[np.ndarray]:
        pairs = zip(transposed, (1, _WORDS_WEIGHT), strict=False)
        return [matrix @ (weight * roots * duals) for matrix, weight in pairs]

    def multiply(rows: np.ndarray) -> np.ndarray:
        (duals,) = rows
        fitted = sum(m @ c for m, c in zip(examples, coefficients(duals), strict=True))
        return rows + roots * (fitted + has_intercept * (roots @ duals))

    wanted = (roots * targets.astype(np.float32))[:, None]
    with one_blas_thread():
        return coefficients(conjugate_gradients(multiply, wanted, _TOLERANCE)[:, 0])
