import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from neurochaos import NeurochaosClassifier, load, save, suggest
from neurochaos.cli import main

TEXTS = ["a cat sat on the old mat", "two dogs ran off very fast", "a cat sat on the new mat"]
LABELS = ["cat", "dog", None]


@pytest.fixture(autouse=True)
def networks(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr("neurochaos.networks.files.download")
    tiny.save_text_network(tmp_path / "words")
    Path("eyes").mkdir()
    tiny.save_photo_network(tmp_path / "eyes")
    for n, colour in enumerate(["red", "blue", "darkred"]):
        Image.new("RGB", (20, 20), colour).save(f"{n}.png")
    table = {"text": TEXTS, "file": ["0.png", "1.png", "2.png"], "label": LABELS}
    pd.DataFrame(table).to_csv("in.csv", index=False)


def test_a_command_takes_one_for_text_and_one_for_photos_and_the_file_pins_them(tiny, capsys):
    assert main(["label", "in.csv", "--network", "eyes", "--network", "words", "--save", "m"]) == 0
    parts = load("m").model_.schema.parts
    assert {part.kind: Path(part.details["network"]).name for part in parts} == {
        "text": "words",
        "photo": "eyes",
    }
    Path("moved").mkdir()
    shutil.move("words", "moved")
    assert main(["predict", "m", "in.csv", "-o", "a.csv"]) != 0
    assert "--networks" in capsys.readouterr().err
    assert main(["predict", "m", "in.csv", "-o", "a.csv", "--networks", "moved"]) == 0
    tiny.save_text_network(Path("words"), seed=1)
    assert main(["predict", "m", "in.csv", "-o", "c.csv"]) != 0
    assert "has changed since the model learned" in capsys.readouterr().err


@pytest.mark.parametrize("network", ["words", Path("words"), [Path("words")]])
def test_python_takes_a_name_a_path_or_a_list(network):
    model = NeurochaosClassifier(network=network).fit(TEXTS, LABELS)
    save(model, "m")
    assert (load("m").predict_proba(TEXTS[2:]) == model.predict_proba(TEXTS[2:])).all()
    assert Path(model.model_.schema.parts[0].details["network"]).name == "words"
    assert suggest(TEXTS, LABELS, network=network).tolist() == [2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"network": ["words", "eyes"]}, "reads photos, and no input of X"),
        ({"network": ["words", "all-MiniLM-L6-v2"]}, "at most one network for text"),
        ({"network": "words", "pretrained": False}, "leave out one of the two"),
        ({"network": "."}, "holds several networks, use --networks"),
        ({"network": 3}, "must be a name or a folder"),
    ],
)
def test_a_network_that_cannot_serve_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        NeurochaosClassifier(**options).fit(TEXTS, LABELS)


def test_a_saved_model_keeps_its_network(capsys):
    with pytest.raises(SystemExit):
        main(["predict", "m", "in.csv", "--network", "words"])
    assert "a saved model keeps its network" in capsys.readouterr().err
