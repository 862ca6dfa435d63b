"""Time every public class and function: `python benchmarks/library.py [SECTION ...]`.

sizes    each call on tiny, usual and ten times larger inputs, beside its nearest peer
fits     the default model's fits on those and two more shapes, in turn with their peers
default  the default model against extra trees on the tables, and against HOG on MNIST
growth   the default model's time and peak memory as the rows grow
refits   learning again after a new label, and answering every row, as the page does
"""

import pickle
import sys
import tempfile
import time
import tracemalloc
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from datasets import load_images, load_table, table_names
from protocol import SHOTS, with_unlabelled
from sklearn.cluster import KMeans
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, IsolationForest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import KBinsDiscretizer, SplineTransformer
from sklearn.semi_supervised import LabelSpreading
from timing import best_time, best_times, print_table

import neurochaos as nc
from neurochaos.evaluation.draws import draw, draw_labelled
from neurochaos.evaluation.peers import few_shot_warnings_off, hog_features, peers
from neurochaos.model.learning import Learner

SHAPES = [(20, 4), (2000, 20), (20_000, 20), (200, 2000), (200, 20_000)]


def synthetic(rows, columns):
    return make_classification(rows, columns, n_informative=columns // 2, random_state=0)


def fit_contests(X, y):
    """The default model puts off what `predict` does not need, so `predict_proba` is timed too."""
    partly = np.where(np.arange(len(y)) < 20, y, -1)
    trees, spreading = (
        ("extra trees", ExtraTreesClassifier()),
        ("label spreading", LabelSpreading("knn")),
    )
    jobs = {
        "`NeurochaosClassifier`, 20 labels": (X[:20], y[:20], *trees),
        "the same, all labelled": (X, y, *trees),
        "the same, with unlabelled rows": (X, partly, *spreading),
    }

    def call(model, rows, labels, method):
        return lambda: getattr(model.fit(rows, labels), method)(X)

    ours = nc.NeurochaosClassifier(unlabelled=-1)
    return {
        name + suffix: (
            call(ours, rows, labels, method),
            peer_name,
            call(peer, rows, labels, method),
        )
        for name, (rows, labels, peer_name, peer) in jobs.items()
        for method, suffix in (("predict", ""), ("predict_proba", ", to `predict_proba`"))
    }


def contests(X, y, path):
    """For each call of ours, its nearest peer's name and call."""
    few, head = X[:20], y[:20]
    neuron = nc.Neuron()
    stimuli = np.random.default_rng(0).random(X.shape)
    default, forest = (
        nc.NeurochaosClassifier().fit(few, head),
        ExtraTreesClassifier().fit(few, head),
    )
    detector = IsolationForest().fit(few)
    bins = KBinsDiscretizer(19, encode="ordinal", strategy="uniform")

    def transformer(ours, name, peer):
        return lambda: ours.fit_transform(X), name, lambda: peer.fit_transform(X)

    def pickled():
        path.write_bytes(pickle.dumps(forest))
        pickle.loads(path.read_bytes())

    return {
        "`Neuron.firing_time`": (
            lambda: neuron.firing_time(stimuli),
            "`searchsorted`",
            lambda: neuron.firing.times[neuron.firing.starts.searchsorted(stimuli, "right") - 1],
        ),
        "`ChaosFeatures`": transformer(nc.ChaosFeatures(), "`KBinsDiscretizer`", bins),
        "`CoupledLayer`": transformer(nc.CoupledLayer(), "`KBinsDiscretizer`", bins),
        "`ChaosPopulation`": transformer(
            nc.ChaosPopulation(), "`SplineTransformer`", SplineTransformer(2, 2)
        ),
        "`ChaosNetClassifier`": (
            lambda: nc.ChaosNetClassifier().fit(X, y).predict(X),
            "`NearestCentroid`",
            lambda: NearestCentroid().fit(X, y).predict(X),
        ),
        **fit_contests(X, y),
        "`partial_fit`, `forget`": (
            lambda: default.partial_fit(X[:1], [9]).forget(9),
            "extra trees, refitted twice",
            lambda: forest.fit(few, head).fit(few, head),
        ),
        "`unfamiliar`": (
            lambda: default.unfamiliar(X),
            "isolation forest",
            lambda: detector.predict(X),
        ),
        "`suggest`": (
            lambda: nc.suggest(X),
            "k-means, 10 starts",
            lambda: KMeans(12, n_init=10).fit(X),
        ),
        "`save`, `load`": (
            lambda: (nc.save(default, path), nc.load(path)),
            "pickled trees",
            pickled,
        ),
    }


def steady_time(call):
    """Slow calls are steady enough to time once."""
    start = time.perf_counter()
    call()
    first = time.perf_counter() - start
    return first if first > 1 else best_time(call, repeats=2)


def cell(ours, theirs):
    return f"{ours * 1e3:.{int(ours < 0.01)}f} ({theirs / ours:.1f}x)"


def sizes():
    inputs = {}
    for rows, columns in SHAPES:
        X, y = synthetic(rows, columns)
        inputs[f"{rows:,} × {columns:,}"] = X, y  # noqa: RUF001
        if (rows, columns) in SHAPES[1::2]:
            inputs[f"as a frame{' ' * len(inputs)}"] = pd.DataFrame(X).add_prefix("x"), y
    lines = {}
    with tempfile.TemporaryDirectory() as folder:
        for X, y in inputs.values():
            for name, (ours, peer, theirs) in contests(X, y, Path(folder) / "model").items():
                times = steady_time(ours), steady_time(theirs)
                lines.setdefault(name, [name, peer]).append(cell(*times))
    print_table(["call", "peer", *map(str.strip, inputs)], lines.values())


def fits():
    shapes, lines = [*SHAPES, (500, 60), (1000, 20)], {}
    for shape in shapes:
        for name, (ours, peer, theirs) in fit_contests(*synthetic(*shape)).items():
            lines.setdefault(name, [name, peer]).append(cell(*best_times([ours, theirs], 3)))
    names = [f"{rows:,} × {columns:,}" for rows, columns in shapes]  # noqa: RUF001
    print_table(["call", "peer", *names], lines.values())


def timed(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def default():
    def run(model, known, labels, asked):
        return min(timed(lambda: model.fit(known, labels).predict(asked)) for _ in range(2))

    ours, theirs = 0, 0
    for name in table_names():
        X, y = load_table(name)
        forest, numbers = peers(X)["extra trees"]
        for shots in SHOTS:
            labelled, test = draw(y, shots, 0)
            ours += run(nc.NeurochaosClassifier(), X.take(labelled), y[labelled], X.take(test))
            theirs += run(forest, numbers[labelled], y[labelled], numbers[test])
    lines = [("the tables, a draw at each count", "extra trees", ours, theirs)]
    x_train, y_train, x_test, _ = load_images("mnist")
    labelled = draw_labelled(y_train, 10, 0)
    known, labels = x_train[labelled], y_train[labelled]
    hog = timed(
        lambda: LogisticRegression().fit(hog_features(known), labels).predict(hog_features(x_test))
    )
    lines.append(
        (
            "10,000 MNIST images",
            "HOG + logistic",
            run(nc.NeurochaosClassifier(), known, labels, x_test),
            hog,
        )
    )
    rows = [(work, peer, f"{a:.2f} s", f"{b:.1f} s", f"{b / a:.1f}x") for work, peer, a, b in lines]
    print_table(["fit and predict", "peer", "ours", "the peer's", "faster by"], rows)


def growth():
    x_train, y_train, x_test, y_test = load_images("mnist")
    X, y = np.concatenate([x_train, x_test]), np.concatenate([y_train, y_test])
    labelled = draw_labelled(y[:7000], 1, 0)
    table, labels = make_classification(50_000, 20, n_informative=10, n_classes=5, random_state=0)
    jobs = {}
    for n in (7000, 70_000):
        rest = np.setdiff1d(np.arange(n), labelled)
        jobs[f"{n:,} images, 10 labelled"] = lambda r=rest: with_unlabelled(X, y, labelled, r)
    for n in (5000, 50_000):
        jobs[f"{n:,} labelled rows of 20"] = lambda n=n: nc.NeurochaosClassifier().fit(
            table[:n], labels[:n]
        )
    rows = []
    for name, job in jobs.items():
        tracemalloc.start()
        seconds, peak = timed(job), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows.append((name, f"{seconds:.1f} s", f"{peak / 1e6:.0f} MB"))
    print_table(["fit", "time", "peak of arrays"], rows)


def refits():
    _, _, images, digits = load_images("mnist")
    table, classes = make_classification(10_000, 20, n_informative=10, n_classes=5, random_state=0)
    data = {
        "20 numbers": (table, classes),
        "20 positive numbers": (table + 20, classes),
        "MNIST": (images, digits),
    }
    lines = []
    for (name, (X, y)), n in product(data.items(), (2000, 10_000)):
        labelled = draw_labelled(y[:n], 5, 0)
        model = with_unlabelled(X, y, labelled, np.delete(np.arange(n), labelled)).model_
        learner = Learner(model.examples, model.options)

        def refit(learner=learner, examples=model.examples):
            learner.answer(learner.learn(examples))

        lines.append(
            (name, f"{n:,}", *(f"{t * 1e3:.0f} ms" for t in (timed(refit), best_time(refit, 2))))
        )
    print_table(["data, with 5 labels a class", "rows", "first fit", "later fits"], lines)


if __name__ == "__main__":
    with few_shot_warnings_off():
        sections = {section.__name__: section for section in (sizes, fits, default, growth, refits)}
        for name in sys.argv[1:] or sections:
            sections[name]()
