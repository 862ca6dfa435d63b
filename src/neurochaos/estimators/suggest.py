"""Pick the rows most worth labelling."""

from numbers import Integral
from typing import Any

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.estimators.examples import (
    as_array_or_frame,
    distinct_rows,
    read_examples,
    read_rows,
)
from neurochaos.estimators.learning import learn_senses
from neurochaos.model.picks import representatives
from neurochaos.neurons.population import default_population

MAX_PICKS = 1000
_CANDIDATES = 2000


def suggest(X: Any, y: Any = None, n: int = 12) -> np.ndarray:
    """The positions of the ``n`` unlabelled rows that are most worth labelling.

    The picks are typical of the parts of the data that the labels so far do not cover.

    Parameters
    ----------
    X : table or images
        As for :class:`NeurochaosClassifier`.
    y : array of shape (n_rows,), optional
        The labels so far, with None, NaN or ``pd.NA`` for the other rows.
    n : int, at most 1000
        Fewer come back if there are fewer distinct unlabelled rows.

    Examples
    --------
    >>> sorted(suggest([[0], [1], [2], [50], [51], [52]], n=2).tolist())
    [1, 4]
    """
    if not isinstance(n, Integral) or not 1 <= n <= MAX_PICKS:
        raise ValueError(f"n must be a whole number from 1 to {MAX_PICKS:,}; got {n!r}.")
    rows = read_rows(as_array_or_frame(X))
    labelled = np.zeros(len(rows), dtype=bool)
    if y is not None:
        labelled = read_examples(rows, y, None, None, "suggest").codes >= 0
    distinct, _ = distinct_rows(rows, labelled)
    taken, free = distinct[labelled[distinct]], distinct[~labelled[distinct]]
    if len(free) <= n:
        return free
    taken, free = taken[spaced(len(taken), _CANDIDATES)], free[spaced(len(free), _CANDIDATES)]
    considered = np.concatenate([taken, free])
    sample = rows[considered]
    drives = np.tanh(learn_senses(sample).levels(sample))
    responses = default_population().respond(drives).reshape(len(drives), -1)
    return considered[representatives(responses, len(taken), n)]
