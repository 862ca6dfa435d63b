import math
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.metrics.pairwise import cosine_similarity

import neurochaos as nc
from neurochaos.neurons.table import ResponseTable

BOTH = ("mean", "rate")
DIGITS = "".join(str(number) for number in range(1, 500))
ORBIT = [float("0." + DIGITS[k:]) for k in range(3000)]
X, Y = load_iris(return_X_y=True)


@cache
def plain_features_of_decimals(n):
    if n in (0, 1000):
        length = 10 if n == 0 else 0
    else:
        length = {1: n - 1, 2: 2 * n - 11, 3: 3 * n - 111}[len(str(n))]
    trace = ORBIT[:length] or ORBIT[:1]
    return math.fsum(trace) / len(trace), sum(z > 0.5 for z in trace) / len(trace)


def plain_features(stimuli):
    return np.array([plain_features_of_decimals(math.trunc(s * 1000)) for s in stimuli])


def assert_features(stimuli, expected):
    found = nc.AutoChaosFeatures(BOTH, (0, 1)).fit_transform(np.reshape(stimuli, (-1, 1)))
    assert_allclose(found[:, 0], expected[:, 0], rtol=1e-13)
    assert_allclose(found[:, 1], expected[:, 1], rtol=1e-14)


def around_every_edge():
    floats = (np.arange(1001) / 1000).view(np.int64) + np.arange(-3, 4)[:, None]
    return np.minimum(np.maximum(floats, 0).view(np.float64), 1).ravel()


def test_matches_the_authors_program(shared):
    reference = pd.read_csv(shared / "reference" / "autochaosnet.csv", dtype=str).map(float)
    assert_features(reference["stimulus"].to_numpy(), reference[list(BOTH)].to_numpy())


def test_matches_a_plain_neuron_at_every_edge():
    assert_features(around_every_edge(), plain_features(around_every_edge()))


@given(st.floats(0, 1))
def test_matches_a_plain_neuron_anywhere(stimulus):
    assert_features([stimulus], plain_features([stimulus]))


def test_decimals_are_those_of_the_rounded_product():
    below = math.nextafter(0.117, 0)
    assert f"{below:.20f}".startswith("0.116")
    assert_features([below], plain_features([0.1175]))


def test_the_steps_in_a_file_are_those_that_answer():
    layer, stimuli = nc.AutoChaosFeatures(BOTH).fit(X).layer_, around_every_edge()[:, None]
    searched = ResponseTable([layer.neurons[0].starts], layer.table.values)
    assert_array_equal(searched.respond(stimuli), layer.table.respond(stimuli))


def test_the_classifier_is_class_means_and_cosine_on_columns_in_their_own_range():
    stimuli = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    means = plain_features(stimuli.ravel())[:, 0].reshape(X.shape)
    cosines = cosine_similarity(means, [means[code == Y].mean(axis=0) for code in range(3)])
    assert_allclose(nc.AutoChaosNetClassifier().fit(X, Y).decision_function(X), cosines)


def test_values_past_the_range_are_clipped_and_a_constant_column_stays_at_0():
    model = nc.AutoChaosFeatures().fit([[0, 5], [0.001, 5]])
    found = model.transform([[1.7e308, -1.7e308], [-1.7e308, 6]])
    assert_allclose(found.ravel(), plain_features([1, 0, 0, 0])[:, 0])


def test_only_the_published_features_are_offered():
    with pytest.raises(ValueError, match=r"\['mean', 'rate'\]"):
        nc.AutoChaosFeatures("time").fit(X)


@pytest.mark.parametrize(
    ("kind", "method"),
    [(nc.AutoChaosFeatures, "transform"), (nc.AutoChaosNetClassifier, "decision_function")],
)
def test_a_file_and_dask_give_the_same_answers(kind, method, tmp_path):
    model = kind(BOTH).fit(X, Y)
    expected = getattr(model, method)(X)
    nc.save(model, tmp_path / "model")
    loaded = nc.load(tmp_path / "model")
    assert (type(loaded), loaded.get_params()) == (kind, model.get_params())
    assert_array_equal(getattr(loaded, method)(X), expected)
    lazy = pytest.importorskip("dask.array").from_array(X, chunks=(40, 4))
    assert_allclose(getattr(kind(BOTH).fit(lazy, Y), method)(lazy).compute(), expected)


def test_the_command_line_teaches_it_and_it_stays_autochaosnet(run, tmp_path):
    frame = pd.DataFrame(X, columns=list("abcd"))
    names = np.array(["x", "y", "z"])[Y]
    model = nc.AutoChaosNetClassifier().fit(frame[::2], names[::2])
    nc.save(model, tmp_path / "m")
    frame.assign(label=names)[1:60:2].to_csv(tmp_path / "more.csv", index=False)
    run("teach m more.csv")
    loaded = nc.load(tmp_path / "m")
    assert type(loaded) is nc.AutoChaosNetClassifier
    model.partial_fit(frame[1:60:2], names[1:60:2])
    assert_allclose(loaded.decision_function(frame), model.decision_function(frame))
