import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from neurochaos import ChaosFeatures, Neuron

FOUR = ("rate", "energy", "time", "entropy")


def test_stacked_layers_are_neurons_driven_by_the_rates_before_them():
    X = np.random.default_rng(0).random((20, 3))
    layers = make_pipeline(
        ChaosFeatures(features="rate", scaling=(0, 1)),
        ChaosFeatures(q=0.7, map="binary", scaling=(0, 1)),
    )
    first = Neuron()
    rates = [
        [(trace > first.b).sum() / max(len(trace), 1) for trace in map(first.trace, row)]
        for row in X
    ]
    expected = Neuron(q=0.7, map="binary").firing_time(rates)
    np.testing.assert_array_equal(layers.fit_transform(X), expected)
    assert layers.get_feature_names_out()[0] == "x0_rate_time"


@pytest.mark.parametrize(
    ("learner", "load", "least"),
    [
        (SVC(), load_wine, 0.85),
        (RandomForestClassifier(30, random_state=0), load_wine, 0.85),
        (MLPClassifier((16,), solver="lbfgs", random_state=0), load_wine, 0.85),
        (Ridge(100), load_diabetes, 0.3),
    ],
)
def test_another_learner_learns_from_the_features(learner, load, least):
    features = ChaosFeatures(0.79, 0.499, 0.262, features=(*FOUR, "mean"), scaling="column")
    hybrid = make_pipeline(features, StandardScaler(), learner)
    assert cross_val_score(hybrid, *load(return_X_y=True), cv=3).mean() > least
