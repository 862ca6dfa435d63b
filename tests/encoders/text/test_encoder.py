import shutil
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from neurochaos import NeurochaosClassifier
from neurochaos.cli import main
from neurochaos.data.frames import frame_cells
from neurochaos.data.options import Options
from neurochaos.encoders.text.encoder import MOST_CHARACTERS
from neurochaos.networks.catalogue import ENGLISH, MULTILINGUAL

PATH = Path(__file__).parents[3] / "examples" / "tickets.csv"
TICKETS = pd.read_csv(PATH)
MESSAGES = TICKETS["message"].tolist()
NEW = {
    "You debited me three times for one purchase.": "billing",
    "The postman never brought my package.": "delivery",
    "I cannot get into my account.": "login",
    "I would like to send this shirt back.": "returns",
    "The hair dryer sparked and died.": "faulty product",
}


@pytest.fixture(scope="module")
def model(needs):
    needs(ENGLISH)
    return NeurochaosClassifier().fit(MESSAGES, TICKETS["topic"])


def test_new_texts_get_their_topics(model):
    assert model.predict(list(NEW)).tolist() == list(NEW.values())


def test_an_answer_does_not_depend_on_its_batch(model):
    alone = np.vstack([model.predict_proba([text]) for text in NEW])
    np.testing.assert_allclose(model.predict_proba(["", *NEW])[1:], alone, atol=1e-4)


def test_an_empty_text_gets_no_confident_answer(model):
    assert model.predict_proba(["", "  ", None]).max() < 0.7


def test_half_an_emoji_is_read(model):
    assert model.predict(["I cannot get into my account \ud83d"]) == ["login"]


def test_a_text_past_the_limit_is_refused(model):
    with pytest.raises(ValueError, match=r"row 1 .* the limit is 100,000"):
        model.predict(["short", "x" * (MOST_CHARACTERS + 1)])


def test_class_names_count_where_they_are_words(model):
    encoding = model.model_.encoding
    stimuli = np.tanh(encoding.inputs(model.model_.read(frame_cells(list(NEW))).values))
    names = ["Billing", "late_delivery", "LoginProblem", "send back", "faulty-product"]
    hints = stimuli @ encoding.prototypes(names, Options()).T
    assert hints.argmax(axis=0).tolist() == [0, 1, 2, 3, 4]
    assert encoding.prototypes(["0", "1", "B2", "x"], Options()) is None


def test_other_languages_get_the_multilingual_network(needs):
    needs(ENGLISH, MULTILINGUAL)
    texts = ["Mein Paket ist nicht angekommen.", "Ich habe mein Passwort vergessen."]
    model = NeurochaosClassifier().fit(texts, [1, 2])
    assert model.model_.schema.parts[0].details["network"] == MULTILINGUAL.name
    assert model.predict(["Я забыл пароль", "包裹还没有到"]).tolist() == [2, 1]


def test_words_alone_need_no_connection_and_write_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(socket, "socket", None)
    monkeypatch.setenv("NEUROCHAOS_CACHE", str(tmp_path / "cache"))
    model = NeurochaosClassifier(pretrained=False).fit(MESSAGES, TICKETS["topic"])
    assert model.predict(["My password is refused", "Where is my parcel?"]).tolist() == [
        "login",
        "delivery",
    ]
    assert not list(tmp_path.iterdir())


def test_a_text_with_hardly_a_known_word_gets_no_confident_answer():
    model = NeurochaosClassifier(pretrained=False).fit(MESSAGES[:10], TICKETS["topic"][:10])
    assert model.predict_proba(["Ich habe mein Passwort vergessen", "asdf qwer"]).max() < 0.7


def test_a_list_of_single_words_is_text(needs):
    needs(ENGLISH)
    model = NeurochaosClassifier().fit(["apple", "truck"], [1, 2])
    assert model.predict(["banana", "car"]).tolist() == [1, 2]


def test_words_alone_read_scripts_without_spaces():
    texts = ["我的包裹还没有到", "我忘记了登录密码"]
    model = NeurochaosClassifier(pretrained=False).fit(texts, ["delivery", "login"])
    assert model.predict(["密码不对", "包裹在哪里"]).tolist() == ["login", "delivery"]


def test_a_table_uses_its_text_and_its_numbers():
    rng = np.random.default_rng(0)
    fillers = rng.choice(MESSAGES, 300)
    says, is_large = rng.integers(0, 2, (2, 300)).astype(bool)
    notes = np.where(says, "urgent emergency, act immediately. ", "no hurry, whenever it suits. ")
    table = pd.DataFrame({"note": notes + fillers, "size": 5 * is_large + rng.normal(size=300)})
    y = 2 * says + is_large
    model = NeurochaosClassifier(pretrained=False).fit(table, [*y[:30], *[None] * 270])
    assert np.mean(model.transduction_ == y) > 0.9


def test_every_command_works_on_texts(needs, tmp_path, capsys):
    needs(ENGLISH)
    saved, new, out = (str(tmp_path / name) for name in ("t.model", "new.csv", "out.csv"))
    pd.DataFrame({"message": list(NEW), "topic": NEW.values()}).to_csv(new, index=False)
    tickets = shutil.copy(PATH, str(tmp_path))
    assert main(["label", tickets, "-o", str(tmp_path / "all.csv"), "--save", saved]) == 0
    assert main(["predict", saved, new, "-o", out]) == 0
    assert pd.read_csv(out)["topic_predicted"].tolist() == list(NEW.values())
    assert main(["teach", saved, new]) == 0
    assert main(["suggest", tickets, "-o", str(tmp_path / "picks.csv")]) == 0
    TICKETS.assign(topic=pd.read_csv(tmp_path / "all.csv")["topic_predicted"]).to_csv(
        new, index=False
    )
    assert main(["evaluate", new, "--shots", "1", "--draws", "2"]) == 0
    assert main(["info", saved]) == 0
    said = capsys.readouterr().out
    assert "TF-IDF + logistic" in said
    assert "whole texts" in said
    assert ENGLISH.name in said


def test_a_parquet_data_set_of_texts_runs_on_dask(model, cluster, tmp_path, monkeypatch):
    frames = pytest.importorskip("dask.dataframe")
    monkeypatch.chdir(tmp_path)
    Path("set").mkdir()
    for part in range(2):
        pd.DataFrame({"message": list(NEW)}).to_parquet(f"set/{part}.parquet")
    answers = model.predict(frames.read_parquet(tmp_path / "set"))
    assert list(answers.compute(scheduler=cluster)) == 2 * list(NEW.values())
    assert main(["label", shutil.copy(PATH, "."), "-o", "all.csv", "--save", "m"]) == 0
    assert main(["predict", "m", "set", "-o", "out", "--scheduler", cluster.scheduler.address]) == 0
    assert pd.read_parquet("out")["topic_predicted"].tolist() == 2 * list(NEW.values())
