"""Stimuli as coordinates whose inner products follow a Gaussian kernel: the Nyström method.

The coordinates depend on no label. So they are computed once, and each ranking is then one
product of a matrix and a vector, however many labels there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from neurochaos.neurons.population import Population
from neurochaos.readout.cosine import unit_rows
from neurochaos.readout.geometry import inverse_cholesky, squared_distances
from neurochaos.readout.views import View, view_columns

_ROUNDS, _LANDMARKS_A_ROUND = 8, 64
_FAR = 30.0  # the kernel stops here, short of subnormal floats, which are very slow
_JITTER = 1e-3  # lets the kernel be inverted although some landmarks are alike

# Some columns of the stimuli, the neurons that respond to them if any, and their weight.
_Source = tuple[slice, Population | None, float]


@dataclass(frozen=True, eq=False)
class KernelMap:
    """`centre` and `gain` put a typical row at distance 1 from the mean of all."""

    sources: tuple[_Source, ...]
    centre: np.ndarray
    gain: np.ndarray
    landmarks: np.ndarray
    whitening: np.ndarray

    @classmethod
    def learn(
        cls, stimuli: np.ndarray, views: Sequence[View], population: Population | None
    ) -> Self:
        """A view counts by its weight: half through the neurons, and half as it is."""
        sources: list[_Source] = []
        for view, columns in zip(views, view_columns(views), strict=True):
            ways = [None, population] if population and view.settings.neurons else [None]
            sources += [(columns, way, view.weight / len(ways)) for way in ways]
        parts = _respond(stimuli, sources)
        total = sum(weight for *_, weight in sources)
        gains = []
        for part, (*_, weight) in zip(parts, sources, strict=True):
            spread = part.var(axis=0, dtype=np.float64).sum()
            gains += [np.sqrt(weight / total / spread) if spread > 1e-12 else 0] * part.shape[1]
        points, gain = np.hstack(parts), np.array(gains, np.float32)
        centre = points.mean(axis=0)
        landmarks = _choose_landmarks((points - centre) * gain)
        kernel = _kernel(landmarks, landmarks).astype(np.float64)
        whitening = inverse_cholesky(kernel + _JITTER * np.eye(len(kernel))).T.astype(np.float32)
        return cls(tuple(sources), centre, gain, landmarks, whitening)

    def place(self, stimuli: np.ndarray) -> np.ndarray:
        """The coordinates (rows, landmarks). Those of a row that is like no landmark are near 0."""
        return _kernel(self._points(stimuli), self.landmarks) @ self.whitening

    def place_direction(self, stimuli: np.ndarray) -> np.ndarray:
        """The same for stimuli that fill only some views, such as those of a description.

        By distance, they would be nearest to the rows that are empty. So only inner products
        count, as if every point had length 1.
        """
        products = unit_rows(self._points(stimuli)) @ self.landmarks.T
        coordinates = np.exp(2 * np.minimum(products, 1) - 2) @ self.whitening
        return unit_rows(coordinates)

    def _points(self, stimuli: np.ndarray) -> np.ndarray:
        return (np.hstack(_respond(stimuli, self.sources)) - self.centre) * self.gain


def _choose_landmarks(points: np.ndarray) -> np.ndarray:
    """As in k-means++, a point's chance grows with its squared distance from those chosen.

    So a small group of unusual rows, which may be the very class that is sought, gets some.
    """
    generator = np.random.default_rng(0)
    free, chosen = np.arange(len(points)), []
    distances = np.full(len(points), _FAR)
    for _ in range(_ROUNDS):
        keys = generator.exponential(size=len(free)) / (distances[free] + 1e-9)
        picks, free = np.split(free[np.argsort(keys)], [_LANDMARKS_A_ROUND])
        chosen.append(points[picks])
        if not len(free):
            break
        distances = np.minimum(distances, squared_distances(points, chosen[-1]).min(axis=1))
    return np.vstack(chosen)


def _respond(stimuli: np.ndarray, sources: Sequence[_Source]) -> list[np.ndarray]:
    stimuli = stimuli.astype(np.float32, copy=False)
    return [
        population.respond(stimuli[:, columns]).reshape(len(stimuli), -1)
        if population
        else stimuli[:, columns]
        for columns, population, _ in sources
    ]


def _kernel(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return np.exp(-np.minimum(squared_distances(points, landmarks), _FAR))
