"""Measure a model on rows that a person then labels."""

from typing import Any

import numpy as np

from neurochaos.model.audit import Audit, draw_audit


def audit(
    model: Any, X: Any, n: int = 100, precision: float | None = None, random_state: Any = 0
) -> Audit:
    """Freeze a model's answers for ``X``, and draw ``n`` of its rows for a person to label.

    Label ``audit.rows``, which are positions in ``X``, without looking at the answers. Then
    ``audit.result(labels)`` gives the measured ``accuracy`` and ``shares``, with 90% intervals.

    Parameters
    ----------
    model : a fitted classifier with ``predict_proba``
    X : the rows whose answers are to be judged
    n : int
        How many rows to label. All of them, if there are no more.
    precision : float between 0 and 1, optional
        With it, the result has the mask ``accepted``: rows that are at least this often right,
        with 90% confidence. The draw then favours the confident rows.
    random_state : int or None
        The seed of the draw. Trying seeds until an audit passes voids its guarantee.

    Examples
    --------
    >>> from neurochaos import NeurochaosClassifier
    >>> X, truth = np.arange(400.0)[:, None], np.repeat(["low", "high"], 200)
    >>> model = NeurochaosClassifier().fit(X[[99, 300]], truth[[99, 300]])
    >>> drawn = audit(model, X, n=100, precision=0.9)
    >>> bool(drawn.result(truth[drawn.rows]).accepted.mean() > 0.9)
    True
    """
    if not hasattr(model, "predict_proba"):
        raise ValueError(
            f"An audit ranks rows by confidence, which a {type(model).__name__} does not give: "
            "use NeurochaosClassifier."
        )
    probabilities = np.asarray(model.predict_proba(X))
    predicted = model.classes_[probabilities.argmax(axis=1)]
    return draw_audit(predicted, probabilities.max(axis=1), n, precision, random_state)
