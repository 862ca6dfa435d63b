"""Accuracy, trust and speed on texts, photos and tables that mix text with other columns.

Usage: python benchmarks/text_and_photos.py [SECTION ...]

The sections are text, mixed, names, photos, languages, networks, embeddings, precision and speed.

The first run embeds every set, which takes some minutes. `precision` and `speed` need torch and
transformers. The constants were chosen with `--first-seed 100` and later seeds.
"""

import argparse
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from network_speed import (
    TORCH_PHOTOS,
    TORCH_TEXTS,
    USUAL_SIDE,
    cold_times,
    read_photos,
    speed,
    torch_embedder,
)
from protocol import SHOTS, collect, mean_and_spread, print_by_shots
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from timing import data_folder, print_table

from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows, with_labels
from neurochaos.evaluation.curves import CONTROL
from neurochaos.evaluation.draws import balanced_accuracy, draw
from neurochaos.evaluation.peers import few_shot_warnings_off, peers
from neurochaos.model.audit import draw_audit
from neurochaos.model.learning import Learner, learn
from neurochaos.networks.catalogue import ENGLISH

OURS = "neurochaos"
BALANCED = Options(class_shares="equal")
BINS = 10
NETWORKS = {
    "text": [None, "all-MiniLM-L12-v2", "intfloat/e5-small-v2"],
    "photos": [None, "facebook/dinov2-base"],
}


def set_names(kind):
    paths = (data_folder() / kind).iterdir()
    return sorted(p.name.split(".")[0] for p in paths if p.is_dir() or p.suffix == ".gz")


def load_table(kind, name):
    path = data_folder() / kind / f"{name}.csv.gz"
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    return frame.drop(columns="class"), frame["class"].to_numpy(dtype=object)


def load_photos(name):
    paths = sorted((data_folder() / "photos" / name).glob("*/*"))
    return paths, np.array([path.parent.name for path in paths], dtype=object)


def draws(y, seeds):
    for shots in SHOTS:
        for seed in seeds:
            yield {"shots": shots, "seed": seed}, *draw(y, shots, seed)


def as_coded(y, seed):
    return np.array([f"C{code:02}" for code in np.unique(y, return_inverse=True)[1]], dtype=object)


def as_misnamed(y, seed):
    """Every class under the name of another."""
    names, codes = np.unique(y, return_inverse=True)
    return np.roll(names, 1 + seed % (len(names) - 1))[codes]


def judge(model, rows, truth):
    answers = model.answer(rows)
    predicted, confidence = model.classes[answers.codes], answers.probabilities.max(axis=1)
    right, codes = predicted == truth, pd.factorize(truth)[0]
    weights = 1 / np.bincount(codes)[codes] / (codes.max() + 1)
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    record = {
        "score": weights @ right,
        "excess": np.bincount(bins, weights * (confidence - right), BINS),
        "unfamiliar": answers.unfamiliar.mean(),
    }
    if interval := model.trust.accuracy_interval:
        record["held"] = float(interval[0] <= record["score"] <= interval[1])
    check = draw_audit(predicted, confidence, precision=0.9)
    accepted = check.result(truth[check.rows]).accepted
    accepted[check.rows] = False
    return record | {"audit held": float(right[accepted].sum() >= 0.9 * accepted.sum())}


def with_whole_set(name, learner, rows, y, seeds, rename=None):
    """As `fit` on every row, but with the rows encoded once for all draws."""
    for record, labelled, test in draws(y, seeds):
        names = rename(y, record["seed"]) if rename else y
        given = np.full(len(y), None)
        given[labelled] = names[labelled]
        model = learner.learn(with_labels(rows, given, None, None))
        yield record | {"model": name} | judge(model, rows.select(test), names[test])


def variant(name, X, y, seeds, **options):
    options = replace(BALANCED, **options)
    rows = first_rows(X, options)
    return with_whole_set(name, Learner(rows, options), rows, y, seeds)


