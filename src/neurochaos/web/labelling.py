"""What a person changes in the page: labels, classes and the audit. All of it can be undone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos._utils.wording import counted
from neurochaos.data.catch_all import catch_all
from neurochaos.data.cells import objects
from neurochaos.data.labels import class_names
from neurochaos.data.spelling import spelling_key_among, tidy
from neurochaos.data.tag_cells import form_of
from neurochaos.io.outputs import file_digest
from neurochaos.model.audit_result import ClassResult
from neurochaos.model.risk import FIRST_RISK, usual_size
from neurochaos.project.audit import Audits, Verdict, risk_left
from neurochaos.project.codebook import CLASSES, Codebook
from neurochaos.project.ledger import Ledger
from neurochaos.project.project import Project
from neurochaos.web.class_keys import with_classes
from neurochaos.web.follower import Follower
from neurochaos.web.learned import Learned

_WATCHED_BYTES = 5_000_000  # a larger file is too slow to look at between two keys
_LONGEST_DESCRIPTION = 2000
_OTHER = "other"

Typed = str | Sequence[str]  # a class, or all of a row's tags. "" takes a label away.


@dataclass(frozen=True, eq=False)
class Change:
    """The classes and the skipped rows as they are to be, with changes to labels or audits.

    `labels` are as the ledger spells them, and `listed` are those of their rows that count as
    labelled in a list. The `codebook` may lack classes that have no description.
    """

    slots: dict[str, int]
    codebook: Codebook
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

    has_tags = False

    def __init__(self, project: Project, announce: Callable[[], None], follower: Follower):
        self.project, self._announce = project, announce
        self._ids = pd.Index(project.row_ids())
        known = self._known_classes()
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

    @property
    def has_results(self) -> bool:
        return self.project.can_learn

    @property
    def no_tag(self) -> str | None:
        """With tags, the word that says that none applies."""
        return None

    @property
    def other(self) -> str | None:
        """The catch-all."""
        return catch_all(objects(self.classes), self.project.codebook.other)

    @property
    def offered_other(self) -> str | None:
        """The class that the catch-all's key would make, while nobody has chosen or refused one."""
        is_open = self.project.codebook.other is None and self.other is None
        return _OTHER if is_open else None

    def notes(self) -> list[str]:
        """What to say as the page starts, beyond how the source was read."""
        return []

    def closing_notes(self) -> list[str]:
        """What to say as the page stops."""
        return []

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
        accepted = verdict.accepts(self._ids.to_numpy(), learned.by_row) & is_open
        n_passed = np.sum(verdict.passed(self._ids.to_numpy()) & is_open)
        n_changed = int(n_passed - accepted.sum())
        classes = verdict.classes(self._ids.to_numpy()[accepted])
        return OpenRows(verdict, accepted, is_open & ~accepted, n_changed, classes)

    def suspects(self, learned: Learned | None) -> dict[int, tuple[str, float]]:
        """`learned.suspects`, but for the labels that have been changed since."""
        if learned is None or not learned.suspects:
            return {}
        rows = list(learned.suspects)
        now, then = (
            examples.labels.select(rows).by_row()
            for examples in (self.project.examples, learned.model.examples)
        )
        pairs = zip(rows, now, then, strict=True)
        return {row: learned.suspects[row] for row, new, old in pairs if new == old}

    def repeat_size(self, learned: Learned | None) -> int | None:
        """How many rows a new audit should have, if these answers have been audited before."""
        is_open = ~self.project.examples.labels.given
        if learned is None or not is_open.any() or not self.project.audit.begun:
            return None
        ids = self._ids.to_numpy()[is_open]
        risk = risk_left(self.project.audit.begun, ids, learned.by_row[is_open])
        return usual_size(risk) if risk < FIRST_RISK else None

    def take_edits(self) -> None:
        """Take what has been typed in the project's files, or given by another command."""
        self.project.take_edits()
        self._publish(self.slots)

    def label(self, labels: Mapping[int, Typed], is_from_list: bool = False) -> None:
        """Give rows these labels. A new name makes a class."""
        slots, texts, what = self._read(labels)
        # A correction leaves a row as it was first chosen.
        examples = self.project.examples
        is_listed = np.where(examples.labels.given, examples.listed, is_from_list)
        listed = [row for row, text in texts.items() if text and is_listed[row]]
        self._make(replace(self._now(), slots=slots, labels=texts, listed=listed), what, [*labels])

    def check_classes(self, names: Collection[str]) -> None:
        """Refuse a class that has been renamed or removed since the page showed it."""
        if gone := [name for name in names if name not in self.slots]:
            raise ValueError(f"There is no {self._noun} {gone[0]!r} any more.")

    def skip(self, row: int) -> None:
        self._check_rows([row])
        skipped = [other for other in self.follower.skipped if other != row]
        what = f"skipping {self.project.place(row)}"
        self._make(replace(self._now(), skipped=[*skipped, row]), what, [row])

    def add_class(self, text: str, description: str = "") -> None:
        """Classes that are named before any label are a codebook, whose names give answers."""
        name, now = self._find_class(text, self.slots), self._now()
        codebook = self._described(name, description) if description else now.codebook
        is_given = codebook.is_given or not self.project.examples.labels.given.any()
        slots = with_classes(self.slots, [*self.slots, name])
        change = replace(now, slots=slots, codebook=replace(codebook, is_given=is_given))
        self._make(change, f"adding “{name}”")

    def describe_class(self, name: str, description: str) -> None:
        self.check_classes([name])
        change = replace(self._now(), codebook=self._described(name, description))
        self._make(change, f"describing “{name}”")

    def choose_other(self, other: str | Literal[False] | None) -> None:
        """Make a class the catch-all, have none, or with None go by the names of the classes."""
        if self.has_tags:
            raise ValueError("Tags have no catch-all: a row may simply have none.")
        self.check_classes([other] if other else [])
        now = self._now()
        change = replace(now, codebook=replace(now.codebook, other=other))
        self._make(change, "the choice of the catch-all")

    def rename_class(self, old: str, text: str) -> None:
        """Another class's name merges the two, and "" removes the class and its labels."""
        self.check_classes([old])
        slots = {name: slot for name, slot in self.slots.items() if name != old}
        new = self._find_class(text, slots) if text else ""
        labels, codebook = self._renamed_labels(old, new), self.project.codebook
        other = None if old == self.other else codebook.other
        if not new:
            what = f"removing “{old}” and its {counted(len(labels), 'label')}"
        elif new in slots:
            what = f"merging “{old}” into “{new}”"
        else:
            what, slots[new] = f"renaming “{old}” to “{new}”", self.slots[old]
            other = new if old == self.other else other
        if new and not codebook.classes.get(new):
            codebook = self._described(new, codebook.classes.get(old, ""))
        is_listed = self.project.examples.listed
        change = Change(
            dict(sorted(slots.items(), key=lambda pair: pair[1])),
            replace(codebook, other=other),
            self.follower.skipped,
            labels,
            [row for row, label in labels.items() if label and is_listed[row]],
            (lambda audits: audits.rename_class(old, new)) if new else None,
        )
        self._make(change, what)

    def start_audit(self, n: int, precision: float, accept_commonest: bool = False) -> None:
        learned = Learned.of(self.project.learn())
        rows = np.flatnonzero(~learned.model.examples.labels.given)
        answers = self.project.spell_answers(learned.answers)[rows]
        covered = self._ids.to_numpy()[rows]
        audit = self.project.audits.draw(
            covered, answers, learned.confidence[rows], n, precision, accept_commonest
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

    def take_back(self, labels: Mapping[int, Typed]) -> None:
        """Undo the giving of these labels, unless another tab has made a change since."""
        if self._undoing and self._undoing[-1][1] == Step(self._read(labels)[2], list(labels)):
            self.undo()

    def _read(self, labels: Mapping[int, Typed]) -> tuple[dict[str, int], dict[int, str], str]:
        """The slots with any new class, the labels as the ledger spells them, and the deed."""
        self._check_rows(labels)
        slots, texts, said = self.slots, {}, set()
        for label in dict.fromkeys(filter(lambda label: label != "", labels.values())):
            names = []
            for text in self._names_in(label):
                names.append(name := self._find_class(text, slots))
                slots = slots if name in slots else with_classes(slots, [*slots, name])
            names = sorted(set(names), key=slots.__getitem__)
            texts[label] = self._spell(names)
            said.add(f"“{'; '.join(names)}”" if names else "with no tag")
        where = counted(len(labels), self.project.source.noun)
        if len(labels) == 1:
            where = self.project.place(next(iter(labels)))
        what = f"labelling {where}" if said else f"clearing {where}"
        what += f" {said.pop()}" if len(said) == 1 else ""
        return slots, {row: texts.get(label, "") for row, label in labels.items()}, what

    def _names_in(self, label: Typed) -> list[str]:
        if not isinstance(label, str):
            raise ValueError("These labels are classes: reload the page.")
        return [label]

    def _spell(self, names: list[str]) -> str:
        """The ledger's text for a row that has these classes."""
        return names[0]

    def _renamed_labels(self, old: str, new: str) -> dict[int, str]:
        has_it = self.project.examples.labels.by_row() == old
        return dict.fromkeys(np.flatnonzero(has_it).tolist(), new)

    def _described(self, name: str, description: str) -> Codebook:
        codebook, text = self.project.codebook, tidy(description)
        limits.check_limit(len(text), _LONGEST_DESCRIPTION, "characters", "shorten it")
        return replace(codebook, classes={**codebook.classes, name: text})

    def _known_classes(self) -> list[str]:
        """Those that are offered although no row may have them."""
        codebook = self.project.codebook
        other = catch_all(objects([*codebook.classes, *self._classes_in_use()]), codebook.other)
        return list(dict.fromkeys([*codebook.classes, *[other] * bool(codebook.other)]))

    def _classes_in_use(self) -> list[str]:
        return class_names(self.project.examples.labels.classes)

    def _codebook_for(self, change: Change) -> Codebook:
        codebook = change.codebook
        classes = {name: codebook.classes.get(name, "") for name in change.slots}
        # A class that is typed as `a; b` must not make the column look like tags.
        lists = any(form_of(name) for name in change.slots if name not in self.slots)
        return replace(codebook, classes=classes, holds=CLASSES if lists else codebook.holds)

    def _keep_classes(self, ledger: Ledger, change: Change) -> None:
        self.project.set_codebook(self._codebook_for(change))
        ledger.set(f"slots of {self.project.label}", change.slots)

    @property
    def _noun(self) -> str:
        return "tag" if self.has_tags else "class"

    def _now(self) -> Change:
        return Change(self.slots, self.project.codebook, self.follower.skipped)

    def _make(self, change: Change, what: str, rows: list[int] | None = None) -> None:
        limits.check_limit(len(change.slots), limits.CLASSES, "classes", "merge some")
        self._undoing.append((self._apply(change), Step(what, rows or [])))

    def _apply(self, change: Change) -> Change:
        """Make a change, and return the one that undoes it."""
        project = self.project
        if change.labels:
            self._watch_files()
        undoing = self._now()
        changes_answers = change.labels or change.audits or change.codebook != undoing.codebook
        if changes_answers or change.slots != self.slots:  # a skip is not kept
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
                self._keep_classes(ledger, change)
                if changes_answers:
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
        self.slots = with_classes(slots, self._classes_in_use())

    def _publish(self, slots: Mapping[str, int]) -> None:
        self._set_slots(slots)
        self.follower.wake()
        self._announce()

    def _check_rows(self, rows: Collection[int]) -> None:
        if not all(0 <= row < len(self._ids) for row in rows):
            raise ValueError("There is no such row.")

    def _find_class(self, text: str, classes: Collection[str]) -> str:
        """The class that is spelled like this text, or else the text as a new class's name."""
        name = tidy(text)
        if text in classes:
            return text
        if not 0 < len(name) <= limits.CLASS_CHARACTERS or name in self.project.choices.unlabelled:
            raise ValueError(f"{text[:40]!r} cannot be the name of a {self._noun}: choose another.")
        key = spelling_key_among([*classes, name])
        return {key(known): known for known in classes}.get(key(name), name)
