"""Searches as the ledger keeps them: what each one seeks, and its log by row id."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

from neurochaos.data.spelling import spelling_key
from neurochaos.project.ledger import Ledger
from neurochaos.project.records import pack
from neurochaos.search.log import SearchLog


@dataclass(frozen=True)
class Sought:
    """A search for the class `find`, which may be described as `like`. Other rows get `other`.

    `known` are the other classes that the project had when the search last drew rows.
    """

    find: str
    other: str
    like: str | None = None
    known: Sequence[str] = field(default=(), compare=False)

    @property
    def has_vague_other(self) -> bool:
        """Whether `other` only says what a row is not."""
        return spelling_key(self.other) == spelling_key(f"not {self.find}")


def kept_searches(ledger: Ledger, column: str) -> dict[str, Sought]:
    """The searches in a label column, by the spelling key of their class."""
    kept = ledger.setting(f"searches in {column}", {})
    return {key: Sought(**state) for key, state in kept.items()}


def keep_sought(ledger: Ledger, column: str, sought: Sought) -> None:
    name = f"searches in {column}"
    ledger.set(name, ledger.setting(name, {}) | {spelling_key(sought.find): asdict(sought)})


class LogStore:
    """Keeps one search's log, for data whose rows have these `ids` in this order."""

    def __init__(self, ledger: Ledger, column: str, find: str, ids: np.ndarray) -> None:
        self._ledger, self._ids = ledger, pd.Index(ids)
        self._name = f"search for {spelling_key(find)} in {column}"
        self._row_set = hashlib.sha256(np.sort(ids).astype("<i8").tobytes()).hexdigest()[:32]

    def load(self) -> tuple[SearchLog, bool]:
        """The log, and whether rows have been added or removed since it was saved."""
        for kept in list(self._ledger.arrays(self._name)):
            log = SearchLog(
                kept["seed"], kept["n_rows"], kept["ids"], kept["ways"], kept["evidence_from"]
            )
            same_rows = kept["row_set"] == self._row_set
            positions = self._ids.get_indexer(kept["ids"])
            return log.moved(positions, len(self._ids), same_rows=same_rows), not same_rows
        return SearchLog.start(len(self._ids)), False

    def save(self, log: SearchLog) -> None:
        """Replace the log, in the caller's transaction."""
        kept = {"seed": log.seed, "n_rows": log.n_rows, "evidence_from": log.evidence_from}
        rows = {"row_set": self._row_set, "ids": self._ids.to_numpy()[log.rows], "ways": log.ways}
        self._ledger.remove_arrays(self._name)
        self._ledger.add_arrays(self._name, [pack(kept | rows)])
