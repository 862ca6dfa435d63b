"""One set of labels for a pool of rows: the readout that they teach, and its test."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.data.dataset import NO_GROUP, Dataset
from neurochaos.data.options import Options
from neurochaos.model.catch_all import Labelled
from neurochaos.model.descriptions import Seeding
from neurochaos.model.held_out import HeldOut
from neurochaos.model.replicates import link_near_copies
from neurochaos.model.shares import ShareEstimate
from neurochaos.model.trust import Trust, UnlabelledScores, learn_trust
from neurochaos.readout.folds import held_out_rows, independent_units
from neurochaos.readout.learn import folds_can_wait, learn_readout, score_held_out
from neurochaos.readout.pool import Pool
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.readout.scoring import Readout
from neurochaos.readout.stacking import Stack

_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLASS = 500, 10
# A test that waits keeps the pool, which may be larger than the examples by this much at most.
_SPARE_BYTES = 8_000_000


class Lesson:
    """`numbers` places each example in the pool, and `seeding` has the labels for the readout.

    `labelled` are the distinct labelled rows. A row's target is the share of its repeats that has
    each label.
    """

    def __init__(
        self,
        pool: Pool,
        numbers: np.ndarray,
        examples: Dataset,
        options: Options,
        seeding: Seeding,
        prototypes: np.ndarray | None,
    ) -> None:
        self._pool, self._numbers, self._examples = pool, numbers, examples
        self._options, self._seeding, self._prototypes = options, seeding, prototypes
        labels = seeding.labels
        self.labelled, places = np.unique(numbers[labels.given], return_inverse=True)
        self.targets = np.zeros((len(self.labelled), len(labels.classes)))
        shares = 1 / np.bincount(places)[places]
        np.add.at(self.targets, (places, labels.codes[labels.given]), shares)
        self._places = places[examples.labels.given[labels.given]]

    @cached_property
    def units(self) -> np.ndarray:
        """For each row of the pool, a number that the rows of its group share."""
        return independent_units(self._numbers, self._examples.groups - NO_GROUP)

    @property
    def has_equal_shares(self) -> bool:
        """Whether the shares are sure to be equal, so that the trust can change no row's class."""
        examples, shares = self._examples, self._options.class_shares
        is_told = np.any(~examples.labels.given | examples.audited | examples.listed)
        return isinstance(shares, str) and (shares == "equal" or (shares == "auto" and not is_told))

    @property
    def test_can_wait(self) -> bool:
        """Whether the readout can do without its test, and what that needs is small to keep."""
        pool, most_bytes = self._pool, sum(a.nbytes for a in self._examples.arrays) + _SPARE_BYTES
        n_bytes = pool.stimuli.nbytes + pool.solver_bytes * (len(pool) > len(self.labelled))
        return n_bytes <= most_bytes and folds_can_wait(pool, self.targets)

    def learn_untested(self, stack: Stack | None = None) -> Readout:
        """The readout with no row held out, which is most of the work, and so with this `stack`."""
        readout, _ = learn_readout(self._pool, self.labelled, self.targets, [], self._prototypes)
        return self._seeding.blend(replace(readout, stack=stack), self._pool)

    def test_and_trust(self, readout: Readout) -> Trust:
        """The trust in a readout from `learn_untested`, where the `test_can_wait`."""
        units, folds = self._folds()
        scores = score_held_out(self._pool, self.labelled, self.targets, folds, self._prototypes)
        test = self._tested(readout, units, folds, scores)
        return self.trust_learner(test, self.unlabelled_scores(readout))()

    def learn_and_test(self) -> tuple[Readout, Labelled]:
        pool, (units, folds) = self._pool, self._folds()
        readout, scores = learn_readout(pool, self.labelled, self.targets, folds, self._prototypes)
        readout = self._seeding.blend(readout, pool)
        return readout, self._tested(readout, units, folds, scores)

    def unlabelled_scores(self, readout: Readout) -> UnlabelledScores:
        """The scores of a sample of the rows with no label, in which repeats count.

        A list takes the plainest rows of a class away from those. So the scores that tell of the
        shares are of a sample that has the listed rows too.
        """
        is_open, n_classes = ~self._examples.labels.given, self.targets.shape[1]

        def sample(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            rows = self._numbers[chosen]
            rows = rows[spaced(len(rows), max(_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLASS * n_classes))]
            scores, label_scores = np.empty((2, len(rows), n_classes))
            for block in row_blocks(len(rows), readout.width, SCORING_VALUES):
                stimuli = self._pool.stimuli[rows[block]]
                scores[block], label_scores[block] = readout.both_scores(stimuli)
            return rows, scores, label_scores

        rows, scores, label_scores = sample(is_open)
        if self._examples.listed.any():
            label_scores = sample(is_open | self._examples.listed)[2]
        return UnlabelledScores(scores, label_scores, readout.pool_share, rows)

    def trust_learner(
        self, test: Labelled, unlabelled: UnlabelledScores, shares: ShareEstimate | None = None
    ) -> Callable[[], Trust]:
        """`learn_trust` as a call for later, which does not keep the pool."""
        held_out, tested = self._seeding.checked(test.held_out, test.tested, self.labelled)
        return partial(
            learn_trust,
            self._examples,
            self._options,
            self._places,
            tested,
            held_out,
            unlabelled,
            self._shots(test.units),
            shares,
        )

    def _folds(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """The labelled rows' units, with near copies joined, and a mask for each fold."""
        labelled, codes = self.labelled, self.targets.argmax(axis=1)
        units = link_near_copies(self._pool.stimuli, labelled, codes, self.units[labelled])
        return units, held_out_rows(self.targets, units)

    def _tested(
        self, readout: Readout, units: np.ndarray, folds: list[np.ndarray], scores: np.ndarray
    ) -> Labelled:
        labelled = self.labelled
        if readout.described is not None:
            scores = readout.with_described(self._pool.stimuli[labelled], scores)
        tested = np.any(folds, axis=0) if folds else np.zeros(len(labelled), dtype=bool)
        weighted = self.targets / np.bincount(units)[units, None]
        listed = np.isin(labelled[tested], self._numbers[self._examples.listed])
        prior = readout.prior_temperature(self._shots(units))
        held_out = HeldOut(scores[tested], weighted[tested], prior, listed)
        return Labelled(labelled, self.targets, units, folds, tested, held_out)

    def _shots(self, units: np.ndarray) -> float:
        return (units.max() + 1) / self.targets.shape[1]
