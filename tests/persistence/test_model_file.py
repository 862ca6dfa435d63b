import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.datasets import load_digits, load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

import neurochaos as nc
from neurochaos.persistence import archive, model_file

IRIS, CODES = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "versicolor", "virginica"], dtype=object)[CODES]
FRAME = pd.DataFrame(IRIS, columns=list("abcd")).assign(size=np.where(IRIS[:, 0] > 6, "big", None))
FEW = np.where(np.arange(150) % 50 < 3, NAMES, None)
DIGITS = load_digits().images[:12]
# The files in version_1/ and version_2/ were saved from these, and must always open.
CASES = {
    "features": (nc.ChaosFeatures(q=[0.1, 0.2, 0.3, 0.4], features=("rate", "time")), IRIS, None),
    "population": (nc.ChaosPopulation(), IRIS, None),
    "coupled": (nc.CoupledLayer(), IRIS, None),
    "chaosnet": (nc.ChaosNetClassifier(map=lambda x: 4 * x * (1 - x)), IRIS, NAMES),
    "search": (nc.ChaosNetClassifierCV({"q": [0.1, 0.2]}, cv=StratifiedKFold(2)), IRIS, CODES),
    "table": (nc.NeurochaosClassifier(), FRAME, FEW),
    "images": (nc.NeurochaosClassifier(chaos=False), DIGITS, np.arange(12) % 10),
}


def answers(model, X):
    methods = ("transform", "decision_function", "predict_proba", "unfamiliar")
    return np.column_stack([getattr(model, name)(X) for name in methods if hasattr(model, name)])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "iris.model"
    nc.save(nc.ChaosNetClassifier().fit(IRIS, NAMES), path)
    return path


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


