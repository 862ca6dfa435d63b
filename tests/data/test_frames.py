import numpy as np
import pandas as pd
import pytest

from neurochaos import NeurochaosClassifier


@pytest.mark.parametrize(
    "as_records", [lambda f: f.to_records(index=False), lambda f: f.to_dict("records")]
)
def test_records_are_read_as_the_frame_is(as_records):
    frame = pd.DataFrame({"size": [1.0, 2, 7, 9], "site": list("abab")})
    models = [NeurochaosClassifier().fit(X, [0, 0, 1, 1]) for X in (frame, as_records(frame))]
    assert models[1].feature_names_in_.tolist() == ["size", "site"]
    np.testing.assert_array_equal(
        models[0].predict_proba(frame), models[1].predict_proba(as_records(frame))
    )
