"""The catch-all: a class of many clusters, most of which have no label.

The readout learns the classes that have examples, as it always does. A gate then moves probability
to the catch-all from the rows that are not close to any named class.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from neurochaos.data.catch_all import catch_all_code, is_presumed
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import UNLABELLED, Labels
from neurochaos.model.closeness import Closeness, Coverage, learn_coverage, learn_proximity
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
# With one label a class, no row can be held out to correct that prior, so it must not lean far.
_PLAIN_IF_UNTESTED = 0.5
_EMPTY_LOG_ODDS = -9.0  # in place of the readout's, for a catch-all with no example
_REMOTE = 0.9  # the probability that a row far from every known row belongs to it
# How far off the log odds of its share usually are, beyond the gate's own doubt: if it has
# no example, and if there are no unlabelled rows.
_SPREAD_IF_EMPTY, _SPREAD_UNSEEN = 0.6, 2.5
_LEAST_SHARE = 0.002
_OFFSETS = np.linspace(-12, 12, 49)


class Parts(NamedTuple):
    """Some rows' log probabilities among the named classes alone, and the gate's features."""

    named: np.ndarray
    features: np.ndarray


@dataclass(frozen=True, eq=False)
class ReadoutSplit:
    """Parts a readout's scores. `column` is the catch-all's among them, if it has examples."""

    column: int | None
    temperature: float
    shares: Shares

    def __call__(self, scores: np.ndarray, closeness: np.ndarray) -> Parts:
        logits = self.shares.adjust(self.temperature * scores.astype(float))
        named, ones = self.named(logits), np.ones(len(logits))
        total = np.logaddexp.reduce(named, axis=1)
        odds = _EMPTY_LOG_ODDS * ones if self.column is None else logits[:, self.column] - total
        return Parts(named - total[:, None], np.column_stack([closeness, odds, ones]))

    def named(self, by_class: np.ndarray) -> np.ndarray:
        """The named classes' columns of an array (rows, the readout's classes)."""
        return by_class if self.column is None else np.delete(by_class, self.column, axis=1)


@dataclass(frozen=True, eq=False)
class CatchAll:
    """Turns the readout's scores into scores for all the classes, whose temperature is 1.

    A row that is unfamiliar to `known` belongs to the catch-all with at least the probability
    `remote`. `log_shares` are those that the gate assumes, and are taken out of the scores.
    """

    code: int
    split: ReadoutSplit
    closeness: Closeness
    gate: Gate
    known: Familiarity
    remote: float
    log_shares: np.ndarray

    @property
    def has_examples(self) -> bool:
        return self.split.column is not None

    def scores(self, readout_scores: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """The scores (rows, classes) of rows with these inputs, for equally likely classes."""
        parts = self.split(readout_scores, self.closeness(inputs))
        return self.combine(parts, self.known.unfamiliar(inputs))

    def combine(self, parts: Parts, is_remote: np.ndarray | bool) -> np.ndarray:
        """`scores`, from what was measured of the rows."""
        other, rest = self.gate(parts.features)
        moved = self.remote * is_remote * rest
        named = parts.named + np.log(rest - moved)[:, None]
        return np.insert(named, self.code, np.log(other + moved), axis=1) - self.log_shares

    def relearn(self, learner: "Learner", rows: np.ndarray, targets: np.ndarray) -> "CatchAll":
        """The same gate, for other labelled `rows` with the same classes as before."""
        named = self.split.named(targets)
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
    presumed = is_presumed(classes, learner.options.other)
    plain = _PLAIN_IF_PRESUMED if presumed else _PLAIN if has_examples else _PLAIN_IF_EMPTY
    if not labelled.tested.any():
        plain = max(plain, _PLAIN_IF_UNTESTED)

    def for_all_classes(array: np.ndarray) -> np.ndarray:
        return array if has_examples else np.insert(array, code, 0, axis=-1)

    named = np.delete(for_all_classes(labelled.targets), code, axis=1)
    closeness, of_held_out = _learn_closeness(learner, labelled, named)
    temperature = held_out.temperature()
    estimate = estimate_readout_shares(held_out, temperature, unlabelled)
    split = ReadoutSplit(code if has_examples else None, temperature, estimate.shares)

    inputs, targets = learner.inputs[unlabelled.rows], for_all_classes(held_out.targets)
    held, sample = split(held_out.scores, of_held_out), split(unlabelled.scores, closeness(inputs))
    other_last = np.column_stack([np.delete(targets, code, axis=1), targets[:, code]])
    errors = for_all_classes(estimate.draws - estimate.shares.logs)
    if isinstance(closeness, Coverage):
        gate = gate_for_pool(sample.features, plain)
        gate = gate.given(held.features, other_last, sample.features, np.exp(sample.named))
        by_rule = gate.shares(sample.features)
        errors[:, code] += _share_errors(gate, sample.features, has_examples, len(errors))
    else:
        gate = gate_for_labels(named.shape[1], has_examples, plain)
        if targets[:, code].any():
            gate = gate.given(held.features, other_last, held.features, np.exp(held.named))
        by_rule = np.full(len(gate.rules), unseen_share(named.shape[1], has_examples))
        errors[:, code] += _unseen_share_errors(plain, has_examples, len(errors))
    log_shares = for_all_classes(estimate.shares.logs)
    by_rule[0] = softmax(log_shares)[code] if has_examples else 0
    log_shares = _with_share(log_shares, code, gate.weights @ by_rule)

    # A row beyond the severest example is no case of "none", unless that class holds all sorts.
    remote = _REMOTE * float(gate.weights[1:].sum()) ** 2 if presumed else _REMOTE
    catch_all = CatchAll(code, split, closeness, gate, familiarity.widened(), remote, log_shares)
    scores = catch_all.combine(sample, catch_all.known.unfamiliar(inputs))
    return (
        catch_all,
        HeldOut(catch_all.combine(held, is_remote=False), targets, prior=1.0),
        replace(unlabelled, scores=scores),
        ShareEstimate.around(log_shares, errors, scores),
    )


def _learn_closeness(
    learner: "Learner", labelled: Labelled, named: np.ndarray
) -> tuple[Closeness, np.ndarray]:
    """The measure that the rows allow, and its values for the held-out rows."""
    n_labelled, n_named = named.shape
    closeness: Closeness
    if pool_reach(len(learner.pool) - n_labelled, n_labelled, n_named + 1):
        closeness, values = learn_coverage(learner.pool, labelled.rows, named, labelled.folds)
    else:
        closeness, values = learn_proximity(learner.inputs[labelled.rows], named, labelled.units)
    return closeness, values[labelled.tested]


def _with_share(log_shares: np.ndarray, code: int, share: float) -> np.ndarray:
    """The readout's `log_shares`, with this share for the catch-all."""
    shares, share = softmax(log_shares), np.clip(share, _LEAST_SHARE, 1 - _LEAST_SHARE)
    shares *= (1 - share) / np.delete(shares, code).sum()
    shares[code] = share
    return np.log(shares) - np.log(shares).mean()


def _share_errors(gate: Gate, features: np.ndarray, has_examples: bool, n_draws: int) -> np.ndarray:
    """Draws of what must be added to the catch-all's log odds to give it its true share."""
    rng, (other, rest) = np.random.default_rng(2), gate(features)
    by_rule = gate.shares(features)
    by_rule[0] *= has_examples  # with no example, the plain rule says that it has no row
    shares = rng.choice(by_rule, n_draws, p=gate.weights)
    spread = 0.0 if has_examples else _SPREAD_IF_EMPTY
    factors = np.exp(rng.normal(0, spread * np.sqrt(gate.weights[1:].sum()), n_draws))
    shares = factors * shares / (factors * shares + 1 - shares)
    return np.interp(shares, shares_by_offset(np.log(other / rest), _OFFSETS), _OFFSETS)


def _unseen_share_errors(plain: float, has_examples: bool, n_draws: int) -> np.ndarray:
    """The same with no unlabelled rows, when only the prior speaks of the share."""
    rng = np.random.default_rng(2)
    if_plain = 0.0 if has_examples else _EMPTY_LOG_ODDS
    return np.where(rng.random(n_draws) < plain, if_plain, rng.normal(0, _SPREAD_UNSEEN, n_draws))
