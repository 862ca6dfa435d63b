import json

import numpy as np
import pandas as pd
import pytest

from neurochaos import Search
from neurochaos.networks.catalogue import ENGLISH

X = np.random.default_rng(0).normal(size=(600, 4))
TRUTH = np.where(X[:, 0] > 1.2, "rare", "usual").astype(object)


def test_a_search_goes_on_exactly_from_its_log_and_labels():
    search, y = Search(X, find="rare", random_state=5), np.full(600, None)
    while not search.can_stop:
        resumed = Search(X, y, find="rare", log=json.loads(json.dumps(search.log)))
        assert resumed.left_bound == search.left_bound
        rows = search.next(40)
        assert resumed.next(40).tolist() == rows.tolist()
        y[rows] = TRUTH[rows]
        search.tell(rows, y[rows])
    assert "random" in search.log["ways"] and search.n_read < 450
    assert search.recall_bound >= 0.95
    assert search.found.tolist() == np.flatnonzero(TRUTH == "rare").tolist()


def test_rows_come_again_until_told_and_skipped_ones_come_last():
    search = Search(X, find="rare")
    rows = search.next(3)
    assert search.next(3).tolist() == rows.tolist()
    search.tell(rows[:2], [None, " Rare"])
    assert search.found.tolist() == [rows[1]]
    rest = search.next(1000)
    assert (len(rest), rest[0], rest[-1]) == (599, rows[2], rows[0])
    search.tell(rest, TRUTH[rest])
    assert (search.recall_bound, len(search.next())) == (1, 0)
    search.tell(rows[1], None)
    assert search.next().tolist() == [rows[1]] and search.left_bound == 1


def test_labels_may_be_truth_values():
    search = Search(X, find=True)
    search.tell([3, 4], np.array([False, True]))
    assert search.found.tolist() == [4]


def test_a_description_finds_texts_that_share_no_word_with_it(needs):
    needs(ENGLISH)
    texts = ["", "the train was late again", "my puppy chews shoes", "bake bread for an hour"]
    frame = pd.DataFrame({"note": texts, "size": [1, 5, 9, 4]})
    search = Search(frame, find="pet", description="dogs", kinds={"note": "text"})
    assert search.next().tolist() == [2]


@pytest.mark.parametrize("kind", ["text", "name", "document"])
def test_a_description_is_compared_with_every_kind_of_text(kind, tmp_path):
    cells = ["red barn farm", "city post office", "corner bakery", "harbour fish market"]
    if kind == "document":
        paths = [tmp_path / f"{number}.txt" for number in range(len(cells))]
        for path, text in zip(paths, cells, strict=True):
            path.write_text(text)
        cells = list(map(str, paths))
    frame = pd.DataFrame({"place": cells})
    search = Search(frame, find="food", description="bakery", kinds={"place": kind})
    assert search.next().tolist() == [2]


def test_a_class_that_the_labels_lack_is_pointed_out():
    with pytest.warns(UserWarning, match="No row has the label 'rear'"):
        Search(X, TRUTH, find="rear")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"find": None}, "one class"),
        ({"find": ["rare"]}, "one class"),
        ({"find": 1, "y": TRUTH}, "one type"),
        ({"y": TRUTH[:5]}, "600 rows but 5 labels"),
        ({"description": "odd ones"}, "this data has none"),
        ({"description": " "}, "some words"),
        ({"random_state": -1}, "random_state"),
        ({"log": {}}, "not the log"),
        ({"log": Search(X[:9], find=1).log}, "began on 9 rows"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        Search(X, **{"find": "rare", **arguments})


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        ([600], ["rare"], "no row 600"),
        ([-1], ["rare"], "no row -1"),
        ([True], ["rare"], "whole numbers"),
        ([1, 2], ["rare"], "2 row.* but 1 label"),
        ([1], [True], "one type"),
    ],
)
def test_a_bad_answer_changes_nothing(rows, labels, message):
    search = Search(X, find="rare")
    with pytest.raises(ValueError, match=message):
        search.tell(rows, labels)
    assert search.n_read == 0
