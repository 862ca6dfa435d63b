import gzip
import json
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurochaos._utils import limits
from neurochaos.cli import main
from neurochaos.io.formats import json_lines
from neurochaos.io.formats.opening import open_table


@pytest.fixture
def save(files, tmp_path):
    def save_records(records, name="in.jsonl"):
        return files.save(tmp_path, "".join(json.dumps(r) + "\n" for r in records), name)

    return save_records


def load(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


ODD = (
    '{"id":12345678901234567890123, "x":1.50e0 , "t":"\\u00e9\u2028}","kind":"a","kind":"b"}  \r\n'
    "\r\n"
    ' {"deep":{"list":[1,{"a":"}"}]},"x":NaN,"t":"cut \\ud83d"}\r\n'
    "{}"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["in.jsonl", "in.ndjson.gz"])
def test_records_go_back_byte_for_byte(files, tmp_path, encoding, name):
    pack, unpack = (gzip.compress, gzip.decompress) if ".gz" in name else (bytes, bytes)
    path = files.save(tmp_path, pack(ODD.encode(encoding)), name)
    found = files.columns(path)
    assert found["id"] == ["12345678901234567890123", "", ""]
    assert (found["x"], found["kind"]) == (["1.5", "", ""], ["b", "", ""])
    assert found["t"] == ["é\u2028}", "cut ?", ""]
    output = files.rewrite(files.rewrite(path))
    assert list(files.columns(output).items()) == [*found.items(), ("kind_predicted", ["a"] * 3)]
    ours = '"kind_predicted":"a"'
    expected = ODD.replace('"b"}', f'"b",{ours}}}').replace('d"}', f'd",{ours}}}')
    assert unpack(output.read_bytes()) == expected.replace("{}", f"{{{ours}}}").encode(encoding)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("pq"), inner),
    max_leaves=4,
)


@given(
    records=st.lists(st.dictionaries(st.sampled_from(["a", 'b"', "é"]), values), max_size=5),
    label=st.text(max_size=4),
)
def test_only_the_label_and_our_field_change(files, tmp_path_factory, records, label):
    records = [{"kind": "old"}, *records]
    text = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    path = files.save(tmp_path_factory.mktemp("lines"), text, "in.jsonl")
    with patch.object(limits, "BLOCK_ROWS", 2):
        output = files.rewrite(files.rewrite(path, edits={len(records) - 1: label}), answer="b")
    records[-1]["kind"] = label or None
    written = [json.loads(line) for line in output.read_bytes().split(b"\n")]
    assert written == [record | {"kind_predicted": "b"} for record in records]
    assert open_table(output).names[-1] == "kind_predicted"


def test_a_field_that_comes_late_is_a_column(files, save):
    found = files.columns(save([{"x": 1}] * 3000 + [{"x": 2, "label": "a"}]))
    assert found["label"] == [""] * 3000 + ["a"]


@pytest.mark.parametrize(
    ("old", "cells", "typed", "new"),
    [
        ([["a"], [], None], ["a", "", ""], "b", [[], ["b"], None]),
        ([1, None, 2], ["1", "", "2"], "3", [None, 3, 2]),
        ([1, None, 2], ["1", "", "2"], "03", [None, "03", 2]),
        (["1", None, "2"], ["1", "", "2"], "3", [None, "3", "2"]),
        ([True, None, False], ["true", "", "false"], "true", [None, True, False]),
    ],
)
def test_a_typed_label_takes_the_form_of_the_others(files, save, old, cells, typed, new):
    path = save({"x": 0.5, "kind": label} for label in old)
    assert files.columns(path)["kind"] == cells
    assert [r["kind"] for r in load(files.rewrite(path, edits={0: "", 1: typed}))] == new


def test_several_columns_are_edited_at_once(save, tmp_path):
    table = open_table(save([{"a": "x", "data": {"b": "y"}}, {"data": None}]))
    table.head.edits = {(0, 0): "p", (0, 1): "q", (1, 1): "r"}
    table.write(output := tmp_path / "out.jsonl", [(table.head, {})], [])
    assert load(output) == [{"a": "p", "data": {"b": "q"}}, {"data": {"b": "r"}}]


