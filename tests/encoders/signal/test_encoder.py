import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_digits

import neurochaos
from neurochaos import NeurochaosClassifier
from neurochaos.data.frames import frame_cells
from neurochaos.data.options import Options
from neurochaos.data.signals import MAX_LENGTH
from neurochaos.encoders.reading import frame_schema
from neurochaos.encoders.signal.filters import FilterBank
from neurochaos.neurons.population import default_population

Y = np.arange(60) % 2


def waves(n_channels=1, length=200, seed=0):
    """Noisy waves of any phase, whose period tells the class."""
    rng = np.random.default_rng(seed)
    phases = rng.random((len(Y), n_channels, 1)) + np.arange(length) / (18 + 12 * Y)[:, None, None]
    return np.sin(2 * np.pi * phases) + 0.3 * rng.standard_normal(phases.shape)


def spectra(seed=0):
    """Two broad peaks, and a small one whose place tells the class."""
    rng, axis = np.random.default_rng(seed), np.linspace(0, 1, 120)

    def peak(centre, width):
        return np.exp(-(((axis - centre) / width) ** 2))

    shared = peak(0.2, 0.1) + peak(0.8, 0.1) * rng.normal(1, 0.03, (len(Y), 1))
    return shared + 0.1 * peak(0.45 + 0.1 * Y[:, None], 0.03) + rng.normal(0, 0.005, (len(Y), 120))


def parts(X, **options):
    schema = frame_schema(frame_cells(X), Options(pretrained=False, **options))
    return [(part.kind, len(part.columns)) for part in schema.parts]


def learn(X, n=10, **options):
    return NeurochaosClassifier(**options).fit(X[:n], Y[:n])


@pytest.mark.parametrize(("n_channels", "length"), [(1, 200), (3, 500), (12, 60), (40, 300)])
@pytest.mark.parametrize("time_first", [False, True])
def test_stacks_of_series_are_signals(n_channels, length, time_first):
    X = waves(n_channels, length).mT if time_first else waves(n_channels, length)
    assert parts(X) == [("signal", 1)]
    assert learn(X).score(X, Y) > 0.95


def test_images_stay_images_and_their_pixels_stay_numbers():
    digits = load_digits().images[:200]
    noise = np.random.default_rng(0).random((20, 12, 20))
    for images in (digits, np.dstack([digits, digits[::-1]] * 3), digits.repeat(2, axis=1), noise):
        assert parts(images) == [("image", 1)]
    assert parts(digits[:, :, 1:-1].reshape(200, -1)) == [("number", 48)]
    assert parts([digits[0], np.hstack(digits[1:3]), np.hstack(digits[3:6])]) == [("image", 1)]


def test_shared_stacks_are_told_apart(shared):
    for folder, key, kind in (("signals", "X", "signal"), ("images", "x_test", "image")):
        for path in shared.glob(f"data/{folder}/*.npz"):
            assert parts(np.load(path)[key][:20].astype(float)) == [(kind, 1)], path


def test_an_axis_is_found_from_the_values():
    X, rng = spectra(), np.random.default_rng(0)
    words = [f"{a}{b}" for a in "abcdefghij" for b in "klmnopqrstuv"]
    assert parts(X) == parts(pd.DataFrame(X, columns=words)) == [("signal", 120)]
    assert parts(X, kinds="number") == [("number", 120)]
    shuffled = pd.DataFrame(rng.permutation(X, axis=1), columns=np.arange(400, 520))
    assert parts(shuffled) == parts(rng.standard_normal(X.shape)) == [("number", 120)]


@pytest.mark.parametrize("has_names", [False, True])
def test_columns_beside_an_axis_stay_numbers_and_can_decide(has_names):
    rng = np.random.default_rng(0)
    same_class = spectra()[::2].repeat(2, axis=0) + rng.normal(0, 0.005, (60, 120))
    X = np.column_stack([rng.normal(40, 9, 60), same_class, rng.normal(5 + 3 * Y, 0.3)])
    if has_names:
        X = pd.DataFrame(X, columns=["age", *map(str, range(120)), "dose"])
    assert parts(X) == [("signal", 120), ("number", 2)]
    assert learn(X, 20).score(X, Y) > 0.95


def test_a_noisy_column_does_not_drown_the_signal():
    X = pd.DataFrame(spectra()).add_prefix("x").assign(age=np.random.default_rng(0).random(60))
    assert learn(X, 2).score(X, Y) == 1


def test_runs_of_one_length_are_channels():
    X = waves(2, 50)
    names = [f"{channel}_{time}" for time in range(50) for channel in "xy"]
    model = learn(pd.DataFrame(X.mT.reshape(60, -1), columns=names))
    np.testing.assert_array_equal(model.model_.examples.values[0]["series"][3], X[3])


