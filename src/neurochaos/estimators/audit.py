"""Measure a model on rows that a person then labels."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from neurochaos._utils.wording import listing
from neurochaos.data.cells import objects
from neurochaos.data.labels import UNLABELLED
from neurochaos.estimators.base import snapshot
from neurochaos.estimators.tag_arguments import read_tags
from neurochaos.estimators.tagger import NeurochaosTagger
from neurochaos.model.audit import Audit, draw_audit
from neurochaos.model.audit_result import PYTHON_CURE, why_withheld
from neurochaos.model.risk import next_risk
from neurochaos.model.tag_audit import TagAudit, tag_set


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

    For a :class:`NeurochaosTagger`, give all the tags of each row, in any form that ``fit`` takes.
    A row is right, and accepted, only as a whole, and ``shares`` and ``classes`` go by tag.

    Parameters
    ----------
    model : a fitted classifier with ``predict_proba``, or a tagger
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
    if is_tagger := isinstance(model, NeurochaosTagger):
        check_is_fitted(model := snapshot(model))
        predicted, confidence = _tag_answers(model, X)
    else:
        probabilities = np.asarray(model.predict_proba(X))
        predicted, confidence = (
            model.classes_[probabilities.argmax(axis=1)],
            probabilities.max(axis=1),
        )
    drawn = draw_audit(
        predicted,
        confidence,
        n,
        precision,
        random_state,
        risk=next_risk([after.risk] if after else []),
        accept_commonest=accept_commonest,
    )
    if is_tagger:
        tags = model.classes_.tolist()
        drawn = TagAudit.of(drawn, tags, as_lists=partial(_as_lists, tags))
    if drawn.foreseen:
        warnings.warn(f"{why_withheld(drawn.foreseen, True)} {PYTHON_CURE}", stacklevel=2)
    return drawn


def _tag_answers(tagger: NeurochaosTagger, X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each row's tags as a tuple, and the chance that all of it is right."""
    answers = tagger.model_.predict(tagger._read(X))
    return objects(list(map(tag_set, answers.by_row()))), np.asarray(answers.confidence)


def _as_lists(tags: list[Any], Y: Any) -> list[Any]:
    """Each row's tags, or None unless all of them are known."""
    truth = read_tags(Y, Y.shape[0] if hasattr(Y, "shape") else len(Y), tags)
    if lacking := [tag for tag in tags if tag not in truth.classes.tolist()]:
        raise ValueError(f"The labels have no column for {listing(lacking)}: give every tag.")
    is_whole = (truth.codes != UNLABELLED).all(axis=1)
    return [row if whole else None for row, whole in zip(truth.by_row(), is_whole, strict=True)]
