"""Describe texts by their words, bigrams and character n-grams, with no network.

Each text's terms are weighted by TF-IDF, and projected by a truncated SVD (latent semantic
analysis, Deerwester et al. 1990), in which terms that occur together count as one.

Up to 60,000 characters of text, a model file keeps the axes as mixes of the texts, whose terms are
counted again at the first new text. Past that, counting them would be slow.
"""

from __future__ import annotations

import re
import unicodedata
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced

if TYPE_CHECKING:  # SciPy is slow to import, and tables do without it
    from scipy.sparse import csr_array

_MOST_TERMS = 12_000  # of each sort
MOST_AXES = 128
_LEARNING_CHARACTERS, _BLOCK_CHARACTERS = 3_000_000, 500_000  # which bound time and memory
_FEW_CHARACTERS = 60_000
_OVERSAMPLING, _POWER_ITERATIONS = 16, 3
_LEAST_NAME_SHARE = 0.3  # of the texts in a class of mean size, that use a word of its name
_PUNCTUATION = r"!-/:-@\[-`{-~\u2000-\u206f\u3000-\u303f"
_WORD = re.compile(rf"[^\s{_PUNCTUATION}]+|\S")  # `\w` would split Indian scripts at each vowel
_DIGIT = re.compile(r"\d")
_FIRST_IDEOGRAPH = "\u2e80"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The sorted hashes of the commonest terms, and the share of the texts that has each."""

    hashes: np.ndarray
    shares: np.ndarray

    @classmethod
    def learn(cls, counts: csr_array, hashes: np.ndarray) -> Self:
        n_texts = np.bincount(counts.indices, minlength=len(hashes))
        kept = np.sort(np.argsort(-n_texts, kind="stable")[:_MOST_TERMS])
        shares = (1 + n_texts[kept]) / (1 + counts.shape[0])
        return cls(hashes[kept], shares.astype(np.float32))

    def weigh(self, counts: csr_array, hashes: np.ndarray) -> csr_array:
        """The weights (texts, known terms), from the counts of the terms with these hashes.

        A text's weights have length 1 together with those of its unknown terms, which are rare.
        """
        _, found, known = np.intersect1d(hashes, self.hashes, True, return_indices=True)
        shares = np.full(len(hashes), self.shares.min(initial=1))
        shares[found] = self.shares[known]
        counts = counts.sorted_indices()
        weights = (1 + np.log(counts.data)) * (1 - np.log(shares[counts.indices]))
        rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        kept = _sparse(weights, counts.indices, counts.indptr, len(hashes))[:, found]
        return _sparse(kept.data, known[kept.indices], kept.indptr, len(self.hashes))


class WordSpace(ABC):
    """Places texts by their terms."""

    @staticmethod
    def learn(texts: Sequence[str]) -> tuple[WordSpace, np.ndarray]:
        """The space of these texts, and the places of those that it was learned from."""
        sample = spaced(len(texts), max(_LEARNING_CHARACTERS // _mean_length(texts), MOST_AXES))
        texts = [texts[row] for row in sample]
        words, ngrams, weights = _learn_weights(texts)
        mixes = _truncated_svd(weights)
        axes = weights.T @ mixes
        if is_little_text(texts):
            places = weights @ axes
            return SpaceOfTexts(texts, mixes, places), places
        space = SpaceOfTerms(words, ngrams, axes.astype(np.float16))
        return space, weights @ space._full_axes

    @abstractmethod
    def place(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's place in the space, or zeros if it has no known term."""

    @abstractmethod
    def place_names(self, names: Sequence[str]) -> np.ndarray:
        """The places of class names, by their whole words, or zeros if the texts seldom use them.

        A class called `sport` tells nothing here, as few texts about sport have that word.
        """


@dataclass(frozen=True, eq=False)
class SpaceOfTerms(WordSpace):
    """`axes` has a row for each word or bigram, and then for each character n-gram."""

    words: Vocabulary
    ngrams: Vocabulary
    axes: np.ndarray

    def place(self, texts: Sequence[str]) -> np.ndarray:
        places = np.empty((len(texts), self.axes.shape[1]), np.float32)
        for rows in row_blocks(len(texts), _mean_length(texts), _BLOCK_CHARACTERS):
            of_words, of_ngrams = _count_terms(texts[rows])
            weights = _beside(self.words.weigh(*of_words), self.ngrams.weigh(*of_ngrams))
            places[rows] = weights @ self._full_axes
        return places

    def place_names(self, names: Sequence[str]) -> np.ndarray:
        weights = self.words.weigh(*_count_terms(names)[0])
        shares = (weights > 0).multiply(self.words.shares).max(axis=1).toarray()
        if np.median(shares) * len(names) < _LEAST_NAME_SHARE:
            weights = 0 * weights
        return weights @ self._full_axes[: len(self.words.hashes)]

    @cached_property
    def _full_axes(self) -> np.ndarray:
        return self.axes.astype(np.float32, copy=False)


