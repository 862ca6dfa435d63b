import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps

from neurochaos._utils import limits
from neurochaos.data.images import open_image

RAMP = np.add.outer(np.arange(16) * 4, np.arange(24) * 8).astype(np.uint8)
COLOUR = np.dstack([RAMP, 255 - RAMP, RAMP // 2])


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        *[(f"a.{end}", "RGB") for end in ["png", "JPG", "tiff", "bmp", "webp", "heic", "avif"]],
        *[("a.png", mode) for mode in ["L", "LA", "P", "RGBA", "I;16"]],
        *[("a.tif", mode) for mode in ["L", "LA", "P", "RGBA", "CMYK", "I;16", "F"]],
    ],
)
def test_formats_and_modes_give_the_same_pixels(tmp_path, name, mode):
    pillow_heif.register_heif_opener()
    large = RAMP.repeat(4, 0).repeat(4, 1)
    deep = {"I;16": large.astype(np.uint16) * 257, "F": large.astype(np.float32) / 255}
    image = Image.fromarray(deep[mode]) if mode in deep else Image.fromarray(large).convert(mode)
    image.save(tmp_path / name)
    for source in (tmp_path / name, image):
        pixels = open_image(source, 8)
        assert pixels.shape == (16, 24, 1)
        assert pixels.dtype == (np.float32 if mode in deep else np.uint8)
        assert np.abs(pixels[..., 0] - RAMP.astype(float)).mean() < 2


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("pixels", [RAMP, COLOUR], ids=["grey", "colour"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_image_is_turned_as_pillow_would_turn_it(tmp_path, name, pixels, orientation):
    image = Image.fromarray(pixels)
    image.getexif()[0x0112] = orientation
    image.save(tmp_path / name, exif=image.getexif())
    expected = np.atleast_3d(ImageOps.exif_transpose(image))
    np.testing.assert_equal(open_image(tmp_path / name, 64), expected)


PLANES = COLOUR.transpose(2, 0, 1)[:2].astype(np.uint16) * 257
TIFFS = {
    "ImageJ channels": (PLANES, {"imagej": True, "metadata": {"axes": "CYX"}}, COLOUR[..., :2]),
    "unnamed planes": (PLANES, {}, COLOUR[..., :2]),
    "a stack": (PLANES, {"ome": True, "metadata": {"axes": "ZYX"}}, COLOUR[..., :2].max(2)),
    "a film": (PLANES, {"imagej": True, "metadata": {"axes": "TYX"}}, RAMP),
    "dim colour": (COLOUR.astype(np.uint16), {"compression": "lzw"}, COLOUR / 257),
    "32 bits": (RAMP.astype(np.uint32) * 0x01010101, {}, RAMP),
    "signed": ((RAMP.astype(int) * 257 - 2**15).astype(np.int16), {}, RAMP),
    "doubles": (COLOUR / 255, {"photometric": "rgb"}, COLOUR),
    "white is zero": (65535 - PLANES[0], {"photometric": "miniswhite"}, RAMP),
    "white is zero in a byte": (255 - RAMP, {"photometric": "miniswhite"}, RAMP),
}


@pytest.mark.parametrize(("stored", "options", "expected"), TIFFS.values(), ids=TIFFS)
def test_a_scientific_tiff_keeps_its_channels_and_depth(tmp_path, stored, options, expected):
    tifffile.imwrite(tmp_path / "a.tif", stored, **options)
    pixels = open_image(tmp_path / "a.tif", 64)
    np.testing.assert_allclose(pixels, np.atleast_3d(expected), atol=1e-3)


INKS = np.dstack([COLOUR // 2, RAMP // 3])
PICTURES = {
    "RGB": (COLOUR, {"photometric": "rgb"}),
    "RGBA": (np.dstack([COLOUR, RAMP]), {"photometric": "rgb", "extrasamples": ["unassalpha"]}),
    "LA": (np.dstack([RAMP, RAMP]), {"photometric": "minisblack", "extrasamples": ["unassalpha"]}),
    "CMYK": (INKS, {"photometric": "separated"}),
}


@pytest.mark.parametrize(
    ("mode", "compression", "bits"),
    [
        *[(mode, name, 8) for mode in ["RGB", "RGBA"] for name in ["jpeg2000", "webp", "png"]],
        *[(mode, "lzw", 16) for mode in PICTURES],
        ("LA", "png", 8),
        ("CMYK", "zstd", 8),
    ],
)
def test_a_tiff_is_read_as_it_looks(tmp_path, mode, compression, bits):
    samples, options = PICTURES[mode]
    stored = samples if bits == 8 else samples.astype(np.uint16) * 257
    tifffile.imwrite(tmp_path / "a.tif", stored, compression=compression, **options)
    expected = open_image(Image.frombytes(mode, (24, 16), samples.tobytes()), 64)
    pixels = open_image(tmp_path / "a.tif", 64)
    assert pixels.shape == expected.shape
    np.testing.assert_allclose(pixels.astype(float), expected, atol=1.5)


def test_a_palette_is_looked_up_whatever_the_compression(tmp_path):
    colours = np.random.default_rng(0).integers(0, 256, (3, 256), dtype=np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", RAMP, colormap=colours * 257, compression="png")
    np.testing.assert_equal(open_image(tmp_path / "a.tif", 64), colours.T[RAMP])


@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_on_nothing_stays_visible(ink):
    drawing = Image.fromarray(np.dstack([np.full_like(RAMP, ink), RAMP]))
    assert np.ptp(open_image(drawing, 64)) == RAMP.max()


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_an_unreadable_image_gives_its_reason(tmp_path, monkeypatch, name):
    with pytest.raises(ValueError, match="not a file"):
        open_image(path := tmp_path / name, 8)
    Image.fromarray(RAMP).save(path)
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="more than 100 pixels"):
        patch.setattr(limits, "IMAGE_PIXELS", 100)
        open_image(path, 8)
    path.write_bytes(path.read_bytes()[:45])
    with pytest.raises(ValueError, match="damaged"):
        open_image(path, 8)
