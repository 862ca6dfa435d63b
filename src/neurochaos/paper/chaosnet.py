"""The paper's classifier."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from neurochaos.data.labels import find_class
from neurochaos.estimators.arguments import every_label
from neurochaos.estimators.base import all_or_nothing, numeric_rows, on_snapshot
from neurochaos.estimators.lazy import is_dask, lazy_on_dask, merge_blocks, spanning_rows
from neurochaos.model.published import ClassSums, check_later_batch, respond
from neurochaos.neurons.layer import Layer
from neurochaos.neurons.scaling import Range
from neurochaos.paper.features import LayerEstimator, NeuronParameters


@lazy_on_dask
class LayerClassifier(ClassifierMixin, LayerEstimator):
    """Class means and cosine, on the features of any layer."""

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Learn the range and each class's vector from rows (n, d) or images (n, ...)."""
        # Sums merge only if all blocks share one range, so Dask data is read twice.
        rows = numeric_rows(self, spanning_rows(X), reset=True)
        self._fit_layer(rows)
        if is_dask(X) and y is not None:
            self._adopt(merge_blocks(self._sum_block, ClassSums.merge, X, y))
        else:
            self._adopt(self._sum(rows, y))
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
        sums = self._sum(X, y)
        check_later_batch(self.range_, X)
        self._adopt(self.sums_.merge(sums))
        return self

    @all_or_nothing
    def forget(self, label: Any) -> Self:
        """Remove a class. The other classes' vectors, and the range, stay as they are."""
        check_is_fitted(self)
        self._adopt(self.sums_.without(find_class(self.classes_, label)))
        return self

    @on_snapshot
    def decision_function(self, X: Any) -> np.ndarray:
        """The cosine with each class, (n, n_classes); with two, the second's less the first's."""
        scores = self._cosines(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    @on_snapshot
    def predict(self, X: Any) -> np.ndarray:
        """The class with the greatest cosine; the first of them in a tie."""
        best = self._cosines(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _cosines(self, X: Any) -> np.ndarray:
        return self.sums_.cosines(self._respond, numeric_rows(self, X, reset=False))

    def _sum_block(self, X: Any, y: Any) -> ClassSums:
        return self._sum(numeric_rows(self, X, reset=False), y)

    def _sum(self, X: np.ndarray, y: Any) -> ClassSums:
        return ClassSums.of(self._respond, X, *every_label(y, len(X), type(self).__name__))

    def _adopt(self, sums: ClassSums) -> None:
        self.sums_, self.representation_vectors_ = sums, sums.means
        self.classes_, self.class_sums_, self.class_count_ = sums.classes, sums.sums, sums.counts


class ChaosNetClassifier(LayerClassifier, NeuronParameters):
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


def predict_with(
    layer: Layer, span: Range, X: np.ndarray, y: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """``fit(X, y).predict(rows)``, bit for bit, with a ready layer and range and no checks."""
    features = partial(respond, layer, span)
    sums = ClassSums.of(features, X, *np.unique(y, return_inverse=True))
    return sums.classes[sums.cosines(features, rows).argmax(axis=1)]