@dataclass(frozen=True, eq=False)
class SpaceOfTexts(WordSpace):
    """The same space in its dual form: each axis is one of the `mixes` of the texts' weights.

    A few texts have a hundred times as many terms, so this form is far smaller. It has the texts'
    own `places`, and counts their terms again when it first meets another text.
    """

    texts: list[str]
    mixes: np.ndarray
    places: np.ndarray

    def place(self, texts: Sequence[str]) -> np.ndarray:
        rows = np.array([self._rows.get(text, -1) for text in texts], dtype=np.intp)
        places, new = self.places[rows], np.flatnonzero(rows < 0)
        if len(new):
            places[new] = self._by_terms.place([texts[row] for row in new.tolist()])
        return places

    def place_names(self, names: Sequence[str]) -> np.ndarray:
        return self._by_terms.place_names(names)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {text: row for row, text in enumerate(self.texts)}

    @cached_property
    def _by_terms(self) -> SpaceOfTerms:
        words, ngrams, weights = _learn_weights(self.texts)
        return SpaceOfTerms(words, ngrams, weights.T @ self.mixes)


def is_little_text(texts: Iterable[str]) -> bool:
    """Whether the terms of these texts can be counted in a few hundredths of a second."""
    return sum(map(len, texts)) <= _FEW_CHARACTERS


def split_words(text: str) -> list[str]:
    """The words and punctuation marks of a text, in lower case."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _mean_length(texts: Sequence[str]) -> int:
    return 1 + sum(map(len, texts)) // max(len(texts), 1)


def _learn_weights(texts: Sequence[str]) -> tuple[Vocabulary, Vocabulary, csr_array]:
    """The vocabularies of words and of n-grams, and the texts' weights (texts, terms) in both."""
    of_words, of_ngrams = _count_terms(texts)
    words, ngrams = Vocabulary.learn(*of_words), Vocabulary.learn(*of_ngrams)
    return words, ngrams, _beside(words.weigh(*of_words), ngrams.weigh(*of_ngrams))


def _count_terms(
    texts: Sequence[str],
) -> tuple[tuple[csr_array, np.ndarray], tuple[csr_array, np.ndarray]]:
    """For words and bigrams, and then for n-grams: counts (texts, terms) and sorted hashes."""
    words = [split_words(text) for text in texts]
    counts, hashes = _count(text + _bigrams(text) for text in words)
    word_of = {_hash(word): word for word in sorted({word for text in words for word in text})}
    # Each distinct word is cut up once, however often it occurs.
    in_words, ngram_hashes = _count(
        _character_ngrams(word_of[key]) if key in word_of else [] for key in hashes.tolist()
    )
    return (counts, hashes), (counts @ in_words, ngram_hashes)


def _count(lists: Iterable[list[str]]) -> tuple[csr_array, np.ndarray]:
    found: list[int] = []
    ends = [0]
    for terms in lists:
        found += map(_hash, terms)
        ends.append(len(found))
    hashes, columns = np.unique(np.array(found, np.uint32), return_inverse=True)
    ones = np.ones(len(found), np.float32)
    counts = _sparse(ones, columns, np.array(ends), len(hashes))
    counts.sum_duplicates()
    return counts, hashes


def _sparse(values: np.ndarray, columns: np.ndarray, ends: np.ndarray, width: int) -> csr_array:
    from scipy.sparse import csr_array

    return csr_array((values, columns, ends), (len(ends) - 1, width))


def _beside(left: csr_array, right: csr_array) -> csr_array:
    from scipy.sparse import hstack

    return hstack([left, right], format="csr")


def _hash(term: str) -> int:
    return zlib.crc32(term.encode())


def _bigrams(words: list[str]) -> list[str]:
    """Each word with the one before it. The first has none, which marks it as the first."""
    return [f"{before} {word}" for before, word in pairwise(["", *words])]


def _character_ngrams(word: str) -> list[str]:
    """Runs of 3 to 5 letters, or of 1 or 2 in scripts where one character says as much."""
    word = _DIGIT.sub("0", word)  # so that prices, dates or phone numbers resemble each other
    if max(word) >= _FIRST_IDEOGRAPH:
        sizes = range(1, 3)
    else:
        word, sizes = f" {word} ", range(3, 6)
    return [word[start : start + size] for size in sizes for start in range(len(word) - size + 1)]


def _truncated_svd(weights: csr_array) -> np.ndarray:
    """Mixes (texts, axes), such that ``weights.T @ mixes`` are the leading right singular vectors.

    They are found by randomised SVD (Halko et al. 2011).
    """
    n_axes = min(MOST_AXES + _OVERSAMPLING, *weights.shape)
    axes = np.random.default_rng(0).standard_normal((weights.shape[1], n_axes), np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = np.linalg.qr(weights @ axes).Q
        axes = weights.T @ basis
    squares, turn = np.linalg.eigh((axes.T @ axes).astype(np.float64))
    real = np.flatnonzero(squares > 1e-5 * squares.max(initial=0))[::-1][:MOST_AXES]
    return basis @ (turn[:, real] / np.sqrt(squares[real])).astype(np.float32)
