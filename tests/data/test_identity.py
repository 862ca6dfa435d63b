import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from neurochaos.cli import main
from neurochaos.data.dataset import Dataset
from neurochaos.data.identity import identities, may_repeat
from neurochaos.data.schema import Schema
from neurochaos.networks.catalogue import ENGLISH, VISION
from neurochaos.persistence.model_file import read_record

ROOT = Path(__file__).parents[2]
VECTORS = np.random.default_rng(0).normal(size=(3, 50))


def rows(**values):
    return Dataset.unlabelled(Schema((), ()), (values,), len(values["embeddings"]))


@pytest.mark.parametrize("name", ["texts", "digests"])
def test_a_row_is_known_by_what_its_embedding_was_made_from(name):
    dataset = rows(**{name: np.array([7, 7, 8])}, embeddings=VECTORS[[0, 1, 1]])
    assert dataset.number_rows().tolist() == [0, 0, 1]


def test_a_row_without_a_digest_is_known_by_its_nearest_near_copy():
    old = rows(embeddings=VECTORS[[0, 1, 1]])
    new = rows(embeddings=VECTORS[[1, 1, 2]] + [[0.03], [0.01], [0]], digests=np.array([5, 6, 7]))
    assert old.join(new).number_rows().tolist() == [0, 1, 1, 2, 1, 3]
    assert new.join(old).number_rows().tolist() == [0, 1, 2, 3, 1, 1]


@given(arrays(float, (12, 2), elements=st.sampled_from([0.0, -0.0, 1.0, np.nan, np.inf])))
def test_the_quick_filter_never_loses_a_repeat(numbers):
    (keys,) = identities({"numbers": numbers})
    passed = may_repeat({"numbers": numbers[4:]}, {"numbers": numbers[:4]})
    assert passed[[key in keys[:4] for key in keys[4:]]].all()


@given(arrays(float, (8, 2), elements=st.sampled_from([0.0, -0.0, 1.0, np.nan])))
def test_long_rows_that_differ_in_one_value_are_told_apart(numbers):
    long = np.pad(numbers, ((0, 0), (1500, 1500)))
    assert (
        rows(embeddings=long).number_rows().tolist()
        == rows(embeddings=numbers).number_rows().tolist()
    )


def teach_old_model(name, data, tmp_path):
    model = shutil.copy(ROOT / f"tests/files/version_2/command_{name}.model", tmp_path)
    before = read_record(model)["examples"]
    assert main(["teach", model, str(data)]) == 0
    return model, before, read_record(model)["examples"]


def test_teaching_corrects_a_text_of_an_old_model(needs, tmp_path):
    needs(ENGLISH)
    table = pd.read_csv(ROOT / "examples/tickets.csv").dropna(subset="topic")
    table.iloc[0, table.columns.get_loc("topic")] = "login"
    table.to_csv(tmp_path / "in.csv", index=False)
    model, before, after = teach_old_model("tickets", tmp_path / "in.csv", tmp_path)
    assert len(after) == len(before) and after.labels.given.sum() == before.labels.given.sum()
    assert after.labels.counts.tolist() != before.labels.counts.tolist()
    assert main(["predict", model, str(tmp_path / "in.csv"), "-o", str(tmp_path / "o.csv")]) == 0
    assert pd.read_csv(tmp_path / "o.csv")["topic_predicted"].tolist() == table["topic"].tolist()


def test_teaching_corrects_a_photo_of_an_old_model(needs, tmp_path):
    needs(VISION)
    folder = shutil.copytree(ROOT / "examples/photos", tmp_path / "photos")
    shutil.move(folder / "ball/01.jpg", folder / "box/01.jpg")
    _, before, after = teach_old_model("photos", folder, tmp_path)
    assert len(after) == len(before)
    assert (after.labels.counts - before.labels.counts).tolist() == [-1, 1, 0]
