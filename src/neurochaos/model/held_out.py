"""Temperature scaling (Guo et al. 2017), an accuracy interval and label noise.

All come from held-out scores. A handful says little, so each has a prior from real few-shot
problems. docs/statistics.md says how the constants were fitted.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurochaos._utils.blocks import row_blocks
from neurochaos.readout.folds import MOST_FOLDS
from neurochaos.readout.softmax import softmax
from neurochaos.readout.stacking import plenty

_TEMPERATURE_SPREAD = 0.45  # of its logarithm
_CANDIDATES = np.linspace(-3, 3, 31)
_LOG_PRIOR = -0.5 * (_CANDIDATES / _TEMPERATURE_SPREAD) ** 2
_PRIOR_ROWS, _PRIOR_SKILL = 4, 0.48
_LEARNING_GAIN = 1.3
# Folds share training rows, so the variance falls more slowly than 1 / n.
_VARIANCE, _VARIANCE_POWER = 0.525, 0.845
# The same with many labels: the gain, a factor on the binomial variance, and the error that stays.
_LATE_GAIN, _INFLATION, _LEAST_ERROR = 0.18, 1.8, 0.01
Z90 = 1.645  # standard errors on each side of a 90% interval
# Noise passes this about one time in twenty. It is above 1.645, again as folds share rows.
_Z_BEATS_CHANCE = 2.4
_LUCK = 0.1  # how far below chance a guess may score, as a part of chance
_SLIPS = 0.05
_NEGLIGIBLE = -60  # the exponential of much less is a denormal number, which is slow
_PLAINLY_NEARER = 0.1


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Labelled rows, scored by models that had not seen them.

    `targets` (rows, classes) gives each row's class. Replicates divide 1 between them.
    `prior` is the usual temperature for such scores. `listed` marks the rows that were labelled
    in a sorted list.
    """

    scores: np.ndarray
    targets: np.ndarray
    prior: float
    listed: np.ndarray | None = None

    def select(self, rows: np.ndarray) -> "HeldOut":
        """Those of a mask, or itself if that has them all."""
        if rows.all():
            return self
        listed = None if self.listed is None else self.listed[rows]
        return HeldOut(self.scores[rows], self.targets[rows], self.prior, listed)

    def temperature(self) -> float:
        """The posterior mean of the factor that calibrates the softmax, for equal classes."""
        balanced, n = self._balanced()
        log_sums = self._by_temperature[0]
        fits = self._factors * np.vdot(balanced, self.scores) - log_sums @ balanced.sum(axis=1)
        return float(self.prior * np.exp(softmax(_LOG_PRIOR + n * fits) @ _CANDIDATES))

    def accuracy_interval(
        self, shots: float, pool_share: float, confidence: float, offsets: np.ndarray
    ) -> tuple[float, float]:
        """A 90% interval for balanced accuracy. It needs two classes, and a held-out row.

        The model answers by its scores plus `offsets`, which stand for the class shares.
        Rows that were picked are harder than most. So the top rises with the model's mean
        `confidence` on unlabelled rows, which is 0 if there are none.
        """
        (balanced, n), n_classes = self._balanced(), self.targets.shape[1]
        chance, scores = 1 / n_classes, self.scores + offsets
        seen = np.vdot(balanced, self._votes(scores, n))
        # The final model has more rows to learn from than a fold's, which matters less the more
        # it leans on the unlabelled rows.
        gain = _LEARNING_GAIN * (1 - pool_share) / np.clip(shots, 2, MOST_FOLDS)
        seen += gain * seen * (1 - seen)
        usual = chance + (1 - chance) * _PRIOR_SKILL
        mean = (n * seen + _PRIOR_ROWS * usual) / (n + _PRIOR_ROWS)
        variance = max(mean * (1 - mean), 0) * _VARIANCE / (n + 1.5) ** _VARIANCE_POWER
        by_class, weight = self._by_class(scores), plenty(shots)
        mean += weight * (by_class[0] - mean)
        reach = Z90 * np.sqrt(variance + weight * (by_class[1] - variance))
        flawless = (scores.argmax(axis=1) == balanced.argmax(axis=1)).all()
        low, high = max(mean - reach, 0), 1 if flawless else min(max(mean, confidence) + reach, 1)
        # A class that could not be tested may be always missed, or always found.
        tested = balanced.any(axis=0).mean()
        low, high = tested * low, tested * high + 1 - tested
        if not self._beats_chance():
            low, high = min(low, (1 - _LUCK) * chance), max(high, min((1 + _LUCK) * chance, 1))
        return float(low), float(high)

    def true_class_leads(self) -> np.ndarray:
        """How far each class's rows score above the usual for their own class.

        It is drawn towards 0 for a class with few rows. Listed rows were chosen for their scores,
        so they do not count.
        """
        targets = self.targets if self.listed is None else self.targets * ~self.listed[:, None]
        counts, sums = targets.sum(axis=0), np.vecdot(targets.T, self.scores.T)
        tested = counts > 0
        usual = np.mean(sums[tested] / counts[tested]) if tested.any() else 0
        leads = (sums - counts * usual) / (counts + _PRIOR_ROWS)
        return leads - leads.mean()

    def seem_picked(self, other_scores: np.ndarray) -> float:
        """From 0 to 1, how plainly these rows lie nearer to a class boundary than other rows do."""
        if not len(self.scores) or not len(other_scores) or self.scores.shape[1] == 1:
            return 0.0
        held, others = margins(self.scores), np.sort(margins(other_scores))
        nearer = 1 - others.searchsorted(held, side="right").mean() / len(others)
        # That is the Mann-Whitney statistic. For random rows it is a half, with this error.
        error = np.sqrt((1 / len(held) + 1 / len(others)) / 12)
        return float(np.clip((nearer - error - 0.5) / _PLAINLY_NEARER, 0, 1))

    def label_doubt(self, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The posterior probability that it is a slip to give these `rows` the classes `codes`.

        A slip falls on a class as often as that class is given, so a label that most rows have
        is seldom one.
        """
        log_sums, mean_common = (array[:, rows] for array in self._by_temperature)
        right = np.exp(self._factors[:, None] * self.scores[rows, codes] - log_sums)
        others = np.maximum(mean_common - self._common[codes] * right, 1e-30)
        slip = _SLIPS * others / (1 - self._common @ self._common)
        either = slip + (1 - _SLIPS) * right
        # The temperature is judged with slips allowed for, or one slip would cool it and hide.
        balanced, n = self._balanced()
        weights = n * balanced[rows, codes] / np.bincount(rows)[rows]
        return softmax(_LOG_PRIOR + np.log(either) @ weights) @ (slip / either)

    def _by_class(self, scores: np.ndarray) -> tuple[float, float]:
        """Balanced accuracy and its variance from each class's own recall, as many labels allow."""
        counts = self.targets.sum(axis=0)
        answers = scores.argmax(axis=1)[:, None] == np.arange(len(counts))
        n_right, counts = (self.targets * answers).sum(axis=0)[counts > 0], counts[counts > 0]
        recalls, smoothed = n_right / counts, (n_right + 0.5) / (counts + 1)
        mean = np.mean(recalls + _LATE_GAIN * recalls * (1 - recalls))
        variance = np.mean(smoothed * (1 - smoothed) / (counts + 1)) / len(counts)
        return float(mean), float(_INFLATION * variance + _LEAST_ERROR**2)

    def _beats_chance(self) -> bool:
        """A one-sided z-test against labels that have nothing to do with the rows."""
        balanced, n = self._balanced()
        votes = self._votes(self.scores, n)
        # Favouring one class throughout is no skill.
        weights = balanced.sum(axis=1)
        leads = votes - weights @ votes
        spread = np.sqrt(weights @ (leads**2).mean(axis=1) / n)
        return bool(np.vdot(balanced, leads) > _Z_BEATS_CHANCE * spread)

    def _votes(self, scores: np.ndarray, n: float) -> np.ndarray:
        """Answers in which near misses and narrow wins count in part, to steady a small sample."""
        return softmax(2 * self.prior * max(1, n / 20) ** 0.5 * scores)

    @cached_property
    def _by_temperature(self) -> tuple[np.ndarray, np.ndarray]:
        """Two arrays (candidate temperatures, rows) that spare a softmax for each class.

        They are the logarithm of the softmax's denominator, and the mean of `_common` over the
        classes, weighted by their probabilities.
        """
        factors, tops = self._factors[:, None], self.scores.max(axis=1)
        # With the rows last, NumPy's inner loops are long even for two classes.
        below = (self.scores.T - tops).astype(np.float32)
        weights = np.array([np.ones_like(self._common), self._common], dtype=np.float32)
        sums = np.empty((len(factors), 2, len(tops)))
        for block in row_blocks(len(factors), below.size):
            exponents = factors[block, None].astype(np.float32) * below
            sums[block] = weights @ np.exp(np.maximum(exponents, _NEGLIGIBLE))
        return np.log(sums[:, 0]) + factors * tops, sums[:, 1] / sums[:, 0]

    @cached_property
    def _factors(self) -> np.ndarray:
        return self.prior * np.exp(_CANDIDATES)

    @cached_property
    def _common(self) -> np.ndarray:
        """Each class's share of the labels."""
        counts = self.targets.sum(axis=0) + 1
        return counts / counts.sum()

    def _balanced(self) -> tuple[np.ndarray, float]:
        """The targets with every tested class equal and a sum of 1, and the effective rows."""
        counts = self.targets.sum(axis=0)
        tested = counts > 0
        if not tested.any():
            return self.targets, 0.0
        balanced = self.targets / np.where(tested, counts, 1) / tested.sum()
        return balanced, float(tested.sum() ** 2 / (1 / counts[tested]).sum())


def margins(scores: np.ndarray) -> np.ndarray:
    """How far each row's best score leads its second."""
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return first - second
