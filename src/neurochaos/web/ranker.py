"""Rank the rows of a search after every label, on the thread that would otherwise learn."""

from collections.abc import Callable, Collection

from neurochaos.project.search import ProjectSearch
from neurochaos.search.ranking import Ranking
from neurochaos.web.follower import Follower

_ROW_WORDS = 8


class Ranker(Follower):
    """The newest ranking of a search, and the rows that it leads the page to show."""

    ranking: Ranking

    def __init__(self, search: ProjectSearch, announce: Callable[[], None]) -> None:
        self.search = search
        self.n_ranked_from = 0  # how many labels the ranking allows for
        self._words: dict[int, list[str]] = {}
        super().__init__(search.project, announce)

    def next_rows(self, current: list[int], handled: Collection[int]) -> list[int]:
        """The row on the screen and one more, or two. Hold the session's lock, as this may draw.

        The row that is fetched ahead waits for the ranking, so that it lags by one label at most.
        """
        self.search.reload()
        passed, skipped = {*current, *handled}, self.skipped
        waiting = [row for row in self.search.waiting().tolist() if row not in passed]
        rows = current + [row for row in waiting if row not in skipped]
        n_wanted = 1 if self.is_behind or self._has_unsaved(handled) else 2
        if len(rows) < n_wanted and self.search.standing().log.unlogged().any():
            rows += self.search.draw(self.ranking, n_wanted - len(rows)).tolist()
            if self.is_behind:  # the draw may have brought another command's labels
                self.wake()
        if not self.search.standing().log.unlogged().any():
            rows += [row for row in skipped if row in waiting]
        return rows[:2]

    def words(self, row: int) -> list[str]:
        """The words that made a row likely. They stay as they were, so none moves while read."""
        if row not in self._words:
            self._words[row] = self.ranking.words(row, _ROW_WORDS)
        return self._words[row]

    def _has_unsaved(self, handled: Collection[int]) -> bool:
        given = self.project.examples.labels.given
        return any(not given[row] and row not in self.skipped for row in handled)

    def _prepare(self) -> None:
        """A search has no map."""

    def _find_clusters(self) -> None:
        """Nor does it show clusters."""

    def _update(self) -> None:
        examples = self.project.examples
        if self.is_behind:
            self.ranking = self.search.rank()
            self.n_ranked_from = int(examples.labels.given.sum())
            self._followed, self.failure = examples, ""
        self._publish()
