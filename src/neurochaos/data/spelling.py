"""Which texts mean the same, and how to write text so that it stays text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

_MISSING = re.compile(
    r"|[-\u2013\u2014?.]+|NA|na|<NA>|NaT|(?i:n/a|n\.a\.|n\.d\.|nan|null)|#[\w/]+[!?]|#N/[AD]|#NV"
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_GENOTYPE = re.compile(r"(?:([a-z])\1+)+")
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[-+](?!(\d+\.?\d*)?\Z)")
_DECIMAL = re.compile(r"[-+]?\d+([.,]\d*)?")
# Only endings such as `3gp` start with a digit: `2.5kg` is not the name of a file.
_FILE_ENDING = re.compile(r"\S\.(?:[A-Za-z][A-Za-z0-9]{1,3}|(?i:3gpp?|3ga|3g2))\s*$")
_LONGEST_CODE = 4
TRUTHS = {"true": 1, "yes": 1, "y": 1, "t": 1, "false": 0, "no": 0, "n": 0, "f": 0}


def is_missing(cell: str) -> bool:
    """Whether an input cell is empty or says so. Labels are literal, and never ask this."""
    return _MISSING.fullmatch(cell.strip()) is not None


def has_file_ending(cell: str) -> bool:
    """Whether a cell ends as the name of a file does."""
    return _FILE_ENDING.search(cell) is not None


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


def spelling_key_among(texts: Iterable[str]) -> Callable[[str], str]:
    """`spelling_key`, unless these texts plainly tell short codes apart by their case.

    Nobody types `hId` for `hid`, though they may type `iOS` for `ios`. So it takes two such
    pairs, or one that is all there is.
    """
    spellings = defaultdict(set)
    for text in filter(None, texts):
        spellings[text.casefold()].add(text)
    n_pairs = sum(
        len(word) <= _LONGEST_CODE and len(alike) > 1 and any(map(_has_inner_capital, alike))
        for word, alike in spellings.items()
    )
    if n_pairs < min(2, len(spellings)):
        return spelling_key
    return lambda text: text if len(text) <= _LONGEST_CODE else spelling_key(text)


def _has_inner_capital(text: str) -> bool:
    return any(before.islower() and letter.isupper() for before, letter in pairwise(text))


def name_key(name: str) -> str:
    """What `Sepal length` and `sepal_length` share, and also `810.0` and `810.00`."""
    if _DECIMAL.fullmatch(name):
        return repr(float(name.replace(",", ".")))
    return re.sub(r"[\s_.-]+", "", name.casefold()) or name


def meaning_key(text: str) -> str:
    """What `M` and `m` share, and also `yes`, `TRUE` and `1.0`."""
    plain = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return name_key(str(TRUTHS.get(plain, plain)))


def words(name: str) -> list[str]:
    """The words of a column's name, in lower case: `SampleID` has `sample` and `id`."""
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def as_phrase(class_name: str) -> str:
    """`card_lost` and `CardLost` as `card lost`, and a code such as `7` or `B2` as nothing."""
    phrase = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[_-]", " ", class_name).strip().lower()
    return phrase if re.search(r"[^\W\d]{2}|[^\x00-\x7f]", phrase) else ""


def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run; `tidy` takes it off again."""
    return f"'{text}" if _FORMULA.match(text) else text
