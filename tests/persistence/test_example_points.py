import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits

import neurochaos as nc
from neurochaos.networks.catalogue import ENGLISH

RNG = np.random.default_rng(0)
WORDS = ["".join(RNG.choice(list("abcdefghijklmnop"), 6)) for _ in range(3000)]
TEXTS = np.array([" ".join(RNG.choice(WORDS, 30)) for _ in range(220)], dtype=object)
TABLE = RNG.normal(size=(220, 300))
CASES = {
    "texts": TEXTS,
    "repeated texts": TEXTS[np.arange(220) * 2 // 3],
    "table": TABLE,
    "frame": pd.DataFrame(TABLE).add_prefix("x"),
    "mixed": pd.DataFrame({"x": TABLE[:, 0], "text": TEXTS}),
    "images": np.kron(load_digits().images[:220], np.ones((2, 2))),
}


def labels(n_labelled, n_rows=200):
    return np.where(np.arange(n_rows) < n_labelled, np.arange(n_rows) % 4, np.nan)


def saved_and_loaded(model, X, path):
    nc.save(model, path)
    loaded = nc.load(path)
    for found, expected in zip(loaded.assess(X), model.assess(X), strict=True):
        assert_array_equal(found, expected)
    assert_array_equal(loaded.transduction_, model.transduction_)
    nc.save(loaded, path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()
    with zipfile.ZipFile(path) as file:
        large = [entry.filename for entry in file.infolist() if entry.file_size > 3000]
    return [name for name in large if "landmarks" in name]


@pytest.mark.parametrize("n_labelled", [40, 200])
@pytest.mark.parametrize("name", CASES)
def test_a_small_model_keeps_no_landmarks_and_answers_the_same(name, n_labelled, tmp_path):
    X = CASES[name]
    model = nc.NeurochaosClassifier(pretrained=False).fit(X[:200], labels(n_labelled))
    assert saved_and_loaded(model, X, tmp_path / "model") == []


def test_a_taggers_landmarks_are_named_too(tmp_path):
    tags = [["a"], ["a", "b"], [], ["b"]] * 15 + [None] * 140
    model = nc.NeurochaosTagger(pretrained=False).fit(TEXTS[:200], tags)
    nc.save(model, tmp_path / "model")
    assert b"landmarks.npy" not in (tmp_path / "model").read_bytes()
    assert_array_equal(nc.load(tmp_path / "model").predict_proba(TEXTS), model.predict_proba(TEXTS))


def test_landmarks_that_differ_by_a_bit_are_kept(tmp_path):
    model = nc.NeurochaosClassifier().fit(TABLE[:200], labels(40))
    landmarks = model.model_.familiarity.landmarks
    landmarks[-1, 0] = np.nextafter(landmarks[-1, 0], np.inf)
    assert len(saved_and_loaded(model, TABLE, tmp_path / "model")) == 1


@pytest.mark.parametrize("n_labelled", [20, 60, 120])
def test_the_file_of_120_short_texts_is_under_a_megabyte(shared, needs, n_labelled, tmp_path):
    needs(ENGLISH)
    news = pd.read_csv(shared / "data" / "text" / "ag_news.csv.gz").sample(125, random_state=0)
    X, y = news.iloc[:, :-1], news.iloc[:120, -1].where(np.arange(120) < n_labelled)
    saved_and_loaded(nc.NeurochaosClassifier().fit(X[:120], y), X, tmp_path / "model")
    assert (tmp_path / "model").stat().st_size <= 1_000_000
