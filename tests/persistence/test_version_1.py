"""Every model file that a release saved opens with all its examples."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import neurochaos as nc
from neurochaos.cli import main
from neurochaos.networks.catalogue import ENGLISH, VISION
from neurochaos.persistence import model_file

FOLDER = Path(__file__).parents[1] / "files" / "version_1"
INPUTS = FOLDER / "inputs"
IRIS = Path(__file__).parents[2] / "examples" / "iris.csv"
DEFAULT_MODELS = ["table", "images", "frame"]
DEFAULT_MODELS += [f"command_{name}" for name in ("patients", "no_header", "aligned", "colour")]


def copy_of(data, folder):
    """Commands leave a ledger beside their data."""
    copy = shutil.copytree if Path(data).is_dir() else shutil.copy
    return str(copy(data, folder / f"copy of {Path(data).name}"))


def stored_examples(path):
    """The arrays of a version 1 file, read without the code under test."""
    with zipfile.ZipFile(path) as file:
        examples = json.loads(file.read("header.json"))["model"]["dict"]["examples_"]["dict"]

        def array(entry):
            if "objects" in entry:
                return np.array(entry["objects"], dtype=object)[array(entry["codes"])]
            return np.load(io.BytesIO(file.read(f"{entry['array']}.npy")))

        entries = examples.pop("rows")["dict"] | examples
        return {name: array(entry) for name, entry in entries.items()}


@pytest.mark.parametrize("name", DEFAULT_MODELS)
def test_a_version_1_model_learns_again_from_all_its_examples(name, tmp_path):
    stored = stored_examples(FOLDER / f"{name}.model")
    with pytest.warns(nc.RelearnedWarning, match="learned again"):
        model = nc.load(FOLDER / f"{name}.model")
    examples = model.model_.examples
    for key, array in (item for values in examples.values for item in values.items()):
        np.testing.assert_array_equal(array, stored[key.replace("categories", "texts")])
    assert examples.labels.codes.tolist() == stored["codes"].tolist()
    assert model.classes_.tolist() == stored["classes"].tolist()
    digests = stored["groups"]
    assert ((examples.groups[:, None] == examples.groups) == (digests[:, None] == digests)).all()

    nc.save(model, tmp_path / "again")
    assert not any(d.tobytes() in (tmp_path / "again").read_bytes() for d in digests[digests > 0])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("patients", INPUTS / "patients.csv"),
        ("paper", IRIS),
        ("no_header", "bare.csv"),
        ("aligned", INPUTS / "aligned"),
        ("colour", INPUTS / "colour"),
        ("frame", INPUTS / "frame.csv"),
    ],
)
def test_version_1_models_still_answer_files(name, data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pd.read_csv(IRIS).to_csv("bare.csv", index=False, header=False)
    model = FOLDER / f"{name if name == 'frame' else f'command_{name}'}.model"
    assert main(["predict", str(model), copy_of(data, tmp_path), "-o", "out.csv"]) == 0
    said = capsys.readouterr().err
    assert ("learned again" in said) == (name != "paper") and "Could not read" not in said
    found = pd.read_csv("out.csv").filter(like="_predicted").iloc[:, 0]
    agreement = np.mean(found == json.loads((FOLDER / "classes.json").read_text())[name])
    assert agreement >= (1 if name == "paper" else 0.85)


@pytest.mark.parametrize(
    ("name", "data", "networks"),
    [
        ("patients", INPUTS / "patients.csv", []),
        ("paper", IRIS, []),
        ("colour", INPUTS / "colour", []),
        ("tickets", IRIS.with_name("tickets.csv"), [ENGLISH]),
        ("photos", IRIS.with_name("photos"), [VISION]),
        ("spectra", IRIS.with_name("spectra.csv"), []),
        ("sounds", IRIS.with_name("sounds"), []),
    ],
)
def test_version_2_models_of_every_kind_learn_again_and_answer(
    name, data, networks, needs, tmp_path, monkeypatch, capsys
):
    needs(*networks)
    monkeypatch.setattr(model_file, "revision", lambda: "a later one")
    folder, output = FOLDER.with_name("version_2"), tmp_path / "out.csv"
    assert (
        main(
            [
                "predict",
                str(folder / f"command_{name}.model"),
                copy_of(data, tmp_path),
                "-o",
                str(output),
            ]
        )
        == 0
    )
    assert ("learned again" in capsys.readouterr().err) == (name != "paper")
    found = pd.read_csv(output).filter(like="_predicted").iloc[:, 0]
    agreement = np.mean(found == json.loads((folder / "classes.json").read_text())[name])
    assert agreement >= (1 if name == "paper" else 0.85)
