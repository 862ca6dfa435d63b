"""How often the 90% ranges of an audit of tags hold, and how often its guarantee fails.

A model learns from 5 labels a tag. Each audit then checks 100 of its other answers at a precision
of 95%, as `neurochaos audit` does by default, or as many as the first argument says.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from neurochaos import NeurochaosTagger
from neurochaos.data.cells import objects
from neurochaos.evaluation.draws import draw_tagged
from neurochaos.model.audit import draw_audit
from neurochaos.model.tag_audit import TagAudit

SHOTS, MODELS, AUDITS = 5, 2, 30


def answers(path: Path, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the rows with no label: their true tags, the given ones, and the confidence."""
    frame = pd.read_csv(path, keep_default_na=False)
    has = frame.pop("tags").str.get_dummies(";").drop(columns="", errors="ignore")
    X, truth = frame.drop(columns="language", errors="ignore"), has.to_numpy(bool)
    is_known = np.isin(np.arange(len(X)), draw_tagged(truth, SHOTS, seed))
    tagger = NeurochaosTagger().fit(X, has.where(pd.Series(is_known), axis=0))
    chances = tagger.predict_proba(X[~is_known])
    given = chances >= tagger.thresholds_
    return truth[~is_known], given, np.where(given, chances, 1 - chances).prod(axis=1)


def coverage(
    truth: np.ndarray, given: np.ndarray, confidence: np.ndarray, n: int, seed: int
) -> dict:
    sets = [objects([tuple(np.flatnonzero(row).tolist()) for row in m]) for m in (truth, given)]
    tags, is_right = range(truth.shape[1]), (truth == given).all(axis=1)
    drawn = TagAudit.of(draw_audit(sets[1], confidence, n, 0.95, seed), tags)
    result = drawn.result(sets[0][drawn.rows])

    def holds(ranges: list, cells: np.ndarray) -> float:
        (low, high), counts = np.round(ranges).T, cells.sum(axis=0)
        return np.mean((low <= counts) & (counts <= high))

    low, high = result.accuracy_interval
    return {
        "count": holds([np.multiply(result.share_intervals[t], len(truth)) for t in tags], truth),
        "missed": holds([result.classes[t].hidden for t in tags], truth & ~given),
        "wrongly given": holds([result.classes[t].wrongly_given for t in tags], given & ~truth),
        "accuracy": low <= is_right.mean() <= high,
        "guarantee fails": result.accepted.any() and is_right[result.accepted].mean() < 0.95,
    }


def main() -> None:
    n, rows = int(sys.argv[1]) if sys.argv[1:] else 100, []
    for path in sorted(Path(os.environ["NEUROCHAOS_DATA"], "data", "tags").glob("*.csv.gz")):
        for model in range(MODELS):
            found, seeds = answers(path, model), range(model * AUDITS, (model + 1) * AUDITS)
            rows += [{"set": path.name.split(".")[0], **coverage(*found, n, s)} for s in seeds]
    means = pd.DataFrame(rows).groupby("set").mean().astype(float)
    means.loc["mean"] = means.mean()
    print((100 * means).round(1).to_string())


if __name__ == "__main__":
    main()
