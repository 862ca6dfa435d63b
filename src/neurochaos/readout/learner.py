"""Learn class scores from labelled rows and, through a graph, from unlabelled ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import run_blocks, spaced
from neurochaos.readout.folds import rank_in_class
from neurochaos.readout.geometry import principal_axes
from neurochaos.readout.graph import Graph, sharpen
from neurochaos.readout.metric import Metric, learn_metric, row_weights
from neurochaos.readout.ridge import MAX_LANDMARKS, SCORING_VALUES, Kernel, Ridge, RidgeSolver
from neurochaos.readout.settings import Settings

Signals = Callable[[np.ndarray], np.ndarray]

# With more labels than this a graph adds little, and its cost is not linear.
_MOST_LABELS_FOR_A_GRAPH = 5000


@dataclass(frozen=True, eq=False)
class Teacher:
    """The model of the labelled rows."""

    metric: Metric
    ridge: Ridge

    def scores(self, signals: np.ndarray) -> np.ndarray:
        return self.ridge.scores(self.metric.place(signals))


@dataclass(frozen=True, eq=False)
class Student:
    """A model of the graph's labels, which carries their gain to rows that it never saw."""

    centre: np.ndarray
    axes: np.ndarray
    ridge: Ridge
    share: float

    def blend(self, scores: np.ndarray, drives: np.ndarray) -> np.ndarray:
        """The teacher's ``scores`` for some rows, moved towards the student's."""
        own = self.ridge.scores((drives - self.centre) @ self.axes.T)
        return scores + self.share * (own - scores)


def teach(signals: np.ndarray, targets: np.ndarray, n_drives: int, settings: Settings) -> Teacher:
    """Learn from labelled rows alone."""
    metric = learn_metric(signals, targets, n_drives)
    points = metric.place(signals)
    landmarks, most = points, max(MAX_LANDMARKS, targets.shape[1])
    if len(points) > most:  # classes give landmarks in turn, so that none is left without
        turns = np.argsort(rank_in_class(targets.argmax(axis=1)), kind="stable")
        landmarks = points[np.sort(turns[:most])]
    kernel = Kernel(landmarks, settings.sharpness, settings.linear)
    solver = RidgeSolver(kernel, points, row_weights(targets), settings.penalty)
    return Teacher(metric, solver.solve(targets - 1 / targets.shape[1]))


def joint_scores(teacher: Teacher, student: Student | None, signals: np.ndarray) -> np.ndarray:
    """The class scores of the teacher, blended with the student's if there is one."""
    scores = teacher.scores(signals)
    return student.blend(scores, signals[:, -len(student.centre) :]) if student else scores


def pool_share(n_unlabelled: int, n_labelled: int, n_classes: int, settings: Settings) -> float:
    """How much the student should count: not at all where a class has too few rows for a graph."""
    if n_labelled > _MOST_LABELS_FOR_A_GRAPH:
        return 0.0
    density = np.clip(np.log(max(n_unlabelled, 1) / (5 * n_classes)) / np.log(4), 0, 1)
    odds = settings.pool_odds * density * np.sqrt(n_classes / n_labelled)
    return float(odds / (1 + odds))


class Pool:
    """All that is learned from the rows without their labels, shared by every fold.

    ``drives`` has the labelled rows first.
    """

    def __init__(
        self, drives: np.ndarray, signals: Signals, n_classes: int, settings: Settings
    ) -> None:
        self._drives, self._signals, self._settings = drives, signals, settings
        self._centre = drives.mean(axis=0)
        centred = drives - self._centre
        variances, axes = principal_axes(centred)
        dimensions = max(settings.dimensions, min(2 * n_classes, 128))
        spread = np.sqrt(2 * variances[:dimensions].sum())
        self._axes = axes[:dimensions] / drives.dtype.type(spread)
        points = centred @ self._axes.T
        self._graph = Graph(points, n_classes)
        n = len(drives)
        landmarks = points[
            spaced(n, min(MAX_LANDMARKS, max(settings.pool_landmarks, 8 * n_classes)))
        ]
        kernel = Kernel(landmarks, settings.pool_sharpness, linear=0)
        self._solver = RidgeSolver(kernel, points, np.ones(n), settings.pool_penalty * n)

    def students(
        self, teachers: list[Teacher], subsets: list[np.ndarray], targets: np.ndarray, share: float
    ) -> list[Student]:
        """For each teacher, and the subset of labelled rows that it learned from, a student."""
        scores = np.empty((len(teachers), len(self._drives), targets.shape[1]), dtype=np.float32)

        def score(rows: slice) -> None:
            signals = self._signals(self._drives[rows])
            scores[:, rows] = [teacher.scores(signals) for teacher in teachers]

        width = max(self._drives.shape[1], min(len(targets), MAX_LANDMARKS))
        run_blocks(score, len(self._drives), width, SCORING_VALUES)
        potentials = self._graph.potentials(subsets, targets)
        return [
            self._student(rows, targets[rows], scores[i], potentials[:, i], share)
            for i, rows in enumerate(subsets)
        ]

    def _student(
        self,
        rows: np.ndarray,
        targets: np.ndarray,
        scores: np.ndarray,
        potential: np.ndarray,
        share: float,
    ) -> Student:
        """Spread the labels of ``rows`` over the graph, and learn the result."""
        beliefs = self._graph.beliefs(rows, targets, scores, potential, self._settings)
        ridge = self._fit(beliefs)
        for _ in range(self._settings.revisions):
            blended = scores + share * (self._solver.fitted(ridge) - scores)
            beliefs = sharpen(blended)
            beliefs[rows] = targets
            ridge = self._fit(beliefs)
        return Student(self._centre, self._axes, ridge, share)

    def _fit(self, beliefs: np.ndarray) -> Ridge:
        # Scores are relative to each class's share of the pool, so large ones do not swallow small.
        return self._solver.solve(beliefs - beliefs.mean(axis=0))
