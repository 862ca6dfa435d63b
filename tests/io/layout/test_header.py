import pytest


def test_a_survey_is_named_by_the_first_of_its_heading_rows(files, tmp_path):
    headings = "ResponseID,Q1,Q1,Q3,Q4\nResponseID,Tall?,Tall?,Old?,Tree?\n{a},{b},{c},{d},{e}\n"
    table, block = files.read(
        files.save(tmp_path, headings + "R_1,2.1,2.2,2.1,oak\nR_2,1.6,2.3,2.4,\n" * 3)
    )
    assert table.names == ["ResponseID", "Q1", "Q1 (2)", "Q3", "Q4"]
    assert block.lines.tolist() == [4, 5, 6, 7, 8, 9]
    one_answer = "Q1,Q2\nWhy?,How?\n{'ImportId': 'QID1'},{'ImportId': 'QID2'}\nyes,gladly\n"
    assert files.columns(files.save(tmp_path, one_answer)) == {"Q1": ["yes"], "Q2": ["gladly"]}


def test_orange_declares_its_columns(files, tmp_path):
    text = "name\tlegs\tkind\nstring\td\tbird cat\nmeta\t\tclass\nTom\t4\tcat\nTweety\t2\t\n"
    table, block = files.read(files.save(tmp_path, text, "zoo.tab"))
    assert (table.categorical, list(table.unused)) == ({1, 2}, [0])
    assert block.columns[2].tolist() == ["cat", ""]
    assert table.declared_label == 2


TEXTS = [f"the parcel number {i} came late and wet" for i in range(12)]


@pytest.mark.parametrize("above", ["Weekly report,\n,\n", "sep=,\n", "Report\nWeek 7\n\n"])
@pytest.mark.parametrize("names", ["text,class", "message,topic"])
def test_a_title_above_texts_with_few_labels_is_no_header(files, tmp_path, above, names):
    labels = [*"ab", *[""] * 10]
    body = "".join(f"{text},{label}\n" for text, label in zip(TEXTS, labels, strict=True))
    found = files.columns(files.save(tmp_path, f"{above}{names}\n{body}"))
    assert found == dict(zip(names.split(","), [TEXTS, labels], strict=True))


def test_a_labelled_row_below_unlabelled_ones_is_no_header(files, tmp_path):
    body = "".join(f"{text},{'ab'[i % 2] if 1 < i < 5 else ''}\n" for i, text in enumerate(TEXTS))
    assert files.columns(files.save(tmp_path, "text,\n" + body))["text"] == TEXTS
