import numpy as np
import pandas as pd
import pytest
from PIL import Image

from neurochaos.project.added_columns import ANSWERS
from neurochaos.project.export import export_answers
from neurochaos.project.writing import write_table

RAMP = np.tile(np.linspace(0, 255, 24).astype(np.uint8), (16, 1))


def save(folder, name, image=None, **options):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (image or Image.fromarray(RAMP)).save(folder / name, **options)
    return folder / name


def write_cats(work):
    write_table(work, lambda _, r: {"predicted": pd.Categorical(["cat"] * len(r))}, ANSWERS)
    return work.target.read_text().splitlines()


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


def test_a_folder_becomes_a_csv(project, folder):
    work = project(folder, writes="labelled")
    assert work.examples.values[0]["pixels"].shape == (6, 16, 24, 3)
    assert "Skipped 2 hidden (files or folders) and 1 other file (1 .txt)." in work.reading.notes
    output = work.target
    assert output == folder.parent / "photos.labelled.csv"
    notes = export_answers(work).notes
    assert notes == ["Could not read 1 image: cat/broken.png (damaged, or not an image)."]
    lines = output.read_text().splitlines()
    assert lines[6] == "cat/broken.png,cat,,,"
    assert [line.rsplit(",", 3)[0] for line in lines] == [
        "path,label",
        "'-loose.png,",
        "'=dog/1.png,'=dog",
        "Unlabelled/9.png,",
        "Unlabelled/10.png,",
        "cat/1.png,cat",
        "cat/broken.png,cat",
        "cat/old/2.png,cat",
    ]


def test_labels_and_notes_added_to_the_csv_come_back(project, folder):
    sheet, output = folder.parent / "sheet.csv", folder.parent / "out.csv"
    sheet.write_text(
        "path;label;label_predicted;note\n'-loose.png;'=dog;cat;blurred\n"
        "Unlabelled\\9.png;bird;cat;\ncat/1.png;bird;cat;\ngone.png;cat;cat;lost\n"
    )
    work = project(folder, sheet=sheet, output=output, writes="labelled")
    labels = work.examples.labels.by_row().tolist()
    assert labels == ["=dog", "=dog", "bird", None, "bird", "cat"]
    lines = write_cats(work)
    assert lines[:2] == ["path,label,note,label_predicted", "'-loose.png,'=dog,blurred,cat"]
    assert "Left out 1 label" in " ".join(work.label_notes())
    with pytest.raises(ValueError, match="No path in"):
        project(folder / "cat", sheet=sheet)


def test_a_photo_is_read_upright(project, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    save(tmp_path, "a/photo.jpg", Image.fromarray(np.rot90(RAMP)), exif=exif)
    pixels = project(tmp_path).examples.values[0]["pixels"]
    assert np.abs(pixels[0, ..., 0] - RAMP).mean() < 3


@pytest.mark.parametrize("other", ["test/1.png", "Val/cat/1.png"])
def test_folders_that_divide_a_data_set_are_not_classes(project, tmp_path, other):
    for name in ["train/cat/1.png", "train/dog/1.png", other]:
        save(tmp_path, name)
    assert project(tmp_path).examples.labels.classes.tolist() == ["cat", "dog"]
