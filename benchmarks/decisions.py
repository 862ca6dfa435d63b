"""Class shares, picks, mistaken labels, reasons and the accuracy interval.

Run `python benchmarks/decisions.py [SECTION ...]`. `--seeds FIRST LAST` picks other draws than
the reported ones, for trying changes without tuning to these.
"""

import time
import timeit
import warnings

import numpy as np
import pandas as pd
from datasets import load_table, table_names
from pools import KINDS, LabelledPool, load_set, set_names
from protocol import collect, mean_and_spread, run_sections
from timing import print_table

from neurochaos import MismatchWarning, NeurochaosClassifier
from neurochaos.evaluation.draws import balanced_accuracy, draw
from neurochaos.model.audit import draw_audit
from neurochaos.model.picks import pick

UNEQUAL = 4  # how many times the smallest class the largest is, in an unequal set
AUDITED, PRECISION = 20, 0.95
EASY = ["iris", "wine", "seeds", "penguins", "breast_cancer"]


def print_means(records, by, percents=(), plain=()):
    lines = [
        [", ".join(map(str, name))]
        + [mean_and_spread(own, value) for value in percents]
        + [mean_and_spread(own, value, scale=1, digits=3) for value in plain]
        for name, own in records.groupby(by, sort=False)
    ]
    print_table([", ".join(by), *percents, *plain], lines)


def judge(pool, model, answers, test):
    truth, codes, probabilities = pool.truth[test], answers.codes[test], answers.probabilities[test]
    counts, weights = np.bincount(truth, minlength=len(pool.classes)), 1 / len(test)
    low, high = model.trust.count_ranges(probabilities).T
    holds, is_rare = (low <= counts) & (counts <= high), counts < counts.mean() / 3
    score, interval = balanced_accuracy(truth, codes), model.trust.accuracy_interval
    return {
        "accuracy": np.mean(codes == truth),
        "confidence": answers.confidence[test].mean(),
        "log loss": -np.log(np.maximum(probabilities[np.arange(len(test)), truth], 0.001)).mean(),
        "range holds": holds.mean(),
        "of a rare class": holds[is_rare].mean() if is_rare.any() else np.nan,
        "range width": np.mean(high - low) * weights,
        "interval holds": float(interval[0] <= score <= interval[1]),
        "interval width": interval[1] - interval[0],
    }


def measure_shares(name, seeds):
    X, y = load_table(name)
    sizes = np.unique(y, return_counts=True)[1]
    group = "unequal" if sizes.max() >= UNEQUAL * sizes.min() else "other"
    for shots in (2, 5, 10) if X.shape[1] <= 800 else ():
        for seed in seeds:
            labelled, test = draw(y, shots, seed)
            pool = LabelledPool(name, X, y, np.r_[labelled, test])
            labelled, test = np.split(np.arange(len(pool.truth)), [len(labelled)])
            for model, shares, n in (
                ("equal", "equal", 0),
                ("auto", "auto", 0),
                (f"auto, {AUDITED} audited", "auto", AUDITED),
            ):
                found = judge(pool, *pool.learn(labelled, test[:n], shares), test[n:])
                yield {"tables": group, "shares": model, "seed": seed, "shots": shots} | found


def shares(seeds):
    records = collect(measure_shares, table_names(), seeds).sort_values("tables", kind="stable")
    print_means(records, ["tables", "shares"], ["accuracy", "confidence"], ["log loss"])
    means = records[records["tables"] == "other"].groupby("shares")["accuracy"].mean()
    print(f"The other tables lose {100 * (means['equal'] - means['auto']):.2f} points.\n")
    ranges = ["range holds", "of a rare class", "range width", "interval holds", "interval width"]
    print_means(records, ["shares"], ranges)
    print_means(records[records["shares"] != "equal"], ["tables", "shares"], ranges)
    print_means(records, ["shares", "shots"], ranges)


def measure_kinds(name, seeds):
    X, y = load_set(name)
    rows = np.random.default_rng(0).permutation(len(y))[:1000]
    pool = LabelledPool(name, X, y, rows)
    for shots in (2, 5, 10):
        for seed in seeds:
            labelled, test = draw(y[rows], shots, seed, len(rows))
            for shares in ("equal", "auto"):
                found = judge(pool, *pool.learn(labelled, shares=shares), test)
                yield {"kind": name.split("/")[0], "shares": shares, "seed": seed} | found


