import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_iris

from neurochaos import ChaosNetClassifierCV
from neurochaos.plots.tuning import epsilon_curve, q_b_map

GRID = {"b": [0.3, 0.5], "epsilon": [0.02, 0.01], "map": ["tent", "binary"], "q": [0.25, 0.6, 0.9]}
search = ChaosNetClassifierCV(GRID).fit(*load_iris(return_X_y=True))
scores = search.cv_results_["mean_test_score"].reshape(2, 2, 2, 3)
b, epsilon, map, q = np.unravel_index(search.best_index_, scores.shape)


def test_the_curve_passes_through_the_best_setting():
    x, y = epsilon_curve(search, Figure().subplots()).lines[0].get_data()
    assert (x.tolist(), y.tolist()) == ([0.01, 0.02], scores[b, ::-1, map, q].tolist())


def test_the_map_passes_through_the_best_setting_and_masks_collapsed_orbits():
    ax = q_b_map(search, Figure().subplots())
    drawn = ax.images[0].get_array()
    np.testing.assert_array_equal(drawn.filled(np.nan), scores[:, epsilon, map])
    assert drawn.mask[1].all() and ax.lines[0].get_xydata().tolist() == [[q, b]]
