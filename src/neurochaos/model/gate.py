"""The probability that a row belongs to the catch-all, by positive-unlabelled learning.

A rule is a logistic regression on three features of a row: its closeness to the named examples,
the readout's log odds for the catch-all, and 1. People choose how many rows of each class they
label, so the labels cannot be counted. But if the named classes are a small part of the rows,
their held-out examples are closer than most rows are. The likelihood of a case-control study with
contaminated controls (Lancaster and Imbens 1996) measures that, and weighs a grid of rules.
"""

from dataclasses import dataclass

import numpy as np

from neurochaos.readout.logistic import SURE_LOG_ODDS, sigmoid
from neurochaos.readout.softmax import softmax

# The grid: how steeply the odds fall with closeness, how far the readout counts, and the share.
_SLOPES, _READOUT_WEIGHTS = (1.0, 2.0, 4.0, 8.0), (0.5, 1.0)
_SHARE_LOGITS = np.linspace(-4, 4, 25)
_INTERCEPTS = np.linspace(-50, 50, 67)
# Two held-out rows of a class are close to each other or are not, which is one fact and not two.
_TEMPERING = 0.7
# That likelihood does not mind a rule that turns away most of a class, if it does so evenly. So a
# named example that a rule turns away counts a little more against it.
_NAMED_WEIGHT = 1.15
_KEPT_RULES = 48


@dataclass(frozen=True, eq=False)
class Gate:
    """`rules` (rules, 3) with their `weights`, which sum to 1.

    The first is the plain rule, which ignores closeness and leaves the readout's odds as they are.
    """

    rules: np.ndarray
    weights: np.ndarray

    def __call__(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the probability of the catch-all, and that of the named classes."""
        odds = np.exp(
            np.clip(self.rules @ features.T, -SURE_LOG_ODDS, SURE_LOG_ODDS), dtype=np.float32
        )
        named = 1 / (1 + odds)
        return self.weights @ (odds * named), self.weights @ named

    def shares(self, features: np.ndarray) -> np.ndarray:
        """The share of these rows that each rule gives to the catch-all."""
        return sigmoid(self.rules @ features.T).mean(axis=1)

    def given(
        self, held_out: np.ndarray, targets: np.ndarray, features: np.ndarray, named: np.ndarray
    ) -> "Gate":
        """The posterior, from the features and the `targets` of some `held_out` rows.

        The targets have the catch-all last. `features` are those of a sample of all the rows, and
        `named` (rows, named classes) their probabilities if they are of a named class.
        """
        logits, of_sample = self.rules @ held_out.T, sigmoid(self.rules @ features.T)
        # By Bayes' rule, a class draws a row in proportion to its probability over its share.
        shares = np.column_stack([(1 - of_sample) @ named / len(named), of_sample.mean(axis=1)])
        fits = -_NAMED_WEIGHT * np.logaddexp(0, logits) @ targets[:, :-1].sum(axis=1)
        fits -= np.logaddexp(0, -logits) @ targets[:, -1]
        fits -= np.log(shares + 1e-30) @ targets.sum(axis=0)
        weights = softmax(np.log(self.weights) + _TEMPERING * fits)
        # Systematic resampling, in the order of the shares, leaves few rules to answer with.
        order = 1 + np.argsort(shares[1:, -1], kind="stable")
        totals = np.cumsum(weights[order])
        marks = totals[-1] * (np.arange(_KEPT_RULES) + 0.5) / _KEPT_RULES
        kept, counts = np.unique(order[totals.searchsorted(marks)], return_counts=True)
        weights = np.append(weights[0], totals[-1] * counts / _KEPT_RULES)
        return Gate(self.rules[np.append(0, kept)], weights)


def gate_for_pool(features: np.ndarray, plain: float) -> Gate:
    """The prior for rows with these features, with the weight `plain` on the plain rule.

    The other rules give the catch-all a share that has a Beta(3, 2) distribution.
    """
    rules, shares = [[0.0, 1.0, 0.0]], sigmoid(_SHARE_LOGITS)
    # With no example of the catch-all, the readout gives every row the same odds.
    for readout_weight in _READOUT_WEIGHTS if np.ptp(features[:, 1]) else [0.0]:
        for slope in _SLOPES:
            logits = features[:, :2] @ [-slope, readout_weight]
            intercepts = np.interp(shares, shares_by_offset(logits, _INTERCEPTS), _INTERCEPTS)
            rules += [[-slope, readout_weight, intercept] for intercept in intercepts]
    weights = np.resize(shares**3 * (1 - shares) ** 2, len(rules) - 1)
    return Gate(np.array(rules), np.append(plain, (1 - plain) * weights / weights.sum()))


def unseen_share(n_named: int, has_examples: bool) -> float:
    """The catch-all's share if no unlabelled row tells: half, or less while nobody has met it."""
    return 0.5 if has_examples else 1 / (1 + n_named**0.5)


def gate_for_labels(n_named: int, has_examples: bool, plain: float) -> Gate:
    """The prior with no unlabelled rows. Closeness must be a log-likelihood ratio."""
    readout_weight = min(_READOUT_WEIGHTS) if has_examples else 0.0
    share = unseen_share(n_named, has_examples)
    # The readout's odds are for classes that are equally likely, which the intercept undoes.
    rule = [-1.0, readout_weight, np.log(share / (1 - share)) + readout_weight * np.log(n_named)]
    return Gate(np.array([[0.0, 1.0, 0.0], rule]), np.array([plain, 1 - plain]))


def shares_by_offset(logits: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The rows' mean probability, when each offset is added to their log odds."""
    return sigmoid(logits + offsets[:, None]).mean(axis=1)
