"""Read an image of any format and depth as upright pixels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from neurochaos._utils import limits

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")
_ORIENTATION = 0x0112
IMAGE_ENDINGS = (
    *(".jpg", ".jpeg", ".jfif", ".heic", ".heif", ".avif"),
    *(".png", ".tif", ".tiff", ".bmp", ".webp", ".gif"),
)
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# None, the fax codes, LZW, JPEG, Deflate and PackBits: what every build of libtiff decodes.
_PILLOWS_COMPRESSIONS = {1, 2, 3, 4, 5, 6, 7, 8, 32773, 32946}
_PREMULTIPLIED = 1  # TIFF's "associated alpha"
_MOST_CHANNELS = 4  # a longer stack of pages that the file does not explain is not channels
# For each value of the orientation tag: whether to swap the axes, then the step along each.
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


def open_image(source: Path | Image.Image, side: int) -> np.ndarray:
    """Upright pixels of shape (height, width, channels), with one channel if the image is grey.

    Black is 0 and white is 255: as uint8, or as float32 for a deep image. In an image of floats,
    1 is white, and nothing is clipped. A large image is reduced by a whole factor, as long as both
    sides keep at least `2 * side` pixels.
    """
    try:
        if isinstance(source, Image.Image):
            return _from_pillow(source, side)
        if not source.is_file():
            raise OSError(0, "not a file")
        with source.open("rb") as file:
            start = file.read(12)
        if start.startswith(_TIFF_STARTS) and (pixels := _from_tiff(source, side)) is not None:
            return pixels
        formats: tuple[str, ...] = _FORMATS
        if start[4:8] == b"ftyp":
            from pillow_heif import register_heif_opener

            register_heif_opener()
            formats = ("AVIF", "HEIF")
        with Image.open(source, formats=formats) as image:
            _check_size(image.width * image.height)
            image.draft(None, (2 * side, 2 * side))  # lets JPEG decode at a fraction of its size
            return _from_pillow(image, side)
    except Image.DecompressionBombError as error:
        raise ValueError(f"more than {limits.IMAGE_PIXELS:,} pixels, which is the limit") from error
    except Exception as error:  # each decoder fails in its own way
        raise ValueError(getattr(error, "strerror", None) or "damaged, or not an image") from error


def _check_size(pixels: int) -> None:
    if pixels > limits.IMAGE_PIXELS:
        raise Image.DecompressionBombError


def _from_pillow(image: Image.Image, side: int) -> np.ndarray:
    if image.mode[0] in "IF":
        white = 1 if image.mode == "F" else 65535
        pixels = _deep(np.asarray(image)[..., None], white, side)
    else:
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode in "1L" else "RGB"
        small = (image if image.mode == mode else image.convert(mode)).reduce(
            _reduction(min(image.size), side)
        )
        pixels = np.atleast_3d(
            np.asarray(_flatten(small).convert("RGB") if mode == "RGBA" else small)
        )
        # Compression gives a grey picture a level or two of colour.
        if mode != "L" and np.abs(pixels[..., ::2] - pixels[..., 1:2].astype(np.int16)).max() <= 2:
            pixels = np.asarray(_grey(pixels))[..., None]
    return _upright(pixels, image.getexif().get(_ORIENTATION))


def _from_tiff(path: Path, side: int) -> np.ndarray | None:
    """Every channel of a scientific TIFF at full depth; None for a picture that Pillow shows."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        series = tiff.series[0]
        page: Any = series.keyframe
        _check_size(series.size // page.samplesperpixel)
        photometric, has_alpha = page.photometric.name, any(page.extrasamples)
        is_picture = "C" not in series.axes and (
            (page.bitspersample <= 8 and photometric != "MINISBLACK")
            or (page.bitspersample == 8 and has_alpha)
        )
        if is_picture and page.compression in _PILLOWS_COMPRESSIONS:
            return None
        shown = page if is_picture else series
        pixels, axes = shown.asarray(), shown.axes
        orientation, colours = page.tags.valueof(_ORIENTATION), page.colormap
    for axis in reversed(range(len(axes))):
        is_channels = axes[axis] in "QI" and pixels.shape[axis] <= _MOST_CHANNELS
        if axes[axis] == "Z":  # any one slice of a stack is mostly out of focus
            pixels = pixels.max(axis, keepdims=True)
        elif axes[axis] not in "YXCS" and not is_channels:
            pixels = pixels.take([0], axis)
    pixels = np.moveaxis(pixels, [axes.index("Y"), axes.index("X")], [0, 1])
    pixels = pixels.reshape(*pixels.shape[:2], -1)
    white = 1 if pixels.dtype.kind == "f" else 2**page.bitspersample - 1
    if photometric == "PALETTE" and is_picture:
        pixels, white = colours.T[pixels[..., 0]], 65535
    if pixels.dtype.kind == "i":  # the most negative number is black
        pixels = pixels.astype(np.float64) + (white + 1) / 2
    pixels = _deep(pixels, white, side)
    if pixels.shape[2] == page.samplesperpixel:  # and not several pages taken as channels
        pixels = _as_it_looks(pixels, photometric, page.extrasamples)
    elif photometric == "MINISWHITE":
        pixels = 255 - pixels
    if pixels.shape[2] == 3 and (pixels == pixels[..., :1]).all():
        pixels = pixels[..., :1]
    if page.bitspersample <= 8:
        pixels = pixels.round().astype(np.uint8)
    return _upright(pixels, orientation)


def _as_it_looks(samples: np.ndarray, photometric: str, extras: Sequence[int]) -> np.ndarray:
    """Grey or RGB for samples that mean ink or opacity. Any others stay as channels."""
    n_colours = samples.shape[2] - len(extras)
    pixels = samples[..., :n_colours] if any(extras) else samples
    if photometric == "MINISWHITE":
        pixels = 255 - pixels
    elif photometric == "SEPARATED" and n_colours == 4:
        pixels = (255 - pixels[..., :3]) * (1 - pixels[..., 3:4] / 255)
    if not any(extras):
        return pixels
    alpha = next(i for i, extra in enumerate(extras) if extra)
    opacity = samples[..., n_colours + alpha, None] / 255
    drawn = pixels if extras[alpha] == _PREMULTIPLIED else pixels * opacity
    return drawn + _paper(pixels[opacity[..., 0] > 0.5]) * (1 - opacity)


def _deep(pixels: np.ndarray, white: int, side: int) -> np.ndarray:
    """Floats, because cameras often fill only the low bits of 16."""
    factor = _reduction(min(pixels.shape[:2]), side)
    channels = [
        Image.fromarray(np.nan_to_num(channel.astype(np.float32), posinf=0, neginf=0))
        for channel in np.moveaxis(pixels, 2, 0)
    ]
    reduced = [np.asarray(channel.reduce(factor)) for channel in channels]
    return np.dstack(reduced) * np.float32(255 / white)


def _reduction(shorter_side: int, side: int) -> int:
    return max(shorter_side // (2 * side), 1)


def _upright(pixels: np.ndarray, orientation: int | None) -> np.ndarray:
    swap, down, across = _TURNS.get(orientation or 1, (False, 1, 1))
    return np.ascontiguousarray((pixels.swapaxes(0, 1) if swap else pixels)[::down, ::across])


def _grey(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels).convert("L")


def _flatten(image: Image.Image) -> Image.Image:
    pixels = np.asarray(image)
    paper = _paper(pixels[pixels[..., 3] > 127, :3])
    return Image.alpha_composite(Image.new("RGBA", image.size, (paper, paper, paper)), image)


def _paper(drawn: np.ndarray) -> int:
    """The grey behind what is transparent: white, unless what is drawn is white itself."""
    return 0 if drawn.size and drawn.mean() > 230 else 255
