"""Write a project's files, and record in its ledger what each one holds."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from neurochaos._utils.atomic import draft_of, publish
from neurochaos._utils.wording import listing
from neurochaos.data.cells import as_text
from neurochaos.io.outputs import file_digest, is_stored
from neurochaos.io.table import Added, Block, Table, spell
from neurochaos.project.added_columns import (
    ACCEPTED,
    AUDIT,
    FROZEN,
    PROBABILITY,
    SUGGESTED,
    AddedColumns,
    columns_by_role,
    new_name,
)
from neurochaos.project.audit import KeptAudit
from neurochaos.project.locating import link, recording, release
from neurochaos.project.merge import output_hints
from neurochaos.project.project import Project
from neurochaos.project.records import FileRecord, LabelCells, Scan, Spool, pack_answers

# A block and its rows' positions in the file -> our columns for them, by role.
AddColumns = Callable[[Block, np.ndarray], Added]


def write_table(
    project: Project,
    add_columns: AddColumns,
    roles: Collection[str],
    last_check: Callable[[], None] | None = None,
) -> list[str]:
    """Write the source with the ledger's labels and our columns, and say what else changed.

    The columns replace earlier ones with these `roles`. `last_check` can refuse the result.
    """
    table, target, label, audit = project.source.table, project.target, project.label, project.audit
    shows_audit = audit.latest is not None and not {"predicted", AUDIT}.isdisjoint(roles)
    drop = stale_columns(project.added, label, [*roles, *[AUDIT, FROZEN, ACCEPTED] * shows_audit])
    carried = {r: at for r, at in columns_by_role(project.added, label).items() if at not in drop}
    edits = {
        c: project.changed_cells(c) for c in project.ledger.setting("label columns") or [label]
    }
    is_for_typing = not {SUGGESTED, AUDIT}.isdisjoint(roles)
    edits = {c: cells for c, cells in edits.items() if cells or (c == label and is_for_typing)}
    is_recorded = target is not None and (is_stored(target) or not target.exists())
    recorder = _Recorder(project, edits) if is_recorded else None

    def all_columns(block: Block, rows: np.ndarray) -> Added:
        added = add_columns(block, rows)
        columns = {role: block.columns[at] for role, at in carried.items()} | added
        if shows_audit and project.record:
            added |= audit.columns(project.record.row_ids(rows), _texts(columns["predicted"]))
        if recorder:
            recorder.add(block, columns, added)
        return added

    def blocks() -> Iterator[Block]:
        held = project.reading.whole if project.request.learns else []
        yield from project.source.progress(iter(held) if held else table.blocks(), "Writing")
        if last_check:
            last_check()
        if recorder and recorder.has_rows and not held:
            project.check_unchanged()

    answered = with_columns(table, blocks(), label, all_columns, drop, edits)
    if recorder and target:
        with replacing(
            project, target, lambda: recorder.record(drop, audit.latest if shows_audit else None)
        ) as draft:
            table.write(draft, answered, drop)
    else:
        table.write(target, answered, drop)
    notes = []
    if drop:
        notes.append(f"Replaced {listing(table.names[i] for i in drop)} from an earlier run.")
    if not table.has_header:
        notes.append("Added a header, so that the new columns have names.")
    return notes


class _Recorder:
    """Gathers what an output holds, while it is written with these `edits` of its labels.

    A first run has not yet recorded the source. To save reading it again, that is done here too.
    """

    def __init__(self, project: Project, edits: LabelCells) -> None:
        self._project, self._edits, self._answers = project, edits, Spool()
        self._roles: set[str] = set()
        self._scan, self.has_rows = None, project.record is not None or project.records_rows
        if self.has_rows and project.record is None:
            project.digest  # noqa: B018 - of the source as it is before it is read
            self._registry = project.registry()
            self._scan = self._registry.scan(project.source.table, project.added)

    def add(self, block: Block, columns: Added, added: Added) -> None:
        """`columns` are all of ours in the block by their role, and `added` the new ones."""
        self._roles.update(added)
        if self._scan:
            self._scan.add(block)
        if self.has_rows:
            self._answers.add(pack_answers(columns))

    def record(self, drop: Collection[int], shown: KeptAudit | None) -> FileRecord:
        """The output's record, whose answers are now in the ledger."""
        project, table = self._project, self._project.source.table
        if self._scan and project.record is None:
            self._record_source(self._scan)
        source = project.record or FileRecord()
        labels = {c: cells for c, cells in source.labels.items() if table.find(c) is not None}
        for column, cells in self._edits.items():
            changed = labels.get(column, {}) | source.by_id(cells)
            labels[column] = {row: text for row, text in changed.items() if text}
        kept = [name for position, name in enumerate(table.names) if position not in drop]
        added = [table.names[position] for position in project.added if position not in drop]
        added += [new_name(project.label, role, kept) for role in sorted(self._roles)]
        record = replace(source, labels=labels, typed={}, answers=None, has_other_work=False)
        record.added, record.answered = added, project.label
        record.hints = asdict(output_hints(project.source))
        record.audit = (
            shown.number if shown else source.audit if source.answered == project.label else None
        )
        if self.has_rows:
            project.ledger.add_answers(record, self._answers)
        return record

    def _record_source(self, scan: Scan) -> None:
        project, ledger = self._project, self._project.ledger
        if ledger.setting("label columns"):  # another command has come first
            project.take_edits()
            return
        project.record = record = self._registry.register_first(scan)
        record.has_other_work = True
        project.labels = record.labels.get(project.label, {})  # which the model has learned from
        ledger.set_labels(project.label, project.labels)
        ledger.set("label columns", [project.label])
        ledger.add_file(project.source.table.path, project.digest, record)


