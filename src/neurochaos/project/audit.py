"""The audits of a label column: kept in the ledger, and shown in the columns of each output.

`COLUMN_audit` numbers the rows to check. `COLUMN_frozen` has, for every row under audit, its band
and its answer at the time of the draw, so that the file can be judged far from its ledger too.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos.data.cells import as_text, distinct, objects
from neurochaos.data.labels import has_label, read_labels
from neurochaos.data.spelling import spelling_key, tidy
from neurochaos.data.tag_cells import TagSpelling, marks_in
from neurochaos.io.layout.tag_columns import tag_views
from neurochaos.io.table import Added, Table
from neurochaos.model.audit import Audit, draw_audit
from neurochaos.model.audit_result import AuditResult, ClassResult, percent
from neurochaos.model.risk import FIRST_RISK, next_risk
from neurochaos.model.tag_audit import TagAudit, tag_set
from neurochaos.project.added_columns import (
    ACCEPTED,
    AUDIT,
    FROZEN,
    FROZEN_CELL,
    AddedColumns,
    columns_by_role,
)
from neurochaos.project.ledger import Ledger
from neurochaos.project.records import FileRecord, pack

# Answers are other answers, whose audits have a risk of their own, once more than this share of
# them has changed. That is all the errors that the default precision allows.
_CHANGED_SHARE = 0.05
# What the ledger keeps of an audit beside its arrays. Earlier ones have only the precision.
_TERMS = ("precision", "risk", "allowed", "accept_commonest")


@dataclass(frozen=True, eq=False)
class KeptAudit:
    """`covered` has the ids of the rows under audit, in the order of the `audit`'s answers.

    Labels and answers come as text. `spelling` reads them if the audit is of tags.
    """

    number: int
    audit: Audit
    covered: np.ndarray
    spelling: TagSpelling = field(default_factory=TagSpelling)

    @property
    def drawn(self) -> list[int]:
        """The ids of the rows that a person is to label."""
        return self.covered[self.audit.rows].tolist()

    def waiting(self, labels: Mapping[int, str]) -> list[int]:
        """The drawn rows that have no label, or one that leaves some tag open."""
        tags = set(self.audit.tags) if isinstance(self.audit, TagAudit) else set()

        def is_whole(label: str) -> bool:
            return bool(label) and ((marks := marks_in(label)) is None or tags <= marks.keys())

        return [row for row in self.drawn if not is_whole(labels.get(row, ""))]

    def truth(self, labels: Mapping[int, str]) -> list[Any]:
        """The labels of the drawn rows, as the audit takes them."""
        texts = [labels[row] for row in self.drawn]
        return list(map(self.spelling.split, texts)) if isinstance(self.audit, TagAudit) else texts

    def places(self, ids: np.ndarray) -> np.ndarray:
        """Where these rows are among the covered ones, or -1."""
        return self._index.get_indexer(ids)

    def is_frozen(self, places: np.ndarray, texts: np.ndarray) -> np.ndarray:
        """Whether these texts spell the frozen answers at these places."""
        frozen = self.audit.predicted[places]
        if isinstance(self.audit, TagAudit):
            sets = (
                texts
                if len(texts) and isinstance(texts[0], tuple)
                else _tag_sets(texts, self.spelling)
            )
            key = cache(lambda tags: tags if tags is None else frozenset(map(spelling_key, tags)))
            return np.array([key(a) == key(b) for a, b in zip(sets, frozen, strict=True)], bool)
        if len(texts) and isinstance(texts[0], tuple):
            return np.zeros(len(texts), dtype=bool)
        if len(distinct(texts)[1]) > limits.MODEL_CLASSES:  # they have become tags since
            return texts == frozen
        return read_labels(texts, known=distinct(frozen)[1]).by_row() == frozen

    def is_about(self, ids: np.ndarray, answers: np.ndarray) -> bool:
        """Whether it covered most of these rows, and they had nearly the same answers then."""
        places = self.places(ids)
        is_covered = places >= 0
        if is_covered.mean() < 0.5:
            return False
        is_changed = ~self.is_frozen(places[is_covered], answers[is_covered])
        return bool(is_changed.mean() <= _CHANGED_SHARE)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.covered)


def _tag_sets(texts: np.ndarray, spelling: TagSpelling) -> np.ndarray:
    """The tags in each text, or None for an empty one."""
    codes, cells = distinct(texts)
    return objects([tag_set(spelling.split(tidy(cell))) if cell else None for cell in cells])[codes]


def risk_left(begun: Sequence[KeptAudit], ids: np.ndarray, answers: np.ndarray) -> float:
    """The risk of a new audit of these rows' answers, after the audits that were `begun`."""
    return next_risk(kept.audit.risk for kept in begun if kept.is_about(ids, answers))


