"""A person mixes the page, rounds, typed labels, sorts and kills, and the bound stays right."""

import re
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from neurochaos import Search
from neurochaos.project.ledger import Ledger

OUT = "round.csv"


class Screener:
    """Keeps its own account: the labels by id, and which rows are evidence."""

    def __init__(self, truth, run, visit, seed):
        self.truth, self.run, self.visit = truth, run, visit
        self.rng = np.random.default_rng(seed)
        self.labels, self.order = {}, []
        self.evidence_from = self.n_with_evidence = 0
        self.page = None

    def open_page(self):
        self.page = self.visit("rare.csv --find rare")

    def label_in_page(self):
        if self.page is None:
            self.open_page()
        ids = pd.read_csv("rare.csv")["id"]
        for _ in range(self.rng.integers(1, 12)):
            for row in self.page.rows()[:1]:
                if self.rng.random() < 0.1:
                    self.page.send("skip", row=row)
                    continue
                self.page.label({row: self.truth[ids[row]]})
                if self.rng.random() < 0.1:
                    self.page.send("undo")
                else:
                    self.labels[ids[row]] = self.truth[ids[row]]
                self.page.state()

    def answer_round(self):
        self._round(self.rng.integers(10, 30))
        self._type(lambda frame: frame["label_suggested"].notna(), 0.9)

    def type_out_of_turn(self):
        self._type(lambda frame: frame["label"].isna(), 0.01)

    def sort_data(self):
        self._rewrite(pd.read_csv("rare.csv").sample(frac=1, random_state=self.rng))

    def remove_row(self):
        data = pd.read_csv("rare.csv")
        self.order = [entry for entry in self.order if entry[0] != data["id"][0]]
        self.labels.pop(data["id"][0], None)
        self.evidence_from = len(self.order)
        self._rewrite(data[1:])

    def check(self):
        """The summary and the page give the bound of Python's `Search` on the exported log."""
        said, frame = self._round(1), pd.read_csv(OUT)
        assert frame.set_index("id")["label"].dropna().to_dict() == self.labels
        logged = frame.dropna(subset="label_search_order").sort_values("label_search_order")
        order = list(zip(logged["id"], logged["label_search_drawn"], strict=True))
        assert order[: len(self.order)] == self.order  # the log only ever grows
        self.order = order
        log = {"seed": 0, "n_rows": len(frame), "evidence_from": self.evidence_from}
        log |= {"rows": logged.index.tolist(), "ways": logged["label_search_drawn"].tolist()}
        X, y = frame[["x0", "x1", "x2"]], frame["label"].astype(object)
        search = Search(X, y, find="rare", log=log, chaos=False)

        assert f"Found {len(search.found)} 'rare' in {search.n_read} read" in said
        assert ("You can stop." in said) == search.can_stop
        left = re.search(r"With 90% confidence, (?:at most (\d+)|none)", said)
        assert search.left_bound == (int(left[1] or 0) if left else y.isna().sum())
        assert y.isna().any(), "the story ended too soon to test the bound"
        self.n_with_evidence += search.left_bound < y.isna().sum()
        if self.page:
            self.page.send("write", report=False, model=False)
            assert self.page.state()["methods"] in said or not search.n_read

    def _round(self, n):
        return self.run(f"suggest rare.csv --find rare -n {n} -o {OUT}").err

    def _type(self, is_wanted, share):
        frame = pd.read_csv(OUT, dtype=str)
        ids = frame["id"][is_wanted(frame) & (self.rng.random(len(frame)) < share)]
        frame.loc[ids.index, "label"] = ids.map(self.truth)
        self.labels |= self.truth[ids].to_dict()
        frame.sample(frac=1, random_state=self.rng).to_csv(OUT, index=False)

    def _rewrite(self, data):
        data.to_csv("rare.csv", index=False)
        if self.page:
            self.open_page()


@pytest.mark.parametrize("seed", range(3))
def test_the_bound_is_that_of_the_python_search(rare, run, visit, seed):
    person = Screener(rare, run, visit, seed)
    person.check()
    steps = [person.label_in_page, person.answer_round] * 3
    steps += [person.type_out_of_turn, person.sort_data, person.open_page]
    while person.n_with_evidence < 2:
        person.rng.choice(steps)()
        person.check()
    for step in (person.sort_data, person.remove_row, *person.rng.choice(steps, 4)):
        step()
        person.check()
    with closing(Ledger(Path("rare.csv.labels.db"))) as ledger:
        (kept,) = ledger.arrays("search for rare in label")
    assert (kept["seed"], kept["evidence_from"]) == (1, person.evidence_from)
