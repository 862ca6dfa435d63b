"""What a person changes in the page: labels, classes and the audit. All of it can be undone."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos._utils.wording import counted
from neurochaos.data.labels import class_names
from neurochaos.data.spelling import spelling_key_among, tidy
from neurochaos.io.outputs import file_digest
from neurochaos.model.audit_result import ClassResult
from neurochaos.model.risk import FIRST_RISK, usual_size
from neurochaos.project.audit import Audits, Verdict, risk_left
from neurochaos.project.project import Project
from neurochaos.web.class_keys import with_classes
from neurochaos.web.follower import Follower
from neurochaos.web.learned import Learned

_WATCHED_BYTES = 5_000_000  # a larger file is too slow to look at between two keys


@dataclass(frozen=True, eq=False)
class Change:
    """The classes and the skipped rows as they are to be, with changes to labels or audits.

    `listed` are the rows among `labels` that count as labelled in a list.
    """

    slots: dict[str, int]
    skipped: list[int]
    labels: Mapping[int, str] = field(default_factory=dict)
    listed: Collection[int] = ()
    audits: Callable[[Audits], Any] | None = None


@dataclass(frozen=True)
class Step:
    """What a person did, in words that can follow "undid", and the rows that it was about."""

    what: str
    rows: list[int]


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
        kept = project.ledger.setting(f"slots of {project.label}", {})
        slots = with_classes({name: kept[name] for name in known if name in kept}, known)
        self._set_slots({name: n for name, n in slots.items() if name not in project.vague_labels})
        self.n_notes_shown = len(project.notes)
        self.follower = follower
        self._undoing: list[tuple[Change, Step]] = []
        self._digests: list[str] | None = None

    @property
    def classes(self) -> list[str]:
        return list(self.slots)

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

    def suspects(self, learned: Learned | None) -> dict[int, tuple[str, float]]:
        """`learned.suspects`, but for the labels that have been changed since."""
        if learned is None or not learned.suspects:
            return {}
        now, then = self.project.examples.labels.by_row(), learned.model.examples.labels.by_row()
        return {row: doubt for row, doubt in learned.suspects.items() if now[row] == then[row]}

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
        self._publish(self.slots)

    def label(self, labels: Mapping[int, str], is_from_list: bool = False) -> None:
        """Give rows these labels, or none for "". A new name makes a class."""
        self._check_rows(labels)
        slots, names = self.slots, {"": ""}
        for text in dict.fromkeys(filter(None, labels.values())):
            names[text] = self._find_class(text, slots)
            slots = with_classes(slots, [*slots, names[text]])
        labels = {row: names[text] for row, text in labels.items()}
        # A correction leaves a row as it was first chosen.
        examples = self.project.examples
        is_listed = np.where(examples.labels.given, examples.listed, is_from_list)
        listed = [row for row, name in labels.items() if name and is_listed[row]]
        change = replace(self._now(), slots=slots, labels=labels, listed=listed)
        self._make(change, self._describe(labels), list(labels))

    def check_classes(self, names: Collection[str]) -> None:
        """Refuse a class that has been renamed or removed since the page showed it."""
        if gone := [name for name in names if name not in self.slots]:
            raise ValueError(f"There is no class {gone[0]!r} any more.")

    def skip(self, row: int) -> None:
        self._check_rows([row])
        skipped = [other for other in self.follower.skipped if other != row]
        what = f"skipping {self.project.place(row)}"
        self._make(replace(self._now(), skipped=[*skipped, row]), what, [row])

    def add_class(self, text: str) -> None:
        name = self._find_class(text, self.slots)
        slots = with_classes(self.slots, [*self.slots, name])
        self._make(replace(self._now(), slots=slots), f"adding “{name}”")

    def rename_class(self, old: str, text: str) -> None:
        """Another class's name merges the two, and "" removes the class and its labels."""
        self.check_classes([old])
        slots = {name: slot for name, slot in self.slots.items() if name != old}
        new = self._find_class(text, slots) if text else ""
        examples = self.project.examples
        rows = np.flatnonzero(examples.labels.by_row() == old).tolist()
        if not new:
            what = f"removing “{old}” and its {counted(len(rows), 'label')}"
        elif new in slots:
            what = f"merging “{old}” into “{new}”"
        else:
            what, slots[new] = f"renaming “{old}” to “{new}”", self.slots[old]
        listed = [row for row in rows if new and examples.listed[row]]
        rename = (lambda audits: audits.rename_class(old, new)) if new else None
        change = Change(slots, self.follower.skipped, dict.fromkeys(rows, new), listed, rename)
        self._make(change, what)

    def start_audit(self, n: int, precision: float, accept_commonest: bool = False) -> None:
        learned = Learned.of(self.project.learn())
        rows = np.flatnonzero(~learned.model.examples.labels.given)
        covered = self._ids.to_numpy()[rows]
        audit = self.project.audits.draw(
            covered, learned.answers[rows], learned.confidence[rows], n, precision, accept_commonest
        )
        if advice := audit.too_small():
            raise ValueError(advice)
        change = replace(self._now(), audits=lambda audits: audits.add(audit, covered))
        self._make(change, "drawing an audit")

    def accept_commonest(self) -> None:
        """Judge the finished audit again, and withhold no class."""
        if (verdict := self.project.audit.verdict) is None:
            raise ValueError("There is no finished audit.")
        kept = verdict.kept
        audit = kept.audit.judged_at(None, accept_commonest=True)
        change = replace(self._now(), audits=lambda a: a.add(audit, kept.covered, kept.number))
        self._make(change, "accepting the commonest class")

    def end_audit(self) -> None:
        self._make(replace(self._now(), audits=Audits.give_up), "giving up the audit")

    def undo(self) -> Step:
        """Take back the last change."""
        if not self._undoing:
            raise ValueError("There is nothing to undo.")
        self._apply(self._undoing[-1][0])
        return self._undoing.pop()[1]

    def take_back(self, labels: Mapping[int, str]) -> None:
        """Undo the giving of these labels, unless another tab has made a change since."""
        self._check_rows(labels)
        if self._undoing and self._undoing[-1][1] == Step(self._describe(labels), list(labels)):
            self.undo()

    def _describe(self, labels: Mapping[int, str]) -> str:
        project, names = self.project, set(labels.values())
        where = counted(len(labels), project.source.noun)
        if len(labels) == 1:
            where = project.place(next(iter(labels)))
        if names == {""}:
            return f"clearing {where}"
        return f"labelling {where} “{names.pop()}”" if len(names) == 1 else f"labelling {where}"

    def _now(self) -> Change:
        return Change(self.slots, self.follower.skipped)

    def _make(self, change: Change, what: str, rows: list[int] | None = None) -> None:
        limits.check_limit(len(change.slots), limits.CLASSES, "classes", "merge some")
        self._undoing.append((self._apply(change), Step(what, rows or [])))

    def _apply(self, change: Change) -> Change:
        """Make a change, and return the one that undoes it."""
        project = self.project
        if change.labels:
            self._watch_files()
        undoing = self._now()
        if change.labels or change.audits or change.slots != self.slots:  # a skip is not kept
            with project.changing() as ledger:
                ids = project.row_ids(list(change.labels)).tolist()
                kept = ledger.labels(project.label)
                old = {row: kept.get(id_, "") for row, id_ in zip(change.labels, ids, strict=True)}
                listed = ledger.listed(project.label)
                was_listed = [row for row, id_ in zip(old, ids, strict=True) if id_ in listed]
                undoing = replace(undoing, labels=old, listed=was_listed)
                newly_listed = set(project.row_ids(list(change.listed)).tolist())
                ledger.set_listed(project.label, (listed - set(ids)) | newly_listed)
                ledger.set_labels(
                    project.label, dict(zip(ids, change.labels.values(), strict=True))
                )
                ledger.set(f"classes of {project.label}", list(change.slots))
                ledger.set(f"slots of {project.label}", change.slots)
                if change.labels or change.audits:
                    ledger.set("is_exported", False)
                if change.audits:
                    state = project.audits.state
                    undoing = replace(undoing, audits=lambda audits: audits.restore(state))
                    change.audits(project.audits)
            self._ids = pd.Index(project.row_ids())  # another command may have made the ledger
        self.follower.skipped = change.skipped
        self._publish(change.slots)
        return undoing

    def _watch_files(self) -> None:
        """Take edits that were saved before this change, as they would otherwise undo it later."""
        entries = [e for e in self.project.ledger.files() if e.is_current and e.path.is_file()]
        with suppress(ValueError, OSError):  # the label comes first, and Export names the trouble
            small = [entry for entry in entries if entry.path.stat().st_size < _WATCHED_BYTES]
            seen, self._digests = self._digests, [file_digest(entry.path) for entry in small]
            if self._digests not in (seen, [entry.digest for entry in small]):
                self.project.take_edits()

    def _set_slots(self, slots: Mapping[str, int]) -> None:
        self.slots = with_classes(slots, class_names(self.project.examples.labels.classes))

    def _publish(self, slots: Mapping[str, int]) -> None:
        self._set_slots(slots)
        self.follower.wake()
        self._announce()

    def _check_rows(self, rows: Mapping[int, str] | list[int]) -> None:
        if not all(0 <= row < len(self._ids) for row in rows):
            raise ValueError("There is no such row.")

    def _find_class(self, text: str, classes: Collection[str]) -> str:
        """The class that is spelled like this text, or else the text as a new class's name."""
        name = tidy(text)
        if text in classes:
            return text
        if not 0 < len(name) <= limits.CLASS_CHARACTERS or name in self.project.choices.unlabelled:
            raise ValueError(f"{text[:40]!r} cannot be the name of a class: choose another.")
        key = spelling_key_among([*classes, name])
        return {key(known): known for known in classes}.get(key(name), name)
