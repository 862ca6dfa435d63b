import numpy as np
import pandas as pd
import pytest
from PIL import Image

from neurochaos._utils import limits
from neurochaos.data.images import read_images
from neurochaos.io.formats import open_table
from neurochaos.io.image_data import ImageData
from neurochaos.io.recipe import Choices

RAMP = np.tile(np.linspace(0, 255, 24).astype(np.uint8), (16, 1))


def save(folder, name, image=None, **options):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (image or Image.fromarray(RAMP)).save(folder / name, **options)
    return folder / name


def read_image(path, size):
    return read_images([path], size)[0]


def predict_a(X, rows):
    return {"predicted": pd.Categorical(["cat"] * len(X))}


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        *[(f"a.{end}", "RGB") for end in ["png", "JPG", "tiff", "bmp", "webp"]],
        *[("a.png", mode) for mode in ["L", "LA", "P", "RGBA", "I;16"]],
        *[("a.tif", mode) for mode in ["CMYK", "F"]],
    ],
)
def test_formats_modes_and_sizes_give_the_same_pixels(tmp_path, name, mode):
    large = RAMP.repeat(3, 0).repeat(3, 1)
    deep = {"I;16": large.astype(np.uint16) * 257, "F": large.astype(np.float32) / 255}
    image = Image.fromarray(deep[mode]) if mode in deep else Image.fromarray(large).convert(mode)
    pixels = read_image(save(tmp_path, name, image, lossless=True), [24, 16])
    assert pixels.shape == RAMP.shape
    assert np.abs(pixels - RAMP.astype(float)).mean() < 6


def test_a_photo_is_read_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    save(tmp_path, "a/photo.jpg", Image.fromarray(np.rot90(RAMP)), exif=exif)
    assert np.abs(ImageData(tmp_path).examples(Choices()).X[0] - RAMP.astype(float)).mean() < 3


@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_on_nothing_stays_visible(tmp_path, ink):
    drawing = Image.fromarray(np.dstack([np.full_like(RAMP, ink), RAMP]))
    assert np.ptp(read_image(save(tmp_path, "a.png", drawing), [24, 16])) == 255


def test_an_oversized_image_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 100)
    assert "more than 100 pixels" in read_image(save(tmp_path, "a.png"), [8, 8])


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "photos"
    for name in [
        "cat/1.png",
        "cat/old/2.png",
        "=dog/1.png",
        "Unlabelled/10.png",
        "Unlabelled/9.png",
    ]:
        save(folder, name)
    save(folder, "-loose.png", Image.new("RGB", (50, 9), "red"))
    save(folder, ".thumbs/1.png")
    (folder / "cat/._1.png").write_bytes(b"resource fork")
    (folder / "cat/broken.png").write_bytes((folder / "cat/1.png").read_bytes()[:45])
    (folder / "notes.txt").touch()
    return folder


def test_a_folder_becomes_a_csv(folder):
    data = ImageData(folder)
    examples = data.examples(Choices())
    assert examples.X.shape == (6, 16, 24, 3)
    assert examples.problems == [
        "Skipped 2 hidden (files or folders) and 1 file of other types.",
        "Could not read 1 image: cat/broken.png (damaged, or not an image).",
    ]
    data.write(output := data.default_output(), examples.recipe, predict_a)
    assert output == folder.parent / "photos.labelled.csv"
    assert output.read_text().splitlines() == [
        "path,label,label_predicted",
        "'-loose.png,,cat",
        "'=dog/1.png,'=dog,cat",
        "Unlabelled/9.png,,cat",
        "Unlabelled/10.png,,cat",
        "cat/1.png,cat,cat",
        "cat/broken.png,cat,",
        "cat/old/2.png,cat,cat",
    ]


def test_labels_and_notes_added_to_the_csv_come_back(folder):
    sheet, output = folder.parent / "sheet.csv", folder.parent / "out.csv"
    sheet.write_text(
        "path;label;label_predicted;note\n'-loose.png;'=dog;cat;blurred\n"
        "Unlabelled\\9.png;bird;cat;\ncat/1.png;bird;cat;\ngone.png;cat;cat;lost\n"
    )
    data = ImageData(folder, open_table(sheet))
    examples = data.examples(Choices())
    assert examples.y.tolist() == ["=dog", "=dog", "bird", None, "bird", "cat"]
    data.write(output, examples.recipe, predict_a)
    lines = output.read_text().splitlines()
    assert lines[:2] == ["path,label,note,label_predicted", "'-loose.png,'=dog,blurred,cat"]
    assert lines[-1] == "gone.png,cat,lost,"
    with pytest.raises(ValueError, match="No path in"):
        ImageData(folder / "cat", open_table(sheet))
