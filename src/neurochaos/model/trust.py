"""What learning showed about how far to trust a model."""

from dataclasses import dataclass

import numpy as np

from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import UNLABELLED, class_names
from neurochaos.data.options import Options
from neurochaos.model.held_out import HeldOut
from neurochaos.model.label_shares import with_label_counts
from neurochaos.model.shares import (
    ShareEstimate,
    Shares,
    choose_shares,
    em_log_shares,
    estimate_shares,
)
from neurochaos.readout.softmax import softmax

# A label with more doubt is worth a second look, which costs far less than a wrong label does.
_SUSPECT = 0.15
# Picks favour small classes, so the shares are more even than the picked labels' counts.
_PICKED_POWER = 0.5


@dataclass(frozen=True, eq=False)
class UnlabelledScores:
    """A readout's scores for some unlabelled rows, and its scores from the labels alone.

    `pool_share` is the part that the unlabelled rows have in the former, and `rows` are their
    positions in the pool. The latter are of a sample that has listed rows too.
    """

    scores: np.ndarray
    label_scores: np.ndarray
    pool_share: float
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Trust:
    """`label_doubt` and `held_out_codes` have a value for each example.

    Those are the chance that its label is a slip, and the class that a model gives to it which
    did not see it. An example with no label, or that was not held out, has NaN and `UNLABELLED`.
    `suspects` are the examples whose labels are worth a second look, the likeliest slip first.
    """

    temperature: float
    shares: Shares
    share_estimate: ShareEstimate
    accuracy_interval: tuple[float, float] | None
    label_doubt: np.ndarray
    held_out_codes: np.ndarray
    suspects: np.ndarray
    class_count: np.ndarray
    untested: np.ndarray  # the codes of the classes of which no row was held out

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """The readout's scores as probabilities."""
        return softmax(self.shares.adjust(self.temperature * scores))

    @property
    def slopes(self) -> float:
        """The log odds that a score of 1 adds."""
        return self.shares.softening * self.temperature

    @property
    def may_be_guessing(self) -> bool:
        """Whether the accuracy interval reaches down to what a guess would score."""
        interval = self.accuracy_interval
        return interval is not None and interval[0] <= 1 / len(self.class_count)

    def count_ranges(self, probabilities: np.ndarray, n_rows: int | None = None) -> np.ndarray:
        """For each class, a 90% range (classes, 2) for how many of some unlabelled rows have it.

        `probabilities` are the model's for those rows, or for a random sample of `n_rows` rows.
        """
        if not len(probabilities):
            return np.zeros((len(self.class_count), 2), dtype=np.intp)
        logits = self.shares.undo(probabilities)
        return self.share_estimate.count_ranges(logits, n_rows or len(logits))


def learn_trust(
    examples: Dataset,
    options: Options,
    places: np.ndarray,
    tested: np.ndarray,
    held_out: HeldOut,
    unlabelled: UnlabelledScores,
    shots: float,
    estimate: ShareEstimate | None = None,
) -> Trust:
    """Judge a readout by its held-out scores, and by its scores for some unlabelled rows.

    `places` gives each labelled example's position among the distinct labelled rows, and `tested`
    says which of those are in `held_out`. Scores that are logits already come with the `estimate`
    of their shares before any audit.
    """
    labels, n_classes = examples.labels, len(examples.labels.classes)
    rows = np.flatnonzero(labels.given)
    codes, temperature = labels.codes[rows], 1.0 if estimate else held_out.temperature()
    was_tested, held_out_places = tested[places], (tested.cumsum() - 1)[places[tested[places]]]

    # An audited row that could not be held out keeps logits of 0, and only its class counts.
    logits = np.zeros((len(rows), n_classes))
    logits[was_tested] = temperature * held_out.scores[held_out_places]
    audited = examples.audited[rows]
    audit = logits[audited], codes[audited]
    if estimate:
        estimate = estimate.audited(*audit, has_rows=len(unlabelled.rows) > 0)
    else:
        estimate = estimate_readout_shares(held_out, temperature, unlabelled, audit)
    # With no example of a class, or with rows from a sorted list, the labels are no sample.
    if labels.counts.all():
        counted = was_tested & ~examples.listed[rows]
        others = temperature * unlabelled.scores
        estimate = with_label_counts(estimate, others, logits[counted], codes[counted], shots)
    shares = choose_shares(options.class_shares, class_names(labels.classes), estimate)

    interval = None
    doubt, answers = np.full(len(examples), np.nan), np.full(len(examples), UNLABELLED)
    if tested.any() and n_classes > 1:
        tops = softmax(temperature * unlabelled.scores).max(axis=1)
        confidence = tops.mean() if len(tops) else 0.0
        offsets = shares.offsets / temperature
        interval = held_out.accuracy_interval(shots, unlabelled.pool_share, confidence, offsets)
        doubt[rows[was_tested]] = held_out.label_doubt(held_out_places, codes[was_tested])
        answers[rows[was_tested]] = logits[was_tested].argmax(axis=1)
    suspects = np.flatnonzero((doubt > _SUSPECT) & (answers != labels.codes))
    suspects = suspects[np.argsort(-doubt[suspects], kind="stable")]
    class_count = np.bincount(np.unique(places * n_classes + codes) % n_classes, None, n_classes)
    untested = np.delete(np.arange(n_classes), labels.codes[answers != UNLABELLED])
    return Trust(
        temperature, shares, estimate, interval, doubt, answers, suspects, class_count, untested
    )


def estimate_readout_shares(
    held_out: HeldOut,
    temperature: float,
    unlabelled: UnlabelledScores,
    audit: tuple[np.ndarray, np.ndarray] | None = None,
) -> ShareEstimate:
    """The shares of a readout's classes. `audit` has the audited rows' logits and codes."""
    logits, codes = audit or (held_out.scores[:0], np.empty(0, dtype=np.intp))
    guess = _guess_shares(held_out, temperature, unlabelled, logits)
    return estimate_shares(guess, temperature * unlabelled.scores, logits, codes)


def _guess_shares(
    held_out: HeldOut, temperature: float, unlabelled: UnlabelledScores, audited_logits: np.ndarray
) -> np.ndarray:
    """The logarithms of the shares, before any audited label is looked at."""
    # The readout evens out the classes over the unlabelled rows, which hides their shares from
    # its scores, but not from the scores of the labels alone.
    guess = em_log_shares(np.vstack([temperature * unlabelled.label_scores, audited_logits]))
    # It also makes the labelled rows of a rare class stand out more.
    guess -= unlabelled.pool_share * temperature * held_out.true_class_leads()
    # Labels that were picked along the boundaries have put those in their place already, and
    # mislead both clues. They were picked without regard to class, so their counts tell more.
    counts = _PICKED_POWER * np.log1p(held_out.targets.sum(axis=0))
    return guess + held_out.seem_picked(unlabelled.scores) * (counts - counts.mean() - guess)