@pytest.mark.parametrize("name", CASES)
def test_answers_are_identical_after_loading(name, tmp_path):
    model, X, y = CASES[name]
    nc.save(model.fit(X, y), tmp_path / "first")
    loaded = nc.load(tmp_path / "first")
    assert type(loaded) is type(model)
    assert vars(loaded).keys() == vars(model).keys()
    np.testing.assert_array_equal(answers(loaded, X), answers(model, X))
    nc.save(loaded, tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()


@pytest.mark.parametrize("version", ["version_1", "version_2"])
@pytest.mark.parametrize("name", [name for name in CASES if name not in ("table", "images")])
def test_old_files_of_the_published_methods_give_their_answers(name, version):
    folder = Path(__file__).parents[1] / "files" / version
    expected = json.loads((folder / "answers.json").read_text())[name]
    found = answers(nc.load(folder / f"{name}.model"), CASES[name][1][::10])
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("kind", [nc.ChaosNetClassifier, nc.NeurochaosClassifier])
def test_a_loaded_model_learns_a_new_class_and_keeps_the_old(kind, tmp_path):
    model = kind().fit(IRIS[:100], NAMES[:100])
    nc.save(model, tmp_path / "model")
    loaded = nc.load(tmp_path / "model").partial_fit(IRIS[100:], NAMES[100:])
    model.partial_fit(IRIS[100:], NAMES[100:])
    assert loaded.classes_.tolist() == ["setosa", "versicolor", "virginica"]
    np.testing.assert_array_equal(answers(loaded, IRIS), answers(model, IRIS))


def test_a_users_map_is_not_saved_and_refitting_says_so(tmp_path):
    nc.save(CASES["chaosnet"][0].fit(IRIS, NAMES), tmp_path / "model")
    with pytest.raises(ValueError, match="holds no code"):
        nc.load(tmp_path / "model").fit(IRIS, NAMES)


def test_a_file_keeps_no_group_names_and_no_forgotten_rows(tmp_path):
    X = pd.DataFrame({"x": [1, 2, 5, 6, 987.654, 988], "t": [*"ppqq", "secret", "secret"]})
    model = nc.NeurochaosClassifier().fit(X, [*"aabb", "gone", None], groups=["Ada"] + [None] * 5)
    nc.save(model.forget("gone"), tmp_path / "model")
    data = (tmp_path / "model").read_bytes()
    assert not any(t in data for t in (b"Ada", b"secret", b"gone", np.float64(987.654).tobytes()))


def test_a_file_is_the_same_whatever_its_groups_are_called(tmp_path):
    for name, groups in (
        ("a", np.arange(150) // 5),
        ("b", [f"P{99 - n // 5}" for n in range(150)]),
    ):
        nc.save(nc.NeurochaosClassifier().fit(IRIS, FEW, groups=groups), tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_model_of_another_revision_learns_again_and_says_so(tmp_path, monkeypatch):
    model = nc.NeurochaosClassifier().fit(FRAME, FEW)
    nc.save(model, tmp_path / "model")
    # A cache of another revision is never opened, so it may name anything.
    rewritten(
        tmp_path / "model",
        tmp_path / "old",
        lambda n, d: d.replace(b"readout.", b"gone.") if n == "header.json" else d,
    )
    monkeypatch.setattr(model_file, "revision", lambda: "next")
    with pytest.warns(nc.RelearnedWarning):
        loaded = nc.load(tmp_path / "old")
    np.testing.assert_allclose(answers(loaded, FRAME), answers(model, FRAME), atol=1e-9)


@pytest.mark.parametrize("module", ["encoders/number/scale.py", "data/units.py"])
def test_a_change_to_any_code_of_the_model_is_another_revision(tmp_path, module):
    shutil.copytree(Path(nc.__file__).parent, tmp_path / "neurochaos")
    script = "from neurochaos.persistence.model_cache import revision; print(revision(), end='')"

    def revision_of_the_copy():
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)

    assert revision_of_the_copy() == model_file.revision()
    path = tmp_path / "neurochaos" / module
    path.write_text(path.read_text() + "CONSTANT = 1\n")
    assert revision_of_the_copy() != model_file.revision()


def test_a_cache_cannot_name_other_code(tmp_path):
    nc.save(nc.NeurochaosClassifier().fit(FRAME, FEW), tmp_path / "model")
    ours, other = b"neurochaos.encoders.encoding.Encoding", b"subprocess.Popen"
    rewritten(tmp_path / "model", tmp_path / "other", lambda _, data: data.replace(ours, other))
    with pytest.raises(ValueError, match="unknown class"):
        nc.load(tmp_path / "other")


def test_routing_requests_do_not_stop_a_save(tmp_path):
    with config_context(enable_metadata_routing=True):
        model = nc.NeurochaosClassifier().set_fit_request(groups=True).fit(IRIS, FEW)
    nc.save(model, tmp_path / "model")
    np.testing.assert_array_equal(answers(nc.load(tmp_path / "model"), IRIS), answers(model, IRIS))


def test_only_our_fitted_estimators_are_saved(tmp_path):
    with pytest.raises(NotFittedError):
        nc.save(nc.ChaosFeatures(), tmp_path / "model")
    with pytest.raises(ValueError, match="cannot hold a SVC"):
        nc.save(SVC().fit(IRIS, CODES), tmp_path / "model")
    assert not list(tmp_path.iterdir())


@settings(max_examples=400)
@given(st.floats(0, 0.9999), st.integers(0, 255))
def test_a_damaged_file_gives_the_right_answers_or_a_clear_error(saved, place, flip):
    data = bytearray(saved.read_bytes())
    at = int(place * len(data))
    data[at] ^= flip
    damaged = saved.with_name("damaged")
    damaged.write_bytes(data if flip else data[:at])
    try:
        model = nc.load(damaged)
    except ValueError as error:
        assert str(damaged) in str(error)
    else:
        np.testing.assert_array_equal(answers(model, IRIS), answers(nc.load(saved), IRIS))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": 3', b'"version": 4', "newer neurochaos"),
        (b"neurochaos model", b"something else", "not a neurochaos model"),
        (b'"ChaosNetClassifier"', b'"Popen"', "not a neurochaos model"),
    ],
)
def test_a_newer_or_foreign_header_is_refused(saved, tmp_path, old, new, message):
    path = rewritten(saved, tmp_path / "model", lambda name, data: data.replace(old, new))
    with pytest.raises(ValueError, match=message):
        nc.load(path)


@pytest.mark.parametrize("descr", ["<f8", "|O"])
def test_an_array_that_claims_terabytes_or_objects_is_refused(saved, tmp_path, descr):
    lie = io.BytesIO()
    header = {"descr": descr, "fortran_order": False, "shape": (10**13,)}
    np.lib.format.write_array_header_1_0(lie, header)
    path = rewritten(
        saved, tmp_path / "m", lambda n, d: lie.getvalue() if n.endswith("low.npy") else d
    )
    with pytest.raises(ValueError, match="damaged"):
        nc.load(path)


def test_the_size_limit_holds_for_loading_and_saving(saved, tmp_path, monkeypatch):
    model = nc.load(saved)
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="larger than the limit"):
        nc.load(saved)
    with pytest.raises(ValueError, match="larger than the limit"):
        nc.save(model, tmp_path / "model")
