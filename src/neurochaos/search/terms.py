"""Every text's words as TF-IDF weights, with the whole vocabulary.

The text encoder keeps only the main axes of the commonest words. A search needs the rare ones too,
since the last few relevant texts often share only those with the others.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from neurochaos._utils.blocks import row_blocks
from neurochaos.encoders.text.words import split_words

if TYPE_CHECKING:  # SciPy is slow to import, and tables do without it
    from scipy.sparse import csr_array

_TITLE_WEIGHT = 0.75  # of a text's first line, on top of its part in the whole
_TEXTS_AT_ONCE = 2000
_IDEOGRAPHS = re.compile(r"[\u3040-\u9fff]{2}")


@dataclass(frozen=True, eq=False)
class Terms:
    """`weights` has a row of length 1 for each text, and a column for each of the `words`."""

    words: np.ndarray
    rarities: np.ndarray
    weights: csr_array

    def weigh(self, text: str) -> csr_array:
        """The weights (1, words) of another text."""
        from scipy.sparse import csr_array

        own = set(_words(text))
        has_word = np.array([[word in own for word in self.words.tolist()]], dtype=np.float32)
        return _unit_rows(csr_array(has_word * self.rarities))


class TermCounter:
    """Counts the words of texts that arrive in blocks, and keeps none of the texts."""

    def __init__(self) -> None:
        self._columns: dict[str, int] = {}
        self._blocks: list[tuple[csr_array, csr_array]] = []

    def add(self, texts: Sequence[str]) -> None:
        for rows in row_blocks(len(texts), 1, _TEXTS_AT_ONCE):
            titles = (text.partition("\n")[0] for text in texts[rows])
            self._blocks.append((self._count(texts[rows]), self._count(titles)))

    def finish(self) -> Terms:
        from scipy.sparse import vstack

        width = len(self._columns)
        n_texts = np.zeros(width)
        for whole, _ in self._blocks:
            n_texts += np.bincount(whole.indices, minlength=width)
        n_rows = sum(whole.shape[0] for whole, _ in self._blocks)
        rarities = (1 + np.log((1 + n_rows) / (1 + n_texts))).astype(np.float32)
        blocks = [
            _unit_rows(_weigh(whole, rarities) + _TITLE_WEIGHT * _weigh(titles, rarities))
            for whole, titles in self._blocks
        ]
        return Terms(np.array(list(self._columns), dtype=object), rarities, vstack(blocks, "csr"))

    def _count(self, texts: Iterable[str]) -> csr_array:
        from scipy.sparse import csr_array

        columns, found, ends = self._columns, [], [0]
        for text in texts:
            found += [columns.setdefault(word, len(columns)) for word in _words(text)]
            ends.append(len(found))
        indices = np.array(found, np.int32), np.array(ends, np.int32)
        counts = csr_array(
            (np.ones(len(found), np.float32), *indices), (len(ends) - 1, len(columns))
        )
        counts.sum_duplicates()
        return counts


def _words(text: str) -> list[str]:
    """The words of a text. Chinese and Japanese have no spaces, so pairs of characters serve."""
    words = [word for word in split_words(text) if len(word) > 1]
    if text.isascii():
        return words
    runs = [word for word in words if _IDEOGRAPHS.search(word)]
    pairs = [run[start : start + 2] for run in runs for start in range(len(run) - 1)]
    return [word for word in words if not _IDEOGRAPHS.search(word)] + pairs


def _weigh(counts: csr_array, rarities: np.ndarray) -> csr_array:
    weights = counts.copy()
    weights.resize((counts.shape[0], len(rarities)))
    weights.data = (1 + np.log(counts.data)) * rarities[counts.indices]
    return _unit_rows(weights)


def _unit_rows(weights: csr_array) -> csr_array:
    lengths = np.sqrt(weights.power(2).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    return weights
