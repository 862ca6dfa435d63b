"""The paper's classifier: the sum of each class's features, and the cosine with their means."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from hashlib import blake2b

import numpy as np

from neurochaos._utils.blocks import row_blocks, run_blocks
from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import class_names, merge_classes
from neurochaos.data.schema import Schema
from neurochaos.model.answers import Answers
from neurochaos.model.classifier import Classifier
from neurochaos.model.mismatch import Mismatch, compare_with_range
from neurochaos.model.published_reading import read_for_the_paper
from neurochaos.neurons.layer import Layer, build_layer
from neurochaos.neurons.neuron import PAPER_B, PAPER_EPSILON, PAPER_Q
from neurochaos.neurons.scaling import Range, learn_range
from neurochaos.readout.cosine import lengths, unit_rows

# Rows of numbers -> their features, with shape (rows, features, inputs).
Respond = Callable[[np.ndarray], np.ndarray]


def respond(layer: Layer, span: Range, rows: np.ndarray) -> np.ndarray:
    """The published features of a few rows, with shape (rows, features, inputs)."""
    return layer.table.respond(span.stimuli(rows)).swapaxes(1, 2)


@dataclass(frozen=True, eq=False)
class ClassSums:
    """The sorted classes of some rows, with the sum of each one's features and its count."""

    classes: np.ndarray
    sums: np.ndarray
    counts: np.ndarray

    @staticmethod
    def of(features: Respond, X: np.ndarray, classes: np.ndarray, codes: np.ndarray) -> "ClassSums":
        sums = np.zeros((len(classes), features(X[:1]).size))
        order = np.argsort(codes, kind="stable")
        for block in row_blocks(*X.shape):
            rows = order[block]
            present, firsts = np.unique(codes[rows], return_index=True)
            by_class = np.split(features(X[rows]).reshape(len(rows), -1), firsts[1:])
            sums[present] += [members.sum(axis=0) for members in by_class]
        return ClassSums(classes, sums, np.bincount(codes))

    @property
    def means(self) -> np.ndarray:
        return self.sums / self.counts[:, None]

    def merge(self, more: "ClassSums") -> "ClassSums":
        classes, *places = merge_classes(self.classes, more.classes)
        sums, counts = np.zeros((len(classes), self.sums.shape[1])), np.zeros(len(classes), np.intp)
        for part, rows in zip((self, more), places, strict=True):
            sums[rows] += part.sums
            counts[rows] += part.counts
        return ClassSums(classes, sums, counts)

    def without(self, code: int) -> "ClassSums":
        keep = np.arange(len(self.classes)) != code
        return ClassSums(self.classes[keep], self.sums[keep], self.counts[keep])

    def cosines(self, features: Respond, X: np.ndarray) -> np.ndarray:
        """The cosine of each row's features with each class's mean."""
        scores = np.empty((len(X), len(self.classes)))

        def fill(rows: slice) -> None:
            block = features(X[rows]).reshape(rows.stop - rows.start, -1)
            scores[rows] = block @ self._directions.T / lengths(block)[:, None]

        run_blocks(fill, *X.shape)
        return scores

    @cached_property
    def _directions(self) -> np.ndarray:
        return unit_rows(self.means)


def check_later_batch(span: Range, X: np.ndarray) -> None:
    """Refuse more rows that the range, which must stay as it is, would mostly clip."""
    if (share := span.clipped_share(X)) > 0.5:
        raise ValueError(
            f"{share:.0%} of this batch's values lie outside the range learned from the first "
            "rows, and would be clipped. Start again with scaling=(low, high), wide enough "
            "for all the data."
        )


@dataclass(frozen=True, eq=False)
class PublishedModel(Classifier):
    """The paper's classifier for files.

    It keeps no rows, so `taught` has the class of each by a digest, to know it again.
    """

    estimator = "ChaosNetClassifier"
    trust = None

    schema: Schema
    layer: Layer
    span: Range
    class_sums: ClassSums
    taught: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def learn(examples: Dataset) -> "PublishedModel":
        """Learn from the labelled rows, with the paper's neuron."""
        examples = examples.select(examples.labels.given)
        X, labels = _numbers(examples), examples.labels
        neuron = {"q": PAPER_Q, "b": PAPER_B, "epsilon": PAPER_EPSILON, "map": "tent"}
        layer, span = build_layer(X.shape[1], ("time",), **neuron), learn_range(X, "global")
        sums = ClassSums.of(partial(respond, layer, span), X, labels.classes, labels.codes)
        return PublishedModel(examples.schema, layer, span, sums, dict(digests(examples)))

    @property
    def classes(self) -> np.ndarray:
        return self.class_sums.classes

    @property
    def class_count(self) -> np.ndarray:
        return self.class_sums.counts

    def read(self, cells: Cells) -> Dataset:
        return read_for_the_paper(cells, self.schema)

    def answer(self, rows: Dataset) -> Answers:
        scores = self.class_sums.cosines(self._features, _numbers(rows))
        return Answers(self.classes, scores.argmax(axis=1))

    def teach(self, more: Dataset, place: Callable[[int], str]) -> "PublishedModel":
        """The model with those of these labelled rows that it has not had."""
        pairs = digests(more)
        for row, (digest, name) in enumerate(pairs):
            if self.taught.get(digest, name) != name:
                raise ValueError(
                    f"The model learned {place(row)} as {self.taught[digest]!r}, and the paper's "
                    "method cannot unlearn one row: run `neurochaos label` again."
                )
        more = more.select(np.array([digest not in self.taught for digest, _ in pairs]))
        if not len(more):
            return self
        X, labels = _numbers(more), more.labels
        check_later_batch(self.span, X)
        sums = self.class_sums.merge(ClassSums.of(self._features, X, labels.classes, labels.codes))
        return replace(self, class_sums=sums, taught={**self.taught, **dict(pairs)})

    def forget(self, code: int) -> "PublishedModel":
        gone = class_names(self.classes)[code]
        taught = {digest: name for digest, name in self.taught.items() if name != gone}
        return replace(self, class_sums=self.class_sums.without(code), taught=taught)

    def mismatches(self, rows: Dataset) -> list[Mismatch]:
        return compare_with_range(self.span, rows)

    def describe_contents(self) -> str:
        kept = "each class's summed features and the range of the inputs"
        digests = ", with a digest of each example" if self.taught else ""
        return f"The model file keeps {kept}{digests}. It keeps no rows."

    def _features(self, rows: np.ndarray) -> np.ndarray:
        return respond(self.layer, self.span, rows)


def _numbers(rows: Dataset) -> np.ndarray:
    """The values of a table of numbers, or the pixels of images, as one row of floats each."""
    (values,) = rows.values
    (array,) = values.values()
    return array.reshape(len(array), math.prod(array.shape[1:])).astype(float, copy=False)


def digests(examples: Dataset) -> list[tuple[str, str]]:
    """Each row's digest and class."""
    names = class_names(examples.labels.classes)
    return [
        (blake2b(row.tobytes(), digest_size=12).hexdigest(), names[code])
        for row, code in zip(_numbers(examples), examples.labels.codes, strict=True)
    ]
