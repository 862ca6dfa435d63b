"""The default model and the paper's keep the same promises."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

from neurochaos.data.frames import frame_cells
from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows, with_labels
from neurochaos.model.learning import learn
from neurochaos.model.mismatch import find_mismatches
from neurochaos.model.published import PublishedModel
from neurochaos.persistence.saved_model import SavedModel

X, y = load_iris(return_X_y=True, as_frame=True)
ROWS = with_labels(first_rows(X, Options()), np.array(list("abc"))[y], None, None)


@pytest.fixture(params=["default", "paper"])
def model(request):
    examples = ROWS.select(np.r_[0:10, 100:110])
    return (
        learn(examples, Options()) if request.param == "default" else PublishedModel.learn(examples)
    )


def test_teaching_and_forgetting_make_another_model(model):
    taught = model.teach(ROWS.select(np.r_[0:2, 50:55]), str)
    assert dict(zip(taught.classes, taught.class_count, strict=True)) == {"a": 10, "b": 5, "c": 10}
    assert taught.forget(0).classes.tolist() == ["b", "c"]
    assert model.classes.tolist() == ["a", "c"]


def test_only_rows_on_another_scale_are_mismatches(model):
    assert find_mismatches(model, model.read(frame_cells(X))) == []
    name = "petal length (cm)"
    (mismatch,) = find_mismatches(model, model.read(frame_cells(X.assign(**{name: X[name] * 1e3}))))
    assert mismatch.column == name and "off the scale" in str(mismatch)


def test_trust_and_the_files_contents_are_as_the_answers_say(model, tmp_path):
    SavedModel(model).save(tmp_path / "model")
    loaded = SavedModel.load(tmp_path / "model").model
    answers = loaded.answer(ROWS)
    assert np.array_equal(answers.codes, model.answer(ROWS).codes)
    assert (loaded.trust is None) == (answers.probabilities is None)
    assert ("keeps no rows" in loaded.describe_contents()) == (loaded.trust is None)


def test_a_class_of_one_example_is_untested():
    assert learn(ROWS.select(np.r_[0:5, 50, 100:105]), Options()).trust.untested.tolist() == [1]
