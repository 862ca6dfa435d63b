"""Learn the default model, and from held-out rows how far to trust it."""

import copy
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos._utils.threads import one_blas_thread
from neurochaos.data.catch_all import catch_all, catch_all_code
from neurochaos.data.dataset import NO_GROUP, Dataset
from neurochaos.data.labels import UNLABELLED, Labels, class_names
from neurochaos.data.options import Options
from neurochaos.data.tags import Tags
from neurochaos.encoders.encoding import learn_encoding
from neurochaos.model.answers import Answers
from neurochaos.model.catch_all import Labelled, learn_catch_all, readout_labels
from neurochaos.model.descriptions import Descriptions, Seeding
from neurochaos.model.familiarity import learn_familiarity
from neurochaos.model.held_out import HeldOut
from neurochaos.model.model import Model
from neurochaos.model.reasons import Explainer, Reason
from neurochaos.model.replicates import link_near_copies
from neurochaos.model.tag_learning import can_answer, learn_tags
from neurochaos.model.taught import agreed_codes
from neurochaos.model.trust import UnlabelledScores, learn_trust
from neurochaos.neurons.population import default_population
from neurochaos.readout.folds import held_out_rows, independent_units
from neurochaos.readout.learn import learn_readout
from neurochaos.readout.pool import Pool
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.readout.scoring import Readout

