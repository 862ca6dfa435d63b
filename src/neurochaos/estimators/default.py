"""What the estimators of the default model share, whether they give classes or tags."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from neurochaos._utils.wording import listing
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import Labels, find_class
from neurochaos.data.options import Options
from neurochaos.estimators import arguments
from neurochaos.estimators.base import all_or_nothing, on_snapshot
from neurochaos.model.learning import Learner
from neurochaos.model.mismatch import warn_of_mismatches
from neurochaos.model.model import Model
from neurochaos.model.reasons import Explainer, Reason


class DefaultEstimator(ClassifierMixin, BaseEstimator):
    """A subclass reads `y` into labels, and gives codes back in the same form."""

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, groups: Any = None, audited: Any = None) -> Self:
        """Learn from labelled and unlabelled rows. With ``descriptions``, ``y`` may be None.

        Rows that share a value of ``groups`` are replicates, and are never tested on each other.
        ``audited`` marks the labelled rows that :func:`audit` drew, or that were drawn at random:
        by their positions, by a mask, or True for all.
        """
        self.__dict__.pop("model_", None)
        rows = arguments.first_rows(X, self._options())
        return self._learn(self._labelled(rows, y, groups, audited), is_whole=True)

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
            rows = arguments.first_rows(X, self._options())
            return self._learn(self._labelled(rows, y, groups, audited))
        examples, rows = arguments.more_examples(X, self.model_.examples, self._options())
        if examples.schema == self.model_.schema and len(self.classes_) > 1:
            warn_of_mismatches(self.model_, rows)
        more = self._labelled(rows, y, groups, audited)
        return self._learn(examples.amend(more) if relabel else examples.join(more))

    @all_or_nothing
    def forget(self, label: Any) -> Self:
        """Remove a tag, or a class with its rows and the unlabelled ones that seem to be of it.

        Its entry in ``descriptions`` goes too.
        """
        check_is_fitted(self)
        examples = self.model_.examples_without(find_class(self.classes_, label))
        options, parameters = self._options().without(label), self.get_params()
        self.set_params(**{name: v for name, v in vars(options).items() if name in parameters})
        return self._learn(examples)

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
        """For each class or tag, a 90% range for how many of these rows truly have it."""
        ranges = self.model_.trust.count_ranges(self._probabilities(X)).tolist()
        return dict(zip(self.classes_.tolist(), map(tuple, ranges), strict=True))

    @property
    @on_snapshot
    def feature_importances_(self) -> np.ndarray:
        model = self.model_
        weights = dict(zip(model.schema.inputs, model.importances, strict=True))
        return np.array([weights.get(name, 0.0) for name in model.schema.columns])

    @property
    @on_snapshot
    def class_count_(self) -> np.ndarray:
        return self.model_.class_count

    @property
    @on_snapshot
    def label_doubt_(self) -> np.ndarray:
        of_examples = self.model_.trust.label_doubt
        doubt = np.full((self._n_rows, *of_examples.shape[1:]), np.nan)
        doubt[self.example_rows_] = of_examples
        return doubt

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    @abstractmethod
    def _labels(self, y: Any, n_rows: int) -> Labels:
        """`y` as the labels of rows that are to be learned."""

    @abstractmethod
    def _spell(self, codes: np.ndarray) -> Any:
        """Codes in the form of `y`."""

    def _options(self) -> Options:
        names = {field.name for field in fields(Options)}
        return Options(**{name: value for name, value in vars(self).items() if name in names})

    def _labelled(self, rows: Dataset, y: Any, groups: Any, audited: Any) -> Dataset:
        rows = arguments.with_groups(replace(rows, labels=self._labels(y, len(rows))), groups)
        return arguments.with_audited(rows, audited)

    def _by_blocks(self, X: Any, answer: Callable[[Dataset], np.ndarray]) -> np.ndarray:
        found: list[np.ndarray] = []
        for rows in arguments.later_blocks(X, self.model_.examples, self.model_.options):
            if rows is not X and not found:
                warn_of_mismatches(self.model_, rows)
            found.append(answer(rows))
        return np.concatenate(found)

    def _codes(self, X: Any) -> np.ndarray:
        return self._by_blocks(X, self.model_.codes)

    def _probabilities(self, X: Any) -> np.ndarray:
        return self._by_blocks(X, self.model_.probabilities)

    def _read(self, X: Any) -> Dataset:
        rows = arguments.later_rows(X, self.model_.examples, self.model_.options)
        if rows is not X:
            warn_of_mismatches(self.model_, rows)
        return rows

    def _learn(self, examples: Dataset, is_whole: bool = False) -> Self:
        """Unless the examples are all that there will be (`is_whole`), one class is enough."""
        kept = examples.worth_keeping()
        held = examples.select(kept)
        learner = Learner(held, self._options())
        examples = learner.with_every_class(examples)
        labels = examples.labels
        if is_whole and len(labels.classes) == 1 and labels.codes.ndim == 1 and labels.given.any():
            raise ValueError("y has one class, but there must be two to tell apart.")
        model, codes = learner.learn(held, defer=True), examples.labels.codes.copy()
        codes[kept] = learner.best_codes(model)
        is_left = np.ones(len(codes), dtype=bool)
        is_left[kept] = False
        if is_left.any():
            codes[is_left] = model.codes(examples.select(is_left))
        self._adopt(model, codes, kept)
        if left_out := [
            n for n in learner.options.descriptions or () if n not in model.classes.tolist()
        ]:
            warnings.warn(
                f"{listing(map(repr, left_out))} cannot be answered without an example: a "
                "description needs words, and unlabelled rows of text.",
                stacklevel=4,
            )
        return self

    def _adopt(self, model: Model, codes: np.ndarray, kept: Any = slice(None)) -> None:
        """Take on a model that ``kept`` some of the rows that have these ``codes``."""
        self.model_, self.classes_, self._n_rows = model, model.classes, len(codes)
        self.transduction_ = self._spell(codes)
        self.example_rows_ = np.arange(len(codes))[kept]
        self.n_features_in_ = len(model.schema.columns)
        self.__dict__.pop("feature_names_in_", None)
        if model.schema.width is None:
            self.feature_names_in_ = np.array(model.schema.columns, dtype=object)

    @abstractmethod
    def _state(self) -> dict[str, Any]:
        """What a file keeps beside the model: it covers all the rows of `fit`."""

    @abstractmethod
    def _restore(self, model: Model, state: dict[str, Any], is_same: bool) -> None:
        """Take on a file's model. Unless it `is_same`, it has learned again since `state`."""
