"""Answer a row that a person has labelled as it was labelled.

The readout is smooth, so it can outvote one label with those of like rows. That is right for new
rows, but someone who has corrected an answer must not get the old one back.
"""

from collections.abc import Callable

import numpy as np

from neurochaos.data.dataset import Dataset
from neurochaos.data.identity import may_repeat
from neurochaos.data.labels import UNLABELLED

# Enough to be the answer, and little enough to stay doubtful where the other labels disagree.
LEAST_PROBABILITY = 0.6


def agreed_codes(numbers: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each row, the code that all labelled rows with its number have, or `UNLABELLED`."""
    rows, *tags = given = np.nonzero(codes != UNLABELLED)  # tags have a column each
    agreed, shared = np.full(codes.shape, UNLABELLED, codes.dtype), (numbers[rows], *tags)
    agreed[shared] = codes[given]
    differs = agreed[shared] != codes[given]
    agreed[tuple(places[differs] for places in shared)] = UNLABELLED
    return agreed[numbers]


def taught_codes(labelled: Dataset, rows: Dataset) -> np.ndarray:
    """For each row, the code of the `labelled` examples that it repeats, or `UNLABELLED`."""
    codes = np.full((len(rows), *labelled.labels.codes.shape[1:]), UNLABELLED)
    if len(labelled) and len(found := _candidates(rows, labelled)):
        new = _without_labels(rows, found)
        among = _candidates(labelled, new)
        numbers = _without_labels(labelled, among).join(new).number_rows()
        both = np.concatenate([labelled.labels.codes[among], codes[found]])
        codes[found] = agreed_codes(numbers, both)[len(among) :]
    return codes


def favour_taught(probabilities: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Raise, in place, the probability of each row's taught code so far that it is the answer."""
    rows = np.flatnonzero(codes != UNLABELLED)
    rows = rows[probabilities[rows, codes[rows]] < LEAST_PROBABILITY]
    probabilities[rows] *= (1 - LEAST_PROBABILITY) / (1 - probabilities[rows, codes[rows], None])
    probabilities[rows, codes[rows]] = LEAST_PROBABILITY
    return probabilities


def filled_in(codes: np.ndarray, answer: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The labels' `codes`, with each gap taken from `answer`, which gets a mask of those rows."""
    codes, is_open = codes.copy(), (codes == UNLABELLED).reshape(len(codes), -1).any(axis=1)
    if is_open.any():
        codes[is_open] = np.where(codes[is_open] == UNLABELLED, answer(is_open), codes[is_open])
    return codes


def _candidates(rows: Dataset, known: Dataset) -> np.ndarray:
    return np.flatnonzero(np.all(list(map(may_repeat, rows.values, known.values)), axis=0))


def _without_labels(dataset: Dataset, rows: np.ndarray) -> Dataset:
    return Dataset.unlabelled(dataset.schema, dataset.values_of(rows), len(rows))
