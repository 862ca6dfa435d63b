import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score

from neurochaos.evaluation.draws import balanced_accuracy, draw, draw_labelled


@given(st.lists(st.sampled_from("abcd"), min_size=1), st.integers(1, 5), st.integers(0, 99))
def test_a_draw_labels_every_class_and_tests_on_the_rest(labels, shots, seed):
    labels = np.array(labels)
    labelled, test = draw(labels, shots, seed)
    assert sorted([*labelled, *test]) == list(range(len(labels)))
    for name, size in zip(*np.unique(labels, return_counts=True), strict=True):
        assert (labels[labelled] == name).sum() == max(1, min(shots, size - 1))
        assert (labels[draw_labelled(labels, shots, seed)] == name).sum() == min(shots, size)


def test_balanced_accuracy_is_scikit_learns():
    truth, predicted = np.random.default_rng(0).choice(3, (2, 50), p=[0.6, 0.3, 0.1])
    expected = balanced_accuracy_score(truth, predicted)
    assert balanced_accuracy(truth, predicted) == pytest.approx(expected)
