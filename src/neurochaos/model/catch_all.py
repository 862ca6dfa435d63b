"""The catch-all: a class of many clusters, most of which have no label.

The readout learns the classes that have examples, as it always does. A gate then moves probability
to the catch-all from the rows that are not close to any named class.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from neurochaos.data.catch_all import catch_all_code, is_presumed
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import UNLABELLED, Labels
from neurochaos.model.closeness import Closeness, learn_coverage, learn_proximity
from neurochaos.model.familiarity import Familiarity
from neurochaos.model.gate import (
    Gate,
    gate_for_labels,
    gate_for_pool,
    shares_by_offset,
    unseen_share,
)
from neurochaos.model.held_out import HeldOut
from neurochaos.model.shares import ShareEstimate, Shares
from neurochaos.model.trust import UnlabelledScores, estimate_readout_shares
from neurochaos.readout.softmax import softmax
from neurochaos.readout.unlabelled import pool_reach

if TYPE_CHECKING:
    from neurochaos.model.learning import Learner

# The prior probability that the catch-all has nothing beyond what its examples show: if it has
# some, if it has none, and if only the name `none` marks it, as in "none, mild, severe".
_PLAIN, _PLAIN_IF_EMPTY, _PLAIN_IF_PRESUMED = 0.1, 0.35, 0.9
_EMPTY_LOG_ODDS = -9.0  # in place of the readout's, for a catch-all with no example
_REMOTE = 0.9  # the probability that a row far from every known row belongs to it
# How far off the logarithm of its share usually is: beyond what the gate knows of, and unseen.
_SPREAD, _SPREAD_UNSEEN = 0.4, 2.5
_LEAST_SHARE = 0.002
_OFFSETS = np.linspace(-12, 12, 49)


@dataclass(frozen=True, eq=False)
class CatchAll:
    """Turns the readout's scores into scores for all the classes, whose temperature is 1.

    `temperature` and `readout_shares` make the readout's scores into logits. A row that is
    far from all known rows belongs to the catch-all with at least the probability `remote`.
    `log_shares` are those that the gate assumes, and are taken out of the scores.
    """

    code: int
    has_examples: bool
    temperature: float
    readout_shares: Shares
    closeness: Closeness
    gate: Gate
    familiarity: Familiarity
    remote: float
    log_shares: np.ndarray

    def scores(self, readout_scores: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """The scores (rows, classes) of rows with these inputs, for equally likely classes."""
        return self.combine(readout_scores, self.closeness(inputs), self.remoteness(inputs))

    def remoteness(self, inputs: np.ndarray) -> np.ndarray:
        """1 for a row that is far beyond the familiar ones, and 0 for a familiar one.

        Some ordinary rows are a little beyond. They get a half, so a sure answer stands.
        """
        remoteness = 0.5 * self.familiarity.unfamiliar(inputs)
        if len(beyond := np.flatnonzero(remoteness)):
            remoteness[beyond[self._widened.unfamiliar(inputs[beyond])]] = 1
        return remoteness

    @cached_property
    def _widened(self) -> Familiarity:
        return self.familiarity.widened()

    def combine(
        self, readout_scores: np.ndarray, closeness: np.ndarray, remoteness: np.ndarray | float
    ) -> np.ndarray:
        """`scores`, from what was measured of the rows."""
        named, features = self.split(readout_scores, closeness)
        other, rest = self.gate(features)
        moved = self.remote * remoteness * rest
        named += np.log(rest - moved)[:, None]
        return np.insert(named, self.code, np.log(other + moved), axis=1) - self.log_shares

    def split(
        self, readout_scores: np.ndarray, closeness: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log probabilities among the named classes alone, and the features for the gate."""
        logits = self.readout_shares.adjust(self.temperature * readout_scores.astype(float))
        named = np.delete(logits, self.code, axis=1) if self.has_examples else logits
        total = np.logaddexp.reduce(named, axis=1)
        ones = np.ones(len(logits))
        odds = logits[:, self.code] - total if self.has_examples else _EMPTY_LOG_ODDS * ones
        return named - total[:, None], np.column_stack([closeness, odds, ones])

    def relearn(self, learner: "Learner", rows: np.ndarray, targets: np.ndarray) -> "CatchAll":
        """The same gate, for other labelled `rows` with the same classes as before."""
        named = np.delete(targets, self.code, axis=1) if self.has_examples else targets
        closeness = self.closeness.relearn(learner.pool, learner.inputs, rows, named)
        return replace(self, closeness=closeness)


def readout_labels(labels: Labels, other: int | None) -> Labels:
    """The labels that the readout learns, which leave out a catch-all with no example."""
    if other is None or labels.counts[other]:
        return labels
    codes = np.where(labels.given, labels.codes - (labels.codes > other), UNLABELLED)
    return Labels(np.delete(labels.classes, other), codes)


@dataclass(frozen=True, eq=False)
class Labelled:
    """The distinct labelled `rows` of the pool, as the readout learned and was tested on them.

    `tested` marks the rows that are in one of the `folds`, and so in `held_out`.
    """

    rows: np.ndarray
    targets: np.ndarray
    units: np.ndarray
    folds: list[np.ndarray]
    tested: np.ndarray
    held_out: HeldOut


