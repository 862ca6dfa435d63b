"""What a person changes in the page: labels, classes and the audit. All of it can be undone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.labels import class_names
from neurochaos.data.spelling import spelling_key, tidy
from neurochaos.project.journal import PageLabels
from neurochaos.project.workspace import Workspace
from neurochaos.web.auditing import PageAudit, Verdict
from neurochaos.web.follower import Follower
from neurochaos.web.learned import Learned

_LONGEST_NAME = 200


@dataclass(frozen=True, eq=False)
class Change:
    """The classes, the audit and the skipped rows as they are to be, and some rows' new labels."""

    classes: list[str]
    audit: PageAudit | None
    skipped: list[int]
    labels: Mapping[int, str] = field(default_factory=dict)


class Labelling:
    """The work on one reading of the source. A row is known by its position among the examples.

    A change is in the journal before anything else knows of it. One thread at a time makes them.
    """

    def __init__(self, workspace: Workspace, kept: PageLabels, announce: Callable[[], None]):
        self.workspace, self.kept, self._announce = workspace, kept, announce
        self._positions = workspace.reading.rows
        known = kept.journal.setting(f"classes of {kept.label}", [])
        self.classes = _ordered(known, class_names(workspace.examples.labels.classes))
        setting = kept.journal.setting(f"audit of {kept.label}")
        self.audit = PageAudit.from_setting(setting, self._positions, kept) if setting else None
        if setting and self.audit is None:
            workspace.notes.append("The rows have changed, so the audit must be drawn again.")
        self.follower = Follower(workspace, announce)
        self._undoing: list[tuple[Change, list[int]]] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._undoing)

    def waiting(self) -> list[int]:
        """The rows that the audit still needs a label for, the skipped ones last."""
        rows = self.audit.waiting(self.workspace.examples.labels) if self.audit else []
        order = {row: position for position, row in enumerate(self.follower.skipped)}
        return sorted(rows, key=lambda row: order.get(row, -1))

    def verdict(self, learned: Learned | None) -> Verdict | None:
        return self.audit.verdict(self.workspace.examples.labels, learned) if self.audit else None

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
        rows = np.flatnonzero(self.workspace.examples.labels.by_row() == old).tolist()
        audit = self.audit.renamed(old, new) if self.audit and new else self.audit
        self._make(Change(classes, audit, self.follower.skipped, dict.fromkeys(rows, new)))

    def start_audit(self, n: int, precision: float) -> None:
        audit = PageAudit.draw(Learned.of(self.workspace.learn()), n, precision)
        if advice := audit.audit.too_small():
            raise ValueError(advice)
        self._make(replace(self._now(), audit=audit))

    def end_audit(self) -> None:
        self._make(replace(self._now(), audit=None))

    def undo(self) -> list[int]:
        """Take back the last change, and return the rows that it was about."""
        if not self._undoing:
            raise ValueError("There is nothing to undo.")
        self._apply(self._undoing[-1][0])
        return self._undoing.pop()[1]

    def _now(self) -> Change:
        return Change(self.classes, self.audit, self.follower.skipped)

    def _make(self, change: Change, rows: list[int] | None = None) -> None:
        limits.check_limit(len(change.classes), limits.CLASSES, "classes", "merge some")
        self._undoing.append((self._apply(change), rows or []))

    def _apply(self, change: Change) -> Change:
        """Make a change, and return the one that undoes it."""
        workspace, positions = self.workspace, self._positions
        old = workspace.examples.labels.by_row()
        undoing = replace(self._now(), labels={row: old[row] or "" for row in change.labels})
        settings: dict[str, object] = {}
        if change.labels or change.classes != self.classes:
            settings[f"classes of {self.kept.label}"] = change.classes
        if change.labels or change.audit is not self.audit:
            settings["is_exported"] = False
        if change.audit is not self.audit:
            audit = change.audit and change.audit.as_setting(positions, self.kept)
            settings[f"audit of {self.kept.label}"] = audit
        drawn = np.intersect1d(self.audit.rows if self.audit else [], list(change.labels))
        audited = workspace.audited | set(positions[drawn.astype(int)].tolist())
        if settings:  # a skip alone is not kept
            new, before = (
                {int(positions[row]): label for row, label in own.labels.items()}
                for own in (change, undoing)
            )
            self.kept.record(new, before, audited, settings)
        workspace.audited = audited
        if change.labels:
            workspace.set_labels(change.labels)
        self.classes = _ordered(change.classes, class_names(workspace.examples.labels.classes))
        self.audit, self.follower.skipped = change.audit, change.skipped
        self.follower.wake()
        self._announce()
        return undoing

    def _check_rows(self, rows: Mapping[int, str] | list[int]) -> None:
        if not all(0 <= row < len(self._positions) for row in rows):
            raise ValueError("There is no such row.")

    def _find_class(self, text: str, classes: list[str]) -> str:
        """The class that is spelled like this text, or else the text as a new class's name."""
        name = tidy(text)
        if text in classes:
            return text
        if not name or name in self.workspace.choices.unlabelled or len(name) > _LONGEST_NAME:
            raise ValueError(f"{text[:40]!r} cannot be the name of a class: choose another.")
        return {spelling_key(own): own for own in classes}.get(spelling_key(name), name)


def _ordered(known: list[str], labelled: list[str]) -> list[str]:
    """The classes in their `known` order, which gives their keys, spelled as the labels are."""
    spellings = {spelling_key(name): name for name in labelled}
    respelled = (n if n in labelled else spellings.get(spelling_key(n), n) for n in known)
    return list(dict.fromkeys([*respelled, *labelled]))
