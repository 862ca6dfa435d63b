"""Images seen as a whole: edges for shape, made tolerant of small moves, and coarse colour."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from neurochaos._utils.blocks import run_blocks, spaced
from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Values
from neurochaos.data.options import Options
from neurochaos.encoders import drift
from neurochaos.encoders.base import Details, Encoder, PartCells
from neurochaos.encoders.image.alignment import align, ink, inked_border, warp
from neurochaos.encoders.image.edges import FIELD_GAIN, N_FIELDS, edge_fields, pooling
from neurochaos.encoders.image.pixels import holds_images, read_pixels, resampler, usual_size
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import IMAGES
from neurochaos.readout.views import View

_MIN_SIDE = 28
_COLOUR_GRID = 3
_BRIGHTNESS_GAIN, _HUE_GAIN = 0.5, 1.5
_USUAL_INK = 0.4
# Shares of the border with ink on it: under the first there is a background, and under the second
# the figures stand clear of the frame, so that their moments can be trusted.
_PLAIN_BORDER, _CLEAR_BORDER = 0.3, 0.02
_SAMPLE = 100
# A shift, a zoom and a slant that leave any class as it is, in the form that `warp` takes.
_SMALL_MOVES = np.array([[0, 1.5, 0, 0, 0], [0, 0, 0, 0.12, 0], [0, 0, 0, 0, 0.2]])
_TOLERANCE = 0.5
_CURE = "give files, or an array of shape (n, height, width) or (n, height, width, channels)"


@dataclass(frozen=True, eq=False)
class ImageEncoder(Encoder):
    """`plain` images have a background, and `aligned` ones are centred, sized and deskewed."""

    keeps = "small copies of their images"
    shown_as = "images"
    form = "picture"

    plain: bool
    aligned: bool
    channels: int
    contrast: float
    tolerance: np.ndarray
    centre: np.ndarray

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        return [[at] for at in free if holds_images(cells, at)]

    @classmethod
    def plan(cls, part: PartCells) -> Details:
        part.refuse_numbers("images", _CURE)
        return {"size": usual_size(part.cells, part.positions[0])}

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        part.refuse_numbers("images", _CURE)
        pixels = read_pixels(part.cells, part.positions[0], details["size"])
        if known and len({pixels.shape[3], known["pixels"].shape[3]} - {1}) > 1:
            raise ValueError(
                f"These images have {pixels.shape[3]} channels, but the model learned from "
                f"{known['pixels'].shape[3]}."
            )
        return {"pixels": pixels}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        """Decide from the images whether to align them, and learn what small moves do to them."""
        pixels = values["pixels"][spaced(len(values["pixels"]), _SAMPLE)].astype(np.float32)
        inked, channels = inked_border(pixels), pixels.shape[3]
        encoder = cls(
            plain=inked < _PLAIN_BORDER,
            aligned=inked < _CLEAR_BORDER,
            channels=channels,
            contrast=float(np.ptp(pixels)) or 1.0,
            tolerance=np.empty(0),
            centre=np.zeros(N_FIELDS + channels * _COLOUR_GRID**2, dtype=np.float32),
        )
        encoder = replace(encoder, tolerance=_tolerance(encoder._see(pixels)[0]))
        return replace(encoder, centre=encoder.encode({"pixels": pixels}).mean(axis=0))

    def encode(self, values: Values) -> np.ndarray:
        pixels = values["pixels"]
        inputs = np.empty((len(pixels), len(self.centre)), dtype=np.float32)

        def fill(rows: slice) -> None:
            shapes, inputs[rows, N_FIELDS:] = self._see(pixels[rows])
            inputs[rows, :N_FIELDS] = edge_fields(shapes)

        run_blocks(fill, len(pixels), _MIN_SIDE**2, values=100_000)
        fields = inputs[:, :N_FIELDS] @ self.tolerance
        fields *= FIELD_GAIN / np.sqrt(np.vecdot(fields, fields))[:, None]
        inputs[:, :N_FIELDS] = fields
        inputs -= self.centre
        return inputs

    @property
    def views(self) -> list[View]:
        return [View("pixels", len(self.centre), IMAGES)]

    def _see(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Grey images for the fields, and each image's brightness and hues on a coarse grid."""
        images = np.divide(pixels, self.contrast, dtype=np.float32)
        planes = np.moveaxis(ink(images) if self.plain else images, 3, 1)
        n, channels, height, width = planes.shape
        shapes = planes[:, 0] if channels == 1 else planes.mean(axis=1)
        coarse = pooling(height, _COLOUR_GRID) @ planes @ pooling(width, _COLOUR_GRID).T
        brightness = coarse.mean(axis=1, keepdims=True)
        colours = np.zeros((n, self.channels, *coarse.shape[2:]), dtype=np.float32)
        colours += _BRIGHTNESS_GAIN * brightness / self.channels**0.5
        if self.channels > 1:
            hues = coarse - brightness
            if self.plain:  # a figure's colour is the same however little of the frame it covers
                hues *= _USUAL_INK / (np.sqrt((brightness**2).mean((2, 3), keepdims=True)) + 1e-6)
            colours += _HUE_GAIN * hues
        if min(height, width) < _MIN_SIDE:
            down, across = (resampler(side, max(side, _MIN_SIDE)) for side in (height, width))
            shapes = down @ shapes @ across.T
        if self.aligned:
            shapes = align(shapes)
        elif self.plain:
            # A compressed scale makes a cropped object's outline count for more than its markings.
            shapes = np.sqrt(np.sqrt(shapes))
        return shapes, colours.reshape(n, -1)

    @classmethod
    def faults(cls, known: Values, new: Values, codes: np.ndarray) -> list[drift.Fault]:
        """Each image counts by its brightest pixel. Most are told apart at any brightness."""
        both = known["pixels"], new["pixels"]
        before, now = (np.abs(drift.sample(pixels)).max(axis=(1, 2, 3)) * 1.0 for pixels in both)
        if not drift.off_scale(before[:, None], now[:, None], loose=True)[0]:
            return []
        learned, found = (f"{pixels.max():g} at the brightest" for pixels in both)
        return [drift.Fault(0, drift.OFF_SCALE, learned, found, is_often_harmless=True)]

    @classmethod
    def spoil(cls, values: Values, new: Values, fault: drift.Fault, donors: np.ndarray) -> None:
        values["pixels"] = values["pixels"] * (new["pixels"].max() / values["pixels"].max())

    @classmethod
    def for_peers(cls, values: Values) -> dict[str, np.ndarray]:
        pixels = values["pixels"]
        return {"images": pixels[..., 0] if pixels.shape[3] == 1 else pixels}


def _tolerance(shapes: np.ndarray) -> np.ndarray:
    """A matrix that shrinks the tangents of small moves (tangent distance, Simard et al. 1993)."""
    still, changes = edge_fields(shapes), []
    for move in np.vstack([_SMALL_MOVES, -_SMALL_MOVES]):
        moves = np.tile(move + np.array([0, 0, 1, 1, 0]), (len(shapes), 1))
        for moved in (warp(shapes, moves), warp(shapes.mT, moves).mT):
            changes.append(edge_fields(moved) - still)
    stacked = np.vstack(changes)
    variances, directions = np.linalg.eigh(stacked.T @ stacked)
    shrink = (1 + _TOLERANCE * np.abs(variances) / (variances.mean() + 1e-12)) ** -0.5
    return (directions * shrink) @ directions.T
