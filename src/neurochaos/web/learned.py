"""A default model with its answers, in the terms that the page and the report use."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from neurochaos.data.labels import class_names
from neurochaos.model.answers import DOUBTFUL, Answers
from neurochaos.model.model import Model
from neurochaos.model.reasons import Reason
from neurochaos.project.project import Result


@dataclass(frozen=True)
class Guess:
    """What the model says of one row."""

    name: str
    confidence: float
    second: str
    second_confidence: float
    is_doubtful: bool
    is_unfamiliar: bool


@dataclass(frozen=True, eq=False)
class Learned:
    model: Model
    probabilities: np.ndarray
    unfamiliar: np.ndarray
    reasons: dict[int, Reason] = field(default_factory=dict)  # those that have been asked for

    @staticmethod
    def of(result: Result) -> "Learned":
        return Learned.answering(result.model, result.answers)

    @staticmethod
    def answering(model: object, answers: Answers) -> "Learned":
        probabilities, unfamiliar = answers.probabilities, answers.unfamiliar
        if not isinstance(model, Model) or probabilities is None or unfamiliar is None:
            raise ValueError("Pages need the default model, which estimates its errors.")
        return Learned(model, probabilities, unfamiliar)

    @cached_property
    def names(self) -> list[str]:
        return class_names(self.model.classes)

    @cached_property
    def codes(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @cached_property
    def answers(self) -> np.ndarray:
        return np.array(self.names, dtype=object)[self.codes]

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    @cached_property
    def doubtful(self) -> np.ndarray:
        return self.confidence.round(3) < DOUBTFUL

    @cached_property
    def importances(self) -> np.ndarray:
        return self.model.importances

    def guess(self, row: int) -> Guess:
        probabilities = self.probabilities[row]
        best, second = np.argsort(-probabilities, kind="stable")[:2]
        return Guess(
            self.names[best],
            float(probabilities[best]),
            self.names[second],
            float(probabilities[second]),
            bool(self.doubtful[row]),
            bool(self.unfamiliar[row]),
        )

    @cached_property
    def suspects(self) -> dict[int, tuple[str, float]]:
        """For each label that looks mistaken: the likelier class, and the chance of a slip."""
        trust = self.model.trust
        return {
            row: (self.names[trust.held_out_codes[row]], float(trust.label_doubt[row]))
            for row in trust.suspects.tolist()
        }


@dataclass(frozen=True)
class Entry:
    """A line of a list of rows. `suspicion` is as in `Learned.suspects`."""

    row: int
    label: str | None = None
    guess: Guess | None = None
    suspicion: tuple[str, float] | None = None
    remark: str = ""
    pick: int | None = None  # its number in the output, which then stands for its place
