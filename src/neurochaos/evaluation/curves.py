"""Accuracy against the number of labels, for our models and their peers on the same draws."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from neurochaos._utils.progress import Progress, quietly
from neurochaos.data.catch_all import catch_all
from neurochaos.data.dataset import Dataset
from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows
from neurochaos.estimators.classifier import NeurochaosClassifier
from neurochaos.evaluation.draws import balanced_accuracy, draw, named_f1
from neurochaos.evaluation.peers import Entrants, few_shot_warnings_off, peers

CONTROL = "no-chaos control"

# The labels a class, the rows to learn from, and the rows to test on.
Split = tuple[int, np.ndarray, np.ndarray]


def learning_curves(
    X: Any,
    y: Any,
    shots: Sequence[int] = (1, 2, 5, 10),
    draws: int = 10,
    progress: Progress | None = None,
    **parameters: Any,
) -> pd.DataFrame:
    """Measure the default model, its no-chaos control, the paper's method and the peers.

    Each draw labels a few rows of every class and tests on up to 500 of the others.

    Parameters
    ----------
    X : anything that ``NeurochaosClassifier`` takes
    y : array of shape (n,)
        A label for every row.
    shots : sequence of int
        The numbers of labels a class. A class that is too small gives all its rows but one.
    draws : int
        How many seeded draws to make at each number.
    progress : callable, optional
        Called as ``progress(items, description)``, to wrap the loop over draws.
    **parameters
        For the default model and its control, such as ``kinds`` or ``descriptions``.

    Returns
    -------
    data frame
        Columns ``model``, ``shots``, ``mean``, ``sd`` and ``draws``: balanced accuracy, as a share.
        With a catch-all, whose size matters, it is the macro F1 of the other classes, and the
        column ``measure`` says so.
    """
    other = catch_all(np.unique(np.asarray(y).astype(str)), parameters.get("other"))
    if other is None:
        parameters.setdefault("class_shares", "equal")  # the score is balanced
    X = first_rows(X, Options(**parameters))
    y = np.asarray(y)
    if len(X) != len(y):
        raise ValueError(f"X and y are inconsistent: {len(X)} rows but {len(y)} labels.")
    splits = [(n, *draw(y, n, seed)) for n in shots for seed in range(draws)]
    if not splits or len(set(y[splits[0][1]])) < 2 or not len(splits[0][2]):
        raise ValueError("Learning curves need a draw, two classes, and a class with two rows.")
    # Only the rows that some draw uses are prepared, however large X is.
    used = np.unique(np.concatenate([rows for _, *both in splits for rows in both]))
    splits = [(n, used.searchsorted(known), used.searchsorted(test)) for n, known, test in splits]
    X = X.select(used)
    ours = {
        "neurochaos": (NeurochaosClassifier(**parameters), X),
        CONTROL: (NeurochaosClassifier(chaos=False, **parameters), X),
    }
    steps = (progress or quietly)(splits, "Evaluating")
    if other is None:
        return summarise(score_draws(ours | peers(X), y[used], steps))
    # The catch-all is learned from the rows with no label, which ours then get, as in `label`.
    metric = partial(named_f1, other=other)
    scores = score_draws(ours | peers(X), y[used], steps, metric, sees_test_rows=ours)
    return summarise(scores).assign(measure="F1 of the named classes")


def score_draws(
    entrants: Entrants,
    y: np.ndarray,
    splits: Iterable[Split],
    metric: Callable[[Any, Any], float] = balanced_accuracy,
    sees_test_rows: Collection[str] = (),
) -> pd.DataFrame:
    """One ``score`` for each ``model`` on each split; NaN if it has fewer rows than neighbours.

    The models in `sees_test_rows` get those too, without their labels.
    """
    # As text, so that a model of texts can use the names, and any label is a class.
    codes, classes = pd.factorize(y, sort=True)
    names = np.array(list(map(str, classes)))[codes]
    scores = []
    with few_shot_warnings_off():
        for seed, (shots, labelled, test) in enumerate(splits):
            for name, (model, X) in entrants.items():
                score = np.nan
                if len(labelled) >= getattr(model, "n_neighbors", 0):
                    fitted = clone(model)
                    if hasattr(fitted, "random_state"):  # no one lucky start decides a mean
                        fitted.set_params(random_state=seed)
                    rows, known = labelled, names[labelled]
                    if name in sees_test_rows:
                        rows, known = np.append(rows, test), [*known.tolist(), *[None] * len(test)]
                    fitted.fit(take(X, rows), known)
                    score = metric(names[test], fitted.predict(take(X, test)))
                scores.append((name, shots, score))
    return pd.DataFrame(scores, columns=["model", "shots", "score"])


def take(X: Any, rows: np.ndarray) -> Any:
    """Some rows of an array, a frame or a dataset."""
    return X.select(rows) if isinstance(X, Dataset) else X.take(rows, axis=0)


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean and standard deviation over draws, with each model's rows together."""
    groups = scores.groupby([pd.factorize(scores["model"])[0], "model", "shots"])["score"]
    return groups.agg(mean="mean", sd="std", draws="count").droplevel(0).reset_index()
