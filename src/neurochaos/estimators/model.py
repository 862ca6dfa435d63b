"""The default model's way from rows to answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.special import softmax

from neurochaos._utils.blocks import run_blocks
from neurochaos.estimators.examples import Rows
from neurochaos.model.familiarity import Familiarity
from neurochaos.neurons.population import Population
from neurochaos.readout.learner import Student, Teacher, joint_scores
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.stimuli.retina import Retina
from neurochaos.stimuli.standard import TableScale

Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that an answer needs. ``population`` is None in the no-chaos control."""

    senses: TableScale | Retina
    population: Population | None
    teacher: Teacher
    student: Student | None
    temperature: float
    familiarity: Familiarity

    def answer(self, rows: Rows, question: Callable[[np.ndarray], Answer]) -> list[Answer]:
        """Ask ``question`` of the unsquashed drives of each block of rows."""

        def ask(block: slice) -> Answer:
            return question(self.senses.levels(rows[block]))  # type: ignore[arg-type]

        ridges = [part.ridge for part in (self.teacher, self.student) if part]
        width = max(len(self.senses.centre), *(len(ridge.coefficients) for ridge in ridges))
        return run_blocks(ask, len(rows), width, SCORING_VALUES)

    def points(self, levels: np.ndarray) -> np.ndarray:
        return self.teacher.metric.place(signals(self.population, np.tanh(levels)))

    def probabilities(self, levels: np.ndarray) -> np.ndarray:
        scores = joint_scores(self.teacher, self.student, signals(self.population, np.tanh(levels)))
        return softmax(self.temperature * scores, axis=1)


def signals(population: Population | None, drives: np.ndarray) -> np.ndarray:
    """Each row's responses, then its drives. Without neurons, a response is the drive itself."""
    responses = drives if population is None else population.respond(drives)
    return np.hstack([responses.reshape(len(drives), -1), drives])