def kinds(seeds):
    """Calibration, count ranges and the interval beyond tables."""
    records = collect(measure_kinds, set_names(*KINDS[1:]), seeds[:3])
    percents = ["accuracy", "confidence", "range holds", "range width", "interval holds"]
    print_means(records, ["kind", "shares"], [*percents, "interval width"], ["log loss"])


def measure_picks(name, seeds):
    X, y = load_table(name)
    n_classes = len(set(y))
    if len(y) < 300 or X.shape[1] > 300 or n_classes > 11:
        return
    for seed in seeds:
        rng = np.random.default_rng(seed)
        pool = LabelledPool(name, X, y, rng.permutation(len(y))[:500])
        picks, answers = pick(pool.learner, pool.examples([]), 2 * n_classes), None
        for shots in range(3, 11):
            more = pick(pool.learner, pool.examples(picks), n_classes, answers)
            picks = np.r_[picks, more]
            model, answers = pool.learn(picks)
            if shots in (5, 10):
                randoms = rng.choice(len(pool.truth), len(picks), replace=False)
                record = {"seed": seed, "labels a class": shots}
                yield record | {"picks": "suggest"} | judge_picks(pool, picks, model, answers)
                found = judge_picks(pool, randoms, *pool.learn(randoms))
                yield record | {"picks": "random"} | found


def judge_picks(pool, picks, model, answers):
    truth = np.delete(pool.classes[pool.truth], picks)
    predicted = np.delete(answers.classes[answers.codes], picks)
    # The interval speaks of the classes that the model knows.
    known, interval = np.isin(truth, model.classes), model.trust.accuracy_interval
    score = balanced_accuracy(truth[known], predicted[known])
    low, high = model.trust.count_ranges(np.delete(answers.probabilities, picks, axis=0)).T
    counts = (truth == model.classes[:, None]).sum(axis=1)
    return {
        "range holds": np.mean((low <= counts) & (counts <= high)),
        "accuracy": np.mean(predicted == truth),
        "confidence": np.delete(answers.confidence, picks).mean(),
        "classes found": len(model.classes) / len(pool.classes),
        "interval holds": float(interval[0] <= score <= interval[1]) if interval else np.nan,
        "may be guessing": float(model.trust.may_be_guessing),
    }


def picks(seeds):
    records = collect(measure_picks, table_names(), seeds)
    values = ["accuracy", "confidence", "classes found", "range holds", "interval holds"]
    values.append("may be guessing")
    print_means(records, ["picks", "labels a class"], values)


def fit_with_unlabelled(X, y, labelled, test):
    labels = np.array([*y[labelled], *[None] * len(test)], dtype=object)
    return NeurochaosClassifier().fit(X.take(np.r_[labelled, test]), labels)


def measure_slips(name, seeds):
    X, y = load_table(name)
    for seed in seeds:
        labelled, test = draw(y, 5, seed)
        record = {"seed": seed, "clean": len(fit_with_unlabelled(X, y, labelled, test).suspects_)}
        for attempt in range(3 if name in EASY else 0):
            rng, slipped = np.random.default_rng([seed, attempt]), y.copy()
            place = rng.integers(len(labelled))
            right = y[labelled[place]]
            slipped[labelled[place]] = rng.choice(sorted(set(y) - {right}))
            suspects = fit_with_unlabelled(X, slipped, labelled, test).suspects_
            found = {"named": place in suspects, "with its class": suspects.get(place) == right}
            yield {"seed": seed} | {key: float(value) for key, value in found.items()}
        yield record


def slips(seeds):
    records = collect(measure_slips, table_names(), seeds)
    easy = records[records["data"].isin(EASY)]
    print_means(pd.concat([easy, easy.assign(data="all")]), ["data"], ["named", "with its class"])
    for title, own in (("these five", easy), ("all tables", records)):
        clean = own["clean"].dropna()
        print(f"Rows named in a clean file, {title}: median {clean.median():g}, ", end="")
        print(f"mean {clean.mean():.2f}.\n")


