"""Learn the default model, then again without each fold, to see how far to trust it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

from neurochaos._utils.blocks import spaced
from neurochaos.estimators.examples import Examples, Rows, distinct_rows
from neurochaos.estimators.model import Model, signals
from neurochaos.model.familiarity import learn_familiarity
from neurochaos.model.trust import HeldOut, label_doubt
from neurochaos.neurons.population import Population
from neurochaos.readout.folds import held_out_rows, independent_units
from neurochaos.readout.learner import Pool, Student, Teacher, joint_scores, pool_share, teach
from neurochaos.readout.settings import IMAGES, TABLES
from neurochaos.stimuli.images import Images
from neurochaos.stimuli.retina import learn_retina
from neurochaos.stimuli.standard import learn_scale

_CONFIDENCE_ROWS = 500


@dataclass(frozen=True, eq=False)
class Lesson:
    """A model, and what learning it showed. ``doubt`` has a value for each example."""

    model: Model
    class_count: np.ndarray
    interval: tuple[float, float] | None
    doubt: np.ndarray


def learn_senses(rows: Rows) -> Any:
    """The ``Retina`` or ``TableScale`` by which distinct ``rows`` become drives."""
    senses = learn_retina(rows) if isinstance(rows, Images) else learn_scale(rows)
    if len(rows) == 1 or not len(senses.centre):
        raise ValueError(
            f"No column varies among the {len(rows)} sample(s) that are not repeats, so there is "
            "nothing to learn from."
        )
    return senses


def learn(examples: Examples, population: Population | None) -> Lesson:
    """Learn from the distinct rows, of which the first ``n`` have labels."""
    labelled = examples.codes >= 0
    firsts, numbers = distinct_rows(examples.rows, labelled)
    rows, units = examples.rows[firsts], independent_units(numbers, examples.groups)
    numbers, codes = numbers[labelled], examples.codes[labelled]
    targets = _class_shares(numbers, codes)
    n, n_classes = targets.shape

    settings = IMAGES if isinstance(rows, Images) else TABLES
    share = pool_share(len(rows) - n, n, n_classes, settings)
    # Without a graph, fields are best made tolerant of the labelled images' own moves.
    senses = learn_senses(rows[:n] if isinstance(rows, Images) and not share and n > 1 else rows)
    levels = senses.levels(rows)
    familiarity = learn_familiarity(levels, n, units)
    drives = np.tanh(levels, out=levels)
    known = signals(population, drives[:n])
    pool = Pool(drives, partial(signals, population), n_classes, settings) if share else None

    def learn_from(subsets: list[np.ndarray]) -> Iterator[tuple[Teacher, Student | None]]:
        teachers = (teach(known[s], targets[s], drives.shape[1], settings) for s in subsets)
        if pool is None:  # then only one teacher need be in memory at a time
            return ((teacher, None) for teacher in teachers)
        every = list(teachers)
        return zip(every, pool.students(every, subsets, targets, share), strict=True)

    units = np.unique(units[:n], return_inverse=True)[1]
    folds = held_out_rows(targets, units)
    learned = learn_from([*(np.flatnonzero(~fold) for fold in folds), np.arange(n)])
    scores, tested = np.zeros(targets.shape), np.zeros(n, dtype=bool)
    for fold in folds:
        scores[fold] = joint_scores(*next(learned), known[fold])
        tested |= fold
    held = HeldOut(scores[tested], (targets / np.bincount(units)[units, None])[tested])
    shots = (units.max() + 1) / n_classes
    prior = settings.prior_temperature(n_classes, shots, share)
    temperature = held.temperature(prior)
    model = Model(senses, population, *next(learned), temperature, familiarity)

    unlabelled = rows[n + spaced(len(rows) - n, _CONFIDENCE_ROWS)]
    tops = model.answer(unlabelled, lambda block: model.probabilities(block).max(axis=1).sum())
    confidence = sum(tops) / max(len(unlabelled), 1)
    agreement = softmax(temperature * scores, axis=1)[numbers, codes]
    doubt = np.full(len(labelled), np.nan)
    doubt[labelled] = np.where(tested[numbers], label_doubt(agreement, n_classes), np.nan)
    interval = held.accuracy_interval(prior, shots, confidence)
    return Lesson(model, (targets > 0).sum(axis=0), interval, doubt)


def _class_shares(numbers: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each distinct row, the share of its repeats that has each label."""
    shares = np.zeros((numbers.max() + 1, codes.max() + 1))
    np.add.at(shares, (numbers, codes), 1 / np.bincount(numbers)[numbers])
    return shares