def with_labels_only(rows, y, seeds):
    rivals = {name: peer for name, peer in peers(rows).items() if "logistic" in name}
    for record, labelled, test in draws(y, seeds):
        model = learn(with_labels(rows.select(labelled), y[labelled], None, None), BALANCED)
        yield record | {"model": "labels only"} | judge(model, rows.select(test), y[test])
        for name, (peer, X) in rivals.items():
            predicted = clone(peer).fit(X[labelled], y[labelled]).predict(X[test])
            yield record | {"model": name, "score": balanced_accuracy(y[test], predicted)}


def measure_text(name, seeds):
    X, y = load_table("text", name)
    rows = first_rows(X, BALANCED)
    learner = Learner(rows, BALANCED)
    yield from with_whole_set(OURS, learner, rows, y, seeds)
    yield from variant(CONTROL, X, y, seeds, chaos=False)
    yield from with_whole_set("coded names", learner, rows, y, seeds, as_coded)
    yield from with_whole_set("misleading names", learner, rows, y, seeds, as_misnamed)
    yield from variant("pretrained=False", X, y, seeds, pretrained=False)
    yield from with_labels_only(rows, y, seeds)


def measure_mixed(name, seeds):
    X, y = load_table("mixed", name)
    (text,) = (part.columns for part in first_rows(X, BALANCED).schema.parts if part.kind == "text")
    yield from variant(OURS, X, y, seeds)
    yield from variant(CONTROL, X, y, seeds, chaos=False)
    yield from variant("text alone", X[list(text)], y, seeds)
    yield from variant("columns alone", X.drop(columns=list(text)), y, seeds)


def measure_names(name, seeds):
    X, y = load_table("names", name)
    seeds, names = seeds[:3], X["merchant"].to_numpy()
    yield from variant(OURS, X, y, seeds)
    yield from variant(CONTROL, X, y, seeds, chaos=False)
    yield from variant("pretrained=False", X, y, seeds, pretrained=False)
    yield from variant("as categories", X, y, seeds, kinds={"merchant": "category"})
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    peer = make_pipeline(ngrams, LogisticRegression(C=10))
    for record, labelled, test in draws(y, seeds):
        predicted = peer.fit(names[labelled], y[labelled]).predict(names[test])
        score = balanced_accuracy(y[test], predicted)
        yield record | {"model": "character TF-IDF + logistic", "score": score}


def measure_photos(name, seeds):
    X, y = load_photos(name)
    yield from variant(OURS, X, y, seeds)
    yield from variant(CONTROL, X, y, seeds, chaos=False)
    yield from variant("pretrained=False", X, y, seeds, pretrained=False)
    yield from with_labels_only(first_rows(X, BALANCED), y, seeds)


def load_set(kind, name):
    return load_photos(name) if kind == "photos" else load_table(kind, name)


def languages(seeds):
    """A yes-or-no model for each tag of reviews in three languages, scored on each language."""
    table = pd.read_csv(data_folder() / "tags/restaurant_reviews.csv.gz", keep_default_na=False)
    tags, records = table["tags"].str.get_dummies(";"), []
    for network in (None, ENGLISH.name):
        options = replace(BALANCED, network=network)
        rows = first_rows(table[["text"]], options)
        learner = Learner(rows, options)
        for y in tags.to_numpy().T:
            for record, labelled, _ in draws(y, seeds):
                given = np.full(len(y), None)
                given[labelled] = y[labelled]
                codes = learner.answer(learner.learn(with_labels(rows, given, None, None))).codes
                for language, test in table.drop(labelled).groupby("language").groups.items():
                    scores = {"balanced accuracy": balanced_accuracy, "F1": f1_score}
                    records += [
                        record
                        | {"model": f"{network or 'default'}, {name}", "language": language}
                        | {"score": score(y[test], codes[test])}
                        for name, score in scores.items()
                    ]
    lines = [
        [model, *(mean_and_spread(some) for _, some in own.groupby("language"))]
        for model, own in pd.DataFrame(records).groupby("model", sort=False)
    ]
    print_table(["network", *sorted(set(table["language"]))], lines)


