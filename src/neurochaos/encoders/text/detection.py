"""Tell free text from ids, names, categories and sparse notes.

Text has about three words a cell, or five if there are 20 or fewer different cells. A column that
is the only input needs only two words a cell, or single words that seldom repeat.
"""

import re

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.cells import Cells
from neurochaos.data.number_columns import as_numbers
from neurochaos.data.spelling import has_file_ending, is_missing
from neurochaos.encoders.text.emoji import name_emoji

_SAMPLE = 200
FEW_CATEGORIES, _MOST_CATEGORIES = 20, 60
_MOST_PATH_WORDS = 8  # a longer text with a file's ending closes with a web address
# Thai, Lao, Burmese, Khmer, Chinese and Japanese put no spaces between their words.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4}|[\u3040-\u9fff]{2}")
_LETTER, _DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")


def holds_strings(cells: Cells, position: int) -> bool:
    """Whether the column has strings that are neither numbers nor declared to be categories."""
    if cells.columns[position].dtype != object or position in cells.declared:
        return False
    return cells.is_plain(position) and not as_numbers(cells, position)


def is_free_text(column: np.ndarray, is_alone: bool) -> bool:
    """Whether a column of strings has varied phrases in most rows.

    Less is asked of a column that `is_alone`, because there is nothing else to learn from.
    """
    n_cells, filled = sample_cells(column)
    texts = set(filled)
    if not texts or name_files(filled):
        return False
    n_words = _mean_words(filled)
    if is_alone:
        are_words = n_words >= 0.9 and np.mean([len(text) for text in texts]) >= 3
        return bool(n_words >= 2 or (are_words and is_varied(filled)))
    # A few rows cannot show that a short phrase is not a category.
    least_words = 2.5 if len(texts) > FEW_CATEGORIES else 5
    return 2 * len(filled) > n_cells and is_varied(filled) and n_words >= least_words


def sample_cells(column: np.ndarray) -> tuple[int, list[str]]:
    """The size of a sample of a column of strings, and its filled cells."""
    cells = [cell.strip() for cell in column[spaced(len(column), _SAMPLE)].tolist()]
    return len(cells), [name_emoji(cell) for cell in cells if not is_missing(cell)]


def is_varied(filled: list[str]) -> bool:
    """Whether a sample's cells repeat too seldom for categories."""
    return len(set(filled)) > min(len(filled) / 2, _MOST_CATEGORIES)


def name_files(filled: list[str]) -> bool:
    """Whether a sample's cells are mostly paths."""
    have_endings = np.mean([has_file_ending(text) for text in set(filled)]) > 0.5
    return bool(have_endings) and _mean_words(filled) < _MOST_PATH_WORDS


def _mean_words(texts: list[str]) -> float:
    return float(np.mean([count_words(text[:1000]) for text in texts]))


def count_words(text: str) -> int:
    """The words of a text, without numbers and codes."""
    words = _UNSPACED.sub(" word ", text).split()
    return sum(bool(_LETTER.search(word)) and not _DIGIT.search(word) for word in words)
