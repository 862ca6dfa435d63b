"""Learn a model of tags, and from held-out rows how far to trust it."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from neurochaos._utils.blocks import run_blocks, spaced
from neurochaos.data.cells import factorise
from neurochaos.data.dataset import NO_GROUP, Dataset
from neurochaos.data.labels import UNLABELLED, Labels
from neurochaos.data.tags import YES
from neurochaos.model.familiarity import learn_familiarity
from neurochaos.model.replicates import link_near_copies
from neurochaos.model.tag_calibration import TagEvidence, calibrate_tags, match_shares
from neurochaos.model.tag_model import TagModel
from neurochaos.model.tag_trust import TagTrust, best_thresholds, judge_marks
from neurochaos.readout.folds import independent_units
from neurochaos.readout.hints import zero_shot
from neurochaos.readout.logistic import sigmoid
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.readout.scoring import Readout
from neurochaos.readout.tags import learn_tag_readouts, self_train, tag_folds, tag_prototypes
from neurochaos.readout.unlabelled import pool_reach

if TYPE_CHECKING:
    from neurochaos.model.learning import Learner

_SAMPLE_ROWS, _FOLD_SAMPLE_ROWS, _FEWEST_UNLABELLED = 2000, 500, 20
_SHARPNESS = 2.0  # of the pseudo-labels' log odds
_REACH_POWER = 0.25  # a graph goes on helping tags for longer than it helps classes


def can_answer(learner: "Learner", tags: Labels) -> np.ndarray:
    """For each tag, whether it has an example, or descriptions are given and its words tell."""
    has_example = tags.counts > 0
    if learner.options.descriptions is None or has_example.all():
        return has_example
    return has_example | learner.descriptions.hints(tags.classes.tolist()).any(axis=1)


def learn_tags(learner: "Learner", examples: Dataset) -> TagModel:
    """The model of `examples`: the learner's rows, whose labels are tags."""
    pool, options, tags = learner.pool, learner.options, examples.labels
    if not (is_answered := can_answer(learner, tags)).any():
        raise ValueError("No row has a tag. neurochaos.suggest(X) picks some to start with.")
    labelled, places = np.unique(learner.numbers[tags.given], return_inverse=True)
    marks = _mean_marks(tags.codes[tags.given], places, len(labelled))
    prototypes = _prototypes(learner, tags.classes, labelled, marks)

    units = independent_units(learner.numbers, examples.groups - NO_GROUP)
    alike = factorise([row.tobytes() for row in marks > 0])[0]
    folds = tag_folds(marks, link_near_copies(pool.stimuli, labelled, alike, units[labelled]))
    others = learner.numbers[~tags.given]  # in which repeats count
    is_sample = len(others) >= _FEWEST_UNLABELLED
    others = others if is_sample else learner.numbers
    others = others[spaced(len(others), _SAMPLE_ROWS)]
    readouts = learn_tag_readouts(pool, labelled, marks, folds, prototypes)
    held_out, is_tested = np.zeros(marks.shape), np.zeros(marks.shape, dtype=bool)
    for fold, readout in zip(folds, readouts, strict=False):
        held_out[fold] = _scores(readout, pool.stimuli[labelled[fold]])
        sample = others[spaced(len(others), _FOLD_SAMPLE_ROWS)]
        held_out[fold] -= _scores(readout, pool.stimuli[sample]).mean(axis=0)
        is_tested[fold] = (marks[~fold] > 0).any(axis=0)
    readout = next(readouts)
    n_tags = len(tags.classes)
    reach = pool_reach(len(pool) - len(labelled), max(len(labelled), n_tags), n_tags)
    of_pool = _scores(readout, pool.stimuli) if reach else None
    scores = _scores(readout, pool.stimuli[others]) if of_pool is None else of_pool[others]
    audited = np.bincount(places, examples.audited[tags.given], len(labelled)) > 0
    seen = np.any(folds, axis=0) if folds else slice(None)
    evidence = TagEvidence(held_out[seen], marks[seen], is_tested[seen], audited[seen])
    calibration = calibrate_tags(evidence, scores, is_sample)
    held_out_probabilities = sigmoid(calibration.logits(held_out + scores.mean(axis=0)))

    if of_pool is not None:
        guesses = sigmoid(_SHARPNESS * calibration.logits(of_pool))
        guesses[labelled] = np.where(np.isnan(marks), guesses[labelled], marks)
        readout = self_train(readout, pool, of_pool, guesses, reach**_REACH_POWER)
        scores = _scores(readout, pool.stimuli[others])
        intercepts = match_shares(calibration.slopes * scores, calibration.shares)
        calibration = replace(calibration, intercepts=intercepts)
    thresholds = best_thresholds(sigmoid(calibration.logits(scores)))
    thresholds[~is_answered] = np.inf

    by_example = np.full(tags.codes.shape, np.nan)
    by_example[tags.given] = np.where(is_tested, held_out_probabilities, np.nan)[places]
    judged = judge_marks(by_example, tags.codes, thresholds)
    trust = TagTrust(calibration, thresholds, *judged, (marks > 0).sum(axis=0))
    anchors = labelled if len(labelled) else np.unique(others[scores.argmax(axis=0)])
    familiarity = learn_familiarity(learner.inputs, anchors, units)
    return TagModel(examples, options, learner.encoding, readout, familiarity, trust)


def _mean_marks(codes: np.ndarray, places: np.ndarray, n_rows: int) -> np.ndarray:
    """For each distinct row and tag, the share of its repeats that say yes, or NaN if none says."""
    n_yes, n_known = np.zeros((2, n_rows, codes.shape[1]))
    np.add.at(n_yes, places, codes == YES)
    np.add.at(n_known, places, codes != UNLABELLED)
    return n_yes / np.where(n_known, n_known, np.nan)


def _prototypes(
    learner: "Learner", tags: np.ndarray, labelled: np.ndarray, marks: np.ndarray
) -> np.ndarray | None:
    pool, options = learner.pool, learner.options
    if not (hints := learner.descriptions.hints(tags.tolist())).any():
        return None
    guesses = zero_shot(pool, hints, [view.tag_hint for view in pool.views])
    return tag_prototypes(guesses, pool.stimuli[labelled], marks, options.descriptions is not None)


def _scores(readout: Readout, stimuli: np.ndarray) -> np.ndarray:
    def score(rows: slice) -> np.ndarray:
        return readout.scores(stimuli[rows])

    return np.concatenate(run_blocks(score, len(stimuli), readout.width, SCORING_VALUES))
