"""Searches: rows read to find a class and to stop, how often the bound fails, and speed.

    python benchmarks/finding.py [reviews] [starts] [kinds] [guarantee] [speed] [--seeds 0 2]

The first run embeds the reviews, which takes some minutes. `speed` also times ASReview 3 if it
can be imported. The constants were chosen on the reviews in TUNED, with seeds from 100 up.
"""

import tracemalloc
from dataclasses import replace
from importlib.util import find_spec
from time import perf_counter

import numpy as np
import pandas as pd
from datasets import load_images, load_table, table_names
from protocol import collect, mean_and_spread, run_sections
from scipy.stats import hypergeom
from signals import load as load_signals
from signals import signal_names
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from text_and_photos import load_photos, set_names
from timing import best_times, data_folder, print_table

from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows
from neurochaos.search.bound import bound_recall
from neurochaos.search.drawing import draw_rows
from neurochaos.search.index import index_rows
from neurochaos.search.log import RANDOM, SearchLog
from neurochaos.search.marks import RELEVANT, UNREAD
from neurochaos.search.ranking import rank_rows

TUNED = ("adhd", "atypical_antipsychotics", "calcium_channel_blockers", "kitchenham", "opioids")
MODELS = {"neurochaos": Options(), "chaos=False": Options(chaos=False)}
TOPICS = {  # the others are described by their names
    "bannach_brown": "animal models of depression",
    "kitchenham": "systematic literature reviews in software engineering",
}


def load_review(name):
    frame = pd.read_csv(data_folder() / "find" / f"{name}.csv.gz", keep_default_na=False)
    rows = first_rows(frame.drop(columns="class"), Options())
    return rows, (frame["class"] == "relevant").to_numpy()


def first_two(y, seed):
    rng = np.random.default_rng(seed)
    return [rng.choice(np.flatnonzero(y)), rng.choice(np.flatnonzero(~y))]


def marks_of(y, rows):
    marks = np.full(len(y), UNREAD)
    marks[rows] = y[rows]
    return marks


