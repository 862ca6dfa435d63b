"""Learn on a thread of its own after every label, so that no key waits for the model."""

import threading
import traceback
from collections.abc import Callable

import numpy as np

from neurochaos.web.items import Items
from neurochaos.web.learned import Learned
from neurochaos.web.map import Map
from neurochaos.workspace import Workspace

_PICKS, _MOST_PICKS = 8, 60


class Follower:
    """The newest model of one workspace, and its picks. `announce` is called as either changes.

    Each attribute is replaced whole, so that other threads can read it with no lock.
    """

    def __init__(self, workspace: Workspace, announce: Callable[[], None]) -> None:
        self.workspace, self._announce = workspace, announce
        self.items = Items(workspace, workspace.reading.block, workspace.reading.dataset)
        self.map = Map(len(workspace.examples), self._points)
        self.learned: Learned | None = None
        self.picks: list[int] = []
        self.skipped: list[int] = []
        self.failure = ""
        self.updates = 0
        self._followed = workspace.examples
        self._wake, self._is_stopped = threading.Event(), False
        self._update()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    @property
    def is_behind(self) -> bool:
        """Whether there are labels that the model has not seen."""
        return self._followed is not self.workspace.examples

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._is_stopped = True
        self._wake.set()
        self._thread.join()

    def upcoming(self) -> list[int]:
        """The rows with no label in the order to show them: the picks first, the skipped last."""
        is_open, skipped = ~self.workspace.examples.labels.given, self.skipped
        rest = np.random.default_rng(0).permutation(len(is_open))
        unseen = np.concatenate([self.picks, rest]).astype(int)
        order = np.concatenate([unseen[~np.isin(unseen, skipped)], skipped]).astype(int)
        return list(dict.fromkeys(order[is_open[order]].tolist()))

    def _points(self, rows: np.ndarray) -> np.ndarray:
        """The rows as they are before any label, with each view at its usual weight."""
        learner = self.workspace.learner
        views = zip(learner.pool.points, learner.pool.prior_weights, strict=True)
        scaled = [own * np.sqrt(weight / (own.var(axis=0).sum() or 1)) for own, weight in views]
        return np.hstack(scaled)[learner.numbers[rows]]

    def _follow(self) -> None:
        while self._wake.wait() and not self._is_stopped:
            self._wake.clear()
            try:
                self._update()
            except Exception as error:  # labelling must go on, and the page shows what happened
                traceback.print_exc()
                self.learned, self.failure = None, str(error) or type(error).__name__
                self._followed = self.workspace.examples
                self._publish()

    def _update(self) -> None:
        workspace = self.workspace
        examples, learned = workspace.examples, None
        if len(examples.labels.classes) > 1:
            result = workspace.learn()
            examples, learned = result.examples, Learned.of(result)
        self.learned, self._followed, self.failure = learned, examples, ""
        self._publish()
        # Newer labels come first, unless the picks are running out.
        n_left = sum(not examples.labels.given[r] and r not in self.skipped for r in self.picks)
        if not self._wake.is_set() or n_left < _PICKS / 2:
            self.picks = workspace.suggest(min(_PICKS + len(self.skipped), _MOST_PICKS)).tolist()
            self._publish()

    def _publish(self) -> None:
        self.updates += 1
        self._announce()
