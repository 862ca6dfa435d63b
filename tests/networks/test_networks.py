"""The real networks. `reference.npz` has embeddings from transformers, in 32-bit floats."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from neurochaos.networks import photos, texts
from neurochaos.networks.catalogue import ENGLISH, MULTILINGUAL, VISION
from neurochaos.networks.files import network_file
from neurochaos.readout.cosine import unit_rows

REFERENCE = np.load(Path(__file__).with_name("reference.npz"))
TEXTS = REFERENCE["texts"].tolist()
PHOTOS = [
    np.asarray(Image.open(Path(__file__).parents[2] / "examples/photos" / name).resize((210, 210)))
    for name in REFERENCE["photos"]
]


def cosines(found, wanted):
    return np.vecdot(unit_rows(found.astype(float)), unit_rows(wanted.astype(float)))


@pytest.mark.parametrize(
    ("network", "name"), [(ENGLISH, "english"), (MULTILINGUAL, "multilingual")]
)
def test_texts_match_the_reference(needs, network, name):
    needs(network)
    assert cosines(texts.embed_texts(TEXTS, network, None), REFERENCE[name]).min() > 0.97


def test_photos_match_the_reference(needs):
    needs(VISION)
    assert cosines(photos.embed_photos(PHOTOS, None), REFERENCE["vision"]).min() > 0.98


def test_a_row_does_not_depend_on_its_batch(needs, monkeypatch, tmp_path):
    needs(ENGLISH, VISION)
    together = texts.embed_texts(TEXTS, ENGLISH, None), photos.embed_photos(PHOTOS, None)
    monkeypatch.setenv("NEUROCHAOS_CACHE", str(tmp_path))
    assert np.array_equal(texts.embed_texts(TEXTS[1:2], ENGLISH, None), together[0][1:2])
    assert np.array_equal(photos.embed_photos(PHOTOS[1:2], None), together[1][1:2])


def test_the_end_of_a_long_text_counts(needs):
    needs(ENGLISH)
    start = "We had a meeting about several things. " * 70  # more than the network has positions
    ends = ["The striker scored a goal in the cup final. ", "Boil the pasta and add the sauce. "]
    long = texts.embed_texts([start + end * 20 for end in ends], ENGLISH, None)[:, 0]
    short = texts.embed_texts(ends, ENGLISH, None)[:, 0]
    assert cosines(long[0] - long[1], short[0] - short[1]) > 0.5


def test_texts_without_words_have_embeddings(needs):
    needs(ENGLISH)
    assert np.isfinite(texts.embed_texts(["", " ", "\0", "🙂", "[SEP]"], ENGLISH, None)).all()
    assert texts.embed_texts([], ENGLISH, None).shape == (0, 3, 384)


@pytest.mark.parametrize(
    ("sample", "wanted"),
    [
        (["How do I configure the Drupal cache?", "How to use a regex in Haskell"], ENGLISH),
        (["Je n'ai toujours pas reçu mon colis.", "La facture est trop élevée."], MULTILINGUAL),
        (["包裹还没有到。"], MULTILINGUAL),
        (["My parcel has not arrived.", "Посылка до сих пор не пришла."], MULTILINGUAL),
        (["My parcel has not arrived."] * 20 + ["Mein Paket fehlt."], ENGLISH),
    ],
)
def test_the_language_chooses_the_network(needs, sample, wanted):
    needs(ENGLISH)
    assert texts.choose_network(sample, None) is wanted


def test_a_folder_serves_in_place_of_the_hub(needs, monkeypatch, tmp_path):
    needs(ENGLISH)
    wanted = texts.embed_texts(TEXTS, ENGLISH, None)
    (tmp_path / "all-MiniLM-L6-v2").mkdir()
    for name in ENGLISH.hashes:
        (tmp_path / "all-MiniLM-L6-v2" / name).symlink_to(network_file(ENGLISH, name, None))
    monkeypatch.setenv("NEUROCHAOS_CACHE", str(tmp_path))
    monkeypatch.delattr("neurochaos.networks.files._download")
    assert np.array_equal(texts.embed_texts(TEXTS, ENGLISH, tmp_path), wanted)
