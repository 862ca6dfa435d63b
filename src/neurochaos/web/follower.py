"""Learn on a thread of its own after every label, so that no key waits for the model."""

import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from neurochaos._utils.threads import one_thread
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import Labels, class_names
from neurochaos.model.clusters import Cluster, uncovered_clusters
from neurochaos.model.landscape import plain_points
from neurochaos.project.project import Project
from neurochaos.web.items import Items
from neurochaos.web.learned import Learned
from neurochaos.web.map import Map

_PICKS, _MOST_PICKS = 8, 60
_SLOW_SECONDS = 0.15


class Follower:
    """The newest model of one project, and its picks. `announce` is called as either changes.

    Each attribute is replaced whole, so that other threads can read it with no lock.
    """

    def __init__(self, project: Project, announce: Callable[[], None]) -> None:
        self.project, self._announce = project, announce
        self.items = Items(project, project.reading.block, project.reading.dataset)
        self.learned: Learned | None = None
        self.picks: list[int] = []
        self.skipped: list[int] = []
        self.clusters: list[Cluster] | None = None  # all of them, once they have been found
        self.failure = ""
        self.updates = 0
        self._followed: Dataset | None = None
        self._is_slow = False
        self._wake, self._is_stopped = threading.Event(), False
        self._prepare()
        self._update()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    @property
    def is_behind(self) -> bool:
        """Whether there are labels that the model and its accuracy do not yet allow for."""
        return self._followed is not self.project.examples

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._is_stopped = True
        self._wake.set()
        self._thread.join()

    def upcoming(self) -> list[int]:
        """The rows with no label in the order to show them: the picks first, the skipped last."""
        is_open, skipped = ~self.project.examples.labels.given, self.skipped
        rest = np.random.default_rng(0).permutation(len(is_open))
        unseen = np.concatenate([self.picks, rest]).astype(int)
        order = np.concatenate([unseen[~np.isin(unseen, skipped)], skipped]).astype(int)
        return list(dict.fromkeys(order[is_open[order]].tolist()))

    def uncovered(self) -> dict[int, Cluster]:
        """The clusters in which no row has a label, by their numbers, the most telling first."""
        given, clusters = self.project.examples.labels.given, enumerate(self.clusters or ())
        return {number: cluster for number, cluster in clusters if not given[cluster.rows].any()}

    def _prepare(self) -> None:
        self.map = Map(len(self.project.examples), self._points)

    def _points(self, rows: np.ndarray) -> np.ndarray:
        """The rows as they are before any label, with each view at its usual weight."""
        learner = self.project.learner
        return plain_points(learner.pool, learner.numbers[rows])

    def _follow(self) -> None:
        self._attempt(self._find_clusters)
        while self._wake.wait() and not self._is_stopped:
            self._wake.clear()
            self._attempt(self._update)

    def _attempt(self, job: Callable[[], None]) -> None:
        try:
            with one_thread():  # the browser needs a core too
                job()
        except Exception as error:  # labelling must go on, and the page shows what happened
            traceback.print_exc()
            self.learned, self.failure = None, str(error) or type(error).__name__
            self._followed = self.project.examples
            self._publish()

    def _find_clusters(self) -> None:
        """Labels only strike clusters out, so they are found once, as if there were none."""
        n_rows = len(examples := self.project.examples)
        bare = replace(examples, labels=Labels.none(n_rows))
        self.clusters = uncovered_clusters(self.project.learner, bare, most=n_rows)
        self._announce()

    def _update(self) -> None:
        if self.is_behind:
            self._draft()
            self._learn()
        # Newer labels come first, unless the picks are running out.
        given = self.project.examples.labels.given
        n_left = sum(not given[row] and row not in self.skipped for row in self.picks)
        if not self._wake.is_set() or n_left < _PICKS / 2:
            n_picks = min(_PICKS + len(self.skipped), _MOST_PICKS)
            self.picks = self.project.suggest(n_picks).tolist()
            self._publish()

    def _draft(self) -> None:
        """Where learning is slow, first give new answers without estimating their accuracy."""
        examples, learner, before = self.project.examples, self.project.learner, self.learned
        if not self._is_slow or before is None or before.has_tags or self.project.has_tags:
            return
        classes = learner.with_every_class(examples).labels.classes
        if before.names == class_names(classes) and before.model.options == learner.options:
            model = learner.refit(before.model, examples)
            self.learned = Learned.answering(model, learner.answer(model))
            self._publish()

    def _learn(self) -> None:
        examples, learned, start = self.project.examples, None, time.perf_counter()
        if self.project.can_learn_from(examples):
            result = self.project.learn()
            examples, learned = result.examples, Learned.of(result)
        self._is_slow = time.perf_counter() - start > _SLOW_SECONDS
        self.learned, self._followed, self.failure = learned, examples, ""
        self._publish()

    def _publish(self) -> None:
        self.updates += 1
        self._announce()
