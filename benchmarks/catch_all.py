"""A catch-all class, and how soon the picks find every class.

Run `python benchmarks/catch_all.py [SECTION ...]`. `--seeds FIRST LAST` picks other draws than
the reported ones, for trying changes without tuning to these.
"""

import time
import timeit
from dataclasses import replace

import numpy as np
from datasets import load_table, table_names
from decisions import print_means
from pools import LabelledPool, load_set
from protocol import collect, print_by_shots, run_sections
from sklearn.metrics import f1_score
from timing import print_table

from neurochaos.data.labels import UNLABELLED, Labels
from neurochaos.evaluation.curves import CONTROL
from neurochaos.evaluation.draws import balanced_accuracy, draw
from neurochaos.model.clusters import uncovered_clusters
from neurochaos.model.learning import Learner
from neurochaos.model.picks import pick

BOTH = ["text/banking77", "text/stackoverflow", "signals/SwedishLeaf"]
BOTH += ["tables/pendigits", "tables/soybean"]
CATCH_ALL_SETS = [*BOTH, "photos/cifar10", "photos/trashnet", "signals/ACSF1"]
CATCH_ALL_SETS += ["tables/segment", "tables/mice_protein"]
FINDING_SETS = [*BOTH, "tables/page_blocks", "tables/arrhythmia"]
SHOTS, TABLE_ROWS, SMALLEST_CLASS = (2, 5, 10), 1500, 20
OURS, ORDINARY = "neurochaos", "other=False"
# How many of a set's classes are named, and whether the rest have examples.
CASES = {
    "two thirds": (lambda n: max(2, n // 3), True),
    "two thirds, no example": (lambda n: max(2, n // 3), False),
    "a tenth": (lambda n: n - max(1, round(n / 10)), True),
    "no row": (lambda n: n, False),
}


def load_pool(name, seed=0, smallest_class=SMALLEST_CLASS):
    is_table = name.startswith("tables/")
    X, y = load_table(name.removeprefix("tables/"), smallest_class) if is_table else load_set(name)
    rows = np.random.default_rng(seed).permutation(len(y))
    return LabelledPool(name, X, y, rows[:TABLE_ROWS] if is_table else rows)


def draw_case(pool, case, shots, seed):
    """Every row's true code, the labelled rows, and the classes, of which `other` is the last."""
    rng, (count_named, has_examples) = np.random.default_rng([shots, seed]), CASES[case]
    n_named = count_named(len(pool.classes))
    codes = np.full(len(pool.classes), n_named)
    codes[rng.choice(len(codes), n_named, replace=False)] = np.arange(n_named)
    truth = codes[pool.truth]
    members = (np.flatnonzero(truth == code) for code in range(n_named + has_examples))
    labelled = np.concatenate([rng.choice(rows, shots, replace=False) for rows in members])
    classes = np.array([*(f"C{code:02}" for code in range(n_named)), "other"], dtype=object)
    return truth, labelled, classes


def examples_of(pool, truth, labelled, classes):
    codes = np.full(len(truth), UNLABELLED)
    codes[labelled] = truth[labelled]
    return replace(pool.dataset, labels=Labels(classes, codes).select(slice(None)))


def learn(learner, examples, other):
    learner.options = replace(learner.options, other=other)
    return learner.learn(examples)


def judge(model, probabilities, truth, n_named):
    codes, interval = probabilities.argmax(axis=1), model.trust.accuracy_interval
    low, high = model.trust.count_ranges(probabilities).T
    counts = np.bincount(truth, minlength=n_named + 1)[: len(low)]
    holds, score = (low <= counts) & (counts <= high), balanced_accuracy(truth, codes)
    return {
        "accuracy": np.mean(codes == truth),
        "F1": f1_score(truth, codes, labels=range(n_named), average="macro", zero_division=0),
        "confidence": probabilities.max(axis=1).mean(),
        "named range holds": holds[:n_named].mean(),
        "other's holds": float(holds[-1]) if len(holds) > n_named else np.nan,
        "interval holds": float(interval[0] <= score <= interval[1]) if interval else np.nan,
    }


def draws(pool, seeds, all_shots=SHOTS):
    for case in CASES:
        for shots in all_shots:
            for seed in seeds:
                record = {"case": case, "shots": shots, "seed": seed}
                yield record, *draw_case(pool, case, shots, seed)


def measure_accuracy(name, seeds, all_shots=SHOTS):
    pool = load_pool(name)
    control = Learner(pool.dataset, replace(pool.learner.options, chaos=False))
    models = (OURS, pool.learner, "other"), (CONTROL, control, "other")
    for record, truth, labelled, classes in draws(pool, seeds, all_shots):
        examples = examples_of(pool, truth, labelled, classes)
        test = ~examples.labels.given
        for title, learner, other in (*models, (ORDINARY, pool.learner, False)):
            model = learn(learner, examples, other)
            probabilities = learner.answer(model).probabilities[test]
            found = judge(model, probabilities, truth[test], len(classes) - 1)
            yield record | {"model": title} | found


def measure_labels_only(name, seeds):
    pool = load_pool(name)
    for record, truth, labelled, classes in draws(pool, seeds):
        examples = examples_of(pool, truth, labelled, classes)
        test = np.flatnonzero(~examples.labels.given)[:300]
        learner = Learner(examples.select(labelled), pool.learner.options)
        inputs = learner.encoding.inputs(examples.values_of(test))
        for title, other in ((OURS, "other"), (ORDINARY, False)):
            model = learn(learner, examples.select(labelled), other)
            found = judge(model, model.readout_probabilities(inputs), truth[test], len(classes) - 1)
            yield record | {"model": title} | found


def print_cases(records):
    values = records.columns.drop(["data", "case", "shots", "seed", "model"])
    print_means(records, ["case", "model"], list(values))
    print_by_shots(records[records["model"] == OURS], "case", value="accuracy")


def accuracy(seeds):
    print_cases(collect(measure_accuracy, CATCH_ALL_SETS, seeds[:3]))


def one_label(seeds):
    """The same cases with one label a class, when no row can be held out to judge the share."""
    print_cases(collect(measure_accuracy, CATCH_ALL_SETS, seeds[:3], [1]))


def labels_only(seeds):
    """The same draws, when `fit` sees no unlabelled row."""
    print_cases(collect(measure_labels_only, CATCH_ALL_SETS, seeds[:3]))


def measure_ordinary(name, seeds):
    X, y = load_table(name)
    if X.shape[1] > 300:
        return
    rows = np.random.default_rng(0).permutation(len(y))[:500]
    rows = rows[[np.sum(y[rows] == label) > max(SHOTS) for label in y[rows]]]
    pool = LabelledPool(name, X, y, rows)
    for shots in SHOTS if len(pool.classes) > 1 else ():
        for seed in seeds:
            labelled = draw(pool.truth, shots, seed)[0]
            truth = (pool.truth + seed) % len(pool.classes)
            for title, last, other in (
                (ORDINARY, "other", False),
                ("named none", "none", None),
                ("named other", "other", None),
            ):
                classes = [*(f"C{code:02}" for code in range(truth.max())), last]
                examples = examples_of(pool, truth, labelled, np.array(classes, dtype=object))
                codes = pool.learner.best_codes(learn(pool.learner, examples, other))
                score = np.delete(codes == truth, labelled).mean()
                yield {"model": title, "shots": shots, "seed": seed, "score": score}


def ordinary(seeds):
    """Accuracy on the tables when one of their own classes is taken for a catch-all."""
    print_by_shots(collect(measure_ordinary, table_names(), seeds[:3]))


def measure_finding(name, seeds):
    for seed in seeds:
        pool = load_pool(name, seed, smallest_class=1)
        picks, n = np.empty(0, dtype=int), 2 * len(pool.classes)
        while len(picks) < n:
            picks = np.r_[picks, pick(pool.learner, pool.examples(picks), 2)]
        randoms = np.random.default_rng(seed).choice(len(pool.truth), n, replace=False)
        for title, rows in (("suggest", picks), ("random", randoms)):
            found = len(set(pool.truth[rows])) / len(pool.classes)
            yield {"picks": title, "seed": seed, "classes with a label": found}


def finding(seeds):
    records = collect(measure_finding, FINDING_SETS, seeds[:5])
    print_means(records, ["picks"], ["classes with a label"])
    print_means(records[records["picks"] == "suggest"], ["data"], ["classes with a label"])


def measure_hidden(name, seeds):
    pool = load_pool(name)
    pool.learner.options = replace(pool.learner.options, other="other")
    for seed in seeds:
        truth, labelled, classes = draw_case(pool, "two thirds, no example", 5, seed)
        hidden, picked = set(pool.truth[truth == len(classes) - 1]), labelled
        for _ in range(2):
            examples = examples_of(pool, truth, picked, classes)
            picked = np.r_[picked, pick(pool.learner, examples, len(hidden))]
        rest = np.delete(np.arange(len(truth)), labelled)
        randoms = np.random.default_rng(seed).choice(rest, 2 * len(hidden), replace=False)
        for title, rows in (("suggest", picked), ("random", randoms)):
            found = len(hidden & set(pool.truth[rows])) / len(hidden)
            yield {"picks": title, "seed": seed, "hidden classes shown": found}


def hidden(seeds):
    """The classes within the catch-all of which a row is picked, after two picks for each."""
    records = collect(measure_hidden, CATCH_ALL_SETS, seeds[:3])
    print_means(records, ["picks"], ["hidden classes shown"])


def speed(seeds):
    lines = []
    for name in BOTH:
        pool = load_pool(name)
        examples = examples_of(pool, *draw_case(pool, "two thirds", 5, seeds[0]))
        times = [t for other in (False, "other") for t in step_times(pool.learner, examples, other)]
        start = time.process_time()
        uncovered_clusters(pool.learner, examples)
        times.append(time.process_time() - start)
        lines.append([name, *(f"{1000 * seconds:.0f}" for seconds in times)])
    steps = ["learn", "answer", "learn, with a catch-all", "answer, with one", "clusters"]
    print_table(["CPU ms", *steps], lines)


def step_times(learner, examples, other):
    model = learn(learner, examples, other)
    for step in (lambda: learner.learn(examples), lambda: learner.answer(model)):
        yield min(timeit.repeat(step, timer=time.process_time, repeat=5, number=1))


SECTIONS = {
    section.__name__: section
    for section in (accuracy, one_label, labels_only, ordinary, finding, hidden, speed)
}

if __name__ == "__main__":
    run_sections(SECTIONS, __doc__)
