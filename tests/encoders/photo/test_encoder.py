import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from neurochaos import NeurochaosClassifier
from neurochaos.cli import main
from neurochaos.networks.catalogue import VISION

FOLDER = Path(__file__).parents[3] / "examples" / "photos"
KNOWN = [FOLDER / name for name in ("ball/01.jpg", "box/02.jpg", "ring/03.jpg")]
NEW = [FOLDER / name for name in ("ring/06.jpg", "ball/04.jpg", "box/05.jpg")]
ANSWERS = ["ring", "ball", "box"]


@pytest.fixture(scope="module")
def model(needs):
    needs(VISION)
    return NeurochaosClassifier().fit(KNOWN, [path.parent.name for path in KNOWN])


@pytest.mark.parametrize(
    "form",
    [
        lambda path: path,
        str,
        Image.open,
        lambda path: np.asarray(Image.open(path)),
        lambda path: np.asarray(Image.open(path)) / 255,
        lambda path: Image.open(path).convert("L"),
    ],
    ids=["path", "string", "Pillow", "bytes", "floats", "grey"],
)
def test_photos_are_read_in_any_form(model, form):
    assert model.predict([form(path) for path in NEW]).tolist() == ANSWERS


def test_a_table_may_name_photos(needs, tmp_path, capsys):
    needs(VISION)
    for path in KNOWN + NEW:
        shutil.copy(path, tmp_path)
    (tmp_path / "broken.jpg").write_text("not a photo")
    table, saved, out = (str(tmp_path / name) for name in ("in.csv", "p.model", "out.csv"))
    names = [*(path.name for path in KNOWN + NEW), "broken.jpg"]
    labels = [*(path.parent.name for path in KNOWN), *[None] * 4]
    pd.DataFrame({"file": names, "shape": labels}).to_csv(table, index=False)
    main(["label", table, "-o", out, "--save", saved])
    assert "damaged, or not an image" in capsys.readouterr().err
    assert pd.read_csv(out)["shape_predicted"].fillna("").tolist()[3:] == [*ANSWERS, ""]
    assert main(["info", saved]) == 0
    assert "no pixels" in capsys.readouterr().out
    assert Path(saved).stat().st_size < 1_000_000
