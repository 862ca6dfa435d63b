"""The pieces of a search's page, as HTML."""

from typing import Any

from neurochaos.project.search_summary import summarise
from neurochaos.web.class_keys import search_keys
from neurochaos.web.learned import Entry
from neurochaos.web.search_plot import found_curve
from neurochaos.web.session import Session
from neurochaos.web.views import Card, Views

_WORDS = 12


class SearchViews(Views):
    """The search as it is at one moment."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._ranker, self._search = session.ranker, session.ranker.search

    def page(self) -> str:
        sought = self._search.sought
        keys = search_keys([sought.find, sought.other])
        return self._render(
            "search",
            title=self._project.source.table.path.resolve().name,
            session=self._session,
            sought=sought,
            keys=keys,
            buttons=self._buttons(list(keys), keys, marks={}, descriptions={}, other=None),
            label=self._project.label,
        )

    def state(self) -> dict[str, Any]:
        ranker, project, standing = self._ranker, self._project, self._search.standing()
        summary, given = summarise(self._search, standing), project.examples.labels.given
        side = self._render(
            "search_side",
            standing=standing,
            summary=summary,
            curve=found_curve(standing),
            words=ranker.ranking.words(n=_WORDS),
            skipped=[row for row in ranker.skipped if not given[row]],
            notes=self._search.notes(),
            n_lost=len(project.reading.problems.lost),
            is_outdated=project.is_outdated,
            failure=ranker.failure,
        )
        return {
            "version": self._version,
            "updates": self._updates,
            "isLearning": self._is_behind,
            "nLearned": ranker.n_ranked_from,
            "canUndo": self._labelling.can_undo,
            "side": side,
            "methods": summary.methods,
        }

    def cards(self, current: list[int], handled: list[int], for_audit: bool) -> str:
        with self._session.lock:
            rows = self._ranker.next_rows(current, handled)
        names = self._project.examples.labels.select(rows).by_row()
        pairs = zip(rows, names, strict=True)
        cards = [Card(Entry(row, name), None, [], None) for row, name in pairs]
        return self._render("search_cards", cards=cards, words=self._ranker.words)
