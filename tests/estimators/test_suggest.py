import numpy as np
from sklearn.datasets import load_iris

from neurochaos import suggest


def test_suggestions_are_new_distinct_rows_that_cover_what_labels_do_not():
    rows, labels = load_iris(return_X_y=True)
    assert set(labels[suggest(rows, n=6)]) == {0, 1, 2}
    given = np.where(np.arange(150) % 50 < 10, labels, np.nan)
    given[labels == 0] = np.nan
    assert labels[suggest(rows, given, n=1)] == [0]
    assert suggest([[1], [1], [2], [2], [3]], ["a", None, None, None, None]).tolist() == [2, 4]
