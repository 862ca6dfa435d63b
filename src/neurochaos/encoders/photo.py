"""Photographs, as a pretrained network's embeddings."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from PIL import Image

from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Values
from neurochaos.data.media import media_items, read_each
from neurochaos.data.options import Options
from neurochaos.encoders.base import Details, Encoder
from neurochaos.encoders.embedding_space import EmbeddingSpace
from neurochaos.encoders.image_pixels import holds_images, image_pixels
from neurochaos.encoders.photo_detection import are_photos
from neurochaos.networks.catalogue import VISION, WIDTH, network_named
from neurochaos.networks.files import networks_folder
from neurochaos.networks.photos import SIDE, embed_photos
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import EMBEDDINGS
from neurochaos.readout.views import View

_SETTINGS = EMBEDDINGS
_SAMPLE = 24
_PHOTOS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class PhotoEncoder(Encoder):
    keeps = "their photos' embeddings (but no pixels or file names)"
    shown_as = "photos"

    space: EmbeddingSpace

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        if options.pretrained is False or cells.are_numbers:
            return []
        return [[at] for at in free if holds_images(cells, at) and _holds_photos(cells, at)]

    @classmethod
    def plan(cls, cells: Cells, positions: list[int], options: Options) -> Details:
        return {"network": VISION.name, "revision": VISION.revision}

    @classmethod
    def read(
        cls,
        cells: Cells,
        positions: list[int],
        details: Details,
        options: Options,
        known: Values | None,
    ) -> Values:
        network_named(details["network"], details["revision"])
        position, folder = positions[0], networks_folder(options.pretrained)
        column = cells.columns[position]
        if column.dtype != object and column.ndim < 3:
            raise ValueError(
                f"Column {cells.names[position]!r} of {cells.origin} holds numbers, not photos: "
                "give files, Pillow images, or an array of shape (n, height, width, 3)."
            )
        embeddings = np.zeros((len(cells), WIDTH), np.float16)
        # Only a few photos are in memory at a time.
        for start in cells.progress(range(0, len(cells), _PHOTOS_AT_ONCE), "Embedding"):
            batch = column[start : start + _PHOTOS_AT_ONCE]
            some = Cells([""], [batch], len(batch), [None], folder=cells.folder)
            photos = read_each(some, 0, _network_pixels)
            found = {start + row: photo for row, photo in enumerate(photos) if photo is not None}
            embeddings[list(found)] = embed_photos(list(found.values()), folder)
            for unread in some.unread:
                cells.report(position, start + unread.rows, unread.reason, vital=True)
        return {"embeddings": embeddings}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        return cls(EmbeddingSpace.learn(values["embeddings"]))

    def encode(self, values: Values) -> np.ndarray:
        return self.space.inputs(values["embeddings"])

    @property
    def views(self) -> list[View]:
        return [View("photo", self.space.width, _SETTINGS)]


def _holds_photos(cells: Cells, position: int) -> bool:
    pictures = []
    for item in media_items(cells, position, _SAMPLE):
        with suppress(ValueError):  # one that fails is named when it is read
            pictures.append(_picture(item))
    return bool(pictures) and are_photos(pictures)


def _network_pixels(item: Any) -> np.ndarray:
    """The whole picture is made square, because a crop might lose what tells its class."""
    return np.asarray(_picture(item).resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def _picture(item: Any) -> Image.Image:
    """A cell as an RGB image. One that is not in bytes is stretched over their range."""
    pixels = image_pixels(item, SIDE // 2)
    if pixels.shape[2] not in (1, 3):
        raise ValueError(f"{pixels.shape[2]} channels, where a photo has 1 or 3")
    if pixels.dtype != np.uint8:
        pixels = pixels.astype(np.float32) - pixels.min()
        pixels = np.rint(pixels * (255 / (pixels.max() or 1))).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).convert("RGB")
