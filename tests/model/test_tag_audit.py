import pickle

import numpy as np
import pandas as pd
import pytest

from neurochaos import NeurochaosTagger, audit
from neurochaos.data.cells import objects
from neurochaos.data.tag_cells import TagSpelling
from neurochaos.model.audit import draw_audit
from neurochaos.model.tag_audit import TagAudit
from neurochaos.project.audit import Audits
from neurochaos.project.ledger import Ledger


def test_a_full_check_counts_each_tag_exactly():
    answers = objects([("a", "b"), ("a",), (), ("b",)])
    truth = [["b", "a", "b"], ["a", "b"], ["c"], []]
    drawn = TagAudit.of(draw_audit(answers, np.ones(4), 4, 0.9), "ab")
    result = drawn.result([truth[row] for row in drawn.rows])
    assert result.accuracy == 0.25 and result.accepted.tolist() == [True, False, False, False]
    assert result.shares == {"a": 0.5, "b": 0.5, "c": 0.25}
    assert [(c.hidden[0], c.wrongly_given[1]) for c in result.classes.values()] == [
        (0, 0),
        (1, 1),
        (1, 0),
    ]


@pytest.mark.parametrize("usual", [(), ("b",), ("a", "b")])
def test_an_answer_is_withheld_if_always_giving_it_could_pass(usual):
    answers = objects([usual] * 990 + [("a",)] * 5 + [("a", "b", "c")] * 5)
    assert TagAudit.of(draw_audit(answers, np.ones(1000), 100, 0.9), "a").foreseen == (usual,)


def test_a_tagger_takes_its_labels_in_any_form():
    has = np.random.default_rng(0).random((200, 2)) < 0.5
    X, Y = (
        has * 5 + np.random.default_rng(1).normal(size=has.shape),
        pd.DataFrame(has * 1.0, columns=["b", "a"]),
    )
    drawn = pickle.loads(pickle.dumps(audit(NeurochaosTagger().fit(X[:30], Y[:30]), X, 50, 0.8)))
    truth = Y.iloc[drawn.rows]
    forms = truth[["a", "b"]], truth.to_numpy(), [list(Y.columns[row]) for row in has[drawn.rows]]
    (accuracy,) = {drawn.result(form).accuracy for form in forms}
    assert accuracy > 0.85
    with pytest.raises(ValueError, match="No label is given for 50"):
        drawn.result(truth.assign(a=np.nan))


def test_the_ledger_keeps_tens_of_thousands_of_different_answers(tmp_path):
    texts = objects([f"a{n % 200}; b{n // 200}" for n in range(40_000)])
    ids, ledger = np.arange(len(texts)), Ledger(tmp_path / "a.labels.db")
    audits = Audits(ledger, "tags", TagSpelling)
    kept = audits.add(audits.draw(ids, texts, np.ones(len(ids)), 100, 0.9, False), ids)
    verdict = audits.view({row: texts[row] for row in kept.drawn}).verdict
    assert verdict.accepts(ids, texts).all()
    ledger.close()
