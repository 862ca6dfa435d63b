import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import neurochaos


@pytest.fixture(scope="module")
def iris():
    X, y = load_iris(return_X_y=True)
    names = pd.Series(np.array(["setosa", "versicolor", "virginica"])[y])
    return neurochaos.NeurochaosClassifier().fit(X[:100:10], names[:100:10]), X, names


def test_a_class_that_the_model_lacks_is_counted(iris):
    model, X, names = iris
    held = []
    for seed in range(100):
        audit = neurochaos.audit(model, X, n=60, random_state=seed)
        result = audit.result(names[audit.rows].str.title())
        assert result.accepted is None and sum(result.shares.values()) == pytest.approx(1)
        (low, high), (least, most) = result.accuracy_interval, result.share_intervals["Virginica"]
        held.append([low < 2 / 3 < high, least < 1 / 3 < most])
    assert np.mean(held, axis=0).min() >= 0.9


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["setosa"] * 3, "one label for each"), (["setosa", None], "every one"), ([0, 1], "one type")],
)
def test_labels_that_would_give_a_wrong_result_are_refused(iris, labels, message):
    with pytest.raises(ValueError, match=message):
        neurochaos.audit(*iris[:2], n=2).result(labels)


@pytest.mark.parametrize("arguments", [{"n": 0}, {"n": 2.5}, {"precision": 95}, {"precision": 1}])
def test_bad_arguments_are_refused(iris, arguments):
    with pytest.raises(ValueError, match="must be"):
        neurochaos.audit(*iris[:2], **arguments)


def test_a_repeat_shares_the_risk_and_draws_more_and_other_rows(iris):
    model, X = iris[0], np.tile(iris[1], (10, 1))
    first = neurochaos.audit(model, X, precision=0.95)
    second = neurochaos.audit(model, X, precision=0.95, after=first)
    third = neurochaos.audit(model, X, n=200, precision=0.95, after=second)
    assert first.risk + second.risk + third.risk < 0.1
    assert (len(first.rows), len(second.rows)) == (100, 200) and not second.too_small()
    assert len(set(second.rows) & set(third.rows)) < 60


def test_the_draw_warns_that_the_commonest_class_will_be_withheld(iris):
    model, X = iris[0], np.tile(iris[1][:50], (10, 1))
    with pytest.warns(UserWarning, match="Expect no row answered 'setosa'.*neurochaos.Search"):
        audit = neurochaos.audit(model, X, precision=0.95)
    assert not audit.result(["setosa"] * 100).accepted.any()
    audit = neurochaos.audit(model, X, precision=0.95, accept_commonest=True)
    assert audit.result(["setosa"] * 100).classes["setosa"].accepted == 500
