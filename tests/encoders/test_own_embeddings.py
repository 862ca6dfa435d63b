import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import normalize

from neurochaos import NeurochaosClassifier, load, save
from neurochaos.cli import main

RNG = np.random.default_rng(0)
Y = np.arange(60) % 3
VECTORS = normalize(RNG.normal(size=(3, 96))[Y] + RNG.normal(size=(60, 96)))
LABELS = [*Y[:3], *[None] * 57]


def kinds(model):
    return [part.kind for part in model.model_.schema.parts]


def test_only_signed_vectors_of_length_one_are_found_to_be_embeddings():
    for X, kind in [(VECTORS, "embedding"), (3 * VECTORS, "number"), (abs(VECTORS), "number")]:
        assert kinds(NeurochaosClassifier().fit(X, LABELS)) == [kind]


def test_only_the_direction_counts(tmp_path):
    model = NeurochaosClassifier(kinds="embedding").fit(7 * VECTORS, LABELS)
    save(model, tmp_path / "m")
    assert load(tmp_path / "m").predict(40 * VECTORS).tolist() == Y.tolist()


def test_a_column_of_vectors_stands_beside_other_columns():
    table = pd.DataFrame({"vector": [*VECTORS[:-1], None], "size": Y + RNG.normal(0, 0.3, 60)})
    model = NeurochaosClassifier(kinds={"vector": "embedding"}).fit(table, LABELS)
    assert kinds(model) == ["embedding", "number"]
    assert np.mean(model.transduction_ == Y) > 0.9
    assert len(model.predict(table[-1:])) == 1
    with pytest.raises(ValueError, match="have 5 numbers, and the model's have 96"):
        model.predict(pd.DataFrame({"vector": list(VECTORS[:, :5]), "size": Y}))
    with pytest.raises(ValueError, match="vectors of one length"):
        model.predict(pd.DataFrame({"vector": [VECTORS[0], VECTORS[1, :5]], "size": [1, 2]}))


def test_a_file_of_embeddings_is_labelled(tmp_path, capsys):
    table = pd.DataFrame(VECTORS.round(4)).add_prefix("e").assign(label=LABELS)
    table.to_csv(tmp_path / "in.csv", index=False)
    assert main(["label", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv")]) == 0
    assert "(an embedding)" in capsys.readouterr().err
    assert pd.read_csv(tmp_path / "out.csv")["label_predicted"].tolist() == Y.tolist()
