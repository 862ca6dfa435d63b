"""The default model, for rows that may have several tags or none."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import Tags as EstimatorTags

from neurochaos.data.labels import UNLABELLED
from neurochaos.data.tags import Tags, tags_of_lists
from neurochaos.estimators.base import on_snapshot
from neurochaos.estimators.default import DefaultEstimator
from neurochaos.estimators.lazy import lazy_on_dask
from neurochaos.estimators.tag_arguments import Form, read_tags, spell_tags, tag_form
from neurochaos.model.model import Model
from neurochaos.model.tag_model import TagModel


@lazy_on_dask
@dataclass(eq=False, repr=False)
class NeurochaosTagger(DefaultEstimator):
    """Give each row any number of tags, from a few examples or from descriptions alone.

    ``X`` is as for :class:`NeurochaosClassifier`. ``y`` is a matrix or a frame of 0 and 1, with NaN
    for a cell or a row that is not known. It may also have a list of names for each row, with
    ``[]`` where no tag applies and None for no label. Answers come back in the same form.

    Parameters
    ----------
    chaos, kinds, pretrained, network
        As for :class:`NeurochaosClassifier`.
    descriptions : dict or None
        For each tag, some words on what it means, or "" to go by its name. On text, such a tag
        needs no example. The keys also name the columns of a matrix, in their order.

    Attributes
    ----------
    classes_ : array of shape (n_tags,)
        The tags, in the order of the columns of ``predict_proba``.
    class_count_ : array of shape (n_tags,)
        The distinct labelled rows that have each tag.
    tag_shares_ : array of shape (n_tags,)
        The estimated share of the unlabelled rows that has each tag.
    thresholds_ : array of shape (n_tags,)
        The probability from which a tag is given: that with the best expected F1, from 0.2 to
        0.5. It is infinite for a tag that has nothing to be learned from.
    transduction_
        The given or predicted tags of each row, in the form of ``y``.
    label_doubt_ : array of shape (n_rows, n_tags)
        The probability that a cell of ``y`` is a slip, or NaN where it could not be tested.
    suspects_ : dict
        The positions of the rows that are worth a second look, each with the tag in doubt.
    example_rows_, feature_importances_
        As for :class:`NeurochaosClassifier`.

    Examples
    --------
    >>> X = [[0, 0], [9, 0], [0, 9], [9, 9], [8, 8], [1, 1]]
    >>> y = [[], ["wide"], ["tall"], ["wide", "tall"], None, None]
    >>> NeurochaosTagger().fit(X, y).transduction_[4:]
    [['tall', 'wide'], []]
    """

    chaos: bool = True
    kinds: Any = None
    pretrained: Any = True
    network: Any = None
    descriptions: Any = None

    @on_snapshot
    def predict(self, X: Any) -> Any:
        """The tags whose probabilities reach ``thresholds_``, in the form of ``y``."""
        answers = self._spell(self._codes(X))
        if self._form == "frame" and hasattr(X, "iloc"):
            answers.index = X.index
        return answers

    @on_snapshot
    def predict_proba(self, X: Any) -> np.ndarray:
        """The calibrated probability (n, n_tags) that each row has each tag."""
        return self._probabilities(X)

    @on_snapshot
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labelled rows whose known cells are all answered right."""
        codes = self._codes(X)
        tags = self.model_.examples.labels.select([]).join(self._labels(y, len(codes)))
        if not tags.given.any():
            raise ValueError("No row of y has a label to score against.")
        codes = np.pad(codes, ((0, 0), (0, len(tags.classes) - len(self.classes_))))
        is_right = ((codes == tags.codes) | (tags.codes == UNLABELLED)).all(axis=1)
        weights = None if sample_weight is None else np.asarray(sample_weight)[tags.given]
        return float(np.average(is_right[tags.given], weights=weights))

    @property
    @on_snapshot
    def suspects_(self) -> dict[int, Any]:
        trust = self.model_.trust
        tags = self.classes_[np.nanargmax(trust.label_doubt[trust.suspects], axis=1)].tolist()
        return dict(zip(self.example_rows_[trust.suspects].tolist(), tags, strict=True))

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        tags.classifier_tags.multi_label, tags.classifier_tags.multi_class = True, False
        return tags

    def _labels(self, y: Any, n_rows: int) -> Tags:
        known = self.classes_.tolist() if hasattr(self, "model_") else list(self.descriptions or ())
        if y is None and not known:
            raise ValueError(
                "NeurochaosTagger requires y to be passed, but the target y is None. To start "
                "with no labels, give descriptions."
            )
        if not hasattr(self, "model_"):
            self._form: Form = "lists" if y is None else tag_form(y) or "lists"
        return tags_of_lists([None] * n_rows, known) if y is None else read_tags(y, n_rows, known)

    def _spell(self, codes: np.ndarray) -> Any:
        return spell_tags(codes, self.classes_, self._form)

    def _adopt(self, model: Model, codes: np.ndarray, kept: Any = slice(None)) -> None:
        assert isinstance(model, TagModel)
        super()._adopt(model, codes, kept)
        self.thresholds_, self.tag_shares_ = model.trust.thresholds, model.trust.calibration.shares
        self._transduced = codes

    def _state(self) -> dict[str, Any]:
        return {"form": self._form, "codes": self._transduced, "example_rows": self.example_rows_}

    def _restore(self, model: Model, state: dict[str, Any], is_same: bool) -> None:
        self._form = state.get("form", "lists")
        if is_same and state:
            self._adopt(model, state["codes"], state["example_rows"])
        else:
            self._adopt(model, model.best_codes(model.examples))
