"""The published features and classifier, against the memory floor, ChaosFEX and NearestCentroid."""

from functools import partial

import numpy as np
from sklearn.neighbors import NearestCentroid
from timing import best_time, best_times, data_folder, print_table

from neurochaos import AutoChaosFeatures, ChaosFeatures, ChaosNetClassifier

try:
    from ChaosFEX.feature_extractor import transform as chaosfex
except ImportError:
    chaosfex = None

FOUR = ("rate", "energy", "time", "entropy")


def over_floor(model, X):
    fill = partial(np.full, (len(X), len(model.features) * X.shape[1]), 1.0)
    floor, seconds = best_times([fill, partial(model.fit(X[:100]).transform, X)], repeats=15)
    return seconds, f"{seconds / floor:.2f}x"


def transform_rows(inputs):
    own_q = np.random.default_rng(1).uniform(0.01, 0.99, 784)
    for name, X in inputs.items():
        for epsilon in (0.1, 0.05, 0.01, 0.001):
            features = partial(ChaosFeatures, epsilon=epsilon, features=FOUR)
            seconds, stated = over_floor(features(scaling=(0, 1)), X)
            # Shifted and stretched, so that the learned range has real work to do.
            _, learned = over_floor(features(), X * 255 + 3)
            _, unlike = over_floor(features(q=own_q, scaling=(0, 1)), X)
            gain = "not installed"
            if chaosfex:
                theirs = best_time(partial(chaosfex, X, 0.23, 20_000, epsilon, 0.467354), 1)
                gain = f"{theirs / seconds:.0f}x"
            yield name, epsilon, f"{seconds * 1e3:.0f} ms", stated, learned, unlike, gain


def autochaos_rows(inputs):
    for name, X in inputs.items():
        for features in (("mean",), ("mean", "rate")):
            seconds, stated = over_floor(AutoChaosFeatures(features, (0, 1)), X)
            _, by_column = over_floor(AutoChaosFeatures(features), X * 255 + 3)
            yield name, " and ".join(features), f"{seconds * 1e3:.0f} ms", stated, by_column


def predict_rows(inputs, y):
    for name, X in inputs.items():
        ours, peer = (model.fit(X[:200], y) for model in (ChaosNetClassifier(), NearestCentroid()))
        for rows, number in ((X, 1), (X[:1], 100)):
            a, b = best_times([partial(m.predict, rows) for m in (ours, peer)], 25, number)
            yield name, len(rows), f"{a * 1e3:.2f} ms", f"{a / b:.2f}x"


if __name__ == "__main__":
    mnist = np.load(data_folder() / "images" / "mnist.npz")
    pixels = mnist["x_test"].reshape(10_000, -1)
    inputs = {"MNIST": pixels / 255, "uniform": np.random.default_rng(0).random(pixels.shape)}
    header = ["input", "epsilon", "time", "stated range", "learned range", "784 `q`s", "ChaosFEX"]
    print_table(header, transform_rows(inputs))
    header = ["input", "AutochaosNet's features", "time", "stated range", "a range for each column"]
    print_table(header, autochaos_rows(inputs))
    inputs["MNIST, uint8"] = pixels
    header = ["input", "rows", "predict", "over NearestCentroid"]
    print_table(header, predict_rows(inputs, mnist["y_test"][:200]))
