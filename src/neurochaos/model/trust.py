"""Probabilities and an accuracy interval, from priors that held-out scores update.

A handful of held-out rows says little, so each estimate starts from what real few-shot problems
are like. docs/trust.md says how the constants were fitted.
"""

from dataclasses import dataclass

import numpy as np

from neurochaos.readout.folds import MOST_FOLDS
from neurochaos.readout.softmax import log_softmax, softmax

_TEMPERATURE_SPREAD = 0.45  # of its logarithm
_CANDIDATES = np.linspace(-3, 3, 31)
_PRIOR_ROWS, _PRIOR_SKILL = 4, 0.48
_LEARNING_GAIN = 1.3
# Folds share training rows, so the variance falls more slowly than 1 / n.
_VARIANCE, _VARIANCE_POWER = 0.525, 0.845
_UNTESTED_RECALL_SD = 0.3
_MISTAKEN_LABELS = 0.05
_Z90 = 1.645
_MISTAKEN = 0.5  # a label with more doubt is more likely a slip than not


@dataclass(frozen=True, eq=False)
class Trust:
    """What learning showed about the model. `label_doubt` has a value for each example."""

    temperature: float
    accuracy_interval: tuple[float, float] | None
    label_doubt: np.ndarray
    class_count: np.ndarray

    @property
    def suspects(self) -> np.ndarray:
        """The examples whose label is very likely wrong, the likeliest first."""
        doubt = np.nan_to_num(self.label_doubt)
        return np.argsort(-doubt, kind="stable")[: np.sum(doubt > _MISTAKEN)]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Labelled rows, scored by models that had not seen them.

    ``shares`` (rows, classes) gives each row's class. Replicates divide 1 between them.
    """

    scores: np.ndarray
    shares: np.ndarray

    def temperature(self, prior: float) -> float:
        """The factor on the scores that makes their softmax a probability, for equal classes."""
        balanced, n = self._balanced()
        logs = -0.5 * (_CANDIDATES / _TEMPERATURE_SPREAD) ** 2
        for i, factor in enumerate(prior * np.exp(_CANDIDATES) if n else []):
            logs[i] += n * np.vdot(balanced, log_softmax(factor * self.scores))
        return float(prior * np.exp(softmax(logs) @ _CANDIDATES))

    def accuracy_interval(
        self, prior: float, shots: float, confidence: float
    ) -> tuple[float, float] | None:
        """A 90% interval for balanced accuracy, or None if no row could be held out.

        Rows that were picked to differ from each other are harder than most. So the top rises
        with the model's mean ``confidence`` on unlabelled rows, which is 0 if there are none.
        """
        balanced, n = self._balanced()
        if not n:
            return None
        n_classes, untested = balanced.shape[1], np.count_nonzero(~balanced.any(axis=0))
        # Near misses and narrow wins count in part, which steadies a small sample.
        sharpness = 2 * prior * max(1, n / 20) ** 0.5
        seen = np.vdot(balanced, softmax(sharpness * self.scores))
        # The final model has more rows to learn from than a fold's.
        seen += _LEARNING_GAIN / np.clip(shots, 2, MOST_FOLDS) * seen * (1 - seen)
        usual = 1 / n_classes + (1 - 1 / n_classes) * _PRIOR_SKILL
        mean = (n * seen + _PRIOR_ROWS * usual) / (n + _PRIOR_ROWS)
        mean += untested / n_classes * (min(usual, mean) - mean)
        variance = max(mean * (1 - mean), 0) * _VARIANCE / (n + 1.5) ** _VARIANCE_POWER
        reach = _Z90 * np.sqrt(variance + untested * (_UNTESTED_RECALL_SD / n_classes) ** 2)
        flawless = (self.scores.argmax(axis=1) == balanced.argmax(axis=1)).all()
        top = 1 if flawless else min(max(mean, confidence) + reach, 1)
        return float(max(mean - reach, 0)), float(top)

    def _balanced(self) -> tuple[np.ndarray, float]:
        """The shares with every tested class equal and a sum of 1, and the rows they are worth."""
        counts = self.shares.sum(axis=0)
        tested = counts > 0
        if not tested.any():
            return self.shares, 0.0
        balanced = self.shares / np.where(tested, counts, 1) / tested.sum()
        return balanced, float(tested.sum() ** 2 / (1 / counts[tested]).sum())


def label_doubt(agreement: np.ndarray, n_classes: int) -> np.ndarray:
    """The chance that a label is a slip, given the probability that a model gives to it."""
    slip = _MISTAKEN_LABELS * (1 - agreement) / max(n_classes - 1, 1)
    return slip / (slip + (1 - _MISTAKEN_LABELS) * agreement)
