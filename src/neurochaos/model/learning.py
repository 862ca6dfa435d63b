"""Learn the default model, and from held-out rows how far to trust it."""

import copy
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from neurochaos._utils.threads import one_blas_thread
from neurochaos.data.catch_all import catch_all, catch_all_code
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import class_names
from neurochaos.data.options import Options
from neurochaos.data.tags import Tags
from neurochaos.encoders.encoding import learn_encoding
from neurochaos.model.answers import Answers
from neurochaos.model.catch_all import learn_catch_all, readout_labels
from neurochaos.model.deferred import Deferred, Value
from neurochaos.model.descriptions import Descriptions
from neurochaos.model.familiarity import familiarity_learner
from neurochaos.model.lesson import Lesson
from neurochaos.model.model import Model
from neurochaos.model.reasons import Explainer, Reason
from neurochaos.model.tag_learning import can_answer, learn_tags
from neurochaos.model.taught import agreed_codes, filled_in
from neurochaos.neurons.population import default_population
from neurochaos.readout.pool import Pool

# Below these, BLAS keeps to one thread, as its idle threads spin on the cores that ours need.
_MANY_ROWS, _MANY_VALUES = 5000, 1_000_000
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
        is_small = len(distinct) < _MANY_ROWS and n_values < _MANY_VALUES
        self._threads: Callable[[], AbstractContextManager[None]] = (
            one_blas_thread if is_small else nullcontext
        )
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

    def learn(self, examples: Dataset, defer: bool = False) -> Model:
        """The model of `examples`: this learner's rows, with labels and perhaps groups.

        With `defer`, parts that decide no row's class may wait until they are read. The model's
        answers are the same.
        """
        examples = self.with_every_class(examples)
        if isinstance(examples.labels, Tags):
            with self._threads():
                return learn_tags(self, examples)
        lesson = self._lesson(examples)
        with self._threads():
            return self._learn_classes(examples, lesson, defer)

    def refit(self, model: Model, examples: Dataset) -> Model:
        """A quick stand-in for `learn`, for a model's classes with a few labels changed.

        No row is held out, which is most of the work, so it keeps `model`'s trust and stack.
        """
        if isinstance(examples.labels, Tags):  # whose thresholds need the held-out rows
            return self.learn(examples)
        examples = self.with_every_class(examples)
        lesson, gated = self._lesson(examples), model.catch_all
        if lesson.targets.shape[1] != len(model.readout.ridge.intercept):
            return self.learn(examples)  # the catch-all has gained its first example, or lost it
        with self._threads():
            readout = lesson.learn_untested(model.readout.stack)
            gated = gated and gated.relearn(self, lesson.labelled, lesson.targets)
        return replace(model, examples=examples, readout=readout, catch_all=gated)

    def answer(self, model: Model) -> Answers:
        """The answers of one of this learner's models for its rows, with no encoding repeated."""
        taught = self._taught(model)[self.firsts]
        return model.assess(self.inputs, taught, self._unreadable).select(self.numbers)

    def best_codes(self, model: Model) -> np.ndarray:
        """`model.best_codes` of its own examples, with no encoding repeated."""

        def answer(is_open: np.ndarray) -> np.ndarray:
            inputs = self.inputs[self.numbers[is_open]]
            return model.codes_with(inputs, self._taught(model)[is_open])

        return filled_in(model.examples.labels.codes, answer)

    def explain(self, model: Model, rows: Sequence[int] | np.ndarray) -> list[Reason]:
        """The reasons of one of this learner's models for some of its rows."""
        explainer = Explainer(model, self.inputs[self.numbers[model.examples.labels.given]])
        return explainer.explain(self.inputs[self.numbers[rows]], self._taught(model)[rows])

    def _learn_classes(self, examples: Dataset, lesson: Lesson, defer: bool) -> Model:
        classes = examples.labels.classes
        is_gated = len(classes) > 1 and catch_all_code(classes, self.options.other) is not None
        familiarity = self._deferred(
            familiarity_learner(self.inputs, lesson.labelled, lesson.units)
        )
        trust_waits, gated = defer and not is_gated and lesson.has_equal_shares, None
        if trust_waits and lesson.test_can_wait:
            readout = lesson.learn_untested()
            trust = self._deferred(partial(lesson.test_and_trust, readout))
        else:
            readout, test = lesson.learn_and_test()
            unlabelled, shares = lesson.unlabelled_scores(readout), None
            if is_gated:
                gated, held_out, unlabelled, shares = learn_catch_all(
                    self, examples, test, unlabelled, familiarity.result()
                )
                test = replace(test, held_out=held_out)
            trust = self._deferred(lesson.trust_learner(test, unlabelled, shares))
        if not defer:
            familiarity.result()
        if not trust_waits:
            trust.result()
        return Model(examples, self.options, self.encoding, readout, familiarity, trust, gated)  # type: ignore[arg-type]

    def _lesson(self, examples: Dataset) -> Lesson:
        with self._threads():
            seeding = self.descriptions.seed(examples.labels, self.numbers)
        other = catch_all_code(examples.labels.classes, self.options.other)
        labels = readout_labels(seeding.labels, other)
        if not len(labels.classes):
            raise ValueError(_NO_TEXT if self.options.descriptions else _NO_LABEL)
        prototypes = self.encoding.prototypes(class_names(labels.classes), self.options)
        seeding = replace(seeding, labels=labels)
        return Lesson(self.pool, self.numbers, examples, self.options, seeding, prototypes)

    def _deferred(self, work: Callable[[], Value]) -> Deferred[Value]:
        threads = self._threads  # and not `self`, whose inputs the model would then keep

        def work_on_threads() -> Value:
            with threads():
                return work()

        return Deferred(work_on_threads)

    def _taught(self, model: Model) -> np.ndarray:
        return agreed_codes(self.numbers, model.examples.labels.codes)


def learn(examples: Dataset, options: Options) -> Model:
    """The model of these examples."""
    return Learner(examples, options).learn(examples)