@contextmanager
def replacing(
    project: Project, target: Path, record: Callable[[], FileRecord] | None = None
) -> Iterator[Path]:
    """Yield a draft that takes the place of `target`. A table comes with a `record` of it.

    The ledger learns of the draft before it is published, so that a kill at any moment is safe.
    """
    if not (is_stored(target) or not target.exists()):  # a device or a pipe
        yield target
        return
    with draft_of(target) as draft:
        yield draft
        if record is None and not project.ledger.is_kept:
            publish(draft, target)
        else:
            digest = file_digest(draft)
            with project.changing() as ledger:
                if record:
                    _keep_other_work(project, target)
                ledger.add_file(target, digest, record() if record else FileRecord(), draft=draft)
            try:
                publish(draft, target)
            finally:
                with ledger.transaction():
                    ledger.settle_drafts(target)
    project.outputs.restrict(target)
    if record:
        link(target, project.ledger)


def _keep_other_work(project: Project, target: Path) -> None:
    """Copy the table that is to be replaced, unless a ledger has all that was typed in it."""
    if not is_stored(target) or not target.stat().st_size:
        return
    ledger, digest = project.ledger, file_digest(target)
    entry = ledger.current(target)
    other = None if entry else recording(target, besides=ledger.path)
    if not (release(target, other) if other else ledger.is_spare(target, digest)):
        copy = project.outputs.keep_a_copy(target)
        if entry and entry.digest != digest:  # it was saved just now, and its edits still count
            ledger.add_file(copy, entry.digest, ledger.record(entry))


def _texts(answers: pd.Categorical | np.ndarray) -> np.ndarray:
    return spell(answers, str, "") if isinstance(answers, pd.Categorical) else as_text(answers)


def stale_columns(added: AddedColumns, label: str, roles: Collection[str]) -> list[int]:
    """The columns of an earlier run that new ones with these roles replace."""
    if "predicted" in roles:  # these speak of the earlier answers
        roles = [*roles, PROBABILITY, ACCEPTED]
    return [
        position for position, (owner, role) in added.items() if owner == label and role in roles
    ]


def with_columns(
    table: Table,
    blocks: Iterable[Block],
    label: str,
    add_columns: AddColumns,
    drop: Collection[int],
    edits: LabelCells,
) -> Iterator[tuple[Block, Added]]:
    """Each block with our columns, under the names that they will have in the output.

    `edits` has new labels by the row's position. The output has a column for each of its keys.
    """
    taken, start = {name for position, name in enumerate(table.names) if position not in drop}, 0
    series = {
        column: pd.Series(cells, dtype=object).sort_index() for column, cells in edits.items()
    }
    for block in blocks:
        rows = np.arange(start, start + len(block))
        added: Added = {}
        changed: dict[tuple[int, int], str] = {}
        for column, labels in series.items():
            if (position := table.find(column)) is None:
                added[column] = pd.Categorical(labels.reindex(rows), sorted(set(labels)))
            else:
                within = labels[(labels.index >= start) & (labels.index < start + len(block))]
                changed |= {(row - start, position): text for row, text in within.to_dict().items()}
        columns = add_columns(block, rows)
        added |= {new_name(label, role, taken): column for role, column in columns.items()}
        yield replace(block, edits=changed), added
        start += len(block)