def networks(seeds):
    """Other networks beside the defaults. Those for text are English, so only such sets count."""
    lines = []
    for kind, choices in NETWORKS.items():
        sets = [load_set(kind, name) for name in set_names(kind) if name != "nusax_indonesian"]
        for network in choices:
            records = [r for X, y in sets for r in variant(OURS, X, y, seeds, network=network)]
            options, some = Options(network=network), sets[1][0][: 2000 if kind == "text" else 50]
            cold_times(partial(first_rows, some[:10], options))  # which loads the network
            seconds = min(cold_times(partial(first_rows, some, options))[1] for _ in range(2))
            score = mean_and_spread(pd.DataFrame(records))
            lines.append(
                [network or f"{kind}, default", score, f"{1000 * seconds / len(some):.1f}"]
            )
    print_table(["network", "accuracy", "processor ms a row"], lines)


def embeddings(seeds):
    """The default networks' usual embeddings, passed as a user's own."""
    records = []
    for kind in NETWORKS:
        for name in set_names(kind):
            X, y = load_set(kind, name)
            vectors = first_rows(X, BALANCED).values[0]["embeddings"].astype(np.float32)
            vectors = normalize(vectors[:, 0] if kind == "text" else vectors)
            for read_as in ("embedding", "number"):
                records += variant(f"{kind}, as {read_as}", vectors, y, seeds, kinds=read_as)
    print_by_shots(pd.DataFrame(records))


@few_shot_warnings_off()
def precision(seeds):
    """Logistic regression on our 8-bit embeddings, and on those of torch in 32-bit floats."""
    of_texts, of_photos, records = torch_embedder(TORCH_TEXTS), torch_embedder(TORCH_PHOTOS), []

    def compare(kind, y, ours, theirs):
        for name, X in (("neurochaos", ours), ("torch", theirs)):
            X = normalize(X.astype(float))
            for record, labelled, test in draws(y, seeds):
                predicted = LogisticRegression(C=10).fit(X[labelled], y[labelled]).predict(X[test])
                score = balanced_accuracy(y[test], predicted)
                records.append(record | {"model": f"{kind}, {name}", "score": score})

    for name in set_names("text"):
        X, y = load_table("text", name)
        rows = first_rows(X, BALANCED)
        if rows.schema.parts[0].details["network"] == ENGLISH.name:
            compare("texts", y, rows.values[0]["embeddings"][:, 0], of_texts(X["text"].tolist()))
    for name in set_names("photos"):
        paths, y = load_photos(name)
        ours = first_rows(paths, BALANCED).values[0]["embeddings"]
        compare("photos", y, ours, of_photos(read_photos(paths, USUAL_SIDE)))
    print_by_shots(pd.DataFrame(records))


def report(records):
    print_by_shots(records)
    names = records["data"].unique()
    by_model = records.groupby("model", sort=False)
    lines = [
        [model, *(mean_and_spread(own[own["data"] == name]) for name in names)]
        for model, own in by_model
    ]
    print_table(["model", *names], lines)
    lines = [
        [
            model,
            f"{np.abs(np.stack(own['excess'].tolist()).mean(axis=0)).sum():.3f}",
            *(f"{100 * own[value].mean():.0f}" for value in ("held", "audit held", "unfamiliar")),
        ]
        for model, own in records.dropna(subset="excess").groupby("model", sort=False)
    ]
    header = ["model", "calibration error", "interval holds, %", "audit holds, %", "unfamiliar, %"]
    print_table(header, lines)
    first = records[(records["shots"] == 5) & (records["seed"] == records["seed"].min())]
    print(f"At 5 labels, first seed: {100 * first[first['model'] == OURS]['score'].mean():.1f}\n")


def main():
    measures = {"text": measure_text, "mixed": measure_mixed}
    measures |= {"names": measure_names, "photos": measure_photos}
    others = {"languages": languages, "networks": networks, "embeddings": embeddings}
    parser = argparse.ArgumentParser()
    parser.add_argument("sections", nargs="*", default=[*measures, *others, "precision", "speed"])
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + 5)
    for section in args.sections:
        print(f"## {section}\n")
        if section in measures:
            report(collect(measures[section], set_names(section), seeds))
        elif section in others:
            others[section](seeds)
        elif not (find_spec("torch") and find_spec("transformers")):
            print("Skipped: torch and transformers are not installed.\n")
        else:
            {"precision": lambda: precision(seeds), "speed": speed}[section]()


if __name__ == "__main__":
    main()
