"""Tell free text from ids, names, categories and sparse notes."""

import re

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.spelling import is_missing

_SAMPLE = 200
_FEW_CATEGORIES, _MOST_CATEGORIES = 20, 60
_FILE_ENDING = re.compile(r"\S\.[A-Za-z][A-Za-z0-9]{1,3}$")
_MOST_PATH_WORDS = 8  # a longer text with such an ending closes with a web address
# Thai, Lao, Burmese, Khmer, Chinese and Japanese put no spaces between their words.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4}|[\u3040-\u9fff]{2}")
_LETTER, _DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")


def is_free_text(column: np.ndarray, is_alone: bool) -> bool:
    """Whether a column of strings has varied phrases in most rows.

    Less is asked of a column that `is_alone`, because there is nothing else to learn from.
    """
    cells = [cell.strip() for cell in column[spaced(len(column), _SAMPLE)].tolist()]
    filled = [cell for cell in cells if not is_missing(cell)]
    texts = set(filled)
    if not texts:
        return False
    n_words = np.mean([count_words(text[:1000]) for text in filled])
    if n_words < _MOST_PATH_WORDS and np.mean([bool(_FILE_ENDING.search(t)) for t in texts]) > 0.5:
        return False
    is_varied = len(texts) > min(len(filled) / 2, _MOST_CATEGORIES)
    if is_alone:
        are_words = n_words >= 0.9 and np.mean([len(text) for text in texts]) >= 3
        return bool(n_words >= 2 or (are_words and is_varied))
    # A few rows cannot show that a short phrase is not a category.
    least_words = 2.5 if len(texts) > _FEW_CATEGORIES else 5
    return bool(2 * len(filled) > len(cells) and is_varied and n_words >= least_words)


def count_words(text: str) -> int:
    """The words of a text, without numbers and codes."""
    words = _UNSPACED.sub(" word ", text).split()
    return sum(bool(_LETTER.search(word)) and not _DIGIT.search(word) for word in words)
