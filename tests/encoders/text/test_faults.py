import shutil
from pathlib import Path

import pandas as pd
import pytest

from neurochaos import NeurochaosClassifier
from neurochaos.cli import main
from neurochaos.data.frames import frame_cells
from neurochaos.data.markup import visible_text
from neurochaos.encoders.text.emoji import name_emoji
from neurochaos.networks.catalogue import ENGLISH, MULTILINGUAL

FAULTS = Path(__file__).with_name("faults")
MIXED = pd.read_csv(FAULTS / "languages/mixed.csv")


@pytest.mark.parametrize(
    ("name", "first_row", "least"),
    [
        ("languages/mixed.csv", 30, 1),
        ("emoji/posts.csv", 10, 1),
        ("markup/mails.csv", 6, 0.8),  # signatures and quoted replies are visible too
    ],
)
def test_texts_as_people_have_them(name, first_row, least, needs, tmp_path):
    needs(ENGLISH, MULTILINGUAL)
    data, out = shutil.copy(FAULTS / name, tmp_path), tmp_path / "out.csv"
    assert main(["label", data, "-o", str(out)]) == 0
    truth = pd.read_csv((FAULTS / name).with_name("truth.csv"))["class"]
    assert (pd.read_csv(out)["label_predicted"] == truth)[first_row:].mean() >= least


def test_a_language_that_the_network_cannot_read_is_unfamiliar(needs):
    needs(ENGLISH)
    model = NeurochaosClassifier().fit(MIXED["text"][:30], MIXED["label"][:30])
    texts = [*MIXED["text"], "Я забыл пароль"]
    assert model.unfamiliar(texts).tolist() == [False] * 30 + [True] * 7
    assert model.assess(texts)[1].tolist() == [False] * 30 + [True] * 7


def test_mails_in_html_get_the_answers_of_their_visible_text():
    mails = pd.read_csv(FAULTS / "markup/mails.csv")
    forms = mails["body"], mails["body"].map(visible_text)
    found = [
        NeurochaosClassifier(pretrained=False).fit(X, mails["label"]).predict_proba(X)
        for X in forms
    ]
    assert (found[0] == found[1]).all()


def test_markup_is_read_as_its_visible_text_but_talk_of_tags_is_kept():
    model = NeurochaosClassifier(pretrained=False).fit(["my parcel", "my bill"], [1, 2]).model_
    cells = ['<p style="color:red">Fish &amp; chips</p><p hidden>bill</p>', "Why is my <div> wide?"]
    assert model.read(frame_cells(cells)).values[0]["texts"].tolist() == ["Fish & chips", cells[1]]


def test_a_model_that_kept_markup_knows_those_rows_again():
    html = "<p>my parcel is late</p>"
    model = NeurochaosClassifier(pretrained=False).fit([html, "my bill", "a box"], [1, 2, 1])
    model.model_.examples.values[0]["texts"][0] = html
    assert model.partial_fit([html], [2], relabel=True).class_count_.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("text", "words"),
    [("ok👍🏽👍🏽 👍🏽", "ok thumbs up"), ("❤️❤️", "red heart"), ("Brand™ © café", "Brand™ © café")],
)
def test_emoji_become_their_names(text, words):
    assert name_emoji(text).split() == words.split()
