"""An audit in the page: the draw, its progress and its verdict."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neurochaos.data.labels import Labels
from neurochaos.model.audit import Audit, AuditResult, draw_audit
from neurochaos.project.journal import PageLabels
from neurochaos.web.learned import Learned


@dataclass(frozen=True, eq=False)
class Verdict:
    """`accepted` and `to_check` divide the examples that have no label.

    `n_changed` rows were accepted too, but the model has since given them another answer.
    """

    result: AuditResult
    accepted: np.ndarray
    to_check: np.ndarray
    n_changed: int


@dataclass(frozen=True, eq=False)
class PageAudit:
    """`covered` are the examples whose answers are under audit."""

    audit: Audit
    covered: np.ndarray

    @staticmethod
    def draw(learned: Learned, n: int, precision: float) -> "PageAudit":
        rows = np.flatnonzero(~learned.model.examples.labels.given)
        answers, confidence = learned.answers[rows], learned.confidence[rows]
        # The same answers give the same draw, so starting again cannot bring better luck.
        return PageAudit(draw_audit(answers, confidence, n, precision, seed=len(rows)), rows)

    @property
    def rows(self) -> np.ndarray:
        """The examples that a person is to label."""
        return self.covered[self.audit.rows]

    def waiting(self, labels: Labels) -> list[int]:
        """Those of them that have no label yet."""
        return self.rows[~labels.given[self.rows]].tolist()

    def verdict(self, labels: Labels, learned: Learned | None) -> Verdict | None:
        """What the audit shows, once all its rows have labels."""
        if self.waiting(labels) or learned is None:
            return None
        result = self.audit.result(labels.by_row()[self.rows])
        assert result.accepted is not None
        passed = result.accepted & ~labels.given[self.covered]
        is_same = learned.answers[self.covered] == self.audit.predicted
        accepted = np.zeros(len(labels.codes), dtype=bool)
        accepted[self.covered] = passed & is_same
        return Verdict(result, accepted, ~accepted & ~labels.given, int(np.sum(passed & ~is_same)))

    def renamed(self, old: str, new: str) -> "PageAudit":
        predicted = self.audit.predicted
        predicted = np.where(predicted == old, new, predicted)
        return replace(self, audit=replace(self.audit, predicted=predicted))

    def as_setting(self, positions: np.ndarray, kept: PageLabels) -> dict[str, Any]:
        """For the journal. `positions` says where each example is in the file."""
        return {
            "covered": positions[self.covered].tolist(),
            "fingerprint": kept.fingerprint(positions[self.covered]),
            "rows": self.audit.rows.tolist(),
            "predicted": self.audit.predicted.tolist(),
            "bands": self.audit.bands.tolist(),
            "precision": self.audit.precision,
        }

    @staticmethod
    def from_setting(
        setting: dict[str, Any], positions: np.ndarray, kept: PageLabels
    ) -> "PageAudit | None":
        """The audit that the journal has, unless its rows have changed."""
        covered = np.array(setting["covered"])
        if kept.fingerprint(covered) != setting["fingerprint"]:
            return None
        if not np.isin(covered, positions).all():
            return None
        predicted = np.array(setting["predicted"], dtype=object)
        rows, bands = np.array(setting["rows"]), np.array(setting["bands"])
        audit = Audit(rows, predicted, bands, setting["precision"])
        return PageAudit(audit, positions.searchsorted(covered))
