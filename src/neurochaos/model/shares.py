"""How common each class is, and what that does to probabilities and to counts.

The readout takes all classes to be equally likely. Its `logits` are its scores times the
temperature. Adding the logarithm of each class's share to them is Bayes' rule.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from neurochaos._utils.wording import listing
from neurochaos.readout.softmax import softmax

# A model of few labels is sure of some things that are not so. Halving its logits lets the
# shares explain more of what it sees.
_TEMPERING = 0.5
# The estimate starts from equal classes, worth this part of the rows plus a few rows a class.
_PRIOR_PART, _PRIOR_ROWS = 0.05, 1
_EM_STEPS, _NEWTON_STEPS = 30, 8
# How far off the logarithm of a share usually is, and how far the shares are too even or uneven.
_SPREAD, _STRETCH = 0.8, 1.0
_LEAST_SPREAD = 0.2  # audited rows are scored by the folds' models, which differ from the last
_SOFTENING = 0.8
_DRAWS = 400


@dataclass(frozen=True, eq=False)
class Audited:
    """The held-out logits of audited rows, and their classes as (rows, classes) of 0 and 1."""

    logits: np.ndarray
    targets: np.ndarray

    @staticmethod
    def none(n_classes: int) -> "Audited":
        return Audited(np.empty((0, n_classes)), np.empty((0, n_classes)))


@dataclass(frozen=True, eq=False)
class Shares:
    """The logarithms of the class shares, less their mean.

    `softening`, at most 1, lowers the confidence for how unsure they are.
    """

    logs: np.ndarray
    softening: float = 1.0

    def adjust(self, logits: np.ndarray) -> np.ndarray:
        """Logits for equal classes as logits for these shares."""
        return self.softening * (logits + self.logs.astype(logits.dtype))

    def undo(self, probabilities: np.ndarray) -> np.ndarray:
        """The logits for equal classes that led to these probabilities."""
        return np.log(np.maximum(probabilities, 1e-30), dtype=float) / self.softening - self.logs


def choose_shares(choice: Any, names: list[str], logits: np.ndarray, audited: Audited) -> Shares:
    """The shares that the option `class_shares` asks for. `logits` are of unlabelled rows."""
    if isinstance(choice, Mapping):
        return Shares(_stated_logs(choice, names))
    if not isinstance(choice, str) or choice not in ("auto", "equal"):
        raise ValueError(f'class_shares must be "auto", "equal" or a dict; got {choice!r}.')
    if choice == "equal" or not len(logits) + len(audited.logits):
        return Shares(np.zeros(len(names)))
    logs, covariance = _estimate(logits, audited)
    # Where few rows lie between classes, a wrong share changes little.
    probabilities = softmax(np.vstack([logits, audited.logits]) + logs)
    overlap = (probabilities * (1 - probabilities)).sum(axis=0) / (probabilities.sum(axis=0) + 1)
    variance = np.mean(covariance.diagonal() * overlap**2)
    return Shares(logs - logs.mean(), float(1 / np.sqrt(1 + _SOFTENING * variance)))


def count_ranges(logits: np.ndarray, audited: Audited, n_rows: int) -> np.ndarray:
    """For each class, a 90% range (classes, 2) for how many of `n_rows` rows truly have it.

    `logits` are of all those rows, or of a random sample of them.
    """
    logs, covariance = _estimate(logits, audited)
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((_DRAWS, len(logs))) @ np.linalg.cholesky(covariance).T
    shares, equal = softmax(logs + noise), softmax(logits)
    # For each draw of the shares: the mean over rows of each probability, and of its square.
    scales = 1 / (shares @ equal.T)
    means = shares * (scales @ equal) / len(logits)
    squares = shares**2 * (scales**2 @ equal**2) / len(logits)
    chance = (means - squares) / n_rows
    sampling = (squares - means**2) * (1 / len(logits) - 1 / n_rows)
    spread = np.sqrt(np.maximum(chance + sampling, 0))
    counts = n_rows * (means + spread * rng.standard_normal(means.shape))
    return np.quantile(counts, [0.05, 0.95], axis=0).T.round().clip(0, n_rows).astype(np.intp)


def _estimate(logits: np.ndarray, audited: Audited) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the covariance of the shares' logarithms."""
    prior = np.log(_likeliest_shares(np.vstack([logits, audited.logits])))
    prior -= prior.mean()
    identity = np.eye(len(prior))
    covariance = _SPREAD**2 * identity + _STRETCH**2 * np.outer(prior, prior)
    if not len(audited.logits):
        return prior, covariance
    # A logistic regression on the intercepts alone. It asks only how likely each label was for
    # its row, so it holds however the audit favoured some rows, as long as it saw no label.
    logs, firmness = prior, np.linalg.inv(covariance)
    for _ in range(_NEWTON_STEPS):
        expected = softmax(audited.logits + logs)
        curvature = firmness + np.diag(expected.sum(axis=0)) - expected.T @ expected
        slope = (audited.targets - expected).sum(axis=0) - firmness @ (logs - prior)
        step = np.linalg.solve(curvature, slope)
        logs = logs + step / max(np.abs(step).max(), 1)
    return logs, np.linalg.inv(curvature) + _LEAST_SPREAD**2 * identity


def _likeliest_shares(logits: np.ndarray) -> np.ndarray:
    """Shares that equal the mean of the probabilities that they give: the EM algorithm."""
    (n_rows, n_classes), equal = logits.shape, softmax(_TEMPERING * logits.astype(float))
    prior_rows = _PRIOR_PART * n_rows / n_classes + _PRIOR_ROWS
    shares = np.full(n_classes, 1 / n_classes)
    for _ in range(_EM_STEPS):
        counts = shares * (1 / (equal @ shares) @ equal) + prior_rows
        shares = counts / counts.sum()
    return shares


def _stated_logs(choice: Mapping[Any, Any], names: list[str]) -> np.ndarray:
    # Classes are matched as text, as in a file. Others may be named, since classes come and go.
    stated = {str(name).removesuffix(".0"): share for name, share in choice.items()}
    shares = [stated.get(name.removesuffix(".0")) for name in names]
    if missing := [name for name, share in zip(names, shares, strict=True) if share is None]:
        raise ValueError(
            f"The class shares lack {listing(map(repr, missing))}: give one for every class."
        )
    for name, share in stated.items():
        if not isinstance(share, Real) or not 0 < float(share) < np.inf:
            raise ValueError(f"The share of {name!r} must be a number above 0; got {share!r}.")
    logs = np.log(np.array(shares, dtype=float))
    return logs - logs.mean()
