"""Find what a person has typed into the output of an earlier run."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from neurochaos.data.cells import distinct
from neurochaos.data.labels import class_names, has_label
from neurochaos.data.numbers import read_number
from neurochaos.data.spelling import meaning_key, tidy
from neurochaos.io.formats.opening import open_table
from neurochaos.io.outputs import is_untouched
from neurochaos.io.source import Problems, Source
from neurochaos.io.table import Table
from neurochaos.model.model import Model
from neurochaos.model.published import PublishedModel
from neurochaos.project.added_columns import ANSWERS, PROBABILITY, SUGGESTED, find_added, parse_name
from neurochaos.project.label_column import guess_label_column
from neurochaos.project.row_keys import row_keys


@dataclass(frozen=True, eq=False)
class EarlierAnswers:
    """An earlier run's answer as text, and its confidence or NaN, for each row of the source."""

    predicted: np.ndarray
    confidence: np.ndarray


@dataclass(frozen=True)
class Earlier:
    """What a file holds that the source does not. `labels` go by the row's position there."""

    path: Path
    is_output: bool = False  # whether an earlier run made it from these rows
    has_other_work: bool = False  # whether it holds more that someone typed than `labels`
    label: str | None = None
    labels: dict[int, str] = field(default_factory=dict)
    answers: EarlierAnswers | None = None


def compare_output(source: Source, path: Path, label: str | None, is_newer: bool) -> Earlier:
    """Match the file's rows with the source's by their cells, as people sort their sheets.

    Where the two give a row different labels, the file is right if it `is_newer`.
    """
    try:
        old = open_table(path, source.table.hints)
        ours = {at: parse_name(old.names[at]) for at in find_added(old.names, old.head)}
        if not ours:
            return Earlier(path, has_other_work=_has_labels(old, label))
        return _compare(source, old, ours, label, is_newer)
    except (ValueError, IndexError):
        # It is no table that can be read, but it may be one that was damaged while labelling.
        with suppress(OSError), path.open("rb") as file:
            return Earlier(path, has_other_work=b"_predicted" in file.read(1 << 20))
        return Earlier(path)


def _has_labels(table: Table, label: str | None) -> bool:
    position = table.find(label) if label else None
    if position is None and len(table.names) > 1:
        position = guess_label_column(table, table.head, ())
    return position is not None and any(
        has_label(b.columns[position]).any() for b in table.blocks()
    )


def _compare(
    source: Source,
    old: Table,
    ours: dict[int, tuple[str, str]],
    wanted_label: str | None,
    is_newer: bool,
) -> Earlier:
    new, label = source.table, ours[max(ours)][0]
    skip = {new.find(label), *find_added(new.names, new.head)}
    pairs = [(at, old.find(name)) for at, name in enumerate(new.names) if at not in skip]
    shared = {at: old_at for at, old_at in pairs if old_at is not None}
    role_at = {role: at for at, (owner, role) in ours.items() if owner == label}
    extra = set(range(len(old.names))) - {*shared.values(), *ours, old.find(label)}
    wanted = [old.find(label), role_at.get("predicted"), role_at.get("confidence"), *extra]

    old_keys, (old_labels, predicted, confidence, *others) = row_keys(
        old, [*shared.values()], wanted
    )
    new_keys, (new_labels,) = row_keys(new, [*shared], [new.find(label)])
    rows = new_keys.get_indexer(old_keys) if shared else np.full(len(old_keys), -1)
    is_matched = rows >= 0
    if is_matched.mean() < 0.5 or is_untouched(old.path):
        is_output = bool(is_matched.mean() >= 0.5)
        return Earlier(old.path, is_output, has_other_work=not is_untouched(old.path))

    labels, overruled = {}, False
    typed = is_matched & has_label(old_labels)
    for row, text in zip(rows[typed], old_labels[typed], strict=True):
        if meaning_key(text) == meaning_key(new_labels[row]):
            continue
        if is_newer or not tidy(new_labels[row]):
            labels[int(row)] = tidy(text)
        else:
            overruled = True
    has_other_work = (
        overruled
        or not is_matched.all()
        or any(has_label(column).any() for column in others)
        or any(role not in (*ANSWERS, PROBABILITY, SUGGESTED) for _, role in ours.values())
        or old.kind == "workbook"  # it can hold other sheets, comments and colours
    )
    if wanted_label is not None and new.find(wanted_label) != new.find(label):
        return Earlier(old.path, True, has_other_work=True)
    answers = EarlierAnswers(np.full(len(new_keys), "", object), np.full(len(new_keys), np.nan))
    answers.predicted[rows[is_matched]] = predicted[is_matched]
    answers.confidence[rows[is_matched]] = _confidences(confidence[is_matched])
    return Earlier(old.path, True, has_other_work, label, labels, answers)


def own_answers(table: Table, label: str) -> EarlierAnswers | None:
    """The answers that the table itself has from an earlier run, if they may have been edited."""
    roles = {parse_name(table.names[at]): at for at in find_added(table.names, table.head)}
    if (label, "predicted") not in roles or (table.kind != "folder" and is_untouched(table.path)):
        return None
    wanted = [roles[label, "predicted"], roles.get((label, "confidence"))]
    predicted, confidence = row_keys(table, [], wanted)[1]
    return EarlierAnswers(predicted, _confidences(confidence))


def changed_rows(source: Source, model: Model | PublishedModel, old: EarlierAnswers) -> list[int]:
    """The rows whose earlier answer is not the model's; none if the model has changed much."""
    names = np.array(class_names(model.classes), dtype=object)
    blocks = source.progress(source.table.blocks(), "Comparing")
    datasets = (source.read(block, model.schema, model.read, Problems())[0] for block in blocks)
    codes = np.concatenate([model.answer(dataset).codes for dataset in datasets])
    changed = np.flatnonzero(names[codes] != old.predicted)
    return changed.tolist() if len(changed) < 0.1 * len(codes) else []


def _confidences(texts: np.ndarray) -> np.ndarray:
    codes, cells = distinct(texts)
    return np.array([read_number(cell.replace(",", ".")) for cell in cells], dtype=float)[codes]
