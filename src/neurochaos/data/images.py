"""Find the images in a folder, and read each as upright pixels of one size."""

import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import repeat
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from neurochaos._utils import limits
from neurochaos._utils.threads import thread_limit

SIDE = 64  # more than the models look at
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")
_ORIENTATION = 0x0112


def usual_size(paths: Iterable[Path]) -> list[int]:
    """The median width and height of the images, shrunk to fit `SIDE`."""
    sizes = []
    for path in paths:  # one that fails is named when it is read
        with warnings.catch_warnings(action="ignore"), suppress(Exception), _open(path) as image:
            tags = {} if image.format == "PNG" else image.getexif()  # PNG's would need decoding
            is_turned = tags.get(_ORIENTATION) in (5, 6, 7, 8)
            sizes.append(image.size[::-1] if is_turned else image.size)
    size = np.median(sizes or [(SIDE, SIDE)], axis=0)
    return [max(round(side * min(1, SIDE / size.max())), 1) for side in size]


def read_images(paths: Sequence[Path], size: list[int]) -> list[np.ndarray | str]:
    """Each image's pixels from 0 to 255, with channels only if it has colour; or what is wrong."""
    # Decoders let other threads run, which pays only for files of some size.
    is_heavy = bool(paths) and paths[0].is_file() and paths[0].stat().st_size > 20_000
    with (
        warnings.catch_warnings(action="ignore"),  # about odd tags, or sizes under our limit
        ThreadPoolExecutor(min(thread_limit(), 8) if is_heavy else 1) as pool,
    ):
        return list((pool.map if is_heavy else map)(_read_image, paths, repeat(size)))


def _read_image(path: Path, size: list[int]) -> np.ndarray | str:
    try:
        with _open(path) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (2 * max(size),) * 2)  # lets JPEG decode at a fraction of its size
            ImageOps.exif_transpose(image, in_place=True)
            return _pixels(image, (size[0], size[1]))
    except Image.DecompressionBombError:
        return f"more than {limits.IMAGE_PIXELS:,} pixels, which is the limit"
    except Exception as error:  # each decoder fails in its own way
        return getattr(error, "strerror", None) or "damaged, or not an image"


def stack(images: list[np.ndarray], size: list[int], colour: bool) -> np.ndarray:
    """The images as one array, all in colour or all grey."""
    if not images:
        return np.empty((0, size[1], size[0], 3)[: 3 + colour], np.uint8)
    if colour:
        return np.stack([im if im.ndim == 3 else np.dstack([im] * 3) for im in images])
    return np.stack([im if im.ndim == 2 else np.asarray(_grey(im)) for im in images])


def _grey(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels).convert("L")


def _open(path: Path) -> Image.Image:
    if not path.is_file():
        raise OSError(0, "not a file")
    return Image.open(path, formats=_FORMATS)


def _pixels(image: Image.Image, size: tuple[int, int]) -> np.ndarray:
    if image.mode[0] in "IF":  # kept as floats: cameras often fill only the low bits of 16
        scale = 255 if image.mode == "F" else 1 / 257
        deep = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
        return np.asarray(_resize(Image.fromarray(deep), size)) * np.float32(scale)
    if image.has_transparency_data:
        image = _flatten(_resize(image.convert("RGBA"), size))
    mode = "L" if image.mode in ("1", "L") else "RGB"
    pixels = np.asarray(_resize(image if image.mode == mode else image.convert(mode), size))
    # Compression gives a grey picture a level or two of colour.
    if pixels.ndim == 3 and np.abs(pixels[..., ::2] - pixels[..., 1:2].astype(np.int16)).max() <= 2:
        return np.asarray(_grey(pixels))
    return pixels


def _resize(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)


def _flatten(image: Image.Image) -> Image.Image:
    """On white, unless what is drawn is white itself."""
    pixels = np.asarray(image)
    drawn = pixels[pixels[..., 3] > 127, :3]
    paper = "black" if drawn.size and drawn.mean() > 230 else "white"
    return Image.alpha_composite(Image.new("RGBA", image.size, paper), image)
