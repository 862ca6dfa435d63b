import numpy as np
import pandas as pd

from neurochaos.evaluation.peers import one_hot


def test_categories_become_columns_and_gaps_stay_gaps():
    frame = pd.DataFrame({"n": pd.array([1, None, 3]), "c": ["u", None, "v"]})
    np.testing.assert_array_equal(one_hot(frame), [[1, 1, 0], [np.nan, 0, 0], [3, 0, 1]])
