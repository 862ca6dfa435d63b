from pathlib import Path

import pandas as pd
import pytest

import neurochaos
from neurochaos import NeurochaosClassifier

TOPICS = {"billing": "invoice charged twice refund", "delivery": "parcel courier lost address"}
FORMS = {".txt": "{}", ".md": "# {}", ".html": "<p>{}<script>no()</script>", ".eml": "Subject: {}"}


@pytest.fixture
def letters(run):
    """The true class of each file in `letters`, where four are labelled."""
    truth = {}
    for number in range(16):
        topic, ending = list(TOPICS)[number % 2], list(FORMS)[number // 2 % 4]
        path = Path("letters", topic if number < 4 else "", f"to the shop {number:02}{ending}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(FORMS[ending].format(f"My {TOPICS[topic]} &lt;b&gt; case {number}"))
        truth[path.relative_to("letters").as_posix()] = topic
    return truth


def column(path, name):
    return pd.read_csv(path, index_col="path", keep_default_na=False)[name].to_dict()


def test_a_folder_is_labelled_and_a_damaged_file_gets_no_answer(run, letters):
    Path("letters/broken.pdf").write_text("nothing")
    said = run("label letters --no-pretrained --save m --report r.html").err
    assert "first 10,000 characters" in said and "broken.pdf (it is damaged" in said
    assert column("letters.labelled.csv", "label_predicted") == letters | {"broken.pdf": ""}
    report = Path("r.html").read_text("utf-8")
    assert "parcel courier lost" in report and "no()" not in report
    run("predict m letters -o again.csv")
    assert column("again.csv", "label_predicted") == letters | {"broken.pdf": ""}


def test_a_column_of_paths_is_read_beside_other_columns(run, letters):
    rows = [
        (n % 3, f"letters/{p}", c if "/" in p else "") for n, (p, c) in enumerate(letters.items())
    ]
    table = pd.DataFrame([*rows, (1, "gone.pdf", "")], columns=["pages", "path", "topic"])
    table.to_csv("t.csv", index=False)
    said = run("label t.csv --no-pretrained").err
    assert "path (documents" in said and "row 18 (it cannot be opened" in said
    assert [*column("t.labelled.csv", "topic_predicted").values()] == [*letters.values(), ""]


@pytest.mark.parametrize("as_path", [str, Path])
def test_python_takes_a_list_of_paths(letters, as_path):
    paths, truth = [as_path(f"letters/{name}") for name in letters], list(letters.values())
    model = NeurochaosClassifier(pretrained=False).fit(paths, truth[:4] + [None] * 12)
    neurochaos.save(model, "m")
    assert neurochaos.load("m").predict(paths).tolist() == truth
    with pytest.raises(ValueError, match=r"gone\.pdf.*cannot be opened"):
        model.predict([as_path("gone.pdf")])


def test_the_page_shows_the_text_and_labels_follow_renamed_files(run, visit, letters):
    visitor = visit("letters --no-pretrained")
    items = visitor.session.labelling.follower.items
    (row,) = items.holding("parcel CASE 13").nonzero()[0].tolist()
    assert "address &lt;b&gt; case 13" in visitor.get("cards", current=row).text
    visitor.label({row: "urgent"})
    visitor.stop()
    first, second = Path("letters/to the shop 12.html"), Path("letters/to the shop 13.html")
    second.rename("letters/renamed.html")
    first.rename(second)
    run("label letters --no-pretrained -o out.csv")
    labels = column("out.csv", "label")
    assert (labels["renamed.html"], labels[second.name]) == ("urgent", "")
