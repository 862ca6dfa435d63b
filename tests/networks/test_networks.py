"""The real networks, against embeddings that torch computed in 32-bit floats.

`reference.npz` has those of the defaults, from transformers. `chosen_reference.npz` has those of
the others, from sentence-transformers or transformers, for the same texts and photos.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from neurochaos.networks import photos, texts
from neurochaos.networks.catalogue import ENGLISH, MULTILINGUAL, VISION
from neurochaos.networks.files import DownloadError, network_file
from neurochaos.networks.languages import choose_network
from neurochaos.networks.pinning import pin_network
from neurochaos.readout.cosine import unit_rows

REFERENCE = np.load(Path(__file__).with_name("reference.npz"))
CHOSEN = np.load(Path(__file__).with_name("chosen_reference.npz"))
TEXTS = REFERENCE["texts"].tolist()


def example_photos(side):
    paths = [Path(__file__).parents[2] / "examples/photos" / name for name in REFERENCE["photos"]]
    return [np.asarray(Image.open(path).resize((side, side))) for path in paths]


PHOTOS = example_photos(210)


def from_hub(name):
    try:
        return pin_network(name)
    except DownloadError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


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


@pytest.mark.parametrize(
    ("name", "prefix", "most_tokens", "least_cosine"),
    [("intfloat/e5-small-v2", "query: ", 512, 0.996), ("all-MiniLM-L12-v2", "", 128, 0.99)],
)
def test_a_chosen_text_network_matches_its_reference(name, prefix, most_tokens, least_cosine):
    network = from_hub(name)
    assert (network.prefix, len(network.revision)) == (prefix, 40)
    assert texts.text_configuration(network, None).most_tokens == most_tokens
    found = texts.embed_texts(TEXTS, network, None)[:, 0]
    assert cosines(found, CHOSEN[name.split("/")[-1]]).min() > least_cosine


def test_a_chosen_photo_network_matches_its_reference():
    network = from_hub("facebook/dinov2-base")
    side = photos.photo_configuration(network, None).side
    found = photos.embed_photos(example_photos(side), None, network)
    assert (side, found.shape[1]) == (224, 768)
    assert cosines(found, CHOSEN["dinov2-base"]).min() > 0.98


def test_a_text_among_many_of_its_length_is_the_same_as_alone(needs, monkeypatch, tmp_path):
    needs(ENGLISH)
    words, rng = " ".join(TEXTS).split(), np.random.default_rng(0)
    many = [" ".join(rng.choice(words, n)) for n in [*rng.integers(1, 6, 200), 300, 300]]
    together = texts.embed_texts(many, ENGLISH, None)
    monkeypatch.setenv("NEUROCHAOS_CACHE", str(tmp_path))
    alone = [texts.embed_texts([text], ENGLISH, None)[0] for text in many[::3]]
    assert np.array_equal(alone, together[::3])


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
    assert choose_network(sample, None) is wanted


def test_a_folder_serves_in_place_of_the_hub(needs, monkeypatch, tmp_path):
    needs(ENGLISH)
    wanted = texts.embed_texts(TEXTS, ENGLISH, None)
    (tmp_path / "all-MiniLM-L6-v2").mkdir()
    for name in ENGLISH.hashes:
        (tmp_path / "all-MiniLM-L6-v2" / name).symlink_to(network_file(ENGLISH, name, None))
    monkeypatch.setenv("NEUROCHAOS_CACHE", str(tmp_path))
    monkeypatch.delattr("neurochaos.networks.files.download")
    assert np.array_equal(texts.embed_texts(TEXTS, ENGLISH, tmp_path), wanted)