class Verdict:
    """What a finished audit shows, given the `labels` by row id."""

    def __init__(self, kept: KeptAudit, labels: Mapping[int, str]) -> None:
        self.kept = kept
        self.result: AuditResult = kept.audit.result(kept.truth(labels))
        assert self.result.accepted is not None
        places, given = kept.places(np.array(list(labels), dtype=np.intp)), list(labels.values())
        self._passed = np.append(self.result.accepted, False)
        self._passed[places[~kept.is_frozen(places, np.array(given, dtype=object))]] = False

    def accepts(self, ids: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """An answer is accepted if it passed, is still the frozen one, and no label differs."""
        return self.passed(ids) & self.is_unchanged(ids, answers)

    def passed(self, ids: np.ndarray) -> np.ndarray:
        return self._passed[self.kept.places(ids)]

    def is_unchanged(self, ids: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return self.kept.is_frozen(self.kept.places(ids), answers)

    def classes(self, accepted: np.ndarray) -> dict[str, ClassResult]:
        """The result for each class, of the rows with these ids, which are still accepted."""
        answers = self.kept.audit.predicted[self.kept.places(accepted)].tolist()
        has_tags = isinstance(self.kept.audit, TagAudit)
        counts = Counter(chain.from_iterable(answers) if has_tags else answers)
        return {
            name: replace(result, accepted=counts[name])
            for name, result in self.result.classes.items()
        }


class Audits:
    """The one store, for the page and for every command. `spelling` gives None for classes."""

    def __init__(
        self, ledger: Ledger, column: str, spelling: Callable[[], TagSpelling | None] = lambda: None
    ) -> None:
        self._ledger, self._column, self._spelling = ledger, column, spelling
        self._loaded: dict[str, KeptAudit] = {}

    @property
    def state(self) -> dict[str, Any]:
        """All that changes: the audits that stand, their classes, and rows that others checked."""
        nothing: dict[str, Any] = {"standing": [], "classes": {}, "audited": []}
        return self._ledger.setting(f"audits of {self._column}", nothing)

    @property
    def spent(self) -> dict[str, float]:
        """The risk of each audit, by its number. It is apart from `state`, as no undo returns it.

        An audit that was replaced before it got a label gives its risk back, and is not here.
        """
        unrecorded = dict.fromkeys(self.state["classes"], FIRST_RISK)
        return self._ledger.setting(f"risk spent on {self._column}", unrecorded)

    def restore(self, state: Mapping[str, Any]) -> None:
        classes = self.state["classes"] | state["classes"]  # a file may still show a later audit
        self._ledger.set(f"audits of {self._column}", {**state, "classes": classes})

    def get(self, number: int) -> KeptAudit:
        classes = self.state["classes"][str(number)]
        if (name := f"{number} {classes}") not in self._loaded:
            (kept,) = self._ledger.arrays(f"audit {number}")
            sets = [tag_set([classes[at] for at in places]) for places in kept.get("sets", ())]
            terms = {term: kept[term] for term in _TERMS if term in kept}
            audit = Audit(
                kept["rows"], objects(sets or classes)[kept["codes"]], kept["bands"], **terms
            )
            audit = TagAudit.of(audit, dict.fromkeys(classes)) if sets else audit
            self._loaded[name] = KeptAudit(number, audit, kept["covered"])
        loaded = self._loaded[name]
        if isinstance(loaded.audit, TagAudit):
            spelling = self._spelling() or TagSpelling()
            known = tuple(dict.fromkeys([*spelling.known, *loaded.audit.tags]))
            known = loaded.audit.tags if spelling.is_closed else known
            if (spelling := replace(spelling, known=known)) != loaded.spelling:
                loaded = self._loaded[name] = replace(loaded, spelling=spelling)
        return loaded

    def standing(self) -> list[KeptAudit]:
        """The audits that have not been given up, the oldest first."""
        spent = self.spent
        return [self.get(number) for number in self.state["standing"] if str(number) in spent]

    def draw(
        self,
        ids: np.ndarray,
        answers: np.ndarray,
        confidence: np.ndarray,
        n: int | None,
        precision: float,
        accept_commonest: bool,
    ) -> Audit:
        """A new audit, to `add`. Until a drawn row gets a label, asking again gives the same."""
        begun = self._begun()
        seed, risk = [len(ids), len(begun)], risk_left(begun, ids, answers)
        if spelling := self._spelling():
            answers = _tag_sets(answers, spelling)
        audit = draw_audit(
            answers, confidence, n, precision, seed, risk=risk, accept_commonest=accept_commonest
        )
        return TagAudit.of(audit, spelling.known * spelling.is_closed) if spelling else audit

    def _begun(self) -> list[KeptAudit]:
        """The audits of which some row has had a label, even one that has since been cleared."""
        audits = [self.get(int(number)) for number in self.spent]
        seen = self._ledger.labels(self._column).keys() if audits else set()
        return [kept for kept in audits if not seen.isdisjoint(kept.drawn)]

    def _spend(self, number: int, audit: Audit, covered: np.ndarray) -> Audit:
        """The audit with its risk, which one draw spends once, however often it is judged."""
        begun, drawn = self._begun(), set(covered[audit.rows].tolist())
        same = (kept.audit.risk for kept in begun if set(kept.drawn) == drawn)
        # A file may bring a draw that knew nothing of the audits that have been made since.
        risk = min(audit.risk, next(same, None) or risk_left(begun, covered, audit.predicted))
        spent = {str(kept.number): kept.audit.risk for kept in begun} | {str(number): risk}
        self._ledger.set(f"risk spent on {self._column}", spent)
        return replace(audit, risk=risk, allowed=audit.boundary)

    def add(self, audit: Audit, covered: np.ndarray, replacing: int | None = None) -> KeptAudit:
        """Keep an audit in the place of another, or a new one, which ends any unfinished one."""
        number = self._ledger.next_number("last audit")
        audit = self._spend(number, audit, covered)
        codes, classes = distinct(audit.predicted.astype(object))
        arrays = {"covered": covered, "rows": audit.rows, "bands": audit.bands.astype(np.int32)}
        arrays["codes"] = codes.astype(np.min_scalar_type(len(classes)))
        terms = {term: getattr(audit, term) for term in _TERMS}
        if isinstance(audit, TagAudit):  # the settings are read often, so they get only the tags
            sets, classes = (
                classes,
                list(dict.fromkeys([*audit.tags, *sorted(set(chain(*classes)))])),
            )
            places = {tag: place for place, tag in enumerate(classes)}
            terms["sets"] = [[places[tag] for tag in tags] for tags in sets]
        chunk = pack(arrays | terms)
        self._ledger.add_arrays(f"audit {number}", [chunk])
        if replacing is None:
            self.give_up()
        standing = [number if old == replacing else old for old in self.state["standing"]]
        standing = list(dict.fromkeys([*standing, number]))
        self.restore(self.state | {"standing": standing, "classes": {str(number): classes}})
        return self.get(number)

    def give_up(self) -> None:
        """End the unfinished audits. The labels that they got are still a random sample."""
        labels = self._ledger.labels(self._column)
        for kept in (kept for kept in self.standing() if kept.waiting(labels)):
            self.mark_audited([row for row in kept.drawn if labels.get(row)])
            standing = [number for number in self.state["standing"] if number != kept.number]
            self.restore(self.state | {"standing": standing})

    def mark_audited(self, ids: Collection[int]) -> None:
        self.restore(self.state | {"audited": sorted({*self.state["audited"], *ids})})

    def rename_class(self, old: str, new: str) -> None:
        classes = {
            number: [new if name == old else name for name in names]
            for number, names in self.state["classes"].items()
        }
        self.restore(self.state | {"classes": classes})

    def view(self, labels: Mapping[int, str], shown: KeptAudit | None = None) -> "AuditView":
        """The audits as they stand with these labels, or as a file shows one of them."""
        standing = self.standing()
        audited = {*self.state["audited"], *(row for kept in standing for row in kept.drawn)}
        standing = [shown] if shown else standing
        finished = [kept for kept in standing if not kept.waiting(labels)]
        verdict = Verdict(finished[-1], labels) if finished else None
        checked = sorted(row for row in audited if labels.get(row))
        return AuditView(standing[-1] if standing else None, verdict, checked, self._begun())


@dataclass(frozen=True, eq=False)
class AuditView:
    """The `latest` audit, finished or not, and the verdict of the last one that was finished.

    `checked` has the ids of the rows that any audit drew, and that have a label. `begun` has
    the audits that have spent their risk.
    """

    latest: KeptAudit | None = None
    verdict: Verdict | None = None
    checked: Sequence[int] = ()
    begun: Sequence[KeptAudit] = ()

    def columns(self, ids: np.ndarray, answers: np.ndarray) -> Added:
        """The columns for some rows, which have these answers now."""
        if (kept := self.latest) is None:
            return {}
        marked = pd.Index(dict.fromkeys([*kept.drawn, *self.checked])).get_indexer(ids) + 1
        places = kept.places(ids)
        codes, texts = self._frozen_cells
        added = {
            AUDIT: pd.arrays.IntegerArray(marked, marked == 0),
            FROZEN: pd.Categorical.from_codes(np.where(places < 0, -1, codes[places]), texts),
        }
        if verdict := self.verdict:
            is_outside = verdict.kept.places(ids) < 0
            added[ACCEPTED] = pd.arrays.BooleanArray(verdict.accepts(ids, answers), is_outside)
        return added

    @cached_property
    def _frozen_cells(self) -> tuple[np.ndarray, list[str]]:
        assert self.latest is not None
        audit = self.latest.audit
        assert audit.precision is not None
        answers, classes = distinct(audit.predicted)
        if has_tags := isinstance(audit, TagAudit):
            classes = list(map(TagSpelling().join, classes))
        codes, pairs = pd.factorize(audit.bands.astype(np.intp) * len(classes) + answers)
        draw = f"{len(audit.bands)} rows at {percent(audit.precision)}"
        risk = np.format_float_positional(audit.risk)
        terms = f"risk {risk}{'; any class' * audit.accept_commonest}{'; tags' * has_tags}"
        return codes, [
            f"band {band + 1} of {draw} ({audit.sizes.draws[band]} drawn; "
            f"{audit.boundary[band]} allowed; {terms}): {classes[code]}"
            for band, code in (divmod(pair, len(classes)) for pair in pairs.tolist())
        ]


def import_audit(
    ledger: Ledger, table: Table, added: AddedColumns, record: FileRecord
) -> int | None:
    """Keep the audit that a file's columns hold, if they hold one, and return its number."""
    label = record.answered
    roles = columns_by_role(added, label)
    if label is None or not {AUDIT, FROZEN} <= roles.keys():
        return None
    marks, frozen = read_columns(table, [roles[AUDIT], roles[FROZEN]])
    is_marked, covered = has_label(marks), np.flatnonzero(has_label(frozen))
    if not len(covered):
        return None

    def broken(cause: str) -> ValueError:
        return ValueError(
            f"The audit in {table.path} cannot be judged, as {cause}: put the file back as it "
            "was, or start again with --new."
        )

    codes, cells = distinct(frozen[covered])
    fields = [match for cell in cells if (match := FROZEN_CELL.fullmatch(cell.strip()))]
    terms = {match.group("n_rows", "precision", "risk", "any_class", "tags") for match in fields}
    if len(fields) < len(cells) or len(terms) > 1:
        raise broken(f"cells of {label}_{FROZEN} have been changed")
    n_rows, stated, risk, any_class, has_tags = terms.pop()
    if int(n_rows) != len(covered):
        raise broken(f"it was drawn from {int(n_rows):,} rows, and has {len(covered):,}")
    _, firsts, bands = np.unique(
        [int(match["band"]) for match in fields], return_index=True, return_inverse=True
    )
    bands, draws = bands[codes], np.array([int(match["draws"] or 1) for match in fields])[codes]
    rows = np.flatnonzero(is_marked[covered])
    if not np.array_equal(np.bincount(bands[rows], minlength=bands.max() + 1)[bands], draws):
        raise broken(f"the marks in {label}_{AUDIT} have been changed or moved")
    predicted = np.array([match["answer"] for match in fields], dtype=object)[codes]
    audit = Audit(rows, predicted, bands, float(stated) / 100)
    if has_tags:
        view = tag_views(table).get(label)
        tags = tuple(view.answered) if view else ()
        sets = _tag_sets(predicted, TagSpelling(known=tags, is_closed=bool(tags)))
        audit = TagAudit.of(replace(audit, predicted=sets), tags)
    if risk:
        allowed = np.array([int(fields[first]["allowed"]) for first in firsts])
        audit = replace(audit, risk=float(risk), allowed=allowed, accept_commonest=bool(any_class))
    audits = Audits(ledger, label)
    is_marked[covered] = False
    audits.mark_audited(record.row_ids(np.flatnonzero(is_marked)).tolist())
    return audits.add(audit, record.row_ids(covered)).number


def read_columns(table: Table, positions: Collection[int]) -> list[np.ndarray]:
    """Some whole columns as text."""
    blocks = [[as_text(block.columns[at]) for at in positions] for block in table.blocks()]
    return list(map(np.concatenate, zip(*blocks, strict=True)))
