import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from neurochaos.evaluation.draws import draw


def test_reasons_name_the_column_that_decides_and_the_nearest_examples(fit):
    rng = np.random.default_rng(0)
    y = np.repeat(["a", "b", "c"], 30)
    frame = pd.DataFrame(rng.normal(size=(90, 100))).add_prefix("noise")
    frame.insert(0, "colour", np.where(y == "c", "red", "blue"))
    frame["size"] = 6.0 * (y == "b") + rng.normal(size=90)
    labelled = np.arange(0, 90, 2)
    model = fit(frame, y, labelled)
    reasons, probabilities = model.explain(frame), model.predict_proba(frame)
    assert [reason.predicted for reason in reasons] == model.predict(frame).tolist()
    pairs = [(reason.runner_up_probability, reason.confidence) for reason in reasons]
    assert np.allclose(pairs, np.sort(probabilities)[:, -2:], atol=1e-4)
    assert all(reasons[row].nearest[0] == row for row in labelled)
    assert all(reason.nearest_labels == tuple(y[list(reason.nearest)]) for reason in reasons)
    firsts = np.array([next(iter(reason.columns), "") for reason in reasons])
    assert np.mean(firsts[y == "b"] == "size") > 0.8


def test_a_reason_gives_what_blanking_the_cell_costs(fit):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X -= X.mean()  # or a blank would also change the other columns' proportions
    model, row = fit(X, y.to_numpy(), draw(y, 5, 0)[0]), X[60:61]
    (reason,) = model.explain(row)

    def lead(rows):
        logs = np.log(model.predict_proba(rows)[0])
        return logs[reason.predicted] - logs[reason.runner_up]

    assert reason.columns
    for name, fall in reason.columns.items():
        assert lead(row) - lead(row.assign(**{name: np.nan})) == pytest.approx(fall, abs=0.02)
