import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris
from sklearn.pipeline import make_pipeline

from neurochaos import (
    ChaosFeatures,
    ChaosNetClassifier,
    ChaosNetClassifierCV,
    ChaosPopulation,
    CoupledLayer,
    NeurochaosClassifier,
)

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")

frame, codes = load_iris(return_X_y=True, as_frame=True)
X, y = frame.to_numpy(), np.array(["b", "c", "a long name"])[codes]
# Blocks that split the columns, lack classes or are empty.
lazy_X = da.from_array(X, chunks=((40, 0, 7, 103), (3, 1)))
lazy_frame = dd.from_pandas(frame, npartitions=11)
never = {"scheduler": lambda *args, **kwargs: pytest.fail("computed too early")}


@pytest.mark.parametrize(("local", "lazy"), [(X, lazy_X), (frame, lazy_frame)])
@pytest.mark.parametrize(
    ("model", "method", "labels"),
    [
        (ChaosFeatures(features=("rate", "time")), "transform", y),
        (CoupledLayer(), "transform", y),
        (ChaosNetClassifier(), "predict", y),
        (ChaosNetClassifier(), "decision_function", y),
        (ChaosNetClassifier(), "decision_function", y == "b"),
        (ChaosNetClassifierCV({"q": [0.2, 0.7]}), "predict", y),
        (ChaosPopulation(), "transform", y),
        (NeurochaosClassifier(), "predict", y),
        (NeurochaosClassifier(), "predict_proba", y),
        (NeurochaosClassifier(), "unfamiliar", y),
    ],
)
def test_answers_stay_lazy_and_equal_the_local_ones(local, lazy, model, method, labels):
    answer = getattr(model.fit(local, labels), method)
    with dask.config.set(never):
        answers = answer(lazy)
    expected = answer(local)
    assert (answers.dtype, answers.shape[1:]) == (expected.dtype, expected.shape[1:])
    if method in ("decision_function", "predict_proba"):
        assert_allclose(answers, expected, atol=1e-6)
    else:
        assert_array_equal(answers, expected)


def test_a_lazy_frame_may_hold_categories_and_gaps():
    mixed = frame.mask(frame > 7).assign(size=np.where(X[:, 3] > 1, "wide", None))
    model = NeurochaosClassifier().fit(mixed[::10], y[::10])
    assert_array_equal(model.predict(dd.from_pandas(mixed, npartitions=4)), model.predict(mixed))


@pytest.mark.parametrize("scaling", ["global", "column", (0, 8)])
@pytest.mark.parametrize(
    ("lazy", "labels"),
    [
        (lazy_X, y),
        (lazy_X, pd.Series(y, dtype="category")),
        (lazy_X, da.from_array(y, chunks=33)),
        (lazy_frame, y.tolist()),
        (lazy_frame, dd.from_pandas(pd.Series(y), npartitions=11)),
        (lazy_frame, dd.from_pandas(pd.Series(y), npartitions=2)),
    ],
)
def test_fit_merges_the_blocks(lazy, labels, scaling):
    local = ChaosNetClassifier(scaling=scaling).fit(X, y)
    merged = ChaosNetClassifier(scaling=scaling).fit(lazy, labels)
    assert_array_equal(merged.classes_, local.classes_)
    assert_array_equal(merged.representation_vectors_, local.representation_vectors_)
    assert hasattr(merged, "feature_names_in_") == (lazy is lazy_frame)


def test_a_pipeline_learns_from_lazy_images():
    digits = load_digits()
    images = da.from_array(digits.images, chunks=(500, 4, 8))
    model = make_pipeline(CoupledLayer(), ChaosNetClassifier(scaling=(0, 1)))
    expected = model.fit(digits.images, digits.target).predict(digits.images)
    assert_array_equal(model.fit(images, digits.target).predict(images).compute(), expected)


def test_frames_keep_their_index_and_names():
    model = ChaosFeatures().set_output(transform="pandas")
    wide = lazy_frame[lazy_frame["petal width (cm)"] > 1]
    pd.testing.assert_frame_equal(
        model.fit_transform(wide).compute(), model.transform(wide.compute())
    )
    classifier = ChaosNetClassifier().fit(frame, codes)
    labelled = wide.assign(label=classifier.predict(wide)).compute()
    assert_array_equal(labelled["label"], classifier.predict(wide.compute()))


def test_later_teaching_does_not_change_answers_already_asked_for():
    model = ChaosNetClassifier().fit(X, y)
    answers, expected = model.predict(lazy_X), model.predict(X)
    model.forget("b")
    assert_array_equal(answers.compute(), expected)


@pytest.mark.parametrize(
    ("lazy", "labels", "message"),
    [
        (lazy_X, y[1:], "inconsistent"),
        (lazy_X, None, "requires y"),
        (lazy_X[:0], y[:0], "no rows"),
        (da.where(lazy_X > 7.8, np.nan, lazy_X), y, "NaN"),
    ],
)
def test_bad_lazy_input_is_named(lazy, labels, message):
    with pytest.raises(ValueError, match=message):
        ChaosNetClassifier().fit(lazy, labels)


def test_local_data_never_imports_dask():
    code = "import neurochaos as n, sys; n.ChaosFeatures().fit_transform([[1, 2]])"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'dask' not in sys.modules"], check=True)


def test_results_survive_a_worker_that_dies_midway(cluster, tmp_path):
    rows = np.random.default_rng(0).random((4000, 20))
    labels = rows[:, :3].argmax(axis=1)
    tests_own_process = os.getpid()

    def dying_once(marker):
        def read(block, block_id=None):
            assert os.getpid() != tests_own_process
            if block_id[0] == 10 and not Path(marker).exists():
                Path(marker).touch()
                os._exit(1)
            return block

        return da.from_array(rows, chunks=(200, 20)).map_blocks(read, meta=rows[:0])

    local = ChaosNetClassifier().fit(rows, labels)
    with cluster.as_current():
        model = ChaosNetClassifier().fit(dying_once(tmp_path / "fit"), labels)
        predicted = model.predict(dying_once(tmp_path / "predict")).compute()
    assert (tmp_path / "fit").exists() and (tmp_path / "predict").exists()
    assert_array_equal(model.representation_vectors_, local.representation_vectors_)
    assert_array_equal(predicted, local.predict(rows))
