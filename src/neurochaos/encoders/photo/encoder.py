"""Photographs, as a pretrained network's embeddings and as their colours."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from PIL import Image

from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Values
from neurochaos.data.identity import DIGESTS, digest
from neurochaos.data.media import read_each, read_sample
from neurochaos.data.options import Options
from neurochaos.encoders.base import Details, Encoder, PartCells
from neurochaos.encoders.embedding_space import EmbeddingSpace
from neurochaos.encoders.image.pixels import holds_images, image_pixels
from neurochaos.encoders.photo.detection import are_photos
from neurochaos.networks.catalogue import VISION, network_from
from neurochaos.networks.choice import chosen_network
from neurochaos.networks.files import networks_folder
from neurochaos.networks.photos import SIDE, embed_photos, photo_configuration
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import EMBEDDINGS
from neurochaos.readout.views import View

# The network keeps like photos together, so labels can spread far and be trusted when they have.
_SETTINGS = replace(
    EMBEDDINGS,
    dimensions=72,
    smoothing=5,
    pool_sharpness=0.3,
    pool_linear=0.3,
    pool_penalty=0.001,
    self_training=5,
    pool_odds=10.0,
    temperature=4.2,
    pool_discount=0.45,
)
# The network learned to overlook colour. It counts for little, unless the labels bear it out.
_COLOUR_WEIGHT = 0.05
_COLOUR_LEVELS = 6  # of red, green and blue
_SAMPLE = 24
_PHOTOS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class PhotoEncoder(Encoder):
    keeps = "their photos' embeddings, colour counts and hashes (but no pixels or file names)"
    shown_as = "photos"
    form = "picture"

    embeddings: EmbeddingSpace
    colours: EmbeddingSpace

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        if options.pretrained is False:
            return []
        images = [at for at in free if holds_images(cells, at)]
        is_asked_for = bool(images) and chosen_network(options, for_text=False) is not None
        return [[at] for at in images if is_asked_for or _holds_photos(cells, at)]

    @classmethod
    def plan(cls, part: PartCells) -> Details:
        return (chosen_network(part.options, for_text=False) or VISION).details

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        network = network_from(details)
        cure = "give files, Pillow images, or an array of shape (n, height, width, 3)"
        part.refuse_numbers("photos", cure)
        cells, column, folder = part.cells, part.first, networks_folder(part.options.pretrained)
        configuration = photo_configuration(network, folder)
        embeddings = np.zeros((len(cells), configuration.width), np.float16)
        digests = np.zeros(len(cells), np.int64)
        colours = np.zeros((len(cells), _COLOUR_LEVELS**3), np.float16)
        # Only a few photos are in memory at a time.
        for start in cells.progress(range(0, len(cells), _PHOTOS_AT_ONCE), "Embedding"):
            batch = column[start : start + _PHOTOS_AT_ONCE]
            some = Cells([""], [batch], len(batch), [None], folder=cells.folder)
            photos = read_each(some, 0, partial(_network_pixels, side=configuration.side))
            found = {start + row: photo for row, photo in enumerate(photos) if photo is not None}
            embeddings[list(found)] = embed_photos(list(found.values()), folder, network)
            for row, photo in found.items():
                colours[row], digests[row] = _count_colours(photo), digest(photo)
            for unread in some.unread:
                cells.report(part.positions[0], start + unread.rows, unread.reason, vital=True)
        return {"embeddings": embeddings, "colours": colours, DIGESTS: digests}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        return cls(
            EmbeddingSpace.learn(values["embeddings"]), EmbeddingSpace.learn(values["colours"])
        )

    def encode(self, values: Values) -> np.ndarray:
        embeddings = self.embeddings.inputs(values["embeddings"])
        return np.hstack([embeddings, self.colours.inputs(values["colours"])])

    @property
    def views(self) -> list[View]:
        return [
            View("photo", self.embeddings.width, _SETTINGS),
            View("colours", self.colours.width, _SETTINGS, _COLOUR_WEIGHT),
        ]

    @classmethod
    def for_peers(cls, values: Values) -> dict[str, np.ndarray]:
        return {"embeddings": values["embeddings"]}


def _holds_photos(cells: Cells, position: int) -> bool:
    pictures = read_sample(cells, position, _SAMPLE, _picture)
    return bool(pictures) and are_photos(pictures)


def _network_pixels(item: Any, side: int) -> np.ndarray:
    """The whole picture is made square, because a crop might lose what tells its class."""
    return np.asarray(_picture(item, side).resize((side, side), Image.Resampling.BICUBIC))


def _count_colours(photo: np.ndarray) -> np.ndarray:
    """The roots of a histogram of colours, in which a pixel is shared among its nearest bins."""
    levels = photo[::7, ::7].reshape(-1, 3).T * ((_COLOUR_LEVELS - 1) / 255)
    red, green, blue = np.maximum(1 - np.abs(levels[..., None] - np.arange(_COLOUR_LEVELS)), 0)
    pairs = (red[:, :, None] * green[:, None]).reshape(len(red), -1)
    return np.sqrt(pairs.T @ blue).ravel()


def _picture(item: Any, side: int = SIDE) -> Image.Image:
    """A cell as an RGB image. One that is not in bytes is stretched over their range."""
    pixels = image_pixels(item, side // 2)
    if pixels.shape[2] not in (1, 3):
        raise ValueError(f"{pixels.shape[2]} channels, where a photo has 1 or 3")
    if pixels.dtype != np.uint8:
        pixels = pixels.astype(np.float32) - pixels.min()
        pixels = np.rint(pixels * (255 / (pixels.max() or 1))).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).convert("RGB")
