"""Class shares (prior shift): their estimate, and what they do to probabilities and to counts.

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

# A model of few labels is sure of some things that are not so. Tempering its logits lets the
# shares explain more of what it sees.
_TEMPERING = 0.3
# The Dirichlet prior has equal classes, and is worth this part of the rows plus a row a class.
_PRIOR_PART = 0.05
# Shares whose logarithms differ by about this much look so by chance, and are halved.
_CHANCE_UNEVENNESS = 0.35
# How far off the logarithm of a share usually is.
_SPREAD = 0.55
# Shares also err as a whole, more often by looking too even. That error grows with their
# unevenness, up to about this much.
_STRETCH, _STRETCH_SKEW = 0.9, 0.5
_LEAST_SPREAD = 0.3  # audited rows are scored by the folds' models, which differ from the last
_SOFTENING = 0.8
_EM_STEPS, _NEWTON_STEPS, _DRAWS = 30, 8, 400


@dataclass(frozen=True, eq=False)
class Shares:
    """The logarithms of the class shares, less their mean.

    `softening`, at most 1, lowers the confidence for how unsure they are. `bias` is added to the
    logits first, where held-out rows show that they do not take the classes to be quite equal.
    """

    logs: np.ndarray
    softening: float = 1.0
    bias: np.ndarray | float = 0.0

    @property
    def offsets(self) -> np.ndarray:
        return self.logs + self.bias

    def adjust(self, logits: np.ndarray) -> np.ndarray:
        """Logits for equal classes as logits for these shares."""
        return self.softening * (logits + self.offsets.astype(logits.dtype))

    def undo(self, probabilities: np.ndarray) -> np.ndarray:
        """The logits for equal classes that led to these probabilities."""
        return np.log(np.maximum(probabilities, 1e-30), dtype=float) / self.softening - self.offsets


@dataclass(frozen=True, eq=False)
class ShareEstimate:
    """What the rows say of the shares, whichever shares the answers assume.

    `draws` (draws, classes) are logarithms that could be the true ones. `apparent` are those that
    the rows' logits alone suggest, against which other rows can be compared.
    """

    shares: Shares
    draws: np.ndarray
    apparent: np.ndarray

    @staticmethod
    def around(logs: np.ndarray, errors: np.ndarray, logits: np.ndarray) -> "ShareEstimate":
        """From shares that are known up to these `errors` (draws, classes), for some rows."""
        return ShareEstimate(Shares(logs), logs + errors, em_log_shares(logits))

    def audited(self, logits: np.ndarray, codes: np.ndarray, has_rows: bool) -> "ShareEstimate":
        """The estimate after an audit. Without unlabelled rows, the audited ones stand for them."""
        if not len(codes):
            return self
        errors = self.draws - self.shares.logs
        covariance = errors.T @ errors / len(errors) + _LEAST_SPREAD**2 * np.eye(errors.shape[1])
        logs, covariance = _fit_audit(self.shares.logs, covariance, logits, codes)
        noise = np.random.default_rng(0).standard_normal(errors.shape)
        draws = logs + noise @ np.linalg.cholesky(covariance).T
        apparent = self.apparent if has_rows else em_log_shares(logits)
        return ShareEstimate(Shares(logs - logs.mean()), draws, apparent)

    def count_ranges(self, logits: np.ndarray, n_rows: int) -> np.ndarray:
        """For each class, a 90% range (classes, 2) for how many of `n_rows` rows truly have it.

        `logits` are of all those rows, or of a random sample of them.
        """
        rng, equal = np.random.default_rng(1), softmax(logits)
        # Rows from elsewhere may have other shares than those that the model learned from.
        change = em_log_shares(logits) - self.apparent
        shares = softmax(self.draws + change + _stretches(change, rng))
        # For each draw of the shares: the mean over rows of each probability, and of its square.
        scales = 1 / (shares @ equal.T + 1e-30)
        means = shares * (scales @ equal) / len(logits)
        squares = shares**2 * (scales**2 @ equal**2) / len(logits)
        chance = (means - squares) / n_rows
        sampling = (squares - means**2) * (1 / len(logits) - 1 / n_rows)
        spread = np.sqrt(np.maximum(chance + sampling, 0))
        counts = n_rows * (means + spread * rng.standard_normal(means.shape))
        return np.quantile(counts, [0.05, 0.95], axis=0).T.round().clip(0, n_rows).astype(np.intp)


def choose_shares(choice: Any, names: list[str], estimate: ShareEstimate) -> Shares:
    """The shares that the option `class_shares` asks for."""
    if isinstance(choice, Mapping):
        return Shares(_stated_logs(choice, names))
    if not isinstance(choice, str) or choice not in ("auto", "equal"):
        raise ValueError(f'class_shares must be "auto", "equal" or a dict; got {choice!r}.')
    return estimate.shares if choice == "auto" else Shares(np.zeros(len(names)))


def estimate_shares(
    guess: np.ndarray, logits: np.ndarray, audited_logits: np.ndarray, audited_codes: np.ndarray
) -> ShareEstimate:
    """The shares, from a first guess at their logarithms and the audited rows' held-out logits.

    `logits` are of some unlabelled rows.
    """
    size = np.mean(guess**2)
    logs = guess * size / (size + _CHANCE_UNEVENNESS**2)
    rng = np.random.default_rng(0)
    noise, stretches = rng.standard_normal((_DRAWS, len(logs))), _stretches(guess, rng)
    if len(audited_codes):
        covariance = _SPREAD**2 * np.eye(len(logs)) + stretches.T @ stretches / _DRAWS
        logs, covariance = _fit_audit(logs, covariance, audited_logits, audited_codes)
        draws = logs + noise @ np.linalg.cholesky(covariance).T
    else:
        draws = logs + _SPREAD * noise + stretches
    # Where few rows lie between classes, a wrong share changes little.
    probabilities = softmax(np.vstack([logits, audited_logits]) + logs)
    overlap = (probabilities * (1 - probabilities)).sum(axis=0) / (probabilities.sum(axis=0) + 1)
    softening = 1 / np.sqrt(1 + _SOFTENING * np.mean(draws.var(axis=0) * overlap**2))
    # With no unlabelled rows, the audited ones stand for those that are still to come.
    apparent = em_log_shares(logits if len(logits) else audited_logits)
    return ShareEstimate(Shares(logs - logs.mean(), float(softening)), draws, apparent)


def _stretches(logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Errors (draws, classes) that make these shares more uneven, or less."""
    direction = logs / np.sqrt(np.mean(logs**2) + _CHANCE_UNEVENNESS**2)
    sizes = np.expm1(rng.normal(0, _STRETCH_SKEW, (_DRAWS, 1))) / _STRETCH_SKEW
    return _STRETCH * sizes * direction


