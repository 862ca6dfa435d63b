"""The default classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neurochaos.data.catch_all import catch_all
from neurochaos.data.labels import Labels
from neurochaos.estimators import arguments
from neurochaos.estimators.base import on_snapshot
from neurochaos.estimators.default import DefaultEstimator
from neurochaos.estimators.lazy import lazy_on_dask
from neurochaos.model.model import Model
from neurochaos.readout.softmax import softmax


@lazy_on_dask
@dataclass(eq=False, repr=False)
class NeurochaosClassifier(DefaultEstimator):
    """Classify tables, texts, images, signals or sounds from a few examples a class.

    Inputs drive a population of chaotic neurons, and a kernel ridge reads the responses out.
    Unlabelled rows help through a graph of neighbours. There is nothing to tune, and the same
    data gives the same model.

    ``X`` is an array or a pandas or polars frame of numbers, categories, booleans, texts and gaps;
    a stack of images or signals; or a list of texts, images, signals, or paths of photos or sounds.
    Later frames are matched by the names of their columns.

    Parameters
    ----------
    chaos : bool
        False bypasses the neurons and changes nothing else: the control.
    unlabelled : label or None
        One more value of ``y`` that marks an unlabelled row, such as -1. None, NaN, ``pd.NA``
        and empty text always do.
    kinds : str, dict or None
        What ``X`` holds: one kind for all of it, or a dict by column. The kinds of the other
        columns are found from the data. docs/reference.md lists the names.
    pretrained : bool or path
        Whether kinds may use a pretrained network, or a folder with copies of the hub's networks.
    class_shares : "auto", "equal" or dict
        How common each class is. "auto" estimates that from the unlabelled and the audited rows,
        and is "equal" if there are none. A dict gives a share or a count for every class.
    network : str, path, list or None
        A sentence encoder or a DINOv2 to use in place of the default: its name on the model hub,
        or its folder. A list may name one for text and one for photos.
    other : label, None or False
        The catch-all: the class of every row that is unlike all the named classes. It needs no
        example. None takes a class named "other", or else "none", in any case. False says that
        every class is an ordinary one.
    descriptions : dict or None
        For each class, some words on what it means, or "" to go by its name. On text, such a class
        needs no example, and ``y`` may be None. They count for less as labels grow.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The sorted labels.
    other_ : label or None
        The catch-all, which is among ``classes_``.
    class_count_ : array of shape (n_classes,)
        The distinct labelled rows of each class.
    transduction_ : array of shape (n_rows,)
        The given or predicted label of each row. After ``partial_fit`` or ``forget``, the rows
        are those that the model kept, then the new ones.
    label_doubt_ : array of shape (n_rows,)
        For the same rows, the probability that the label is a slip, if one in twenty is, from a
        model that had not seen it. NaN where there is no label, or the row was not held out.
    suspects_ : dict
        The positions of the labels that are worth a second look, the likeliest slip first, each
        with the class that the other labels suggest.
    example_rows_ : array of int
        The positions of the rows that the model kept: every labelled one, and up to 10,000 others.
    class_shares_ : array of shape (n_classes,)
        The shares that the probabilities assume.
    accuracy_interval_ : (float, float) or None
        A 90% interval for balanced accuracy on new rows. None with one example a class, or
        with one class.
    feature_importances_ : array of shape (n_features_in_,)
        For tables, each column's share of the distance between labelled rows.

    Examples
    --------
    >>> X = [[1, "red"], [9, "blue"], [2, "red"], [8, None]]
    >>> NeurochaosClassifier().fit(X, ["a", "b", None, None]).transduction_.tolist()
    ['a', 'b', 'a', 'b']
    """

    chaos: bool = True
    unlabelled: Any = None
    kinds: Any = None
    pretrained: Any = True
    class_shares: Any = "auto"
    network: Any = None
    other: Any = None
    descriptions: Any = None

    @on_snapshot
    def predict(self, X: Any) -> np.ndarray:
        """The most probable class."""
        return self._spell(self._codes(X))

    @on_snapshot
    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities (n, n_classes), for classes as common as ``class_shares``."""
        return self._probabilities(X)

    @on_snapshot
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labelled rows that get their label. Unlabelled rows do not count."""
        predicted = np.asarray(self.predict(X))
        labels = arguments.some_labels(y, len(predicted), self.unlabelled)
        if not labels.given.any():
            raise ValueError("No row of y has a label to score against.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[labels.given]
        is_right = (predicted.astype(object) == labels.by_row())[labels.given]
        return float(np.average(is_right, weights=weights))

    @property
    @on_snapshot
    def suspects_(self) -> dict[int, Any]:
        trust = self.model_.trust
        classes = self.classes_[trust.held_out_codes[trust.suspects]].tolist()
        return dict(zip(self.example_rows_[trust.suspects].tolist(), classes, strict=True))

    @property
    @on_snapshot
    def accuracy_interval_(self) -> tuple[float, float] | None:
        return self.model_.trust.accuracy_interval

    @property
    @on_snapshot
    def class_shares_(self) -> np.ndarray:
        return softmax(self.model_.trust.shares.logs)

    def _labels(self, y: Any, n_rows: int) -> Labels:
        if y is None and self.descriptions:
            return Labels.none(n_rows)
        return arguments.some_labels(y, n_rows, self.unlabelled)

    def _spell(self, codes: np.ndarray) -> np.ndarray:
        return self.classes_[codes]

    def _adopt(self, model: Model, codes: np.ndarray, kept: Any = slice(None)) -> None:
        super()._adopt(model, codes, kept)
        self.other_ = catch_all(model.classes, model.options.other)

    def _state(self) -> dict[str, Any]:
        return {"transduction": self.transduction_, "example_rows": self.example_rows_}

    def _restore(self, model: Model, state: dict[str, Any], is_same: bool) -> None:
        is_kept, examples = is_same and state, model.examples
        self._adopt(model, examples.labels.codes if is_kept else model.best_codes(examples))
        if is_kept:
            self.transduction_, self.example_rows_ = state["transduction"], state["example_rows"]
            self._n_rows = len(self.transduction_)
