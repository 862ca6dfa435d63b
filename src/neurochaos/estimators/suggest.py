"""Pick the rows most worth labelling."""

from dataclasses import replace
from typing import Any

import numpy as np

from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows, some_labels
from neurochaos.estimators.tag_arguments import read_tags, tag_form
from neurochaos.model.learning import Learner
from neurochaos.model.picks import pick


def suggest(X: Any, y: Any = None, n: int = 12, **parameters: Any) -> np.ndarray:
    """The positions of the ``n`` unlabelled rows that are most worth labelling.

    The picks are typical of the parts of the data that the labels so far do not cover. Once two
    classes have labels, the rows that the model is unsure of count most.

    Parameters
    ----------
    X : table, texts, images, signals or sounds
        As for :class:`NeurochaosClassifier`.
    y : array of shape (n_rows,), optional
        The labels so far, with None, NaN or ``pd.NA`` for the other rows. Tags come as for
        :class:`NeurochaosTagger`, and each of them then has its part in the picks.
    n : int, at most 1000
        Fewer come back if there are fewer distinct unlabelled rows.
    **parameters
        Those of :class:`NeurochaosClassifier`, such as ``kinds`` and ``pretrained``.

    Examples
    --------
    >>> sorted(suggest([[0], [1], [2], [50], [51], [52]], n=2).tolist())
    [1, 4]
    """
    marker = parameters.pop("unlabelled", None)
    options = Options(**parameters)
    rows = first_rows(X, options)
    if y is not None:
        is_tags = tag_form(y) is not None and getattr(y, "shape", ())[1:] != (1,)
        known = list(options.descriptions or ())
        labels = read_tags(y, len(rows), known) if is_tags else some_labels(y, len(rows), marker)
        rows = replace(rows, labels=labels)
    kept = rows.worth_keeping()
    examples = rows.select(kept)
    return kept[pick(Learner(examples, options), examples, n)]
