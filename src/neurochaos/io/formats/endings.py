"""The formats that we know by name: those that we read, and those that we refuse."""

import re
from dataclasses import dataclass
from pathlib import Path

from neurochaos.data.images import IMAGE_ENDINGS
from neurochaos.data.sounds import SOUND_ENDINGS


@dataclass(frozen=True)
class Format:
    """For a format that we read, `name` is its table's `kind`. Only the others have a `cure`."""

    name: str
    endings: tuple[str, ...]
    signature: str | None = None  # a pattern for how its text starts, whatever the file's name
    cure: str | None = None


def _refused(name: str, endings: str, cure: str, signature: str | None = None) -> Format:
    return Format(name, tuple(endings.split()), signature, cure)


_TO_CSV = "export it as CSV"
_TO_RIS = "export the references as RIS"
_TO_LINES = "give it a record on each line, as `jq -c '.[]'` does for a list, and the ending .jsonl"

DELIMITED = Format("text", (".csv", ".tsv", ".txt", ".tab", ".data"))
# Programs also give the ending .xls to text, so its first bytes decide.
WORKBOOK = Format("workbook", (".xlsx", ".xlsm", ".xls"))
PARQUET = Format("parquet", (".parquet", ".pq"))
ARFF = Format("arff", (".arff",), r"(?ims).*?^@attribute\s")
JSON_LINES = Format("jsonl", (".jsonl", ".ndjson"), r'\s*\{ *"[^\r\n]*(\} *[\r\n]|\Z)')
RIS = Format("ris", (".ris",), r"([^\r\n]*+[\r\n]++){0,10}?TY  ?- ")

FORMATS = (
    DELIMITED,
    WORKBOOK,
    PARQUET,
    ARFF,
    JSON_LINES,
    RIS,
    Format("one image", tuple(IMAGE_ENDINGS), cure="name the folder that holds the images"),
    Format("one sound", tuple(SOUND_ENDINGS), cure="name the folder that holds the sounds"),
    _refused(
        "one document",
        ".pdf .docx .doc .odt .rtf .pptx .eml .md",
        "name the folder that holds the documents, or export its table as CSV",
        r"%PDF-|\{\\rtf",
    ),
    _refused(
        "a web page",
        ".html .htm",
        "name the folder that holds the pages, or save its table as CSV",
        r"(?is)\s*<(!doctype html|html|table)\b[^\r\n]*>\s*[\r\n]\s*<",
    ),
    _refused("JSON", ".json .geojson", _TO_LINES, r'\s*(\[\s*)?\{\s*"'),
    _refused("XML", ".xml", "export it as CSV, or references as RIS", r"\s*<\?xml\b"),
    _refused("YAML or TOML", ".yaml .yml .toml", _TO_CSV),
    _refused("BibTeX", ".bib .bibtex", _TO_RIS, r"(?im)([^\r\n]*+[\r\n]++){0,5}?@\w+\{.*,\s*$"),
    _refused("in PubMed's format", ".nbib", _TO_RIS, r"\s*PMID- "),
    _refused("in EndNote's format", ".enw .enl .enlx", _TO_RIS, r"\s*%0 "),
    _refused("in Web of Science's format", ".ciw", _TO_RIS, r"FN .*\s+VR "),
    _refused("in sktime's format", ".ts .tsf", "save a row for each series as CSV"),
    _refused("a sparse LIBSVM file", ".libsvm .svm .svmlight", _TO_CSV),
    _refused("a file of sequences", ".fasta .fa .fastq .fq", _TO_CSV),
    _refused("a spreadsheet", ".ods .xlsb .numbers", "save it as .xlsx or CSV"),
    _refused("an SPSS file", ".sav .zsav .por", _TO_CSV),
    _refused("a Stata file", ".dta", _TO_CSV),
    _refused("a SAS file", ".sas7bdat .xpt", _TO_CSV),
    _refused("an R file", ".rds .rda .rdata", _TO_CSV),
    _refused("a MATLAB file", ".mat", _TO_CSV),
    _refused("HDF5 or NetCDF", ".h5 .hdf5 .hdf .h5ad .nc", "export it as CSV or Parquet"),
    _refused("a NumPy file", ".npy .npz", "export it as CSV, or pass the array in Python"),
    _refused("a pickle", ".pkl .pickle .joblib", "export it as CSV, or pass the data in Python"),
    _refused("Arrow, ORC or Avro", ".feather .arrow .orc .avro", "save it as Parquet"),
    _refused("a database", ".sqlite .sqlite3 .db .duckdb .mdb .accdb .dbf .sql", _TO_CSV),
    _refused("an archive", ".zip .tar .tgz .7z .rar .bz2 .xz .zst", "unpack it first"),
)
_BY_ENDING = {ending: entry for entry in reversed(FORMATS) for ending in entry.endings}


def ending_of(path: Path) -> str:
    """Such as `.csv`, also for `DATA.CSV.gz`. A version or a date, as in `run.2`, is none."""
    match = re.search(r"\.\d*[a-z]\w*$", path.name.lower().removesuffix(".gz"))
    return match[0] if match else ""


def format_of_name(path: Path) -> Format | None:
    """The format that a file's name promises."""
    return _BY_ENDING.get(ending_of(path))


def format_of_text(start: str) -> Format | None:
    """The format that a file's first characters show."""
    shown = (entry for entry in FORMATS if entry.signature and re.match(entry.signature, start))
    return next(shown, None)
