"""Answer a file a block at a time, and keep count of the answers."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from neurochaos.data.labels import class_names
from neurochaos.data.tag_cells import TagSpelling
from neurochaos.io.source import Problems, Source
from neurochaos.io.table import Added, Block
from neurochaos.model.answers import DOUBTFUL, Answers, TagAnswers
from neurochaos.model.classifier import Classifier
from neurochaos.model.trust import Trust
from neurochaos.project.added_columns import answer_columns

_SAMPLE_ROWS = 5000


@dataclass
class Tally:
    """Counts of the answers for rows that had no label. `trust` is the model's."""

    trust: Trust | None = None
    n_rows: int = 0
    classes: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)  # doubtful, unfamiliar and untagged
    # A random sample of the rows' probabilities, each after a random number that decides its stay.
    _sample: np.ndarray | None = None

    def add(self, answers: Answers) -> None:
        rng = np.random.default_rng(self.n_rows)
        counts, self.n_rows = answers.counts.tolist(), self.n_rows + len(answers.codes)
        if isinstance(answers, TagAnswers):
            self.flags.update(untagged=int((~answers.codes.any(axis=1)).sum()))
        self.classes.update(dict(zip(class_names(answers.classes), counts, strict=True)))
        if answers.confidence is not None and answers.unfamiliar is not None:
            doubtful = int(np.sum(answers.confidence.round(3) < DOUBTFUL))
            self.flags.update(doubtful=doubtful, unfamiliar=int(answers.unfamiliar.sum()))
        if answers.probabilities is not None:
            self._keep(np.column_stack([rng.random(len(answers.codes)), answers.probabilities]))

    def merge(self, other: "Tally") -> None:
        self.trust, self.n_rows = self.trust or other.trust, self.n_rows + other.n_rows
        self.classes.update(other.classes)
        self.flags.update(other.flags)
        if other._sample is not None:
            self._keep(other._sample)

    def ranges(self) -> dict[str, tuple[int, int]]:
        """For each class, a 90% range for how many of the rows truly have it, if it can be told."""
        if self.trust is None or self._sample is None:
            return {}
        ranges = self.trust.count_ranges(self._sample[:, 1:], self.n_rows)
        return dict(zip(self.classes, map(tuple, ranges.tolist()), strict=True))

    def _keep(self, rows: np.ndarray) -> None:
        rows = rows if self._sample is None else np.vstack([self._sample, rows])
        if len(rows) > _SAMPLE_ROWS:
            rows = rows[np.argpartition(rows[:, 0], _SAMPLE_ROWS)[:_SAMPLE_ROWS]]
        self._sample = rows


class Answering:
    """Answers a file a block at a time, and keeps count. `labelled` rows are not counted.

    With `probabilities`, there is a column for each class too. `spelling` is that of tags.
    """

    def __init__(
        self,
        source: Source,
        model: Classifier,
        labelled: Collection[int] = (),
        probabilities: bool = False,
        spelling: TagSpelling | None = None,
    ) -> None:
        self.source, self.model, self.labelled = source, model, np.asarray(labelled)
        self.probabilities, self.problems = probabilities, Problems()
        self.tally, self._spelling = Tally(model.trust if model.tells_counts else None), spelling

    def read_and_answer(self, block: Block, rows: np.ndarray) -> Added:
        model = self.model
        dataset, readable = self.source.read(block, model.schema, model.read, self.problems)
        return self.columns(model.answer(dataset), rows, readable)

    def columns(self, answers: Answers, rows: np.ndarray, readable: np.ndarray) -> Added:
        """Our columns for answers that are made already."""
        counted = readable & ~np.isin(rows, self.labelled)
        self.tally.add(answers if counted.all() else answers.select(counted))
        return answer_columns(answers, readable, self.probabilities, self._spelling)
