"""Cross-validate the paper's classifier for many neurons at once.

No neuron tells apart two stimuli that lie between the same edges. So the stimuli are sorted into
those cells once, after which each neuron costs one look-up and its share of two matrix products.
"""

from collections.abc import Callable, Sequence

import numpy as np

from neurochaos._utils.blocks import run_blocks
from neurochaos.neurons.features import step_features
from neurochaos.neurons.firing import Firing
from neurochaos.neurons.layer import Layer
from neurochaos.neurons.scaling import Range, Scaling, learn_range
from neurochaos.neurons.table import ResponseTable
from neurochaos.paper.chaosnet import predict_with
from neurochaos.readout.cosine import unit_rows

Fold = tuple[np.ndarray, np.ndarray]

_BATCH_VALUES = 200_000
_NEAR_TIE = 1e-10  # far above the rounding of a sum of positive terms


def _accuracy(hits: np.ndarray, true: np.ndarray, called: np.ndarray) -> np.ndarray:
    return hits.sum(axis=1) / true.sum()


def _balanced_accuracy(hits: np.ndarray, true: np.ndarray, called: np.ndarray) -> np.ndarray:
    return (hits.compress(true > 0, axis=1) / true[true > 0]).mean(axis=1)


def _f1_macro(hits: np.ndarray, true: np.ndarray, called: np.ndarray) -> np.ndarray:
    seen = true + called
    f1 = 2 * hits / np.maximum(seen, 1)
    if true.all():
        return f1.mean(axis=1)
    return np.array([row[counted].mean() for row, counted in zip(f1, seen > 0, strict=True)])


# From each class's right, true and predicted counts. They round as scikit-learn's do, since the
# last bit can decide between two settings.
SCORES: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]] = {
    "accuracy": _accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "f1_macro": _f1_macro,
}


def fold_scores(
    neurons: Sequence[Firing],
    features: tuple[str, ...],
    scaling: Scaling,
    scoring: str,
    X: np.ndarray,
    codes: np.ndarray,
    folds: Sequence[Fold],
) -> np.ndarray:
    """The score of each neuron on each fold, with the range learned from its training rows."""
    batch, n_classes = _Neurons(neurons, features), codes.max() + 1
    scores = np.empty((len(neurons), len(folds)))
    for span, numbers in _folds_by_range(X, scaling, folds):
        calls = batch.predict(span, X, codes, [folds[number] for number in numbers])
        for number, called in zip(numbers, calls, strict=True):
            truth = codes[folds[number][1]]
            scores[:, number] = SCORES[scoring](*_class_counts(truth, called, n_classes))
    return scores


class _Neurons:
    """Many neurons' steps, end to end, and the cells between all their edges."""

    def __init__(self, neurons: Sequence[Firing], features: tuple[str, ...]) -> None:
        self._neurons, self._features = neurons, features
        starts = np.concatenate([neuron.starts for neuron in neurons])
        edges, self._ranks = np.unique(starts, return_inverse=True)
        self._finder = ResponseTable([edges], edges[:, None])
        self._values = np.vstack([step_features(neuron, features) for neuron in neurons])
        self._bounds = np.cumsum([0, *(len(neuron.starts) for neuron in neurons)])

    def predict(
        self, span: Range, X: np.ndarray, codes: np.ndarray, folds: list[Fold]
    ) -> list[np.ndarray]:
        """For each fold that shares this range, the classes (neurons, test rows)."""
        n_features = len(self._features)
        cells, widths = self._occupied_cells(span.stimuli(X))
        members = [_membership(codes, train) for train, _ in folds]
        calls = [np.empty((len(self._neurons), len(test)), np.intp) for _, test in folds]
        few_rows = len(X) < min(X.shape[1] * n_features, 8 * (codes.max() + 1) * len(folds))
        through = _through_gram if few_rows else _through_sums

        def predict_batch(batch: slice) -> None:
            steps = slice(self._bounds[batch.start], self._bounds[batch.stop])
            tables = self._values[steps].repeat(widths[steps], axis=0)
            tables = tables.reshape(batch.stop - batch.start, -1, n_features)
            responses = tables.take(cells, axis=1).reshape(len(tables), len(X), -1)
            known = responses @ responses.swapaxes(1, 2) if few_rows else responses
            for (train, test), (present, member), called in zip(folds, members, calls, strict=True):
                best, unsure = _nearest(through(known, member, test))
                called[batch] = present[best]
                # Where rounding decides, only the classifier's own arithmetic gives its answer.
                for i in unsure + batch.start:
                    layer = Layer([self._neurons[i]], self._features)
                    called[i] = predict_with(layer, span, X[train], codes[train], X[test])

        run_blocks(predict_batch, len(self._neurons), X.size * n_features, _BATCH_VALUES)
        return calls

    def _occupied_cells(self, stimuli: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each stimulus's cell among those that have one, and how many of them each step holds."""
        cells = self._finder.steps(stimuli)
        occupied = np.bincount(cells.ravel(), minlength=len(self._finder.values)) > 0
        before = np.concatenate([[0], occupied.cumsum()])
        widths = np.diff(before[self._ranks], append=0)
        widths[self._bounds[1:] - 1] += before[-1]
        return before[cells], widths


def _folds_by_range(
    X: np.ndarray, scaling: Scaling, folds: Sequence[Fold]
) -> list[tuple[Range, list[int]]]:
    groups: dict[bytes, tuple[Range, list[int]]] = {}
    for number, (train, _) in enumerate(folds):
        span = learn_range(X[train], scaling)
        groups.setdefault(span.low.tobytes() + span.high.tobytes(), (span, []))[1].append(number)
    return list(groups.values())


def _membership(codes: np.ndarray, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes among the training rows, and how often each row counts towards each."""
    present = np.unique(codes[train])
    uses = np.bincount(train, minlength=len(codes)).astype(float)
    return present, (present[:, None] == codes) * uses


def _through_sums(responses: np.ndarray, member: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Products of test rows with the classes' unit vectors: (neurons, classes, rows)."""
    return unit_rows(member @ responses) @ responses.take(test, axis=1).swapaxes(1, 2)


def _through_gram(gram: np.ndarray, member: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The same from the rows' products with each other, which all the folds can share."""
    products = member @ gram
    norms = np.sqrt(np.vecdot(products, member))[..., None]
    return products.take(test, axis=2) / np.where(norms > 0, norms, 1)


def _nearest(products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class for each neuron, and the neurons that have a row close to a tie."""
    # No product is negative, and a row's own length does not change which class wins.
    top = products.max(axis=1, keepdims=True)
    rivals = (products > top * (1 - _NEAR_TIE)).sum(axis=1)
    return products.argmax(axis=1), np.flatnonzero((rivals > 1).any(axis=1))


def _class_counts(
    truth: np.ndarray, called: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    bins = called + n_classes * np.arange(len(called))[:, None]
    hits, total = (
        np.bincount(some, minlength=n_classes * len(called)).reshape(-1, n_classes)
        for some in (bins[called == truth], bins.ravel())
    )
    return hits, np.bincount(truth, minlength=n_classes), total