def _fit_audit(
    prior: np.ndarray, covariance: np.ndarray, logits: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Laplace's approximation to the posterior of the shares' logarithms, given audited rows.

    This is a logistic regression on the intercepts alone. It asks only how likely each label was
    for its row, so it holds however the audit favoured some rows, as long as it saw no label.
    """
    logs, precision = prior, np.linalg.inv(covariance)
    counts = np.bincount(codes, minlength=len(prior))
    for _ in range(_NEWTON_STEPS):
        expected = softmax(logits + logs)
        hessian = precision + np.diag(expected.sum(axis=0)) - expected.T @ expected
        step = np.linalg.solve(hessian, counts - expected.sum(axis=0) - precision @ (logs - prior))
        logs = logs + step / max(np.abs(step).max(), 1)
    return logs, np.linalg.inv(hessian) + _LEAST_SPREAD**2 * np.eye(len(prior))


def em_log_shares(logits: np.ndarray) -> np.ndarray:
    """The logarithms of the shares, by expectation-maximisation (Saerens et al. 2002)."""
    (n_rows, n_classes), equal = logits.shape, softmax(_TEMPERING * logits.astype(float))
    counts, prior_rows = np.ones(n_classes), _PRIOR_PART * n_rows / n_classes + 1
    for _ in range(_EM_STEPS if n_rows else 0):
        counts = counts * (1 / (equal @ counts) @ equal) + prior_rows
    return np.log(counts) - np.log(counts).mean()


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
