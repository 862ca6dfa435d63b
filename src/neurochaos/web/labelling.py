"""What a person changes in the page: labels, classes and the audit. All of it can be undone."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos.data.labels import class_names
from neurochaos.data.spelling import spelling_key_among, tidy
from neurochaos.io.outputs import file_digest
from neurochaos.model.audit_result import ClassResult
from neurochaos.model.risk import FIRST_RISK, usual_size
from neurochaos.project.audit import Audits, Verdict, risk_left
from neurochaos.project.project import Project
from neurochaos.web.follower import Follower
from neurochaos.web.learned import Learned

_WATCHED_BYTES = 5_000_000  # a larger file is too slow to look at between two keys
_LONGEST_NAME = 200


@dataclass(frozen=True, eq=False)
class Change:
    """The classes and the skipped rows as they are to be, with changes to labels or audits."""

    classes: list[str]
    skipped: list[int]
    labels: Mapping[int, str] = field(default_factory=dict)
    audits: Callable[[Audits], Any] | None = None


@dataclass(frozen=True, eq=False)
class OpenRows:
    """How an audit's `verdict` divides the examples that have no label.

    `n_changed` of them passed too, but the model has since given them another answer.
    """

    verdict: Verdict
    accepted: np.ndarray
    to_check: np.ndarray
    n_changed: int
    classes: dict[str, ClassResult]


class Labelling:
    """The work on one reading of the source. A row is known by its position among the examples.

    A change is in the ledger before anything else knows of it. One thread at a time makes them.
    """

    def __init__(self, project: Project, announce: Callable[[], None], follower: Follower):
        self.project, self._announce = project, announce
        self._ids = pd.Index(project.row_ids())
        known = project.ledger.setting(f"classes of {project.label}", [])
        known = [name for name in known if name not in project.vague_labels]
        self.classes = _ordered(known, class_names(project.examples.labels.classes))
        self.n_notes_shown = len(project.notes)
        self.follower = follower
        self._undoing: list[tuple[Change, list[int]]] = []
        self._digests: list[str] | None = None

    @property
    def can_undo(self) -> bool:
        return bool(self._undoing)

    def waiting(self) -> list[int]:
        """The rows that the audit still needs a label for, the skipped ones last."""
        latest = self.project.audit.latest
        rows = self._ids.get_indexer(latest.waiting(self.project.labels) if latest else [])
        order = {row: position for position, row in enumerate(self.follower.skipped)}
        return sorted(rows[rows >= 0].tolist(), key=lambda row: order.get(row, -1))

    def open_rows(self, learned: Learned | None) -> OpenRows | None:
        """What the last finished audit makes of these answers."""
        verdict, is_open = self.project.audit.verdict, ~self.project.examples.labels.given
        if verdict is None or learned is None:
            return None
        accepted = verdict.accepts(self._ids.to_numpy(), learned.answers) & is_open
        n_passed = np.sum(verdict.passed(self._ids.to_numpy()) & is_open)
        n_changed = int(n_passed - accepted.sum())
        classes = verdict.classes(self._ids.to_numpy()[accepted])
        return OpenRows(verdict, accepted, is_open & ~accepted, n_changed, classes)

    def repeat_size(self, learned: Learned | None) -> int | None:
        """How many rows a new audit should have, if these answers have been audited before."""
        is_open = ~self.project.examples.labels.given
        if learned is None or not is_open.any():
            return None
        ids = self._ids.to_numpy()[is_open]
        risk = risk_left(self.project.audit.begun, ids, learned.answers[is_open])
        return usual_size(risk) if risk < FIRST_RISK else None

    def take_edits(self) -> None:
        """Take what has been typed in the project's files, or given by another command."""
        self.project.take_edits()
        self._publish(self.classes)

    def label(self, labels: Mapping[int, str]) -> None:
        """Give rows these labels, or none for "". A new name makes a class."""
        self._check_rows(labels)
        classes, names = list(self.classes), {"": ""}
        for text in dict.fromkeys(filter(None, labels.values())):
            names[text] = self._find_class(text, classes)
            classes = list(dict.fromkeys([*classes, names[text]]))
        labels = {row: names[text] for row, text in labels.items()}
        self._make(replace(self._now(), classes=classes, labels=labels), list(labels))

    def skip(self, row: int) -> None:
        self._check_rows([row])
        skipped = [other for other in self.follower.skipped if other != row]
        self._make(replace(self._now(), skipped=[*skipped, row]), [row])

    def add_class(self, text: str) -> None:
        classes = list(dict.fromkeys([*self.classes, self._find_class(text, self.classes)]))
        self._make(replace(self._now(), classes=classes))

    def rename_class(self, old: str, text: str) -> None:
        """Another class's name merges the two, and "" removes the class and its labels."""
        if old not in self.classes:
            raise ValueError(f"There is no class {old!r} any more.")
        others = [name for name in self.classes if name != old]
        new = self._find_class(text, others) if text else ""
        classes = others
        if new and new not in others:
            classes = [new if name == old else name for name in self.classes]
        rows = np.flatnonzero(self.project.examples.labels.by_row() == old).tolist()
        rename = (lambda audits: audits.rename_class(old, new)) if new else None
        self._make(Change(classes, self.follower.skipped, dict.fromkeys(rows, new), rename))

    def start_audit(self, n: int, precision: float, accept_commonest: bool = False) -> None:
        learned = Learned.of(self.project.learn())
        rows = np.flatnonzero(~learned.model.examples.labels.given)
        covered = self._ids.to_numpy()[rows]
        audit = self.project.audits.draw(
            covered, learned.answers[rows], learned.confidence[rows], n, precision, accept_commonest
        )
        if advice := audit.too_small():
            raise ValueError(advice)
        self._make(replace(self._now(), audits=lambda audits: audits.add(audit, covered)))

    def accept_commonest(self) -> None:
        """Judge the finished audit again, and withhold no class."""
        if (verdict := self.project.audit.verdict) is None:
            raise ValueError("There is no finished audit.")
        kept = verdict.kept
        audit = kept.audit.judged_at(None, accept_commonest=True)
        self._make(replace(self._now(), audits=lambda a: a.add(audit, kept.covered, kept.number)))

    def end_audit(self) -> None:
        self._make(replace(self._now(), audits=Audits.give_up))

    def undo(self) -> list[int]:
        """Take back the last change, and return the rows that it was about."""
        if not self._undoing:
            raise ValueError("There is nothing to undo.")
        self._apply(self._undoing[-1][0])
        return self._undoing.pop()[1]

    def _now(self) -> Change:
        return Change(self.classes, self.follower.skipped)

    def _make(self, change: Change, rows: list[int] | None = None) -> None:
        limits.check_limit(len(change.classes), limits.CLASSES, "classes", "merge some")
        self._undoing.append((self._apply(change), rows or []))

    def _apply(self, change: Change) -> Change:
        """Make a change, and return the one that undoes it."""
        project = self.project
        if change.labels:
            self._watch_files()
        undoing = self._now()
        if change.labels or change.audits or change.classes != self.classes:  # a skip is not kept
            with project.changing() as ledger:
                ids = project.row_ids(list(change.labels)).tolist()
                kept = ledger.labels(project.label)
                old = {row: kept.get(id_, "") for row, id_ in zip(change.labels, ids, strict=True)}
                undoing = replace(undoing, labels=old)
                ledger.set_labels(
                    project.label, dict(zip(ids, change.labels.values(), strict=True))
                )
                ledger.set(f"classes of {project.label}", change.classes)
                if change.labels or change.audits:
                    ledger.set("is_exported", False)
                if change.audits:
                    state = project.audits.state
                    undoing = replace(undoing, audits=lambda audits: audits.restore(state))
                    change.audits(project.audits)
            self._ids = pd.Index(project.row_ids())  # another command may have made the ledger
        self.follower.skipped = change.skipped
        self._publish(change.classes)
        return undoing

    def _watch_files(self) -> None:
        """Take edits that were saved before this change, as they would otherwise undo it later."""
        entries = [e for e in self.project.ledger.files() if e.is_current and e.path.is_file()]
        with suppress(ValueError, OSError):  # the label comes first, and Export names the trouble
            small = [entry for entry in entries if entry.path.stat().st_size < _WATCHED_BYTES]
            seen, self._digests = self._digests, [file_digest(entry.path) for entry in small]
            if self._digests not in (seen, [entry.digest for entry in small]):
                self.project.take_edits()

    def _publish(self, classes: list[str]) -> None:
        self.classes = _ordered(classes, class_names(self.project.examples.labels.classes))
        self.follower.wake()
        self._announce()

    def _check_rows(self, rows: Mapping[int, str] | list[int]) -> None:
        if not all(0 <= row < len(self._ids) for row in rows):
            raise ValueError("There is no such row.")

    def _find_class(self, text: str, classes: list[str]) -> str:
        """The class that is spelled like this text, or else the text as a new class's name."""
        name = tidy(text)
        if text in classes:
            return text
        if not name or name in self.project.choices.unlabelled or len(name) > _LONGEST_NAME:
            raise ValueError(f"{text[:40]!r} cannot be the name of a class: choose another.")
        key = spelling_key_among([*classes, name])
        return {key(known): known for known in classes}.get(key(name), name)


def _ordered(known: list[str], labelled: list[str]) -> list[str]:
    """The classes in their `known` order, which gives their keys, spelled as the labels are."""
    key = spelling_key_among([*known, *labelled])
    spellings = {key(name): name for name in labelled}
    respelled = (n if n in labelled else spellings.get(key(n), n) for n in known)
    return list(dict.fromkeys([*respelled, *labelled]))