def read_rows(rank, y, first, seed):
    """Search until all is read. After each label, yield the log and the marks."""
    log, marks, n_read = SearchLog.start(len(y), seed), marks_of(y, first), len(first)
    while n_read < len(y):
        log, rows = draw_rows(log, marks, rank(marks), max(1, n_read // 10))
        n_read += len(rows)
        for row in rows:
            marks[row] = y[row]
            yield log, marks


def read_until(steps, is_done):
    """The share of the rows that has been read when `is_done(log, marks)`."""
    return next(np.mean(marks != UNREAD) for log, marks in steps if is_done(log, marks))


def has_found(share, y):
    return lambda log, marks: np.sum(marks == RELEVANT) >= np.ceil(share * y.sum())


def can_stop(log, marks):
    return bound_recall(log, marks).can_stop


def ranker(index, query=None):
    return lambda marks: rank_rows(index, marks, query).order


def ranked_order(rank, y, first, share=1.0):
    """The rows as they are read with no random ones, until this share has been found."""
    read = list(first)
    while y[read].sum() < np.ceil(share * y.sum()):
        marks = marks_of(y, read)
        order = rank(marks)
        read += order[marks[order] == UNREAD][: max(1, len(read) // 10)].tolist()
    return np.append(read, np.setdiff1d(np.arange(len(y)), read)).astype(int)


def read_for_95(found):
    """The share read for 95%, from whether each row in the order of reading was relevant."""
    return (np.flatnonzero(found)[int(np.ceil(0.95 * found.sum())) - 1] + 1) / len(found)


def hypergeometric_stop(found):
    """Rows read until Callaghan and Müller-Hansen's test stops. It takes ranked rows for random."""
    for n_read in range(1, len(found), len(found) // 200):
        places = np.flatnonzero(found[:n_read])[::-1]
        windows, finds = n_read - 1 - places, np.arange(len(places))
        urns = len(found) - n_read + windows
        too_many = np.minimum(finds + len(places) // 19 + 1, urns)
        if hypergeom.cdf(finds[:20], urns[:20], too_many[:20], windows[:20]).min(initial=1) <= 0.1:
            return n_read
    return len(found)


def measure_review(name, seeds):
    rows, y = load_review(name)
    for model, options in MODELS.items():
        rank = ranker(index_rows(rows, options))
        for seed in seeds:
            first = first_two(y, seed)
            goals = {"80%": has_found(0.8, y), "95%": has_found(0.95, y), "stop": can_stop}
            record = {
                goal: read_until(read_rows(rank, y, first, seed), is_done)
                for goal, is_done in goals.items()
            }
            found = y[ranked_order(rank, y, first)]
            record["95%, no random rows"] = read_for_95(found)
            record["hypergeometric stop"] = hypergeometric_stop(found) / len(y)
            yield {"model": model, "seed": seed, **record}


def print_means(groups, columns, title):
    lines = [[name, *(mean_and_spread(own, c) for c in columns)] for name, own in groups]
    print_table([title, *columns], lines)


def reviews(seeds):
    records = collect(measure_review, set_names("find"), seeds)
    ours = records[records["model"] == "neurochaos"]
    is_tuned = ours["data"].isin(TUNED)
    groups = [*ours.groupby("data"), ("tuned", ours[is_tuned]), ("others", ours[~is_tuned])]
    groups += records.groupby("model", sort=False)
    print_means(groups, records.columns[3:], "% of rows read for")


def measure_starts(name, seeds):
    rows, y = load_review(name)
    index = index_rows(rows, Options())
    query = index.describe(TOPICS.get(name, name.replace("_", " ")))
    for seed in seeds:
        ordinary = np.random.default_rng(seed).choice(np.flatnonzero(~y), 10, replace=False)
        for start, first, own_query in (
            ("one example", first_two(y, seed)[:1], None),
            ("the review's topic", [], query),
            ("ten ordinary rows", ordinary, None),
            ("nothing", [], None),
        ):
            record = {"start": start, "seed": seed}
            for goal, share in (("the first", 1e-9), ("80%", 0.8), ("95%", 0.95)):
                steps = read_rows(ranker(index, own_query), y, first, seed)
                record[goal] = read_until(steps, has_found(share, y))
            yield record


def starts(seeds):
    records = collect(measure_starts, set_names("find"), seeds)
    print_means(records.groupby("start", sort=False), records.columns[3:], "% of rows read for")


def load_kind(kind, name):
    """At most 3,000 rows of a set."""
    loaders = {"tables": load_table, "photos": load_photos, "images": lambda n: load_images(n)[2:]}
    X, y = loaders.get(kind, load_signals)(name)
    rows = np.random.default_rng(0).permutation(len(y))[:3000]
    return first_rows((np.array(X) if kind == "photos" else X).take(rows, axis=0), Options()), y[
        rows
    ]


def logistic_ranker(inputs):
    def rank(marks):
        read = marks != UNREAD
        model = LogisticRegression(class_weight="balanced", max_iter=1000)
        return np.argsort(-model.fit(inputs[read], marks[read]).decision_function(inputs))

    return rank


def measure_kind(kind_and_name, seeds):
    every, labels = load_kind(*kind_and_name)
    for seed in seeds:
        rng = np.random.default_rng(seed)
        is_sought = labels == rng.choice(np.unique(labels))
        others = np.flatnonzero(~is_sought)
        kept = rng.permutation(np.flatnonzero(is_sought))[: round(len(others) / 49)]
        if len(kept) < 3:
            continue
        positions = rng.permutation(np.append(others, kept))
        rows, y = every.select(positions), is_sought[positions]
        record, first = {"kind": kind_and_name[0], "seed": seed}, first_two(y, seed)
        indexes = {model: index_rows(rows, options) for model, options in MODELS.items()}
        for model, index in indexes.items():
            record[model] = read_until(read_rows(ranker(index), y, first, seed), has_found(0.95, y))
        inputs = indexes["neurochaos"].encoding.inputs(rows.values)
        for model, own in (
            ("logistic", inputs),
            ("logistic, standardised", scale(inputs.astype(float))),
        ):
            record[model] = read_for_95(y[ranked_order(logistic_ranker(own), y, first, 0.95)])
        yield record


def kinds(seeds):
    names = {
        "tables": table_names(),
        "images": ["mnist", "fashion_mnist"],
        "photos": set_names("photos"),
        "signals": signal_names(),
        "sounds": set_names("sounds"),
    }
    records = collect(measure_kind, [(k, name) for k in names for name in names[k]], seeds)
    groups = records.groupby("kind", sort=False)
    groups = [(f"{kind} ({own['data'].nunique()})", own) for kind, own in groups]
    print_means(groups, records.columns[3:], "% of rows read for 95%")


def measure_guarantee(case, seeds):
    """The first 100 of 1,000 rows are relevant, and the ranking puts some of them last."""
    y, hidden = np.arange(1000) < 100, {"6 hidden": 6, "20 hidden": 20, "adversarial": 100}
    for seed in range(100 * seeds[0], 100 * (seeds[-1] + 1)):
        order = np.random.default_rng(seed).permutation(len(y))
        if case in hidden:
            order = np.roll(np.arange(len(y)), -hidden[case])
        fails = False
        for log, marks in read_rows(lambda _, order=order: order, y, [], seed):
            bound = bound_recall(log, marks)
            fails |= bound.found + bound.left < y.sum()
        yield {"seed": seed, "fails": fails, "order": order}


def guarantee(seeds):
    cases = ["useless", "adversarial", "6 hidden", "20 hidden"]
    lines = []
    for case, own in collect(measure_guarantee, cases, seeds).groupby("data", sort=False):
        orders = np.unique(np.vstack(own["order"][:20]), axis=0) < 100
        peer = np.mean([found[: hypergeometric_stop(found)].sum() < 95 for found in orders])
        lines.append([case, len(own), f"{own['fails'].mean():.1%}", f"{peer:.0%}"])
    print_table(["ranking", "runs", "bound ever wrong", "hypergeometric test stops early"], lines)


def many_abstracts(n_rows):
    """Abstracts drawn from all the reviews. Each gets a word of its own, so that none repeats."""
    parts = [load_review(name) for name in set_names("find")]
    every = parts[0][0]
    for rows, _ in parts[1:]:
        every = every.join(rows)
    picks = np.resize(np.random.default_rng(0).permutation(len(every)), n_rows)
    (values,) = every.values_of(picks)
    texts = np.array([f"{text} row{at}" for at, text in enumerate(values["texts"])], dtype=object)
    rows = replace(every.select(picks), values=({**values, "texts": texts},))
    return rows, np.concatenate([y for _, y in parts])[picks]


def asreview_round(texts, marks):
    """A round of ASReview's default model: fit it to the labels, and rank the unread rows."""
    from asreview import ActiveLearningCycle
    from asreview.models.models import get_ai_config

    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    features = cycle.transform(pd.DataFrame({"title": "", "abstract": texts}))
    read, unread = np.flatnonzero(marks != UNREAD), np.flatnonzero(marks == UNREAD)
    return lambda: cycle.fit(features[read], marks[read]).rank(features[unread])


def time_round(n_rows, n_labels):
    rows, y = many_abstracts(n_rows)
    start = perf_counter()
    index = index_rows(rows, Options())
    building = perf_counter() - start
    order = np.random.default_rng(0).permutation(n_rows)
    marks = marks_of(y, order[:n_labels])
    log = SearchLog.start(n_rows).add(order[:n_labels], RANDOM)  # the most work for the bound

    def next_item():
        draw_rows(log, marks, order, 1)
        bound_recall(log, marks)

    def whole_round():
        rank_rows(index, marks)
        next_item()

    peer = [asreview_round(rows.values[0]["texts"], marks)] if find_spec("asreview") else []
    times = [f"{1000 * s:.1f}" for s in best_times([next_item, whole_round, *peer], 9)]
    return [
        f"{n_rows:,}",
        f"{n_labels:,}",
        f"{building:.0f}",
        *times,
        *["not installed"] * (not peer),
    ]


def index_megabytes(n_rows):
    rows = first_rows(np.random.default_rng(0).normal(size=(n_rows, 20)), Options())
    tracemalloc.start()
    index_rows(rows, Options())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def speed(seeds):
    header = ["abstracts", "labels", "index, s", "next row, ms", "round, ms", "ASReview's, ms"]
    print_table(header, [time_round(2000, 200), time_round(2000, 1000), time_round(100_000, 2000)])
    sizes = (50_000, 100_000, 200_000)
    print_table(["rows of a table", "peak MB"], [[f"{n:,}", index_megabytes(n)] for n in sizes])


if __name__ == "__main__":
    sections = (reviews, starts, kinds, guarantee, speed)
    run_sections({section.__name__: section for section in sections}, __doc__)
