import pytest

from neurochaos.networks.catalogue import ENGLISH, MULTILINGUAL
from neurochaos.networks.languages import choose_network, unreadable_texts

FOREIGN = [
    "Wo ist mein Paket?",
    "Olvidé mi contraseña",
    "Mijn pakket is niet aangekomen",
    "Nie mogę się zalogować",
    "ICH HABE MEIN KENNWORT VERGESSEN",
    "Saya tidak bisa masuk ke akun",
    "包裹还没有到",
]
NAMES_AND_JARGON = [
    "Ludwig van der Waalsenberg",
    "José María de la Peña",
    "leaway s/stn",
    "interflora british uni",
    "Pseudomonas aeruginosa bacteraemia",
    "amoxicillin clavulanate 875 mg po bid",
    "ldconfig for Mac OS X",
    "kubectl rollout undo deploy/nginx",
    "TGF-β and IL-1β in synoviocytes",
    "https://example.de/die/der/und",
    "",
]
PLAIN = [f"My parcel number {n} has not arrived." for n in range(100)]


@pytest.fixture(autouse=True)
def english(needs):
    needs(ENGLISH)


def test_only_other_languages_are_unreadable():
    texts = FOREIGN + NAMES_AND_JARGON
    marks = unreadable_texts(texts, ENGLISH, None)
    assert [text for text, mark in zip(texts, marks, strict=True) if mark] == FOREIGN
    assert not unreadable_texts(texts, MULTILINGUAL, None).any()


def test_a_minority_language_gets_the_large_network_but_names_or_a_stray_do_not():
    assert choose_network(PLAIN + FOREIGN, None) == MULTILINGUAL
    assert choose_network(NAMES_AND_JARGON, None) == ENGLISH
    assert choose_network(PLAIN[:10] + FOREIGN[:1], None) == ENGLISH
