"""The default model for tags."""

from dataclasses import dataclass, replace

import numpy as np

from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import UNLABELLED
from neurochaos.data.tags import NO, YES, Tags
from neurochaos.model.answers import TagAnswers
from neurochaos.model.model import Model
from neurochaos.model.tag_trust import LEAST_THRESHOLD, TagTrust
from neurochaos.model.taught import LEAST_PROBABILITY


@dataclass(frozen=True, eq=False)
class TagModel(Model):
    """Its `classes` are the tags, and its codes have a column for each."""

    estimator = "NeurochaosTagger"

    trust: TagTrust  # type: ignore[assignment]

    @property
    def tells_counts(self) -> bool:
        """A tag's range is wide enough to hold with no label."""
        return True

    @property
    def other(self) -> None:
        """To have no tag is the catch-all of tags."""

    def answer_with(
        self, probabilities: np.ndarray, taught: np.ndarray, unfamiliar: np.ndarray | None = None
    ) -> TagAnswers:
        """A tag that a person has settled for a row is answered as they settled it."""
        codes = np.where(taught == UNLABELLED, probabilities >= self.trust.thresholds, taught)
        lowest = np.where(taught == YES, LEAST_PROBABILITY, 0)
        highest = np.where(taught == NO, LEAST_THRESHOLD / 2, 1)
        probabilities = probabilities.clip(lowest, highest)
        return TagAnswers(self.classes, codes.astype(np.int8), probabilities, unfamiliar)

    def examples_without(self, code: int) -> Dataset:
        """The examples, less a tag. The rows stay, as they may have others."""
        tags = self.examples.labels
        kept = Tags(np.delete(tags.classes, code), np.delete(tags.codes, code, axis=1))
        return replace(self.examples, labels=kept)
