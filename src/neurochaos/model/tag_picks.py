"""Which rows are most worth labelling, for tags."""

import numpy as np

from neurochaos.data.labels import Labels
from neurochaos.model.answers import Answers

# The weight that every row keeps, against a mean of 1. It is high, since a typical row teaches of
# many tags at once.
_COVER = 1.0
_SHARPNESS = 2


def tag_weights(answers: Answers, tags: Labels) -> np.ndarray:
    """Each tag shares out a weight among the rows that it is unsure of: more if it is rare."""
    assert answers.probabilities is not None
    doubts = answers.probabilities * (1 - answers.probabilities) + 1e-9
    weights = (doubts / doubts.mean(axis=0)) @ (1 / np.sqrt(1 + tags.counts))
    weights **= _SHARPNESS
    return weights / weights.mean() + _COVER
