import re
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from neurochaos.io.formats import ris
from neurochaos.io.formats.opening import open_table

REFERENCES = """Provider: a database
1.
TY  - JOUR
T1  - Knee pain
AU  - Author, A.
AU  - Müller, B.
N2  - It hurts,
ER - estrogen receptor.

And more.
KW  - knee
pain
ZZ  - unknown
ER  -
Link: https://example.org/1

TY  - BOOK
TI  - Wheat
ER  - """


def record(*lines):
    return "".join(f"{line}\n" for line in ["TY  - JOUR", "TI  - A title", *lines, "ER  - "])


@pytest.fixture
def save(files, tmp_path):
    return lambda text: files.save(tmp_path, text, "in.ris")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_records_are_read_and_go_back_byte_for_byte(files, save, encoding, newline):
    text = REFERENCES.replace("\n", newline)
    table, block = files.read(path := save(text.encode(encoding)))
    assert block.lines.tolist() == [3, 17]
    assert (found := files.columns(path)) == {
        "title": ["Knee pain", "Wheat"],
        "abstract": ["It hurts, ER - estrogen receptor. And more.", ""],
        "AU": ["Author, A.; Müller, B.", ""],
        "KW": ["knee; pain", ""],
        "N1": ["", ""],
        "TY": ["JOUR", "BOOK"],
        "ZZ": ["unknown", ""],
    }
    assert (list(table.declared_texts), list(table.unused)) == ([0, 1], [2, 3, 4, 5, 6])
    output = files.rewrite(files.rewrite(path))
    assert files.columns(output) == found | {"kind_predicted": ["a", "a"]}
    expected = text.replace("ER  -", f"KW  - [neurochaos: kind_predicted=a]{newline}ER  -")
    assert output.read_bytes() == expected.encode(encoding)


@pytest.mark.parametrize("joint", ["", "\n", "\ufeff", "\n\ufeff"])
@pytest.mark.parametrize("batch_lines", [1, 7, 1000])
def test_joined_exports_are_read_in_blocks_of_any_size(files, save, joint, batch_lines):
    text = joint.join([record("AB  - Some words").rstrip("\n")] * 200)
    with patch.object(ris, "_BATCH_LINES", batch_lines):
        output = files.rewrite(save(text))
        assert files.columns(output)["abstract"] == ["Some words"] * 200
    assert re.sub(r"KW.*\n", "", output.read_text("utf-8")) == text


@pytest.mark.parametrize(
    ("notes", "label"),
    [
        (["ASReview_relevant", "ASReview_prior"], "relevant"),
        (["<p>Read it. ASReview_irrelevant</p>"], "irrelevant"),
        (["ASReview_not_seen"], ""),
        (
            ['RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Included"} | RAYYAN-LABELS: x'],
            "relevant",
        ),
        (['RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Excluded"}'], ""),
        (['RAYYAN-INCLUSION: {"Ann"=>"Maybe"}'], ""),
        (["ASReview_not_seen", 'RAYYAN-INCLUSION: {"Ann"=>"Excluded"}'], "irrelevant"),
        (["Exclude", "relevant to the next review"], "irrelevant"),
    ],
)
@pytest.mark.parametrize("typed", ["relevant", "irrelevant", "other", ""])
def test_decisions_are_labels_and_can_be_overruled(files, save, notes, label, typed):
    path = save(record(*(f"N1  - {note}" for note in notes)) + record())
    table, found = open_table(path), files.columns(path)
    assert (table.names[table.declared_label], found["label"]) == ("label", [label, ""])
    output = files.rewrite(files.rewrite(path, "label", edits={0: typed, 1: typed}), "label")
    assert files.columns(output) == found | {"label": [typed] * 2, "label_predicted": ["a"] * 2}


def test_a_label_goes_where_asreview_reads_it(files, save):
    output = files.rewrite(save(record("N1  - ASReview_not_seen")), "label", edits={0: "relevant"})
    ours = "KW  - [neurochaos: label_predicted=a]"
    assert output.read_text() == record("N1  - ASReview_relevant", ours)


def test_any_tag_can_hold_the_labels(files, save):
    output = files.rewrite(save(record("LB  - a") + record()), "LB", edits={0: "", 1: "b"})
    assert files.columns(output)["LB"] == ["", "b"]


@given(label=st.text(st.characters(exclude_categories=["Cs", "Z", "Cc"]), min_size=1, max_size=6))
@example(label="a]; b=%41 <p>\nER  - \nx")
def test_our_columns_read_back_in_their_order(files, tmp_path_factory, label):
    table = open_table(files.save(folder := tmp_path_factory.mktemp("ris"), record() * 2, "in.ris"))
    added = {
        "label": pd.Categorical([None, None], []),
        "label_predicted": pd.Categorical([None, label]),
        "label_confidence": np.array([np.nan, 0.75]),
        "label_unfamiliar": pd.array([None, False], "boolean"),
        f"label_probability_{label}": np.array([np.nan, 0.75]),
    }
    table.write(folder / "out.ris", [(table.head, added)], [])
    found = files.columns(folder / "out.ris")
    assert list(found)[:-1] == [*table.names, *added][:-1]
    assert [cells[1] for cells in found.values()][-5:] == ["", label, "0.75", "false", "0.75"]


@pytest.mark.parametrize(
    "lines",
    [
        ["N1  - <p>Mine</p>", "N1  - <p>[neurochaos: kind_predicted=b]</p>"],
        ["N1  - [neurochaos: kind_predicted=b]", "Mine"],
        ["N1  - Mine [neurochaos: kind_predicted=b]"],
        ["N1  - Mine", "KW  - [neurochaos: kind_predicted=b]"],
    ],
)
def test_our_cells_are_found_after_another_program_has_joined_them(files, save, lines):
    path = save(record(*lines))
    for source, answer in [(path, "b"), (files.rewrite(path), "a")]:
        found = files.columns(source)
        assert (found["title"], found["N1"]) == (["A title"], ["Mine"])
        assert found["kind_predicted"] == [answer]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (record() + "TY  - JOUR\nTI  - Cut sh", "line 4 .* does not end"),
        ("TY  - JOUR\nTI  - No end\n" + record(), "line 1 .* does not end"),
        (record() + "AU  - No start\nER  - \n", "line 5 .* does not start"),
        ("TI  - Too early\n" + record(), "line 1 .* does not start"),
        (record("KW  - [neurochaos: a=1]", "KW  - [neurochaos: a=2]"), "two values for 'a'"),
        ("a,b\n1,2\n", "has no RIS records"),
    ],
)
def test_a_broken_record_is_named(save, text, message):
    with pytest.raises(ValueError, match=message):
        open_table(save(text))


@pytest.mark.parametrize("start", ["AB\xa0\xa0-\xa0", "AB  \u2013 ", "  AB  - "])
def test_a_tag_that_was_typeset_is_a_tag(files, save, start):
    assert files.columns(save(record(start + "Some words")))["abstract"] == ["Some words"]
