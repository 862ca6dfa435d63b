"""The default classifier."""

from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from neurochaos._utils.threads import one_blas_thread
from neurochaos.estimators.base import all_or_nothing
from neurochaos.estimators.examples import (
    Examples,
    Rows,
    as_array_or_frame,
    number_rows,
    read_examples,
    read_rows,
)
from neurochaos.estimators.labels import find_class
from neurochaos.estimators.lazy import lazy_on_dask
from neurochaos.estimators.learning import learn
from neurochaos.neurons.population import default_population
from neurochaos.stimuli.standard import TableScale

_MANY_ROWS, _MANY_VALUES = 1000, 1_000_000


@lazy_on_dask
class NeurochaosClassifier(ClassifierMixin, BaseEstimator):
    """Classify tables or images from a few examples a class, with nothing to tune.

    Inputs drive a population of chaotic neurons, and a kernel ridge reads the responses out.
    Unlabelled rows help through a graph of neighbours. The same data gives the same model.

    ``X`` is an array or a pandas or polars frame of numbers, categories, booleans and gaps, or
    images of shape (n, height, width) or (n, height, width, channels).

    Parameters
    ----------
    chaos : bool
        False bypasses the neurons and changes nothing else: the control.
    unlabelled : label or None
        One more value of ``y`` that marks an unlabelled row, such as -1. None, NaN and ``pd.NA``
        always do.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The sorted labels.
    class_count_ : array of shape (n_classes,)
        The distinct labelled rows of each class.
    transduction_ : array of shape (n_rows,)
        The given or predicted label of each row. After ``partial_fit`` or ``forget``, the rows
        are those that the model kept, then the new ones.
    label_doubt_ : array of shape (n_rows,)
        For the same rows, the probability that the label is a slip, if one in twenty is, from a
        model that had not seen it. NaN where there is no label, or the row was not held out.
    accuracy_interval_ : (float, float) or None
        A 90% interval for balanced accuracy on new rows. None with one example a class.
    feature_importances_ : array of shape (n_features_in_,)
        For tables, each column's share of the distance between labelled rows.

    Examples
    --------
    >>> X = [[1, "red"], [9, "blue"], [2, "red"], [8, None]]
    >>> NeurochaosClassifier().fit(X, ["a", "b", None, None]).transduction_.tolist()
    ['a', 'b', 'a', 'b']
    """

    def __init__(self, chaos: bool = True, unlabelled: Any = None) -> None:
        self.chaos = chaos
        self.unlabelled = unlabelled

    @all_or_nothing
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from labelled and unlabelled rows.

        Rows that share a value of ``groups`` are replicates, and are never tested on each other.
        """
        examples = self._read_examples(X, y, groups, reset=True)
        if len(examples.classes) == 1:
            raise ValueError("y has one class, but there must be two to tell apart.")
        return self._learn(examples)

    @all_or_nothing
    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, groups: Any = None, relabel: bool = False
    ) -> Self:
        """Add rows, of known or new classes, and learn again from all that the model holds.

        With ``relabel``, a row that the model already holds is not added again, and takes its new
        label. ``classes`` is accepted as elsewhere in scikit-learn, and not needed.
        """
        if not hasattr(self, "examples_"):
            return self._learn(self._read_examples(X, y, groups, reset=True))
        joined = self.examples_.join(self._read_examples(X, y, groups, reset=False))
        return self._learn(joined.correct(len(self.examples_.codes)) if relabel else joined)

    @all_or_nothing
    def forget(self, label: Any) -> Self:
        """Remove a class, its rows, and the unlabelled rows that the model takes to be of it."""
        check_is_fitted(self)
        examples, gone = self.examples_, find_class(self.classes_, label)
        keys = number_rows(examples.rows)
        belongs = (self._best(examples) == gone) | np.isin(keys, keys[examples.codes == gone])
        stays = np.where(examples.codes >= 0, examples.codes != gone, ~belongs)
        return self._learn(examples.select(stays))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities (n, n_classes), which take all classes to be equally likely."""
        return self._probabilities(self._read(X))

    def unfamiliar(self, X: Any) -> np.ndarray:
        """True for rows unlike anything seen, whose probabilities mean little."""
        rows = self._read(X)
        return np.concatenate(self.model_.answer(rows, self.model_.familiarity.unfamiliar))

    def assess(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """``predict_proba(X)`` and ``unfamiliar(X)``, in one pass."""
        rows, model = self._read(X), self.model_
        parts = model.answer(
            rows, lambda b: (model.probabilities(b), model.familiarity.unfamiliar(b))
        )
        return np.vstack([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    def responses(self, X: Any) -> np.ndarray:
        """The rows as points in the space where the model compares them with its examples."""
        rows = self._read(X)
        return np.vstack(self.model_.answer(rows, self.model_.points))

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        senses = self.model_.senses
        if not isinstance(senses, TableScale):
            raise AttributeError("feature_importances_ is only for tables.")
        responses = self.model_.teacher.ridge.kernel.landmarks[:, : -len(senses.sources)]
        spread = responses.var(axis=0).reshape(len(senses.sources), -1).sum(axis=1)
        return np.bincount(senses.sources, spread / (spread.sum() or 1), self.n_features_in_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    def _read(self, X: Any, reset: bool = False) -> Rows:
        if not reset:
            check_is_fitted(self)
        X = as_array_or_frame(X)
        is_table = len(X.shape) == 2
        if reset or (is_table and isinstance(self.model_.senses, TableScale)):
            flat = X if is_table else np.empty((0, np.prod(X.shape[1:])))
            validate_data(self, flat, reset=reset, skip_check_array=True)
        return read_rows(X, None if reset else self.examples_.rows)

    def _read_examples(self, X: Any, y: Any, groups: Any, reset: bool) -> Examples:
        return read_examples(self._read(X, reset), y, groups, self.unlabelled, type(self).__name__)

    def _learn(self, examples: Examples) -> Self:
        if not isinstance(self.chaos, bool | np.bool_):
            raise ValueError(f"chaos must be True or False; got {self.chaos!r}.")
        if not len(examples.classes):
            raise ValueError("No row has a label. neurochaos.suggest(X) picks some to start with.")
        kept = examples.worth_keeping()
        self.examples_ = examples.select(kept)
        is_small = len(kept) < _MANY_ROWS and len(kept) * examples.rows.width < _MANY_VALUES
        with one_blas_thread() if is_small else nullcontext():
            lesson = learn(self.examples_, default_population() if self.chaos else None)
        self.model_, self.classes_ = lesson.model, examples.classes
        self.class_count_, self.accuracy_interval_ = lesson.class_count, lesson.interval
        self.transduction_ = self.classes_[self._best(examples)]
        self.label_doubt_ = np.full(len(examples.codes), np.nan)
        self.label_doubt_[kept] = lesson.doubt
        return self

    def _probabilities(self, rows: Rows) -> np.ndarray:
        return np.vstack(self.model_.answer(rows, self.model_.probabilities))

    def _best(self, examples: Examples) -> np.ndarray:
        """Each example's class: the given one, or else the most probable."""
        codes, unlabelled = examples.codes.copy(), np.flatnonzero(examples.codes < 0)
        if len(unlabelled):
            codes[unlabelled] = self._probabilities(examples.rows[unlabelled]).argmax(axis=1)
        return codes
