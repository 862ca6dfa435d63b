"""The order in which a search's rows came up, and how each was chosen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from neurochaos.search.marks import UNREAD

# A given row got its label out of turn. It is logged because no later draw could have chosen it.
GIVEN, RANKED, RANDOM = range(3)
WAYS = ("given", "ranked", "random")


@dataclass(frozen=True, eq=False)
class SearchLog:
    """`rows` has positions among `n_rows`, each at most once, and `ways` how each came up.

    A random row was drawn evenly from all the rows that do not stand before it in the log. Only
    those from the entry `evidence_from` on were drawn from the data as it is now. The log holds
    no label, so labels may change freely.
    """

    seed: int
    n_rows: int
    rows: np.ndarray
    ways: np.ndarray
    evidence_from: int = 0

    @classmethod
    def start(cls, n_rows: int, seed: int = 0) -> Self:
        return cls(seed, n_rows, np.empty(0, np.intp), np.empty(0, np.int8))

    def __len__(self) -> int:
        return len(self.rows)

    def add(self, rows: np.ndarray, way: int) -> Self:
        ways = np.append(self.ways, np.full(len(rows), way, np.int8))
        return replace(self, rows=np.append(self.rows, rows), ways=ways)

    def unlogged(self) -> np.ndarray:
        """A mask of the rows that have not come up."""
        mask = np.ones(self.n_rows, dtype=bool)
        mask[self.rows] = False
        return mask

    def marks_in_order(self, marks: np.ndarray) -> np.ndarray:
        """The marks of the logged rows, from those of all rows."""
        if len(marks) != self.n_rows:
            raise ValueError(f"The search began on {self.n_rows:,} rows, not on {len(marks):,}.")
        return marks[self.rows]

    def waiting(self, marks: np.ndarray) -> np.ndarray:
        """The rows that came up and have no label: not answered yet, skipped or cleared."""
        return self.rows[self.marks_in_order(marks) == UNREAD]

    def moved(self, positions: np.ndarray, n_rows: int, *, same_rows: bool) -> Self:
        """The log of data that now has `n_rows`, with each logged row at its new position.

        A row that is gone has the position -1. The evidence lasts only if `same_rows`, which
        says that the data was at most put in another order.
        """
        kept = positions >= 0
        log = replace(self, n_rows=n_rows, rows=positions[kept], ways=self.ways[kept])
        if same_rows and kept.all() and n_rows == self.n_rows:
            return log
        # A new seed, because a shorter log would otherwise repeat its random numbers.
        return replace(log, seed=self.seed + 1, evidence_from=len(log))

    def to_plain(self) -> dict[str, Any]:
        """The log as values that JSON can hold."""
        return {
            "seed": self.seed,
            "n_rows": self.n_rows,
            "evidence_from": self.evidence_from,
            "rows": self.rows.tolist(),
            "ways": [WAYS[way] for way in self.ways.tolist()],
        }

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        try:
            seed, n_rows, first = (int(plain[key]) for key in ("seed", "n_rows", "evidence_from"))
            rows = np.fromiter(plain["rows"], np.intp)
            ways = np.fromiter(map(WAYS.index, plain["ways"]), np.int8)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"This is not the log of a search ({error!r}).") from error
        are_rows = len(np.unique(rows[(rows >= 0) & (rows < n_rows)])) == len(rows) == len(ways)
        if not are_rows or seed < 0 or not 0 <= first <= len(rows):
            raise ValueError("The log of the search is damaged: its entries do not fit its rows.")
        return cls(seed, n_rows, rows, ways, first)
