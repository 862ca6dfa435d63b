"""The default classifier."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from neurochaos.data.catch_all import catch_all, with_catch_all
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import find_class
from neurochaos.data.options import Options
from neurochaos.estimators import arguments
from neurochaos.estimators.base import all_or_nothing, on_snapshot
from neurochaos.estimators.lazy import lazy_on_dask
from neurochaos.model.learning import Learner
from neurochaos.model.mismatch import warn_of_mismatches
from neurochaos.model.model import Model
from neurochaos.model.reasons import Explainer, Reason
from neurochaos.readout.softmax import softmax


@lazy_on_dask
@dataclass(eq=False, repr=False)
class NeurochaosClassifier(ClassifierMixin, BaseEstimator):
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

    @all_or_nothing
    def fit(self, X: Any, y: Any, groups: Any = None, audited: Any = None) -> Self:
        """Learn from labelled and unlabelled rows.

        Rows that share a value of ``groups`` are replicates, and are never tested on each other.
        ``audited`` marks the labelled rows that :func:`audit` drew, or that were drawn at random:
        by their positions, by a mask, or True for all.
        """
        examples = self._first_examples(X, y, groups, audited)
        labels = with_catch_all(examples, self.other).labels
        if len(labels.classes) == 1 and labels.given.any():
            raise ValueError("y has one class, but there must be two to tell apart.")
        return self._learn(examples)

    @all_or_nothing
    def partial_fit(
        self,
        X: Any,
        y: Any,
        classes: Any = None,
        groups: Any = None,
        relabel: bool = False,
        audited: Any = None,
    ) -> Self:
        """Add rows, of known or new classes, and learn again from all that the model holds.

        With ``relabel``, a row that the model already holds is not added again, and takes its new
        label. ``classes`` is accepted as elsewhere in scikit-learn, and not needed.
        """
        if not hasattr(self, "model_"):
            return self._learn(self._first_examples(X, y, groups, audited))
        examples, rows = arguments.more_examples(X, self.model_.examples, self._options())
        if examples.schema == self.model_.schema and len(self.classes_) > 1:
            warn_of_mismatches(self.model_, rows)
        more = arguments.with_labels(rows, y, groups, self.unlabelled)
        more = arguments.with_audited(more, audited)
        return self._learn(examples.amend(more) if relabel else examples.join(more))

    @all_or_nothing
    def forget(self, label: Any) -> Self:
        """Remove a class, its rows, and the unlabelled rows that the model takes to be of it."""
        check_is_fitted(self)
        return self._learn(self.model_.examples_without(find_class(self.classes_, label)))

    @on_snapshot
    def predict(self, X: Any) -> np.ndarray:
        """The most probable class."""
        return self.classes_[self._probabilities(X).argmax(axis=1)]

    @on_snapshot
    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities (n, n_classes), for classes as common as ``class_shares``."""
        return self._probabilities(X)

    @on_snapshot
    def unfamiliar(self, X: Any) -> np.ndarray:
        """True for rows unlike anything seen, whose probabilities mean little."""
        return self.model_.unfamiliar(self._read(X))

    @on_snapshot
    def assess(self, X: Any) -> tuple[Any, Any]:
        """``predict_proba(X)`` and ``unfamiliar(X)``, in one pass."""
        answers = self.model_.answer(self._read(X))
        return answers.probabilities, answers.unfamiliar

    @on_snapshot
    def responses(self, X: Any) -> np.ndarray:
        """The rows as points in the space where the model compares them with its examples."""
        return self.model_.points(self._read(X))

    @on_snapshot
    def explain(self, X: Any) -> list[Reason]:
        """For each row: the runner-up, the nearest labelled examples and the columns that decided.

        The examples' positions are among the rows of ``transduction_``.
        """
        rows = self._read(X)
        reasons = Explainer(self.model_).explain(rows, self.model_.taught(rows))
        places = self.example_rows_
        return [replace(r, nearest=tuple(places[list(r.nearest)].tolist())) for r in reasons]

    @on_snapshot
    def count_ranges(self, X: Any) -> dict[Any, tuple[int, int]]:
        """For each class, a 90% range for how many of these rows truly have it."""
        probabilities = self._probabilities(X)
        ranges = self.model_.trust.count_ranges(probabilities).tolist()
        return dict(zip(self.classes_.tolist(), map(tuple, ranges), strict=True))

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
    def feature_importances_(self) -> np.ndarray:
        model = self.model_
        weights = dict(zip(model.schema.inputs, model.importances, strict=True))
        return np.array([weights.get(name, 0.0) for name in model.schema.columns])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    def _options(self) -> Options:
        return Options(**{field.name: getattr(self, field.name) for field in fields(Options)})

    def _first_examples(self, X: Any, y: Any, groups: Any, audited: Any) -> Dataset:
        rows = arguments.first_rows(X, self._options())
        labelled = arguments.with_labels(rows, y, groups, self.unlabelled)
        return arguments.with_audited(labelled, audited)

    def _probabilities(self, X: Any) -> np.ndarray:
        found: list[np.ndarray] = []
        for rows in arguments.later_blocks(X, self.model_.examples, self.model_.options):
            if rows is not X and not found:
                warn_of_mismatches(self.model_, rows)
            found.append(self.model_.probabilities(rows))
        return np.concatenate(found)

    def _read(self, X: Any) -> Dataset:
        rows = arguments.later_rows(X, self.model_.examples, self.model_.options)
        if rows is not X:
            warn_of_mismatches(self.model_, rows)
        return rows

    def _learn(self, examples: Dataset) -> Self:
        examples = with_catch_all(examples, self.other)
        kept = examples.worth_keeping()
        held = examples.select(kept)
        learner = Learner(held, self._options())
        model, codes = learner.learn(held), examples.labels.codes.copy()
        codes[kept] = learner.best_codes(model)
        self._adopt(model, model.best_codes(examples, codes), kept)
        return self

    def _adopt(
        self, model: Model, codes: np.ndarray | None = None, kept: Any = slice(None)
    ) -> None:
        """Take on a model that ``kept`` some of the rows whose classes have these ``codes``."""
        codes, schema = model.best_codes(model.examples) if codes is None else codes, model.schema
        self.model_, self.classes_, self.class_count_ = model, model.classes, model.class_count
        self.other_ = catch_all(model.classes, model.options.other)
        self.accuracy_interval_ = model.trust.accuracy_interval
        self.transduction_ = model.classes[codes]
        self.class_shares_ = softmax(model.trust.shares.logs)
        self.example_rows_ = np.arange(len(codes))[kept]
        self.label_doubt_ = np.full(len(codes), np.nan)
        self.label_doubt_[kept] = model.trust.label_doubt
        self.n_features_in_ = len(schema.columns)
        self.__dict__.pop("feature_names_in_", None)
        if schema.width is None:
            self.feature_names_in_ = np.array(schema.columns, dtype=object)