@pytest.mark.parametrize("n_channels", [1, 3])
def test_unequal_lengths_and_gaps(n_channels, tmp_path):
    rng, X = np.random.default_rng(0), waves(n_channels, 400)
    X[rng.random(X.shape) < 0.1] = np.nan
    ragged = [row[:, : rng.integers(100, 400)].squeeze() for row in X]
    model = learn(ragged)
    assert model.score(ragged, Y) > 0.95
    together = model.predict_proba(ragged)
    np.testing.assert_allclose(model.predict_proba(ragged[20:21]), together[20:21], atol=1e-3)
    padded = np.full_like(X, np.nan)
    for row, series in zip(padded, ragged, strict=True):
        row[:, : series.shape[-1]] = series
    np.testing.assert_allclose(model.predict_proba(padded), together, atol=1e-3)
    neurochaos.save(model, tmp_path / "signals.model")
    loaded = neurochaos.load(tmp_path / "signals.model")
    np.testing.assert_array_equal(loaded.predict_proba(ragged), together)
    assert loaded.partial_fit(X[10:14], Y[10:14]).class_count_.tolist() == [7, 7]


def test_lists_with_none_and_lists_of_frames():
    X = waves(2)
    lists = [[None, *row[0, : 150 + n].tolist()] for n, row in enumerate(X)]
    assert learn(lists).score(lists, Y) > 0.95
    frames = [pd.DataFrame({"time": np.arange(200.0), "x": x, "y": y}) for x, y in X]
    turned = [frame[["y", "x", "time"]] for frame in frames]
    np.testing.assert_array_equal(learn(frames).predict_proba(turned), learn(X).predict_proba(X))


DRIFTS = {
    "offset": lambda X: X + 0.3,
    "tilt": lambda X: X + np.linspace(0, 0.3, X.shape[1]),
    "gain": lambda X: 1.5 * X,
}


@pytest.mark.parametrize("drift", DRIFTS)
@pytest.mark.parametrize("n", [2, 10])
def test_spectra_survive_their_instrument(drift, n):
    first, later = spectra(), DRIFTS[drift](spectra(1))
    model = learn(first, n)
    assert model.score(later, Y) == 1
    assert model.unfamiliar(later).mean() <= model.unfamiliar(spectra(1)).mean() + 0.1
    model.fit(np.vstack([first, later]), [*Y[:n], *[None] * (120 - n)])
    assert np.mean(model.transduction_[60:] == Y) > 0.9


@pytest.mark.parametrize("size", [0.08, 5])
def test_a_level_or_a_gain_can_be_the_class(size):
    X = spectra()[::2].repeat(2, axis=0) + np.random.default_rng(0).normal(0, 0.01, (60, 120))
    for rows in (X + size * Y[:, None], X * (1 + size * Y[:, None])):
        assert learn(rows, 6).score(rows, Y) > 0.95


def test_units_do_not_matter():
    X = waves(2)
    scaled = X * np.array([1e-20, 1e9])[:, None] + np.array([0, 1e15])[:, None]
    np.testing.assert_allclose(
        learn(scaled).predict_proba(scaled), learn(X).predict_proba(X), atol=0.01
    )


def test_only_the_neurons_see_how_an_output_is_distributed():
    rng = np.random.default_rng(0)
    steady = rng.standard_normal((10, 1, 4000), dtype=np.float32)
    bursts = steady * np.float32(np.arange(4000) // 500 % 2 * 2**0.5)
    gaps = []
    for population in (default_population(), None):
        bank = FilterBank.learn([steady], 24, population)
        some, others = (bank.describe(stack)[0] for stack in (steady, bursts))
        gaps.append(np.abs(some.mean(axis=0) - others.mean(axis=0)).mean() / some.std(0).mean())
    assert gaps[0] > 5 > 1 > gaps[1]


SAMPLES = st.floats(-1e6, 1e6) | st.sampled_from([np.nan, 0.0, 1e90, np.inf])


@settings(max_examples=30)
@given(
    st.lists(
        arrays(float, st.tuples(st.just(2), st.integers(0, 40)), elements=SAMPLES),
        min_size=2,
        max_size=2,
    )
)
def test_any_series_can_be_learned_from_and_answered(odd):
    X = [*waves(2, 30)[:2], *odd]
    for rows in (X[:2], X):
        probabilities = learn(rows, len(rows), kinds="signal").predict_proba(X)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_refusals():
    with pytest.raises(ValueError, match="limits are 200,000 samples a channel"):
        learn(np.zeros((2, 1, MAX_LENGTH + 1)), 2)
    with pytest.raises(ValueError, match=r"2 channel\(s\) where the model's have 3"):
        learn(waves(3)).predict(waves(2))
    with pytest.raises(ValueError, match="cannot be read as a signal"):
        learn(["a", "b"], 2, kinds="signal")
    with pytest.raises(ValueError, match="No signal has a sample"):
        learn(np.full((2, 1, 50), np.nan), 2)


@pytest.mark.parametrize("glitch", [np.s_[0, 0, 5], np.s_[0]])
def test_one_wild_row_does_not_set_the_scale(glitch):
    X = waves()
    X[glitch] = 1e6 * X[glitch] - 99999
    assert learn(X, 6).score(X[6:], Y[6:]) > 0.95
