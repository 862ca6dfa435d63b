"""The numbers behind the five figures of Harikrishnan and Nagaraj (2019), arXiv 1905.12601."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from neurochaos._utils.progress import Progress, quietly
from neurochaos.evaluation.curves import CONTROL, score_draws, summarise
from neurochaos.evaluation.draws import draw, draw_labelled
from neurochaos.evaluation.mnist import Digits
from neurochaos.evaluation.peers import PAPER, Entrants
from neurochaos.neurons.maps import resolve
from neurochaos.neurons.neuron import Neuron
from neurochaos.paper.chaosnet import ChaosNetClassifier

EXAMPLE_STIMULI = (0.1, 0.9, 0.4, 0.6)
IRIS_CLAIM = 0.958
_IRIS_TEST_ROWS = 120
# The paper states no epsilon for its experiments. To be fair to it, each figure shows that of
# its example, and one that in hindsight does well on both data sets.
_GOOD_EPSILON = 0.25


class NoChaosControl(ChaosNetClassifier):
    """The paper's classifier with its neurons bypassed: class means and cosine on the stimuli."""

    def _respond(self, block: np.ndarray) -> np.ndarray:
        return np.stack([self.range_.stimuli(block)] * len(self.layer_.features), axis=1)


def example_values(neuron: Neuron) -> pd.DataFrame:
    """Figure 1: the stimuli of the paper's example, and their firing times."""
    times = neuron.firing_time(EXAMPLE_STIMULI)
    return pd.DataFrame({"stimulus": EXAMPLE_STIMULI, "firing_time": times})


def map_values(neuron: Neuron) -> pd.DataFrame:
    """Figure 2: the map, at ``b`` and on a grid."""
    step, points = resolve(neuron.map), np.union1d(np.arange(201) / 200, neuron.b)
    return pd.DataFrame({"x": points, "next": [step(x, neuron.b) for x in points.tolist()]})


def trace_values(neuron: Neuron, stimulus: float) -> pd.DataFrame:
    """Figure 3: the orbit, up to and with the point that comes near ``stimulus``."""
    orbit = neuron.orbit(len(neuron.trace(stimulus)) + 1)
    return pd.DataFrame({"ms": range(len(orbit)), "potential": orbit, "stimulus": stimulus})


def mnist_curves(digits: Digits, draws: int = 5, progress: Progress = quietly) -> pd.DataFrame:
    """Figure 4: accuracy on all the test images, from 1 to 21 training images a class."""
    most = min(21, np.unique(digits.y_train, return_counts=True)[1].min())
    X = np.concatenate([digits.x_train, digits.x_test])
    y = np.concatenate([digits.y_train, digits.y_test])
    test = np.arange(len(digits.y_train), len(y))
    splits = [
        (shots, draw_labelled(digits.y_train, shots, seed), test)
        for shots in range(1, most + 1)
        for seed in range(draws)
    ]
    X = X.reshape(len(X), -1)
    entrants = _chaos_models(X) | _baselines(X)
    return summarise(score_draws(entrants, y, progress(splits, "MNIST"), _accuracy))


def iris_curves(draws: int = 100, progress: Progress = quietly) -> pd.DataFrame:
    """Figure 5: accuracy on 120 test rows, from 1 to 5 training rows a class."""
    X, y = load_iris(return_X_y=True)
    splits = [(n, *draw(y, n, seed, _IRIS_TEST_ROWS)) for n in range(1, 6) for seed in range(draws)]
    entrants = _chaos_models(X) | _baselines(X)
    # The default optimiser stops long before so small a network has learned anything.
    network, inputs = entrants["network"]
    converged = MLPClassifier(network.hidden_layer_sizes, solver="lbfgs", random_state=0)
    entrants["network, L-BFGS"] = (converged, inputs)
    return summarise(score_draws(entrants, y, progress(splits, "Iris"), _accuracy))


def iris_claim(draws: int = 1000, progress: Progress = quietly) -> pd.DataFrame:
    """With 2 rows a class, the share of draws that reach the paper's 95.8%."""
    X, y = load_iris(return_X_y=True)
    splits = [(2, *draw(y, 2, seed, _IRIS_TEST_ROWS)) for seed in range(draws)]
    scores = score_draws(_chaos_models(X), y, progress(splits, "Iris, 2 rows"), _accuracy)
    reached = (scores["score"] >= IRIS_CLAIM).groupby(scores["model"], sort=False).mean()
    return summarise(scores).assign(share_reaching_claim=reached.to_numpy())


def _chaos_models(X: np.ndarray) -> Entrants:
    return {
        PAPER: (ChaosNetClassifier(), X),
        f"{PAPER}, epsilon {_GOOD_EPSILON}": (ChaosNetClassifier(epsilon=_GOOD_EPSILON), X),
        CONTROL: (NoChaosControl(), X),
    }


def _baselines(X: np.ndarray) -> Entrants:
    inputs = np.divide(X, X.max() or 1, dtype=np.float32)
    models = {
        "decision tree": DecisionTreeClassifier(random_state=0),
        "SVM": SVC(kernel=default_kernel),
        "5 nearest neighbours": KNeighborsClassifier(),
        "network": MLPClassifier((X.shape[1],), random_state=0),
    }
    return {name: (model, inputs) for name, model in models.items()}


def default_kernel(rows: np.ndarray, training_rows: np.ndarray) -> np.ndarray:
    """The kernel of ``SVC()``, as one matrix product: libsvm takes many times as long."""
    return rbf_kernel(rows, training_rows, 1 / (rows.shape[1] * float(training_rows.var() or 1)))


def _accuracy(truth: Any, predicted: Any) -> float:
    return float(np.mean(truth == predicted))
