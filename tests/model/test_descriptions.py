from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import neurochaos
from neurochaos import NeurochaosClassifier, NeurochaosTagger
from neurochaos.networks.catalogue import ENGLISH

TICKETS = pd.read_csv(Path(__file__).parents[2] / "examples" / "tickets.csv")
MESSAGES = TICKETS["message"].tolist()
CODEBOOK = {
    "billing": "Charges, invoices and refunds",
    "delivery": "",
    "faulty product": "",
    "login": "Passwords and access to the account",
    "returns": "Sending an item back",
}
NEW = {
    "You debited me three times for one purchase.": "billing",
    "The postman never brought my package.": "delivery",
    "I cannot get into my account.": "login",
    "I would like to send this shirt back.": "returns",
}


@pytest.fixture(autouse=True)
def network(needs):
    needs(ENGLISH)


def few(labels):
    """Labels for the rows at these positions, and none for the rest."""
    return [labels.get(row) for row in range(len(MESSAGES))]


def test_descriptions_alone_give_answers_and_no_accuracy(tmp_path):
    model = NeurochaosClassifier(descriptions=CODEBOOK).fit(MESSAGES, None)
    assert model.predict(list(NEW)).tolist() == list(NEW.values())
    assert model.accuracy_interval_ is None
    assert not model.class_count_.any()
    assert model.explain(list(NEW))[0].nearest == ()
    neurochaos.save(model, tmp_path / "model")
    loaded = neurochaos.load(tmp_path / "model")
    assert loaded.descriptions == CODEBOOK
    np.testing.assert_array_equal(loaded.predict_proba(list(NEW)), model.predict_proba(list(NEW)))


def test_a_code_is_known_by_its_description():
    codes = {f"C{n}": f"{name}. {text}" for n, (name, text) in enumerate(CODEBOOK.items())}
    model = NeurochaosClassifier(descriptions=codes).fit(MESSAGES, None)
    assert model.predict(list(NEW)).tolist() == ["C0", "C1", "C3", "C4"]


def test_one_label_leaves_the_other_classes_in_place():
    row = int(TICKETS["topic"].first_valid_index())
    model = NeurochaosClassifier(descriptions=CODEBOOK).fit(
        MESSAGES, few({row: TICKETS.topic[row]})
    )
    assert model.predict(list(NEW)).tolist() == list(NEW.values())
    assert model.class_count_.sum() == 1


def test_labels_overrule_descriptions_that_mislead():
    truth = NeurochaosClassifier().fit(MESSAGES, TICKETS["topic"]).transduction_
    names = dict(zip(CODEBOOK, np.roll(list(CODEBOOK), 1).tolist(), strict=True))
    labels = [names[topic] if row % 3 == 0 else None for row, topic in enumerate(truth)]
    model = NeurochaosClassifier(descriptions=CODEBOOK).fit(MESSAGES, labels)
    assert model.predict(list(NEW)).tolist() == [names[topic] for topic in NEW.values()]


def test_a_catch_all_needs_neither_words_nor_examples():
    named = {name: CODEBOOK[name] for name in ("billing", "login")} | {"other": ""}
    model = NeurochaosClassifier(descriptions=named).fit(MESSAGES, None)
    assert model.other_ == "other"
    assert model.predict(list(NEW)[:3]).tolist() == ["billing", "other", "login"]


def test_a_forgotten_class_does_not_come_back():
    model = NeurochaosClassifier(descriptions=CODEBOOK).fit(MESSAGES, None).forget("login")
    assert "login" not in model.partial_fit(list(NEW), [None] * 4).classes_
    assert "login" in CODEBOOK


def test_tags_are_given_from_descriptions_alone():
    model = NeurochaosTagger(descriptions=CODEBOOK).fit(MESSAGES, None)
    assert all(
        topic in tags for topic, tags in zip(NEW.values(), model.predict(list(NEW)), strict=True)
    )
    assert np.mean(list(map(len, model.transduction_))) < 1.6


def test_numbers_need_examples():
    X, model = np.arange(40.0)[:, None], NeurochaosClassifier(descriptions=CODEBOOK)
    with pytest.raises(ValueError, match="descriptions tell only of text"):
        model.fit(X, None)
    with pytest.warns(UserWarning, match="'returns' cannot be answered without an example"):
        model.fit(X, ["billing", *[None] * 38, "login"])
    assert model.classes_.tolist() == ["billing", "login"]


@pytest.mark.parametrize("descriptions", [["a", "b"], {"a": None}, "a,b"])
def test_descriptions_are_a_dict_of_texts(descriptions):
    with pytest.raises(ValueError, match="descriptions must be a dict"):
        NeurochaosClassifier(descriptions=descriptions).fit(MESSAGES, None)
