"""What learning showed about how far to trust a model of tags."""

from dataclasses import dataclass

import numpy as np

from neurochaos.data.labels import UNLABELLED
from neurochaos.model.held_out import Z90
from neurochaos.model.tag_calibration import TagCalibration
from neurochaos.readout.logistic import logit, sigmoid

LEAST_THRESHOLD = 0.2
_MOST_SURPLUS = 1.6  # a tag is given at most this many times as often as it is expected
_SHIFT_ERROR = 0.6
# How often a mark is taken to be a slip, and the doubt that is worth a second look.
_SLIPS, _SUSPECT = 0.01, 0.4


@dataclass(frozen=True, eq=False)
class TagTrust:
    """A tag is given to a row whose probability reaches its threshold.

    `label_doubt` and `held_out_codes` have a row for each example, and a column for each tag: the
    chance that the mark is a slip, and the answer of a model that did not see it. They hold NaN
    and `UNLABELLED` where there is no mark or it was not held out. `suspects` are the examples
    that are worth a second look, the likeliest slip first.
    """

    calibration: TagCalibration
    thresholds: np.ndarray
    label_doubt: np.ndarray
    held_out_codes: np.ndarray
    suspects: np.ndarray
    class_count: np.ndarray

    @property
    def slopes(self) -> np.ndarray:
        """For each tag, the log odds that a score of 1 adds."""
        return self.calibration.slopes

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """The readout's scores as probabilities."""
        return sigmoid(self.calibration.logits(scores))

    def count_ranges(self, probabilities: np.ndarray, n_rows: int | None = None) -> np.ndarray:
        """For each tag, a 90% range (tags, 2) for how many of some unlabelled rows have it.

        `probabilities` are the model's for those rows, or for a random sample of `n_rows` rows.
        """
        if not len(probabilities):
            return np.zeros((len(self.thresholds), 2), dtype=np.intp)
        n_rows, means = n_rows or len(probabilities), probabilities.mean(axis=0)
        chance = (probabilities * (1 - probabilities)).mean(axis=0) / n_rows
        chance += probabilities.var(axis=0) * (1 / len(probabilities) - 1 / n_rows)
        # Rows from elsewhere may have other shares, of which the probabilities show only a part.
        shifts = logit(means) - logit(self.calibration.shares)
        logits, errors = (
            logit(probabilities),
            np.hypot(self.calibration.errors, _SHIFT_ERROR * shifts),
        )
        ends = []
        for side in (-1, 1):
            moved = sigmoid(logits + side * Z90 * errors).mean(axis=0) - means
            ends.append(n_rows * (means + side * np.sqrt(moved**2 + Z90**2 * chance)))
        return np.column_stack(ends).round().clip(0, n_rows).astype(np.intp)


def best_thresholds(probabilities: np.ndarray) -> np.ndarray:
    """For each tag, the threshold with the greatest expected F1 on these rows.

    That is half of the F1 itself (Lipton et al. 2014). Where the scores tell little it would give
    the tag to every row, so it is bounded.
    """
    ranked = -np.sort(-probabilities, axis=0)
    expected = ranked.sum(axis=0)
    f1 = 2 * ranked.cumsum(axis=0) / (np.arange(1, len(ranked) + 1)[:, None] + expected)
    first_left_out = np.minimum(np.ceil(_MOST_SURPLUS * expected), len(ranked)).astype(int)
    crowded = np.vstack([ranked, 0 * expected])[first_left_out, np.arange(len(expected))]
    return np.maximum(f1.max(axis=0) / 2, np.nextafter(crowded, 1)).clip(LEAST_THRESHOLD, 0.5)


def judge_marks(
    probabilities: np.ndarray, codes: np.ndarray, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The doubts, the answers and the suspects, from held-out `probabilities` with NaN for none."""
    is_tested = ~np.isnan(probabilities) & (codes != UNLABELLED)
    right = np.where(codes > 0, probabilities, 1 - probabilities)
    doubt = _SLIPS * (1 - right) / (_SLIPS * (1 - right) + (1 - _SLIPS) * right)
    worst = np.where(is_tested, doubt, 0).max(axis=1)
    suspects = np.argsort(-worst, kind="stable")[: np.sum(worst > _SUSPECT)]
    answers = np.where(is_tested, probabilities >= thresholds, UNLABELLED).astype(np.int8)
    return np.where(is_tested, doubt, np.nan), answers, suspects
