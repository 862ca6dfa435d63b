"""Audits: what they accept, and how often their guarantee and their intervals hold.

Run `python benchmarks/audits.py [SECTION ...]`. `--seeds FIRST LAST` picks other draws than the
reported ones.
"""

import numpy as np
import pandas as pd
from decisions import PRECISION, print_means
from pools import KINDS, LabelledPool, load_set, set_names
from protocol import collect, run_sections
from timing import data_folder, print_table

from neurochaos import NeurochaosClassifier
from neurochaos.evaluation.draws import draw
from neurochaos.model.audit import draw_audit
from neurochaos.model.risk import FIRST_RISK, next_risk

AUDITS, RUNS, REPEATS = 10, 400, 5


def answer_sets(name, seeds):
    """For each seed, the answers after 10 labels a class, their confidences and the truth."""
    X, y = load_set(name)
    rows = np.random.default_rng(0).permutation(len(y))[:2000]
    pool = LabelledPool(name, X, y, rows)
    for seed in seeds:
        labelled, rest = draw(y[rows], 10, seed, len(rows))
        answers = pool.learn(labelled)[1].select(rest)
        yield seed, answers.codes, answers.confidence, pool.truth[rest], len(rows)


def keeps_guarantee(audit, result, is_right):
    unchecked = np.delete(is_right, audit.rows)[np.delete(result.accepted, audit.rows)]
    return unchecked.sum() >= result.precision * len(unchecked) - 1e-9


def judge(audit, truth):
    result, is_right = audit.result(truth[audit.rows]), audit.predicted == truth
    low, high = result.accuracy_interval
    right_holds, hidden_holds = [], []
    for name, own in result.classes.items():
        n_right = np.sum(result.accepted & is_right & (audit.predicted == name))
        right_holds.append(own.right[0] <= n_right)
        hidden_holds.append(own.hidden[0] <= np.sum(~is_right & (truth == name)) <= own.hidden[1])
    ends = result.share_intervals.items()
    return {
        "accepted": result.accepted.mean(),
        "withholds": float(bool(result.withheld)),
        "guarantee holds": float(keeps_guarantee(audit, result, is_right)),
        "accuracy held": float(low - 1e-9 <= is_right.mean() <= high + 1e-9),
        "shares held": np.mean([a - 1e-9 <= np.mean(truth == k) <= b + 1e-9 for k, (a, b) in ends]),
        "all right held": float(all(right_holds)),
        "hidden held": np.mean(hidden_holds),
    }


def measure_sets(name, seeds):
    for seed, answers, confidence, truth, n_rows in answer_sets(name, seeds):
        ranked = (answers == truth)[np.argsort(-confidence, kind="stable")]
        good_cuts = np.flatnonzero(ranked.cumsum() >= PRECISION * np.arange(1, len(truth) + 1))
        record = {
            "kind": name.split("/")[0],
            "rows": "1,000 to 2,000" if n_rows >= 1000 else "fewer",
            "seed": seed,
            "hindsight": (good_cuts.max(initial=-1) + 1) / len(truth),
        }
        for number in range(AUDITS):
            audit, other = (
                draw_audit(answers, confidence, 100, PRECISION, [seed, number], accept_commonest=on)
                for on in (False, True)
            )
            accepted = other.result(truth[other.rows]).accepted.mean()
            yield record | {"with accept_commonest": accepted} | judge(audit, truth)


def sets(seeds):
    records = collect(measure_sets, set_names(*KINDS), seeds[:5])
    values = list(records.columns.drop(["data", "kind", "rows", "seed"]))
    print_means(records, ["rows", "kind"], values)
    for value in values[4:]:
        means = records.groupby("data")[value].mean()
        print(f"{value}: {means.mean():.1%}, and at worst {means.min():.1%} ({means.idxmin()}).")


def measure_sizes(name, seeds):
    for seed, answers, confidence, truth, n_rows in answer_sets(name, seeds):
        for n in (60, 100, 150, 200, 300, 500, 800) if n_rows >= 1000 else ():
            for number in range(AUDITS // 2):
                audit = draw_audit(
                    answers, confidence, n, PRECISION, [seed, number], accept_commonest=True
                )
                yield {"n": n, "seed": seed} | judge(audit, truth)


def sizes(seeds):
    """The bands' constants were chosen on the first five seeds, so this takes later ones."""
    records = collect(measure_sizes, set_names("tables"), seeds[5:8])
    print_means(records, ["n"], ["accepted", "guarantee holds"])


def repeats(seeds):
    """Audit until one passes, on answers that have just too many errors, spread evenly."""
    answers, confidence = np.arange(2000) % 2, np.linspace(1, 0.5, 2000)
    is_right = np.arange(2000) % 19 != 9
    truth, lines = np.where(is_right, answers, 1 - answers), []
    for title, shares_risk in (("each as a first audit", False), ("sharing the risk", True)):
        first_failures = np.full(RUNS, REPEATS)
        for run in range(RUNS):
            risk = FIRST_RISK
            for repeat in range(REPEATS):
                seed = [seeds[0], run, repeat]
                audit = draw_audit(answers, confidence, None, PRECISION, seed, risk=risk)
                result = audit.result(truth[audit.rows])
                if result.accepted.any():
                    if not keeps_guarantee(audit, result, is_right):
                        first_failures[run] = repeat
                    break
                risk = next_risk([risk]) if shares_risk else risk
        lines.append([title, *(f"{np.mean(first_failures > n):.1%}" for n in range(REPEATS))])
    print_table(["guarantee holds after audit", *map(str, range(1, REPEATS + 1))], lines)


def measure_reviews(name, seeds):
    frame = pd.read_csv(data_folder() / "find" / f"{name}.csv.gz", keep_default_na=False)
    y = frame.pop("class").to_numpy(object)
    for seed in seeds:
        labelled, rest = draw(y, 5, seed, len(y))
        model = NeurochaosClassifier(pretrained=False).fit(
            frame, np.where(np.isin(frame.index, labelled), y, None)
        )
        probabilities, truth = model.predict_proba(frame.take(rest)), y[rest]
        cases = {
            "the model's": model.classes_[probabilities.argmax(axis=1)],
            "always irrelevant": np.full(len(rest), "irrelevant", dtype=object),
        }
        for title, answers in cases.items():
            confidence = probabilities[np.arange(len(rest)), model.classes_.searchsorted(answers)]
            for anyway in (False, True):
                for number in range(AUDITS):
                    audit = draw_audit(
                        answers, confidence, 100, PRECISION, [seed, number], accept_commonest=anyway
                    )
                    accepted = audit.result(truth[audit.rows]).accepted
                    is_lost = accepted & (truth == "relevant") & (answers != truth)
                    record = {"answers": title, "anyway": anyway, "seed": seed}
                    record["relevant lost"] = is_lost.sum() / np.sum(truth == "relevant")
                    yield record | {"foreseen": float(bool(audit.foreseen))} | judge(audit, truth)


def reviews(seeds):
    """A rare class among the accepted rows, with and without `accept_commonest`."""
    names = pd.read_csv(data_folder() / "find" / "INDEX.tsv", sep="\t").query("rows < 1000")["name"]
    records = collect(measure_reviews, names, seeds[:3])
    values = ["accepted", "relevant lost", "foreseen", "withholds", "guarantee holds"]
    print_means(records, ["answers", "anyway"], [*values, "hidden held"])
    print_means(records[~records["anyway"]], ["answers", "data"], values)


if __name__ == "__main__":
    run_sections(
        {section.__name__: section for section in (sets, sizes, repeats, reviews)}, __doc__
    )
