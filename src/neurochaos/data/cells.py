"""What the text in a cell means, and how to write text so that it stays text."""

import re
import unicodedata

import numpy as np
import pandas as pd

_MISSING = re.compile(
    r"|[-\u2013\u2014?.]+|NA|na|<NA>|NaT|(?i:n/a|n\.a\.|n\.d\.|nan|null)|#[\w/]+[!?]|#N/[AD]|#NV"
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_GENOTYPE = re.compile(r"(?:([a-z])\1+)+")
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[-+](?!(\d+\.?\d*)?\Z)")


def is_missing(cell: str) -> bool:
    """Whether an input cell is empty or says so. Labels are literal, and never ask this."""
    return _MISSING.fullmatch(cell.strip()) is not None


def tidy(cell: str) -> str:
    """A name or a label, without what its writer cannot see."""
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def spelling_key(text: str) -> str:
    """What all spellings of a word share. In a short code such as `Aa` or `AaBb`, case counts."""
    folded = text.casefold()
    letters = "".join(filter(str.isalpha, folded))
    is_code = (len(letters) <= 2 and letters != "no") or _GENOTYPE.fullmatch(letters)
    return text if is_code else folded


def name_key(name: str) -> str:
    """What `Sepal length` and `sepal_length` share."""
    return re.sub(r"[\s_.-]+", "", name.casefold())


def words(name: str) -> list[str]:
    """The words of a column's name, in lower case: `SampleID` has `sample` and `id`."""
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run; `tidy` takes it off again."""
    return f"'{text}" if _FORMULA.match(text) else text


def as_text(column: np.ndarray) -> np.ndarray:
    """A column's cells as text, whole numbers without a decimal point."""
    if column.dtype == object:
        return column
    codes, values = pd.factorize(column)
    texts = [str(value).removesuffix(".0") for value in values]
    return np.array([*texts, ""], dtype=object)[codes]


def distinct(column: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the column's different cells, and those cells."""
    cells = as_text(column).tolist()  # pandas would end each text at its first NUL
    positions = {cell: position for position, cell in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells)), list(positions)


def read_categories(column: np.ndarray, literal: bool = False) -> np.ndarray:
    """One spelling for each category, and None where the cell is missing."""
    codes, cells = distinct(column)
    keys = [_category(cell, literal) for cell in cells]
    return np.array(keys, dtype=object)[codes]


def _category(cell: str, literal: bool) -> str | None:
    if is_missing(cell) and cell.strip(" -") == cell.strip():  # minus signs are test results
        return None
    if literal:
        return cell.strip()
    return spelling_key(unicodedata.normalize("NFKC", tidy(cell)).removesuffix("."))