def learn_catch_all(
    learner: "Learner",
    examples: Dataset,
    labelled: Labelled,
    unlabelled: UnlabelledScores,
    familiarity: Familiarity,
) -> tuple[CatchAll, HeldOut, UnlabelledScores, ShareEstimate]:
    """The catch-all, and under it the held-out scores, the unlabelled scores and the shares."""
    classes, held_out = examples.labels.classes, labelled.held_out
    code = catch_all_code(classes, learner.options.other)
    assert code is not None
    has_examples = labelled.targets.shape[1] == len(classes)
    plain = _PLAIN if has_examples else _PLAIN_IF_EMPTY
    presumed = is_presumed(classes, learner.options.other)
    plain = _PLAIN_IF_PRESUMED if presumed else plain

    def with_all_classes(array: np.ndarray) -> np.ndarray:
        return array if has_examples else np.insert(array, code, 0, axis=-1)

    named = np.delete(with_all_classes(labelled.targets), code, axis=1)
    n_rows = len(labelled.rows)
    has_pool = pool_reach(len(learner.pool) - n_rows, n_rows, len(classes)) > 0
    closeness: Closeness
    if has_pool:
        closeness, of_labelled = learn_coverage(learner.pool, labelled.rows, named, labelled.folds)
    else:
        inputs = learner.inputs[labelled.rows]
        closeness, of_labelled = learn_proximity(inputs, named, labelled.units)

    temperature = held_out.temperature()
    estimate = estimate_readout_shares(held_out, temperature, unlabelled)
    log_shares = with_all_classes(estimate.shares.logs)
    gate = gate_for_labels(named.shape[1], has_examples, plain)
    catch_all = CatchAll(
        *(code, has_examples, temperature, estimate.shares, closeness),
        *(gate, familiarity, _REMOTE, log_shares),
    )

    inputs, targets = learner.inputs[unlabelled.rows], with_all_classes(held_out.targets)
    of_held_out, of_sample = of_labelled[labelled.tested], closeness(inputs)
    held_named, held_features = catch_all.split(held_out.scores, of_held_out)
    sample_named, features = catch_all.split(unlabelled.scores, of_sample)
    other_last = np.column_stack([np.delete(targets, code, axis=1), targets[:, code]])
    if has_pool:
        gate = gate_for_pool(features, plain)
        gate = gate.given(held_features, other_last, features, np.exp(sample_named))
    elif targets[:, code].any():
        gate = gate.given(held_features, other_last, held_features, np.exp(held_named))
    by_rule = (
        gate.shares(features)
        if has_pool
        else np.full(len(gate.rules), unseen_share(named.shape[1], has_examples))
    )
    by_rule[0] = softmax(log_shares)[code] if has_examples else 0
    log_shares = _with_share(log_shares, code, gate.weights @ by_rule)
    # A row beyond the worst known case is no case of "none", unless that class holds all sorts.
    remote = _REMOTE * float(1 - gate.weights[0]) ** 2 if presumed else _REMOTE
    catch_all = replace(catch_all, gate=gate, remote=remote, log_shares=log_shares)

    scores = catch_all.combine(unlabelled.scores, of_sample, catch_all.remoteness(inputs))
    held_out = HeldOut(catch_all.combine(held_out.scores, of_held_out, 0.0), targets, 1.0)
    errors = with_all_classes(estimate.draws - estimate.shares.logs)
    if has_pool:
        errors[:, code] += _share_errors(gate, features, len(errors))
    else:
        errors[:, code] += _unseen_share_errors(plain, has_examples, len(errors))
    estimate = ShareEstimate.around(log_shares, errors, scores)
    return catch_all, held_out, replace(unlabelled, scores=scores), estimate


def _with_share(log_shares: np.ndarray, code: int, share: float) -> np.ndarray:
    """The readout's `log_shares`, with this share for the catch-all."""
    shares, share = softmax(log_shares), np.clip(share, _LEAST_SHARE, 1 - _LEAST_SHARE)
    shares *= (1 - share) / np.delete(shares, code).sum()
    shares[code] = share
    return np.log(shares) - np.log(shares).mean()


def _share_errors(gate: Gate, features: np.ndarray, n_draws: int) -> np.ndarray:
    """Draws of what must be added to the catch-all's log odds to give it its true share."""
    rng, (other, rest) = np.random.default_rng(2), gate(features)
    shares = rng.choice(gate.shares(features), n_draws, p=gate.weights)
    offsets = np.interp(shares, shares_by_offset(np.log(other / rest), _OFFSETS), _OFFSETS)
    return offsets + rng.normal(0, _SPREAD * np.sqrt(1 - gate.weights[0]), n_draws)


def _unseen_share_errors(plain: float, has_examples: bool, n_draws: int) -> np.ndarray:
    """The same with no unlabelled rows, when only the prior speaks of the share."""
    rng = np.random.default_rng(2)
    if_plain = 0.0 if has_examples else _EMPTY_LOG_ODDS
    return np.where(rng.random(n_draws) < plain, if_plain, rng.normal(0, _SPREAD_UNSEEN, n_draws))
