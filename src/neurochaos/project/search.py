"""A project's search for one class, which the page and the rounds of a spreadsheet share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurochaos.data.labels import class_names
from neurochaos.data.spelling import spelling_key
from neurochaos.project.kept_searches import LogStore, keep_sought, kept_searches
from neurochaos.project.project import Project
from neurochaos.project.search_classes import choose_sought, class_notes
from neurochaos.search.bound import RecallBound, bound_recall
from neurochaos.search.drawing import draw_rows
from neurochaos.search.index import index_rows
from neurochaos.search.log import GIVEN, SearchLog
from neurochaos.search.marks import IRRELEVANT, UNREAD, mark_rows
from neurochaos.search.ranking import Ranking, rank_rows


@dataclass(frozen=True, eq=False)
class Standing:
    """A search at one moment. Every row that has a label is in its `log`."""

    log: SearchLog
    marks: np.ndarray

    @cached_property
    def bound(self) -> RecallBound:
        return bound_recall(self.log, self.marks)

    @property
    def n_unread(self) -> int:
        return self.log.n_rows - self.bound.read


class ProjectSearch:
    """The search that a project's request asks for. Its examples are then all of its rows.

    `rank` and `standing` may run on any thread, and the rest on one at a time.
    """

    def __init__(self, project: Project) -> None:
        request = project.request
        assert request.find is not None
        self.project = project
        kept = kept_searches(project.ledger, project.label)
        self.sought = choose_sought(request.find, request.like, self._classes, kept)
        if blank := {self.sought.find, self.sought.other}.intersection(project.choices.unlabelled):
            raise ValueError(
                f"A search needs the label {blank.pop()!r}: drop it from --unlabelled."
            )
        if np.all(self.marks == IRRELEVANT) and spelling_key(self.sought.find) not in kept:
            raise ValueError(
                f"Every {project.source.noun} has a label in {project.label!r}, and none is "
                f"{self.sought.find!r}: correct --find, or name a new column with --label."
            )
        self._opened: tuple[tuple[object, object], LogStore] | None = None
        self._has_restarted = False
        self.reload()
        self._index = index_rows(project.reading.dataset, project.options, request.progress)
        self._query = self._index.describe(self.sought.like) if self.sought.like else None

    @property
    def marks(self) -> np.ndarray:
        return mark_rows(self.project.examples.labels, self.sought.find)

    def standing(self) -> Standing:
        log, marks = self.log, self.marks
        return Standing(log.add(np.flatnonzero(log.unlogged() & (marks != UNREAD)), GIVEN), marks)

    def rank(self) -> Ranking:
        return rank_rows(self._index, self.marks, self._query)

    def reload(self) -> None:
        """Take the log from the ledger, as another command may have drawn rows too."""
        self.log, has_other_rows = self._store.load()
        self._has_restarted |= has_other_rows

    def waiting(self) -> np.ndarray:
        """The rows that have been drawn and have no label, the oldest first."""
        return self.log.waiting(self.marks)

    def draw(self, ranking: Ranking, n: int) -> np.ndarray:
        """Up to `n` new rows to read. They are on disk before anybody can see them."""
        with self.project.changing() as ledger:
            self.reload()
            log, rows = draw_rows(self.log, self.marks, ranking.order, n)
            self._store.save(log)
            keep_sought(ledger, self.project.label, self.sought)
        self.log = log
        return rows

    def next_round(self, ranking: Ranking, n: int) -> np.ndarray:
        """The rows that are waiting, and enough others to make `n`.

        A round with no output file is not kept. Random rows would be wasted on it, as they are
        evidence only if the log has them.
        """
        waiting = self.waiting()[:n]
        if self.project.target is not None:
            return np.append(waiting, self.draw(ranking, n - len(waiting)))
        is_free = self.standing().log.unlogged()
        return np.append(waiting, ranking.order[is_free[ranking.order]])[:n]

    def notes(self) -> list[str]:
        """What a person might not expect of this search, in sentences."""
        notes, noun = class_notes(self.sought, self._classes), self.project.source.noun
        if self._has_restarted:
            notes.append(
                f"{noun.capitalize()}s have been added, removed or changed, so the evidence for "
                "how many are left starts again. Your labels still count."
            )
        return notes

    @property
    def _classes(self) -> list[str]:
        return class_names(self.project.examples.labels.classes)

    @property
    def _store(self) -> LogStore:
        """The rows get other ids if the project goes over to a ledger that was made meanwhile."""
        project = self.project
        made_for = (project.ledger, project.record)
        if self._opened is None or self._opened[0] != made_for:
            store = LogStore(project.ledger, project.label, self.sought.find, project.row_ids())
            self._opened = (made_for, store)
        return self._opened[1]
