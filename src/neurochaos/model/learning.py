"""Learn the default model, and from held-out rows how far to trust it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos._utils.threads import one_blas_thread
from neurochaos.data.dataset import NO_GROUP, Dataset
from neurochaos.data.labels import Labels, class_names
from neurochaos.data.options import Options
from neurochaos.encoders.encoding import learn_encoding
from neurochaos.model.answers import Answers
from neurochaos.model.familiarity import learn_familiarity
from neurochaos.model.held_out import HeldOut
from neurochaos.model.model import Model
from neurochaos.model.reasons import Explainer, Reason
from neurochaos.model.replicates import link_near_copies
from neurochaos.model.taught import agreed_codes, favour_taught
from neurochaos.model.trust import UnlabelledScores, learn_trust
from neurochaos.neurons.population import default_population
from neurochaos.readout.folds import held_out_rows, independent_units
from neurochaos.readout.learn import learn_readout
from neurochaos.readout.pool import Pool
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.readout.scoring import Readout

_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLASS = 500, 10
_MANY_ROWS, _MANY_VALUES = 1000, 1_000_000


class Learner:
    """Some rows, encoded once, from which to learn a model for any labels that they are given.

    Repeats of a row count once. `numbers` gives each row's position among the distinct ones,
    and `firsts` the first row of each of those.
    """

    def __init__(self, rows: Dataset, options: Options) -> None:
        self.options = options
        self.numbers = rows.number_rows()
        self.firsts = np.unique(self.numbers, return_index=True)[1]
        distinct = rows if len(self.firsts) == len(rows) else rows.select(self.firsts)
        self._unreadable = distinct.unreadable
        n_values = sum(array.size for array in distinct.arrays)
        self._is_small = len(distinct) < _MANY_ROWS and n_values < _MANY_VALUES
        population = default_population() if options.chaos else None
        with self._threads():
            self.encoding = learn_encoding(distinct, population)
            self.inputs = self.encoding.inputs(distinct.values)
        self.pool = Pool(np.tanh(self.inputs), self.encoding.views, population)

    def learn(self, examples: Dataset) -> Model:
        """The model of `examples`: this learner's rows, with labels and perhaps groups."""
        labels = examples.labels
        if not len(labels.classes):
            raise ValueError("No row has a label. neurochaos.suggest(X) picks some to start with.")
        labelled, places, targets = self._targets(labels)
        units = independent_units(self.numbers, examples.groups - NO_GROUP)
        codes = targets.argmax(axis=1)
        prototypes = self.encoding.prototypes(class_names(labels.classes), self.options)
        with self._threads():
            labelled_units = link_near_copies(self.pool.stimuli, labelled, codes, units[labelled])
            folds = held_out_rows(targets, labelled_units)
            readout, scores = learn_readout(self.pool, labelled, targets, folds, prototypes)
            familiarity = learn_familiarity(self.inputs, labelled, units)
            tested = np.any(folds, axis=0) if folds else np.zeros(len(labelled), dtype=bool)
            shots = (labelled_units.max() + 1) / len(labels.classes)
            weighted = targets / np.bincount(labelled_units)[labelled_units, None]
            held_out = HeldOut(scores[tested], weighted[tested], readout.prior_temperature(shots))
            unlabelled = self._unlabelled_scores(readout, labels)
            trust = learn_trust(examples, self.options, places, tested, held_out, unlabelled, shots)
        return Model(examples, self.options, self.encoding, readout, familiarity, trust)

    def refit(self, model: Model, examples: Dataset) -> Model:
        """A quick stand-in for `learn`, for a model's classes with a few labels changed.

        No row is held out, which is most of the work, so it keeps `model`'s trust and stack.
        """
        labels = examples.labels
        labelled, _, targets = self._targets(labels)
        prototypes = self.encoding.prototypes(class_names(labels.classes), self.options)
        with self._threads():
            readout, _ = learn_readout(self.pool, labelled, targets, [], prototypes)
        readout = replace(readout, stack=model.readout.stack)
        return replace(model, examples=examples, readout=readout)

    def answer(self, model: Model) -> Answers:
        """The answers of one of this learner's models for its rows, with no encoding repeated."""
        taught = self._taught(model)[self.firsts]
        return model.assess(self.inputs, taught, self._unreadable).select(self.numbers)

    def best_codes(self, model: Model) -> np.ndarray:
        """`model.best_codes` of its own examples, with no encoding repeated."""
        codes, unlabelled = model.examples.labels.codes.copy(), ~model.examples.labels.given
        if unlabelled.any():
            found = model.readout_probabilities(self.inputs[self.numbers[unlabelled]])
            codes[unlabelled] = favour_taught(found, self._taught(model)[unlabelled]).argmax(1)
        return codes

    def explain(self, model: Model, rows: Sequence[int] | np.ndarray) -> list[Reason]:
        """The reasons of one of this learner's models for some of its rows."""
        explainer = Explainer(model, self.inputs[self.numbers[model.examples.labels.given]])
        return explainer.explain(self.inputs[self.numbers[rows]], self._taught(model)[rows])

    def _taught(self, model: Model) -> np.ndarray:
        return agreed_codes(self.numbers, model.examples.labels.codes)

    def _targets(self, labels: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct labelled rows, each label's place among them, and their targets.

        A row's target is the share of its repeats that has each label.
        """
        labelled, places = np.unique(self.numbers[labels.given], return_inverse=True)
        targets = np.zeros((len(labelled), len(labels.classes)))
        np.add.at(targets, (places, labels.codes[labels.given]), 1 / np.bincount(places)[places])
        return labelled, places, targets

    def _unlabelled_scores(self, readout: Readout, labels: Labels) -> UnlabelledScores:
        """The scores of a sample of the rows with no label, in which repeats count."""
        rows, n_classes = self.numbers[~labels.given], len(labels.classes)
        rows = rows[spaced(len(rows), max(_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLASS * n_classes))]
        scores, label_scores = np.empty((2, len(rows), n_classes))
        for block in row_blocks(len(rows), readout.width, SCORING_VALUES):
            stimuli = self.pool.stimuli[rows[block]]
            scores[block] = readout.scores(stimuli)
            label_scores[block] = readout.label_scores(stimuli, readout.points(stimuli))
        return UnlabelledScores(scores, label_scores, readout.pool_share)

    def _threads(self) -> AbstractContextManager[None]:
        return one_blas_thread() if self._is_small else nullcontext()


def learn(examples: Dataset, options: Options) -> Model:
    """The model of these examples."""
    return Learner(examples, options).learn(examples)
