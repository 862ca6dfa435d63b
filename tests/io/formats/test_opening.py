import pytest

from neurochaos.io.formats.endings import FORMATS
from neurochaos.io.formats.opening import open_table


@pytest.mark.parametrize(("name", "noun"), [("a.HEIC", "image"), ("a.wav", "sound")])
def test_one_picture_or_sound_is_no_table(files, tmp_path, name, noun):
    with pytest.raises(ValueError, match=f"is one {noun}"):
        open_table(files.save(tmp_path, b"RIFF", name))


NUMBERS = "1.5,2.5,a\n2.5,1.5,b\n3.5,0.5,\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        *[
            (f"a.{ending}", NUMBERS, "which is not read as a table: ")
            for ending in ["ts", "sav", "dta", "mat", "h5", "npy", "sqlite", "PDF", "json.gz"]
        ],
        ("a.docx", "PK\x03\x04", "is one document"),
        ("a.json", '{"a": 1}\n', r"is JSON, .* the ending \.jsonl"),
        ("a.txt", '[\n {\n  "a": 1,\n  "b": 2\n }\n]\n', "is JSON, "),
        ("a.csv", '<?xml version="1.0"?>\n<a>1,2</a>\n', "is XML"),
        ("a.xls", "<html>\n<table><tr><td>1,2</td></tr></table>", "is a web page"),
        ("a.txt", "Scopus\n\n@ARTICLE{key,\n title = {A, b},\n}\n", "is BibTeX, .* as RIS"),
        ("a.txt", "PMID- 1\nTI  - A title\n", "in PubMed's format"),
        ("a.rst", "A title\n=======\n\nSome words, and more\nof them here\n", r"is a \.rst file"),
        ("a.ini", "[main]\nname = x\npath = /a b\n", r"is a \.ini file, .*--separator"),
    ],
)
def test_another_format_is_refused_by_name(files, tmp_path, name, text, message):
    with pytest.raises(ValueError, match=message):
        open_table(files.save(tmp_path, text, name))


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.dpt", "400 0.5\n402 0.7\n404 0.2\n", "text"),
        ("a.asc", "0.5\n0.7\n0.2\n", "text"),
        ("a.test", "hue,size\nred,big\nblue,small\n", "text"),
        ("a.xls", NUMBERS, "text"),
        ("reviews", "it works well\nit broke at once\n", "text"),
        ("a.txt", "1.\nTY  - JOUR\nTI  - A title\nER  - \n", "ris"),
        ("a.txt", '{"a": 1}\n{"a": 2}\n', "jsonl"),
        ("a.NDJSON", '{"a": 1}', "jsonl"),
    ],
)
def test_what_is_plainly_a_table_is_read_under_any_name(files, tmp_path, name, text, kind):
    assert open_table(files.save(tmp_path, text, name)).kind == kind


def test_no_ending_belongs_to_two_formats():
    endings = [ending for entry in FORMATS for ending in entry.endings]
    assert len(endings) == len(set(endings))
