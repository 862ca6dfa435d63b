"""Measure a model on rows that a person then labels."""

import warnings
from typing import Any

import numpy as np

from neurochaos.model.audit import Audit, draw_audit
from neurochaos.model.audit_result import PYTHON_CURE, why_withheld
from neurochaos.model.risk import next_risk


def audit(
    model: Any,
    X: Any,
    n: int | None = None,
    precision: float | None = None,
    random_state: Any = 0,
    *,
    after: Audit | None = None,
    accept_commonest: bool = False,
) -> Audit:
    """Freeze a model's answers for ``X``, and draw ``n`` of its rows for a person to label.

    Label ``audit.rows``, which are positions in ``X``, without looking at the answers. Then
    ``audit.result(labels)`` gives the measured ``accuracy`` and ``shares``, with 90% intervals,
    and ``classes`` says for each class how many answers are right and how many members are hidden.

    Parameters
    ----------
    model : a fitted classifier with ``predict_proba``
    X : the rows whose answers are to be judged
    n : int, optional
        How many rows to label: by default 100, and more in a repeat. Fewer are drawn if there are
        no more, or if more could not show the precision.
    precision : float between 0 and 1, optional
        With it, the result has the mask ``accepted``: rows that are at least this often right,
        with 90% confidence. The draw then favours the confident rows.
    random_state : int or None
        The seed of the draw. Trying seeds until an audit passes voids its guarantee: use ``after``.
    after : Audit, optional
        The latest audit of the same answers. The two then share the risk, so that the guarantee
        holds however often you repeat.
    accept_commonest : bool
        By default, no row of the commonest class is accepted if always answering that class could
        pass the audit. True accepts them anyway.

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
    if not isinstance(after, Audit | None):
        raise ValueError(f"after must be what `audit` returned; got a {type(after).__name__}.")
    probabilities = np.asarray(model.predict_proba(X))
    predicted = model.classes_[probabilities.argmax(axis=1)]
    drawn = draw_audit(
        predicted,
        probabilities.max(axis=1),
        n,
        precision,
        random_state,
        risk=next_risk([after.risk] if after else []),
        accept_commonest=accept_commonest,
    )
    if drawn.foreseen:
        warnings.warn(f"{why_withheld(drawn.foreseen, True)} {PYTHON_CURE}", stacklevel=2)
    return drawn
