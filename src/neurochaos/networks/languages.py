"""Tell the texts that are in another language than English, which an English network cannot read.

Words that the network lacks are not enough to go by, as names and jargon are full of them. A text
must also show another language: by its script, or by that language's stop words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from neurochaos.networks.catalogue import ENGLISH, MULTILINGUAL, Network
from neurochaos.networks.sentence_encoder import load_tokenizer

_OPENING = 1000  # characters, which are enough to tell a text's language
_WORD = re.compile(r"(?<![\w@/\\])[^\W\d_]+(?![\w@/\\]|\.\w)")  # not a piece of a code or a link
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u036f\u1e00-\u1eff\uff00-\uff5e]")
_LEAST_ENGLISH = 0.6  # of the letters of an English text, in words that the network knows
_LEAST_STOP_WORDS = 0.2  # of the words of a sentence
# The multilingual network is a large download, and reads English a little less well.
_MOST_FOREIGN = 0.03  # of the texts, besides one stray
_MOST_FOREIGN_OF_FEW = 0.25
_ENGLISH_WORDS = ("although", "because", "which")
_OTHER_WORDS = ("nicht", "porque", "avec")


def choose_network(texts: Sequence[str], folder: Path | None) -> Network:
    """The English network, unless it cannot read a fair share of these texts."""
    different = sorted(set(texts) - {""})
    most = min(1 + _MOST_FOREIGN * len(different), _MOST_FOREIGN_OF_FEW * len(different))
    return MULTILINGUAL if unreadable_texts(different, ENGLISH, folder).sum() > most else ENGLISH


def unreadable_texts(texts: Sequence[str], network: Network, folder: Path | None) -> np.ndarray:
    """True for the texts in other languages, if the network's vocabulary is English alone."""
    if network == MULTILINGUAL:
        return np.zeros(len(texts), dtype=bool)
    tokenizer = load_tokenizer(network, folder)

    @lru_cache(100_000)
    def is_known(word: str) -> bool:
        # One token between the start and the end. Some tokenizers join a word to its space.
        return word.isascii() and len(tokenizer.encode(f" {word}").ids) == 3

    def is_foreign(text: str) -> bool:
        if not text.isascii() and _is_in_another_script(text):
            return True
        words = _WORD.findall(text)
        if _is_a_name(words) or not _shows_another_language(words):
            return False
        languages_of = _stop_word_languages()
        known = filter(is_known, map(str.lower, words))
        english = (word for word in known if "en" in languages_of.get(word, ["en"]))
        return sum(map(len, english)) < _LEAST_ENGLISH * sum(map(len, words))

    if not all(map(is_known, _ENGLISH_WORDS)) or all(map(is_known, _OTHER_WORDS)):
        return np.zeros(len(texts), dtype=bool)
    return np.array([is_foreign(text[:_OPENING]) for text in texts], dtype=bool)


def _is_in_another_script(text: str) -> bool:
    return 2 * len(_OTHER_SCRIPT.findall(text)) > sum(map(str.isalpha, text))


def _is_a_name(words: list[str]) -> bool:
    """Whether only particles lack a capital, as in `Ludwig van der Waals`."""
    return len(words) <= 6 and all(word.istitle() or len(word) <= 3 for word in words)


def _shows_another_language(words: list[str]) -> bool:
    """Whether one language's stop words, with any accented words, outnumber those of English."""
    languages_of = _stop_word_languages()
    is_shouted = all(map(str.isupper, words))  # otherwise a word in capitals is an acronym
    plain = {word.lower() for word in words if is_shouted or not word.isupper()}
    counts = Counter(language for word in plain for language in languages_of.get(word, ()))
    n_english, n_foreign = counts.pop("en", 0), max(counts.values(), default=0)
    n_foreign += sum(not word.isascii() and word not in languages_of for word in plain)
    return n_foreign > n_english and n_foreign >= max(2, _LEAST_STOP_WORDS * len(plain))


@cache
def _stop_word_languages() -> dict[str, list[str]]:
    """Each stop word, with the languages that have it."""
    import stopwordsiso

    languages_of = defaultdict(list)
    for language in stopwordsiso.langs():
        for word in stopwordsiso.stopwords(language):
            if len(word) > 1:
                languages_of[word].append(language)
    return dict(languages_of)
