import numpy as np
import pytest

from neurochaos import NeurochaosClassifier


def _clouds(sizes, gap=2.5, seed=0, width=4):
    """Rows of Gaussian classes that lie `gap` from the origin, each along its own column."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(y), width)) + gap * np.eye(width)[y], y


def _hidden(y, labelled):
    labels = np.full(len(y), None)
    labels[labelled] = y[labelled]
    return labels


def _fit(X, y, labelled, audited=None, **parameters):
    return NeurochaosClassifier(**parameters).fit(X, _hidden(y, labelled), audited=audited)


@pytest.fixture
def clouds():
    return _clouds


@pytest.fixture
def hidden():
    return _hidden


@pytest.fixture
def fit():
    return _fit