_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLASS = 500, 10
_MANY_ROWS, _MANY_VALUES = 1000, 1_000_000
_NO_LABEL = "No row has a label. neurochaos.suggest(X) picks some to start with."
_NO_TEXT = (
    "No row has a label, and descriptions tell only of text that uses their words or that a "
    "network reads. neurochaos.suggest(X) picks some rows to label."
)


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
        self.descriptions = Descriptions(self.encoding, self.pool, options)

    def with_options(self, options: Options) -> "Learner":
        """A learner of the same encoded rows, for another catch-all or other descriptions."""
        other = copy.copy(self)
        other.options = options
        other.descriptions = Descriptions(self.encoding, self.pool, options)
        return other

    def with_every_class(self, examples: Dataset) -> Dataset:
        """The examples, among all the classes that a model would have, with labels or without."""
        labels, described = examples.labels, list(self.options.descriptions or ())
        if isinstance(labels, Tags):
            return replace(examples, labels=labels.with_classes(described))
        if not labels.counts.all():
            labels = replace(labels.select(slice(None)), notes=labels.notes)
        other = catch_all(labels.with_classes(described).classes, self.options.other)
        more = [*self.descriptions.telling(labels), *[other] * (other is not None)]
        labels = labels.with_classes(more) if more else labels
        return examples if labels is examples.labels else replace(examples, labels=labels)

    def can_learn(self, examples: Dataset) -> bool:
        """Whether there are two classes to tell apart, or a tag to give."""
        labels = self.with_every_class(examples).labels
        if isinstance(labels, Tags):
            return bool(can_answer(self, labels).any())
        return len(labels.classes) > 1

    def learn(self, examples: Dataset) -> Model:
        """The model of `examples`: this learner's rows, with labels and perhaps groups."""
        examples = self.with_every_class(examples)
        if isinstance(examples.labels, Tags):
            with self._threads():
                return learn_tags(self, examples)
        seeding, other = self._seed(examples.labels)
        labels = seeding.labels
        if not len(labels.classes):
            raise ValueError(_NO_TEXT if self.options.descriptions else _NO_LABEL)
        labelled, places, targets = self._targets(labels)
        places = places[examples.labels.given[labels.given]]
        units = independent_units(self.numbers, examples.groups - NO_GROUP)
        codes = targets.argmax(axis=1)
        prototypes = self.encoding.prototypes(class_names(labels.classes), self.options)
        with self._threads():
            labelled_units = link_near_copies(self.pool.stimuli, labelled, codes, units[labelled])
            folds = held_out_rows(targets, labelled_units)
            readout, scores = learn_readout(self.pool, labelled, targets, folds, prototypes)
            readout = seeding.blend(readout, self.pool)
            scores = readout.with_described(self.pool.stimuli[labelled], scores)
            familiarity = learn_familiarity(self.inputs, labelled, units)
            tested = np.any(folds, axis=0) if folds else np.zeros(len(labelled), dtype=bool)
            shots = (labelled_units.max() + 1) / len(labels.classes)
            weighted = targets / np.bincount(labelled_units)[labelled_units, None]
            listed = np.isin(labelled[tested], self.numbers[examples.listed])
            prior = readout.prior_temperature(shots)
            held_out = HeldOut(scores[tested], weighted[tested], prior, listed)
            unlabelled = self._unlabelled_scores(readout, examples)
            gated = shares = None
            if other is not None and len(examples.labels.classes) > 1:
                known = Labelled(labelled, targets, labelled_units, folds, tested, held_out)
                gated, held_out, unlabelled, shares = learn_catch_all(
                    self, examples, known, unlabelled, familiarity
                )
            held_out, tested = seeding.checked(held_out, tested, labelled)
            trust = learn_trust(
                examples, self.options, places, tested, held_out, unlabelled, shots, shares
            )
        return Model(examples, self.options, self.encoding, readout, familiarity, trust, gated)

    def refit(self, model: Model, examples: Dataset) -> Model:
        """A quick stand-in for `learn`, for a model's classes with a few labels changed.

        No row is held out, which is most of the work, so it keeps `model`'s trust and stack.
        """
        if isinstance(examples.labels, Tags):  # whose thresholds need the held-out rows
            return self.learn(examples)
        examples = self.with_every_class(examples)
        seeding, gated = self._seed(examples.labels)[0], model.catch_all
        labels = seeding.labels
        if len(labels.classes) != len(model.readout.ridge.intercept):
            return self.learn(examples)  # the catch-all has gained its first example, or lost it
        labelled, _, targets = self._targets(labels)
        prototypes = self.encoding.prototypes(class_names(labels.classes), self.options)
        with self._threads():
            readout, _ = learn_readout(self.pool, labelled, targets, [], prototypes)
            readout = seeding.blend(replace(readout, stack=model.readout.stack), self.pool)
            gated = gated and gated.relearn(self, labelled, targets)
        return replace(model, examples=examples, readout=readout, catch_all=gated)

    def answer(self, model: Model) -> Answers:
        """The answers of one of this learner's models for its rows, with no encoding repeated."""
        taught = self._taught(model)[self.firsts]
        return model.assess(self.inputs, taught, self._unreadable).select(self.numbers)

    def best_codes(self, model: Model) -> np.ndarray:
        """`model.best_codes` of its own examples, with no encoding repeated."""
        codes = model.examples.labels.codes.copy()
        is_open = (codes == UNLABELLED).reshape(len(codes), -1).any(axis=1)
        if is_open.any():
            probabilities = model.readout_probabilities(self.inputs[self.numbers[is_open]])
            found = model.answer_with(probabilities, self._taught(model)[is_open]).codes
            codes[is_open] = np.where(codes[is_open] == UNLABELLED, found, codes[is_open])
        return codes

    def explain(self, model: Model, rows: Sequence[int] | np.ndarray) -> list[Reason]:
        """The reasons of one of this learner's models for some of its rows."""
        explainer = Explainer(model, self.inputs[self.numbers[model.examples.labels.given]])
        return explainer.explain(self.inputs[self.numbers[rows]], self._taught(model)[rows])

    def _seed(self, labels: Labels) -> tuple[Seeding, int | None]:
        """The labels for the readout, and the catch-all's code among all the classes."""
        other = catch_all_code(labels.classes, self.options.other)
        with self._threads():
            seeding = self.descriptions.seed(labels, self.numbers)
        return replace(seeding, labels=readout_labels(seeding.labels, other)), other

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

    def _unlabelled_scores(self, readout: Readout, examples: Dataset) -> UnlabelledScores:
        """The scores of a sample of the rows with no label, in which repeats count.

        A list takes the plainest rows of a class away from those. So the scores that tell of the
        shares are of a sample that has the listed rows too.
        """
        is_open, n_classes = ~examples.labels.given, len(readout.ridge.intercept)

        def sample(chosen: np.ndarray) -> np.ndarray:
            rows = self.numbers[chosen]
            return rows[spaced(len(rows), max(_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLASS * n_classes))]

        def scores(rows: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
            found = np.empty((len(rows), n_classes))
            for block in row_blocks(len(rows), readout.width, SCORING_VALUES):
                found[block] = score(self.pool.stimuli[rows[block]])
            return found

        def by_labels(stimuli: np.ndarray) -> np.ndarray:
            return readout.label_scores(stimuli, readout.points(stimuli))

        rows, label_scores = sample(is_open), scores(sample(is_open | examples.listed), by_labels)
        return UnlabelledScores(
            scores(rows, readout.scores), label_scores, readout.pool_share, rows
        )

    def _threads(self) -> AbstractContextManager[None]:
        return one_blas_thread() if self._is_small else nullcontext()


def learn(examples: Dataset, options: Options) -> Model:
    """The model of these examples."""
    return Learner(examples, options).learn(examples)
