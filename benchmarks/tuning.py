"""ChaosNetClassifierCV against GridSearchCV over our classifier, and a loop over ChaosFEX."""

import timeit
import warnings
from functools import partial
from itertools import product

import numpy as np
from datasets import load_images, load_table
from sklearn.metrics import accuracy_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import GridSearchCV, ParameterGrid, StratifiedKFold
from timing import best_time, print_table

from neurochaos import ChaosNetClassifier, ChaosNetClassifierCV
from neurochaos.evaluation.draws import draw_labelled
from neurochaos.paper.search import DEFAULT_GRID

try:
    from ChaosFEX.feature_extractor import transform as chaosfex
except ImportError:
    chaosfex = None

FOUR = ("rate", "energy", "time", "entropy")


def chaosfex_loop(X, y, folds, features, scaling):
    """The authors' way to tune, with the scaling of each fold taken out of the loop."""
    scores = []
    for train, test in folds:
        axis = 0 if scaling == "column" else None
        low, span = X[train].min(axis), np.ptp(X[train], axis)
        stimuli = np.clip((X - low) / np.where(span > 0, span, 1), 0, 1)
        classes = np.unique(y[train])
        for setting in ParameterGrid(DEFAULT_GRID):
            out = chaosfex(stimuli, setting["q"], 20_000, setting["epsilon"], setting["b"])
            out = out if features == FOUR else out[:, 2 * X.shape[1] : 3 * X.shape[1]]
            means = [out[train[y[train] == k]].mean(axis=0) for k in classes]
            called = classes[cosine_similarity(out[test], means).argmax(axis=1)]
            scores.append(accuracy_score(y[test], called))
    return scores


def inputs():
    for name, shots in [("iris", 2), ("iris", 50), ("wine", 10), ("breast_cancer", 200)]:
        X, y = load_table(name)
        rows = draw_labelled(y, shots, 0)
        yield name, X.to_numpy(float)[rows], np.unique(y, return_inverse=True)[1][rows], "column"
    images, y, _, _ = load_images("mnist")
    rows = draw_labelled(y, 10, 0)
    yield "mnist", images[rows].reshape(len(rows), -1).astype(float), y[rows], "global"


def rows():
    for (name, X, y, scaling), features in product(inputs(), [("time",), FOUR]):
        folds = list(StratifiedKFold(min(5, np.bincount(y).max())).split(X, y))
        fixed = {"features": features, "scaling": scaling}
        ours = ChaosNetClassifierCV(DEFAULT_GRID, folds, **fixed)
        peer = GridSearchCV(ChaosNetClassifier(**fixed), DEFAULT_GRID, cv=folds)
        seconds = best_time(partial(ours.fit, X, y), 3)
        over_search = min(timeit.repeat(partial(peer.fit, X, y), repeat=2, number=1)) / seconds
        assert ours.best_params_ == peer.best_params_
        over_loop = "not installed"
        if chaosfex:
            loop = min(
                timeit.repeat(partial(chaosfex_loop, X, y, folds, **fixed), repeat=2, number=1)
            )
            over_loop = f"{loop / seconds:.0f}x"
        shape = f"{name}, {len(X)} by {X.shape[1]}"
        yield (
            shape,
            len(folds),
            len(features),
            f"{seconds * 1e3:.0f} ms",
            f"{over_search:.0f}x",
            over_loop,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_table(["data", "folds", "features", "time", "`GridSearchCV`", "ChaosFEX loop"], rows())
