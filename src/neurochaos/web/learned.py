"""A default model with its answers, in the terms that the page and the report use."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from neurochaos.data.labels import Labels, class_names
from neurochaos.model.answers import DOUBTFUL, Answers
from neurochaos.model.model import Model
from neurochaos.model.reasons import Reason
from neurochaos.model.tag_model import TagModel
from neurochaos.project.project import Result

Label = str | tuple[str, ...]  # a class, or all of a row's tags, of which it may have none
_RIVALS = 10


@dataclass(frozen=True)
class Guess:
    """What the model says of one row.

    `given` has the probability of its class or of each of its tags, and `rivals` those of the
    next few. In both, the likeliest comes first.
    """

    label: Label
    confidence: float
    given: dict[str, float]
    rivals: dict[str, float]
    is_doubtful: bool
    is_unfamiliar: bool

    @property
    def chances(self) -> dict[str, float]:
        return self.given | self.rivals

    def among(self, tags: Collection[str]) -> "Guess":
        """A guess of tags, without those that have been renamed or removed since it was made."""
        given, rivals = (
            {tag: chance for tag, chance in chances.items() if tag in tags}
            for chances in (self.given, self.rivals)
        )
        return replace(self, label=tuple(given), given=given, rivals=rivals)


@dataclass(frozen=True, eq=False)
class Learned:
    model: Model
    answers: Answers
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
        return Learned(model, answers, probabilities, unfamiliar)

    @property
    def has_tags(self) -> bool:
        return isinstance(self.model, TagModel)

    @cached_property
    def names(self) -> list[str]:
        return class_names(self.model.classes)

    @cached_property
    def labels(self) -> Labels:
        return self.answers.as_labels()

    @cached_property
    def by_row(self) -> np.ndarray:
        return self.labels.by_row()

    @cached_property
    def confidence(self) -> np.ndarray:
        confidence = self.answers.confidence
        assert confidence is not None
        return confidence

    @cached_property
    def doubtful(self) -> np.ndarray:
        return self.confidence.round(3) < DOUBTFUL

    @cached_property
    def importances(self) -> np.ndarray:
        return self.model.importances

    def guess(self, row: int) -> Guess:
        chances, is_given = self.probabilities[row], self.answers.select(np.array([row])).given()[0]
        order = np.argsort(-chances, kind="stable")
        given, rivals = (
            {self.names[code]: float(chances[code]) for code in codes}
            for codes in (order[is_given[order]], order[~is_given[order]][:_RIVALS])
        )
        return Guess(
            tuple(given) if self.has_tags else next(iter(given)),
            float(self.confidence[row]),
            given,
            rivals,
            bool(self.doubtful[row]),
            bool(self.unfamiliar[row]),
        )

    @cached_property
    def suspects(self) -> dict[int, tuple[str, float]]:
        """For each label that looks mistaken: a class or a tag, and the chance of a slip.

        The class is the likelier one. The tag may have been given wrongly, or have been missed.
        """
        trust, suspects = self.model.trust, {}
        for row in trust.suspects.tolist():
            doubt = trust.label_doubt[row]
            code = np.nanargmax(doubt) if self.has_tags else trust.held_out_codes[row]
            suspects[row] = self.names[code], float(np.nanmax(doubt))
        return suspects


@dataclass(frozen=True)
class Entry:
    """A line of a list of rows. `suspicion` is as in `Learned.suspects`."""

    row: int
    label: Label | None = None
    guess: Guess | None = None
    suspicion: tuple[str, float] | None = None
    remark: str = ""
    pick: int | None = None  # its number in the output, which then stands for its place