def measure_reasons(name, seeds):
    warnings.simplefilter("ignore", MismatchWarning)  # the columns are blanked on purpose
    X, y = load_table(name)
    for seed in seeds if 6 <= X.shape[1] <= 300 else ():
        rng, (labelled, test) = np.random.default_rng(seed), draw(y, 5, seed)
        model, rows = fit_with_unlabelled(X, y, labelled, test), X.take(test[:30])
        named = [[c for c in reason.columns if c in X][:3] for reason in model.explain(rows)]
        if not any(named):  # the table is read as one signal
            continue
        overall = X.columns[np.argsort(-model.feature_importances_)]
        choices = {
            "those that explain names": named,
            "the most important overall": [overall[: len(own)] for own in named],
            "random ones": [rng.choice(X.columns, len(own), replace=False) for own in named],
        }
        before = model.predict_proba(rows)
        best = np.arange(len(rows)), before.argmax(axis=1)
        for title, columns in choices.items():
            after = model.predict_proba(rows.mask(np.array([X.columns.isin(c) for c in columns])))
            yield {
                "three columns blanked": title,
                "seed": seed,
                "answer changes": np.mean(after.argmax(axis=1) != best[1]),
                "its probability falls by": np.mean(before[best] - after[best]),
            }


def reasons(seeds):
    records = collect(measure_reasons, table_names(), seeds[:3])
    print_means(records, ["three columns blanked"], ["answer changes", "its probability falls by"])


def hard_cases(seed):
    """Each case's name, its labelled rows and labels, and new rows with their labels."""
    rng = np.random.default_rng(seed)

    def noise(n, n_classes):
        return rng.normal(size=(n, 10)), np.arange(n) % n_classes

    for n_classes, shots in ((2, 2), (2, 5), (2, 20), (3, 5), (6, 10)):
        name = f"noise, {n_classes} classes of {shots}"
        yield name, *noise(n_classes * shots, n_classes), *noise(3000, n_classes)
    copies = rng.normal(size=(20, 10)).repeat(3, axis=0) + rng.normal(0, 0.01, (60, 10))
    labels = rng.permutation(np.arange(20) % 2).repeat(3)
    yield "near copies, noise labels", copies, labels, *noise(3000, 2)
    for name in ("banknote", "spambase", "credit_german", "breast_cancer"):
        X, y = load_table(name)
        order, common = rng.permutation(len(y)), pd.Series(y).mode()[0]
        labelled = np.r_[order[y[order] == common][:200], order[y[order] != common][:1]]
        rest = np.setdiff1d(order, labelled)
        yield f"200 against 1, {name}", X.take(labelled), y[labelled], X.take(rest), y[rest]


def interval(seeds):
    records = []
    for seed in seeds:
        for repeat in range(5):
            for name, X, y, new, truth in hard_cases([seed, repeat]):
                model = NeurochaosClassifier().fit(X, y)
                low, high = model.accuracy_interval_
                holds = low <= balanced_accuracy(truth, model.predict(new)) <= high
                warns = model.model_.trust.may_be_guessing
                found = {
                    "holds": float(holds),
                    "width": high - low,
                    "may be guessing": float(warns),
                }
                records.append({"case": name, "seed": seed} | found)
    print_means(pd.DataFrame(records), ["case"], ["holds", "width", "may be guessing"])


def speed(seeds):
    """What the live page does after each label, at 2,000 rows with 10 labels a class."""
    lines = []
    for name in ("tables/spambase", "tables/pendigits", "images/mnist"):
        X, y = load_set(name)
        rows = np.random.default_rng(0).permutation(len(y))[:2000]
        pool, labelled = LabelledPool(name, X, y, rows), draw(y[rows], 10, seeds[0])[0]
        lines.append([name, *(f"{1000 * seconds:.0f}" for seconds in step_times(pool, labelled))])
    print_table(["CPU ms", "learn", "12 picks", "a reason", "count ranges", "an audit"], lines)


def step_times(pool, labelled):
    model, answers = pool.learn(labelled)
    for step in (
        lambda: pool.learn(labelled),
        lambda: pick(pool.learner, model.examples, 12, answers),
        lambda: pool.learner.explain(model, [0]),
        lambda: model.trust.count_ranges(answers.probabilities),
        lambda: draw_audit(answers.codes, answers.confidence, 100, PRECISION),
    ):
        yield min(timeit.repeat(step, timer=time.process_time, repeat=5, number=1))


SECTIONS = {
    section.__name__: section for section in (shares, kinds, picks, slips, reasons, interval, speed)
}

if __name__ == "__main__":
    run_sections(SECTIONS, __doc__)
