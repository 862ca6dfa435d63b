import numpy as np
import pytest

from neurochaos import NeurochaosClassifier
from neurochaos.data.labels import read_labels

RNG = np.random.default_rng(0)


def table(labels):
    rows = enumerate([*labels, *[""] * 10])
    return "x,y\n" + "".join(f"{np.sin(row):.3f},{label}\n" for row, label in rows)


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ("hid hId hEd hed had Other other", "Other hEd hId had hed hid"),
        ("hid hId", "hId hid"),
        ("iOS ios Mac mac", "Mac iOS"),
        ("PayPal paypal YouTube youtube", "PayPal YouTube"),
        ("cat Cat CAT dog Dog", "cat dog"),
    ],
)
def test_case_counts_where_the_labels_plainly_use_it(cells, classes):
    assert read_labels(np.array(cells.split(), dtype=object)).classes.tolist() == classes.split()


def test_labels_in_python_are_literal():
    X, y = np.arange(6.0)[:, None], ["hid", "hId", "Cat", "cat", "cat ", ""]
    model = NeurochaosClassifier().fit(X, y).partial_fit([[9.0]], ["CAT"])
    assert model.classes_.tolist() == sorted([*y[:5], "CAT"])


@pytest.mark.parametrize("labels", [RNG.normal(50, 9, 30).round(1), RNG.integers(120, 320, 30)])
def test_measurements_are_refused_as_labels(tables, labels):
    with pytest.raises(ValueError, match="predicts classes, not numbers"):
        tables.read(table(labels), "y")


@pytest.mark.parametrize(
    "labels",
    [range(40), range(4000, 7000, 100), [0.5, 1, 1.5, 2, 2.5], [n + 0.1 for n in range(30)] * 2],
)
def test_numbers_may_name_classes(tables, labels):
    examples = tables.read(table(labels), "y")
    assert len(set(examples.y[examples.labelled])) == len(set(labels))