def test_spans_are_refused_unless_they_are_not_the_labels(files, save):
    path = save([{"label": ["a"], "kind": "x"}, {"label": [[0, 4, "a"]], "kind": "y"}])
    for hints in ({}, {"label": "label"}, {"label": "1"}):
        with pytest.raises(ValueError, match=r"Line 2 .* spans or records"):
            files.read(path, **hints)
    assert files.read(path, label="kind")[0].unused == {0: "lists or records"}


def test_bookkeeping_lists_and_mappings_are_no_inputs(save):
    table = open_table(
        save(
            {"data": {"text": "a"}, "meta": {"score": 1}, "_rev": 1, "v": [1, 2], "n": {i: 1}}
            for i in range(200)
        )
    )
    assert table.names == ["data.text", "meta.score", "_rev", "v", "n"]
    assert list(table.unused) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("questions", "label", "cells", "edited"),
    [
        ([{"label": "spam"}] * 3, "answer", ["accept", "reject", ""], {"answer": "z"}),
        ([{"label": c} for c in "abc"], "label", ["a", "", ""], {"label": "z", "answer": "accept"}),
        ([{"accept": [c]} for c in "abc"], "accept", ["a", "", ""], {"accept": ["z"]}),
    ],
)
def test_prodigys_verdicts_decide_and_answers_go_to_meta(
    files, save, questions, label, cells, edited
):
    path = save(
        {"text": "t", "_task_hash": 7, **question, "answer": verdict}
        for question, verdict in zip(questions, ["accept", "reject", "ignore"], strict=True)
    )
    table = open_table(path)
    assert {name for i, name in enumerate(table.names) if i not in table.unused} == {"text", label}
    assert (table.names[table.declared_label], files.columns(path)[label]) == (label, cells)
    output = files.rewrite(files.rewrite(path, label, edits={1: "z"}), label)
    assert load(output)[1].items() >= {**edited, "meta": {f"{label}_predicted": "a"}}.items()
    assert open_table(output).names == [*table.names, f"{label}_predicted"]
    assert files.columns(output)[label][1] == "z"


@pytest.mark.parametrize("line", ['{"a": 1', "[1, 2]", '{"a": 1}{"a": 2}', "{'a': 1}", "[" * 9999])
def test_a_broken_line_is_named(files, tmp_path, line):
    with pytest.raises(ValueError, match=r"Line 3 .* not one whole JSON object"):
        open_table(files.save(tmp_path, '{"a": 1}\n\n' + line, "in.jsonl"))


def test_suggest_adds_a_label_field_and_label_reads_it(save, tmp_path):
    sizes = np.random.default_rng(0).normal(np.arange(30) % 2 * 9, 1).round(2).tolist()
    path = save({"size": size} for size in sizes)
    picked, output = tmp_path / "picked.jsonl", tmp_path / "out.jsonl"
    assert main(["suggest", str(path), "-o", str(picked)]) == 0
    records = load(picked)
    assert {record["label"] for record in records} == {None}
    for record in (record for record in records if record["label_suggested"]):
        record["label"] = "big" if record["size"] > 4.5 else "small"
    assert main(["label", str(save(records)), "-o", str(output)]) == 0
    assert [record["label_predicted"] for record in load(output)] == ["small", "big"] * 15


def test_a_new_label_is_not_put_under_an_old_verdict(save, tmp_path):
    table = open_table(save([{"text": "t", "_task_hash": 7, "spans": [], "answer": "reject"}]))
    with pytest.raises(ValueError, match="another name with --label"):
        table.write(tmp_path / "out.jsonl", [(table.head, {"label": np.array(["a"])})], [])


def test_records_are_parsed_once_unless_the_file_changes(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "one"}\n')
    with patch.object(json_lines, "_decode", wraps=json_lines._decode) as decode:
        table = open_table(path)
        assert [block.columns[0].tolist() for block in table.blocks()] == [["one"]]
        assert decode.call_count == 1
    path.write_text('{"text": "three"}\n')
    assert [block.columns[0].tolist() for block in table.blocks()] == [["three"]]
