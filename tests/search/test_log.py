import json

import numpy as np
import pytest

from neurochaos.search.bound import bound_recall
from neurochaos.search.log import RANDOM, RANKED, SearchLog

LOG = SearchLog.start(100, 7).add(np.arange(20), RANKED).add(np.arange(20, 90), RANDOM)
MARKS = np.repeat([1, 0, -1], [20, 70, 10])


def test_plain_form_survives_json():
    plain = json.loads(json.dumps(LOG.to_plain()))
    assert plain["ways"][19:21] == ["ranked", "random"]
    assert SearchLog.from_plain(plain).to_plain() == LOG.to_plain()


@pytest.mark.parametrize(
    "change",
    [{"rows": [0] * 90}, {"n_rows": 50}, {"ways": ["ranked"]}, {"ways": ["best"]}, {"seed": None}],
)
def test_a_damaged_log_is_refused(change):
    with pytest.raises(ValueError, match=r"log of (a|the) search"):
        SearchLog.from_plain({**LOG.to_plain(), **change})


def test_evidence_outlasts_a_sort_but_not_other_rows():
    before = bound_recall(LOG, MARKS)
    assert before.can_stop
    assert bound_recall(LOG.moved(99 - LOG.rows, 100, same_rows=True), MARKS[::-1]) == before
    replaced = LOG.moved(LOG.rows, 100, same_rows=False)
    assert (bound_recall(replaced, MARKS).left, len(replaced)) == (10, 90)
    shorter = LOG.moved(LOG.rows - 1, 99, same_rows=False)
    assert bound_recall(shorter, MARKS[1:]).random_read == 0
    assert shorter.rows.tolist() == list(range(89))
