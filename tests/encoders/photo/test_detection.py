from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from neurochaos.data.frames import frame_cells
from neurochaos.data.options import Options
from neurochaos.encoders.photo.encoder import PhotoEncoder

FOLDER = Path(__file__).parents[3] / "examples" / "photos"
KNOWN = [FOLDER / name for name in ("ball/01.jpg", "box/02.jpg", "ring/03.jpg")]
NEW = [FOLDER / name for name in ("ring/06.jpg", "ball/04.jpg", "box/05.jpg")]


def are_found(X, **options):
    return PhotoEncoder.find(frame_cells(X), [0], Options(**options)) == [[0]]


def test_photos_are_found_unless_networks_are_declined():
    assert are_found(KNOWN)
    assert not are_found(KNOWN, pretrained=False)


def test_drawings_and_noise_keep_the_pixel_model():
    rng = np.random.default_rng(0)
    drawings = [Image.new("RGB", (200, 200), "ivory") for _ in range(6)]
    for drawing in drawings:
        ImageDraw.Draw(drawing).line(rng.integers(20, 180, 8).tolist(), "navy", width=8)
    assert not are_found(drawings)
    assert not are_found(rng.integers(0, 256, (6, 64, 64, 3), np.uint8))


def test_real_photos_are_told_from_digits_glyphs_and_faces(shared):
    for folder in shared.glob("data/photos/*/"):
        assert are_found(sorted(folder.glob("*/*"))), folder.name
    for path in shared.glob("data/images/*.npz"):
        images = np.load(path)["x_test"][:200]
        assert not are_found(images), path.name
        assert not are_found([Image.fromarray(i).resize((96, 96)) for i in images]), path.name
