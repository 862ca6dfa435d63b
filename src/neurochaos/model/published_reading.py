"""Read cells for the paper's classifier, in a way that must never change.

A single grey level can change a firing time, so its images do not follow the default model's.
"""

from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Dataset
from neurochaos.data.images import open_image
from neurochaos.data.media import read_each, read_sample
from neurochaos.data.options import Options
from neurochaos.data.schema import Part, Schema
from neurochaos.encoders.reading import read_dataset

_MAX_SIDE, _SAMPLE = 64, 100


def image_part(cells: Cells) -> Part:
    """The first column's files at their median size, in colour if any has it."""
    shapes = read_sample(cells, 0, _SAMPLE, lambda path: open_image(path, _MAX_SIDE).shape)
    size = np.median([shape[:2] for shape in shapes] or [(1, 1)], axis=0)
    shrunk = [max(round(side * min(1, _MAX_SIDE / size.max())), 1) for side in size]
    colour = any(shape[2] == 3 for shape in shapes)
    return Part("image", (cells.names[0],), {"size": shrunk, "colour": colour})


def read_for_the_paper(cells: Cells, schema: Schema) -> Dataset:
    """A table's numbers, or the pixels of a folder's images."""
    (part,) = schema.parts
    if part.kind != "image":
        return read_dataset(cells, schema, Options())
    ((position,),) = schema.locate(cells)
    blank = np.zeros((*part.details["size"], 3 if part.details["colour"] else 1), dtype=np.uint8)
    pixels = np.array(read_each(cells, position, partial(_pixels, shape=blank.shape), blank))
    return Dataset.unlabelled(schema, ({"pixels": pixels},), len(cells))


def _pixels(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    height, width, channels = shape
    pixels = open_image(path, max(height, width))
    is_colour = pixels.dtype == np.uint8 and pixels.shape[2] == 3
    image = Image.fromarray(pixels if is_colour else pixels.mean(axis=2).astype(pixels.dtype))
    small = image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)
    grey_or_colour = small.convert("L") if is_colour and channels == 1 else small
    return np.broadcast_to(np.atleast_3d(np.asarray(grey_or_colour)), shape)
