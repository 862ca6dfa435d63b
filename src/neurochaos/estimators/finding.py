"""Find every row of one class, and know when to stop."""

import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils.wording import listing
from neurochaos.data.labels import Labels
from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows, label_array, some_labels
from neurochaos.search.bound import bound_recall
from neurochaos.search.drawing import draw_rows
from neurochaos.search.index import index_rows
from neurochaos.search.log import SearchLog
from neurochaos.search.marks import RELEVANT, UNREAD, mark_rows
from neurochaos.search.ranking import Ranking, rank_rows


class Search:
    """Offer the rows that most likely belong to one class, until nearly all have been found.

    Read the rows of :meth:`next`, give their labels to :meth:`tell`, and repeat until
    ``can_stop``. Once the likely rows run dry, random ones are offered, which the bound needs.

    Parameters
    ----------
    X : table, texts, images, signals or sounds
        As for :class:`NeurochaosClassifier`.
    y : array of shape (n_rows,), optional
        The labels so far, with None, NaN or ``pd.NA`` for the other rows. With no example of
        ``find`` and no description, the least ordinary rows come first.
    find : label
        The class to find. Every other label means that a row is irrelevant.
    description : str, optional
        What is sought, in words. ``X`` must have text.
    log : dict, optional
        The ``log`` of an earlier search of the same rows, to go on with it.
    random_state : int or None
        The seed of the random rows. Trying seeds until one lets you stop voids the guarantee.
    **parameters
        Those of :class:`NeurochaosClassifier`, such as ``kinds`` and ``pretrained``.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(1000, 4))
    >>> truth = np.where(X[:, 0] + X[:, 1] > 2, "rare", "usual")
    >>> search = Search(X, find="rare")
    >>> while not search.can_stop:
    ...     rows = search.next(10)
    ...     search.tell(rows, truth[rows])
    >>> len(search.found) == int(np.sum(truth == "rare")), search.n_read < 700
    (True, True)
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        *,
        find: Any,
        description: str | None = None,
        log: Mapping[str, Any] | None = None,
        random_state: int | None = 0,
        **parameters: Any,
    ) -> None:
        if np.ndim(find) or pd.isna(find) or not str(find).strip():
            raise ValueError(f"find must be the label of one class; got {find!r}.")
        if description is not None and not (isinstance(description, str) and description.strip()):
            raise ValueError(f"description must be some words; got {description!r}.")
        if random_state is None:
            random_state = int(np.random.default_rng().integers(2**32))
        self.find = find
        self._marker = parameters.pop("unlabelled", None)
        seed, options = _whole_number("random_state", random_state, 0), Options(**parameters)
        earlier = None if log is None else SearchLog.from_plain(log)
        rows = first_rows(X, options)
        labels = Labels.none(len(rows)) if y is None else self._read_labels(y, len(rows))
        self._marks = mark_rows(labels, find)
        if len(labels.classes) > 1 and RELEVANT not in self._marks:
            warnings.warn(
                f"No row has the label {find!r}, so those of the classes "
                f"{listing(map(repr, labels.classes.tolist()))} all count as irrelevant.",
                stacklevel=2,
            )
        self._log = SearchLog.start(len(rows), seed) if earlier is None else earlier
        self._log.marks_in_order(self._marks)  # refuses a log of other data before the slow step
        self._index = index_rows(rows, options)
        self._query = None if description is None else self._index.describe(description)
        self._is_skipped = np.zeros(len(rows), dtype=bool)
        self._ranking: Ranking | None = None

    def next(self, n: int = 1) -> np.ndarray:
        """The positions of ``n`` unread rows, or of all that are left.

        A row is offered again until :meth:`tell` has heard of it. Skipped rows come last.
        """
        n = _whole_number("n", n, 1)
        waiting = self._log.waiting(self._marks)
        is_skipped = self._is_skipped[waiting]
        rows = waiting[~is_skipped]
        if len(rows) < n:
            order = self._rank().order
            self._log, fresh = draw_rows(self._log, self._marks, order, n - len(rows))
            rows = np.concatenate([rows, fresh, waiting[is_skipped]])
        return rows[:n]

    def tell(self, rows: Any, labels: Any) -> None:
        """Give or correct the labels of any rows. None skips a row, or clears its label.

        A skipped row may be relevant, so it holds the bound back until it has a label.
        """
        positions = self._positions(rows)
        labels = [labels] if labels is None or np.isscalar(labels) else labels
        if len(labels) != len(positions):
            raise ValueError(f"There are {len(positions)} row(s) but {len(labels)} label(s).")
        marks = mark_rows(self._read_labels(labels, len(positions)), self.find)
        self._marks[positions] = marks
        self._is_skipped[positions] = marks == UNREAD
        self._ranking = None

    @property
    def recall_bound(self) -> float:
        """A 90% lower bound on the share that has been found, however often it is looked at."""
        return bound_recall(self._log, self._marks).recall

    @property
    def left_bound(self) -> int:
        """The same bound, as the most rows of the class that may still be unread."""
        return bound_recall(self._log, self._marks).left

    @property
    def can_stop(self) -> bool:
        """Whether ``recall_bound`` has reached 0.95."""
        return bound_recall(self._log, self._marks).can_stop

    @property
    def found(self) -> np.ndarray:
        """The positions of the rows that have the label ``find``."""
        return np.flatnonzero(self._marks == RELEVANT)

    @property
    def n_read(self) -> int:
        """How many rows have a label."""
        return int(np.sum(self._marks != UNREAD))

    @property
    def log(self) -> dict[str, Any]:
        """The order of the rows and how each was chosen, as values that JSON can hold."""
        return self._log.to_plain()

    def words(self, row: int | None = None, n: int = 10) -> list[str]:
        """Up to ``n`` words that make a text likely, or that make this row's text likely."""
        position = None if row is None else int(self._positions([row])[0])
        return self._rank().words(position, _whole_number("n", n, 1))

    def _rank(self) -> Ranking:
        if self._ranking is None:
            self._ranking = rank_rows(self._index, self._marks, self._query)
        return self._ranking

    def _read_labels(self, y: Any, n_rows: int) -> Labels:
        labels = some_labels(label_array(y, n_rows, "Search"), n_rows, self._marker)
        for label in labels.classes.tolist()[:1]:  # all of them have one type
            if isinstance(label, str) != isinstance(self.find, str):
                raise ValueError(
                    f"The search is for {self.find!r}, which a label such as {label!r} can never "
                    "equal: give find and the labels one type."
                )
        return labels

    def _positions(self, rows: Any) -> np.ndarray:
        positions, n_rows = np.atleast_1d(rows), len(self._marks)
        if positions.size and (positions.ndim > 1 or positions.dtype.kind not in "iu"):
            raise ValueError("Rows are named by their positions, which are whole numbers.")
        outside = positions[(positions < 0) | (positions >= n_rows)]
        if len(outside):
            raise ValueError(f"There is no row {outside[0]}: positions run from 0 to {n_rows - 1}.")
        return positions.astype(np.intp)


def _whole_number(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}.")
    return int(value)
