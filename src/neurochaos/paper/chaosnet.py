"""The paper's classifier."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from neurochaos._utils.blocks import row_blocks, run_blocks
from neurochaos.estimators.base import all_or_nothing, numeric_rows
from neurochaos.estimators.labels import as_labels, find_class, merge_classes, number_classes
from neurochaos.estimators.lazy import is_dask, lazy_on_dask, merge_blocks, spanning_rows
from neurochaos.neurons.layer import Layer
from neurochaos.neurons.scaling import Range
from neurochaos.paper.features import LayerEstimator
from neurochaos.readout.cosine import class_sums, cosines, unit_rows


class _Tally(NamedTuple):
    """The sorted classes of some rows, with the sum of each one's features and its count."""

    classes: np.ndarray
    sums: np.ndarray
    counts: np.ndarray


def _merge_tallies(old: _Tally, new: _Tally) -> _Tally:
    classes, *places = merge_classes(old.classes, new.classes)
    sums, counts = np.zeros((len(classes), old.sums.shape[1])), np.zeros(len(classes), np.intp)
    for part, rows in zip((old, new), places, strict=True):
        sums[rows] += part.sums
        counts[rows] += part.counts
    return _Tally(classes, sums, counts)


@lazy_on_dask
class ChaosNetClassifier(ClassifierMixin, LayerEstimator):
    """Predict the class whose mean chaotic features have the greatest cosine with a row's.

    The defaults are the method of Harikrishnan and Nagaraj (2019), arXiv 1905.12601. It is here
    to be exact, not to be accurate: for that, use :class:`NeurochaosClassifier`.

    Parameters
    ----------
    q, b, epsilon, map, features, scaling
        As for :class:`ChaosFeatures`.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The sorted labels.
    representation_vectors_ : array of shape (n_classes, len(features) * n_features_in_)
        The mean features of each class.
    class_sums_, class_count_ : arrays
        The sums and counts behind those means.
    range_, layer_
        As for :class:`ChaosFeatures`.

    Examples
    --------
    >>> model = ChaosNetClassifier().fit([[1, 9], [9, 1]], ["a", "c"])
    >>> model.partial_fit([[5, 5]], ["b"]).predict([[1, 9], [5, 5]]).tolist()
    ['a', 'b']
    """

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Learn the range and each class's vector from rows (n, d) or images (n, ...)."""
        # Sums merge only if all blocks share one range, so Dask data is read twice.
        rows = numeric_rows(self, spanning_rows(X), reset=True)
        self._fit_layer(rows)
        if is_dask(X) and y is not None:
            self._set_classes(*merge_blocks(self._tally_block, _merge_tallies, X, y))
        else:
            self._set_classes(*self._tally(rows, y))
        return self

    @all_or_nothing
    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add rows, of known or new classes. Other classes' vectors stay bit for bit.

        The range therefore stays too, and a batch that it would mostly clip is refused.
        ``classes`` is accepted as elsewhere in scikit-learn, and not needed.
        """
        if not hasattr(self, "classes_"):
            return self.fit(X, y)
        X = numeric_rows(self, X, reset=False)
        known = _Tally(self.classes_, self.class_sums_, self.class_count_)
        merged = _merge_tallies(known, self._tally(X, y))
        if (share := self.range_.clipped_share(X)) > 0.5:
            raise ValueError(
                f"{share:.0%} of this batch's values lie outside the range learned from the first "
                "rows, and would be clipped. Start again with scaling=(low, high), wide enough "
                "for all the data."
            )
        self._set_classes(*merged)
        return self

    @all_or_nothing
    def forget(self, label: Any) -> Self:
        """Remove a class. The other classes' vectors, and the range, stay as they are."""
        check_is_fitted(self)
        keep = np.arange(len(self.classes_)) != find_class(self.classes_, label)
        self._set_classes(self.classes_[keep], self.class_sums_[keep], self.class_count_[keep])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """The cosine with each class, (n, n_classes); with two, the second's less the first's."""
        check_is_fitted(self)
        scores = self._cosines(numeric_rows(self, X, reset=False))
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The class with the greatest cosine; the first of them in a tie."""
        check_is_fitted(self)
        best = self._cosines(numeric_rows(self, X, reset=False)).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _cosines(self, X: np.ndarray) -> np.ndarray:
        scores = np.empty((len(X), len(self.classes_)))

        def fill(rows: slice) -> None:
            scores[rows] = cosines(self._flat_features(X[rows]), self._directions)

        run_blocks(fill, *X.shape)
        return scores

    def _flat_features(self, block: np.ndarray) -> np.ndarray:
        return self._respond(block).reshape(len(block), -1)

    def _tally_block(self, X: Any, y: Any) -> _Tally:
        return self._tally(numeric_rows(self, X, reset=False), y)

    def _tally(self, X: np.ndarray, y: Any) -> _Tally:
        classes, codes = number_classes(as_labels(y, len(X), type(self).__name__))
        sums = np.zeros((len(classes), len(self.layer_.features) * X.shape[1]))
        order = np.argsort(codes, kind="stable")
        for rows in row_blocks(*X.shape):
            present, partial = class_sums(self._flat_features(X[order[rows]]), codes[order[rows]])
            sums[present] += partial
        return _Tally(classes, sums, np.bincount(codes))

    def _set_classes(self, classes: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> None:
        self.classes_, self.class_sums_, self.class_count_ = classes, sums, counts
        self.representation_vectors_ = sums / counts[:, None]
        self._directions = unit_rows(self.representation_vectors_)


def predict_with(
    layer: Layer, span: Range, X: np.ndarray, y: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """``fit(X, y).predict(rows)``, bit for bit, with a ready layer and range and no checks."""
    model = ChaosNetClassifier()
    model.layer_, model.range_ = layer, span
    model._set_classes(*model._tally(X, y))
    return model.classes_[model._cosines(rows).argmax(axis=1)]
