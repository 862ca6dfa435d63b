import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

from neurochaos import ChaosFeatures, CoupledLayer, Neuron
from neurochaos.neurons.firing import OrbitError
from neurochaos.neurons.maps import resolve


def chaosnet_tent(x, b):
    return x / b if x < b else 1 - (x - b) / (1 - b)


def iterated(neuron, pair, hidden_q, coupling):
    """The hidden neuron, one step at a time."""
    times = neuron.firing_time(pair)
    orbit = neuron.orbit(times.max() + 1)
    weight = (1 - coupling) / 2
    drive = sum(weight * np.where(np.arange(len(orbit)) <= time, orbit, 0) for time in times)
    feedback = 1 - 2 * weight
    state = drive[0] + feedback * hidden_q
    path = [state]
    for value in drive[1:]:
        path.append(resolve(neuron.map)(state, neuron.b))
        state = value + feedback * path[-1]
    return np.mean(np.array(path) >= neuron.b)


# Outputs of the two-layer program of Harikrishnan and Nagaraj (github: HarikrishnanNB/ChaosNet).
@pytest.mark.parametrize(
    ("neuron", "hidden", "rates"),
    [
        (
            (0.336, 0.331, 0.01, "binary"),
            [0.4489795918367347, 0.5675675675675675],
            [0.5, 0.5263157894736842],
        ),
        (
            (0.91, 0.9867556, 0.01, "binary"),
            [0.002290950744558992, 0.023529411764705882],
            [0.015439695681360483, 0.015068792312732037],
        ),
        (
            (0.9500000000000006, 0.476, 0.001, chaosnet_tent),
            [0.53125, 0.5331412103746398],
            [0.5406698564593302, 0.5590551181102362],
        ),
    ],
)
def test_both_layers_equal_the_authors_program(neuron, hidden, rates):
    layers = make_pipeline(CoupledLayer(*neuron, (0, 1)), ChaosFeatures(*neuron, "rate", (0, 1)))
    assert layers.fit_transform([[0.1, 0.9, 0.4, 0.6]]).tolist() == [rates]
    assert layers[0].transform([[0.1, 0.9, 0.4, 0.6]]).tolist() == [hidden]


@given(
    st.floats(0.05, 0.95),
    st.floats(0.1, 0.9),
    st.sampled_from([0.3, 0.05, 0.01, 0.002]),
    st.sampled_from(["tent", "binary", "logistic"]),
    st.floats(0, 1),
    st.sampled_from([0, 0.001, 0.2, 0.9]),
)
def test_the_table_equals_an_iterated_hidden_neuron(q, b, epsilon, map, hidden_q, coupling):
    assume(coupling < 0.5 or epsilon > 0.005)
    try:
        neuron = Neuron(q, b, epsilon, map)
    except OrbitError:
        assume(False)
    pairs = np.vstack([np.random.default_rng(0).random((600, 2)), [[q, q], [0, 1], [1, 1]]])
    rates = CoupledLayer(q, b, epsilon, map, (0, 1), hidden_q, coupling).fit_transform(pairs)
    assert rates[-20:, 0].tolist() == [iterated(neuron, p, hidden_q, coupling) for p in pairs[-20:]]


def test_an_odd_last_input_passes_through_as_its_stimulus():
    layer = CoupledLayer(scaling=(0, 10))
    assert layer.fit_transform([[1, 9, 4]])[0, 1] == 0.4
    assert layer.get_feature_names_out(["a", "b", "c"]).tolist() == ["a_b_coupled", "c"]
    assert layer.fit_transform([[4]]).tolist() == [[0.4]]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"coupling": 2}, "^coupling must"),
        ({"hidden_q": None}, "^hidden_q must"),
        ({"q": [0.1, 0.2]}, "^q must"),
        ({"b": 0.5}, "collapses"),
        ({"coupling": 0.9, "epsilon": 0.0002}, "forgets too slowly"),
    ],
)
def test_a_bad_parameter_is_named(bad, message):
    with pytest.raises(ValueError, match=message):
        CoupledLayer(**bad).fit([[1, 2]])
