"""What learning showed about how far to trust a model."""

from dataclasses import dataclass

import numpy as np

from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import UNLABELLED, class_names
from neurochaos.data.options import Options
from neurochaos.model.held_out import HeldOut
from neurochaos.model.shares import Audited, Shares, choose_shares, count_ranges
from neurochaos.readout.softmax import softmax

# A label with more doubt is worth a second look, which costs far less than a wrong label does.
_SUSPECT = 0.15


@dataclass(frozen=True, eq=False)
class Trust:
    """`label_doubt` and `held_out_codes` have a value for each example.

    Those are the chance that its label is a slip, and the class that a model gives to it which
    did not see it. An example with no label, or that was not held out, has NaN and `UNLABELLED`.
    `suspects` are the examples whose labels are worth a second look, the likeliest slip first.
    """

    temperature: float
    shares: Shares
    audited: Audited
    accuracy_interval: tuple[float, float] | None
    label_doubt: np.ndarray
    held_out_codes: np.ndarray
    suspects: np.ndarray
    class_count: np.ndarray

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """The readout's scores as probabilities."""
        return softmax(self.shares.adjust(self.temperature * scores))

    @property
    def may_be_guessing(self) -> bool:
        """Whether the accuracy interval reaches down to what a guess would score."""
        interval = self.accuracy_interval
        return interval is not None and interval[0] <= 1 / len(self.class_count)

    def count_ranges(
        self, probabilities: np.ndarray, n_rows: int | None = None, same_data: bool = True
    ) -> np.ndarray:
        """For each class, a 90% range (classes, 2) for how many of some unlabelled rows have it.

        `probabilities` are the model's for those rows, or for a random sample of `n_rows` rows.
        Audited examples count only for the `same_data`, as other data may have other shares.
        """
        n_classes = len(self.class_count)
        if not len(probabilities):
            return np.zeros((n_classes, 2), dtype=np.intp)
        audited = self.audited if same_data else Audited.none(n_classes)
        return count_ranges(self.shares.undo(probabilities), audited, n_rows or len(probabilities))


def learn_trust(
    examples: Dataset,
    options: Options,
    places: np.ndarray,
    tested: np.ndarray,
    held_out: HeldOut,
    unlabelled_scores: np.ndarray,
    shots: float,
) -> Trust:
    """Judge a readout by its held-out scores, and by its scores for some unlabelled rows.

    `places` gives each labelled example's position among the distinct labelled rows, and `tested`
    says which of those are in `held_out`.
    """
    labels, n_classes = examples.labels, len(examples.labels.classes)
    rows = np.flatnonzero(labels.given)
    codes, temperature = labels.codes[rows], held_out.temperature()
    was_tested, held_out_places = tested[places], (tested.cumsum() - 1)[places[tested[places]]]

    # An audited row that could not be held out keeps logits of 0, and only its class counts.
    logits = np.zeros((len(rows), n_classes))
    logits[was_tested] = temperature * held_out.scores[held_out_places]
    is_audited = examples.audited[rows]
    audited = Audited(logits[is_audited], np.eye(n_classes)[codes[is_audited]])
    unlabelled = temperature * unlabelled_scores
    shares = choose_shares(options.class_shares, class_names(labels.classes), unlabelled, audited)

    interval = None
    doubt, answers = np.full(len(examples), np.nan), np.full(len(examples), UNLABELLED)
    if tested.any() and n_classes > 1:
        confidence = softmax(unlabelled).max(axis=1).mean() if len(unlabelled) else 0.0
        interval = held_out.accuracy_interval(shots, confidence, shares.logs / temperature)
        doubt[rows[was_tested]] = held_out.label_doubt(held_out_places, codes[was_tested])
        answers[rows[was_tested]] = logits[was_tested].argmax(axis=1)
    suspects = np.flatnonzero((doubt > _SUSPECT) & (answers != labels.codes))
    suspects = suspects[np.argsort(-doubt[suspects], kind="stable")]
    class_count = np.bincount(np.unique(places * n_classes + codes) % n_classes)
    return Trust(temperature, shares, audited, interval, doubt, answers, suspects, class_count)
