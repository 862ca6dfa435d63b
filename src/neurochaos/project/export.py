"""Write a project's answers, its picks and its model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from neurochaos.data.dataset import Dataset
from neurochaos.io.outputs import Outputs, file_digest
from neurochaos.io.table import Added, Block
from neurochaos.model.published import digests
from neurochaos.persistence import model_file
from neurochaos.persistence.saved_model import SavedModel
from neurochaos.project.added_columns import ANSWERS, SUGGESTED
from neurochaos.project.answering import Answering, Tally
from neurochaos.project.project import Project, Result
from neurochaos.project.records import Spool, pack_answers
from neurochaos.project.writing import AddColumns, replacing, write_table


@dataclass(frozen=True)
class Export:
    """What writing a file showed: the answers' counts, and notes in sentences."""

    tally: Tally
    notes: list[str]


def export_answers(
    project: Project, probabilities: bool = False, picks: Sequence[int] = ()
) -> Export:
    """Write the source with an answer for every row, and with any `picks` numbered."""
    result, reading = project.learn(), project.reading
    labelled = reading.rows[result.examples.labels.given]
    answering = Answering(
        project.source, result.model, labelled, probabilities, project.tag_spelling
    )
    answer, number = _answer_columns(project, result, answering), _pick_column(project, picks)

    def add_columns(block: Block, rows: np.ndarray) -> Added:
        return answer(block, rows) | (number(block, rows) if picks else {})

    notes = write_table(project, add_columns, [*ANSWERS, *[SUGGESTED] * bool(picks)])
    problems = reading.problems if reading.whole else answering.problems
    return Export(answering.tally, problems.notes(project.source) + notes)


def export_picks(project: Project, picks: Sequence[int]) -> list[str]:
    """Write the source with these rows numbered, and with a column to type their labels in."""
    notes = write_table(project, _pick_column(project, picks), [SUGGESTED])
    return project.reading.problems.notes(project.source) + notes


def _answer_columns(project: Project, result: Result, answering: Answering) -> AddColumns:
    reading = project.reading

    def look_up(block: Block, rows: np.ndarray) -> Added:
        places = np.minimum(reading.rows.searchsorted(rows), len(reading.rows) - 1)
        return answering.columns(result.answers.select(places), rows, reading.rows[places] == rows)

    return look_up if reading.whole else answering.read_and_answer


def numbered(project: Project, rows: Sequence[int] | np.ndarray) -> "pd.Series[int]":
    """The numbers from 1 for these examples, indexed by their positions in the file."""
    positions = project.reading.rows[np.asarray(rows, dtype=np.intp)]
    return pd.Series(np.arange(1, len(rows) + 1), positions, dtype="Int64")


def _pick_column(project: Project, picks: Sequence[int]) -> AddColumns:
    ranks = numbered(project, picks)
    return lambda block, rows: {SUGGESTED: ranks.reindex(rows).array}


def answer_again(project: Project) -> tuple[Spool, bool] | None:
    """The saved model's packed answers, or (with True) those of the source's own labels."""
    source, model, answers, start = project.source, project.model, Spool(), 0
    answer: AddColumns
    if model:
        answer = Answering(source, model, spelling=project.tag_spelling).read_and_answer
    elif project.request.learns and project.can_learn_from(project.reading.dataset):
        result = project.learn_from(project.reading.dataset)
        answering = Answering(source, result.model, spelling=project.reading.spelling)
        answer = _answer_columns(project, result, answering)
    else:
        return None
    for block in source.progress(source.table.blocks(), "Comparing"):
        answers.add(pack_answers(answer(block, np.arange(start, start := start + len(block)))))
    return answers, model is None


def claim_report(project: Project, target: Path) -> None:
    """A report may replace one that this project wrote."""
    project.outputs.claim(target)
    project.outputs.allow_replacing(target, project.ledger.is_spare(target, file_digest(target)))


def claim_model(project: Project, target: Path) -> None:
    """A model may replace one that has no labelled rows but the project's."""
    project.outputs.claim(target)
    project.outputs.allow_replacing(target, bool(_covers(project.examples, target, any_label=True)))


def save_model(project: Project, target: Path) -> str:
    """Write the model of the labels as they are now, and say so."""
    saved = SavedModel(project.learn().model, tag_spelling=project.spelling_state())
    if not project.ledger.is_spare(target, file_digest(target)):
        keep_other_examples(project.outputs, project.examples, target)
    with replacing(project, target) as draft:
        saved.save(draft)
    return f"Saved {target}. {saved.model.describe_contents()}"


def keep_other_examples(outputs: Outputs, examples: Dataset | None, target: Path) -> None:
    """Copy the model that is to be replaced, if it has labels that these examples lack."""
    if _covers(examples, target, any_label=False) is False:
        outputs.keep_a_copy(target)


def _covers(examples: Dataset | None, path: Path, any_label: bool) -> bool | None:
    """Whether the examples include every labelled row of a saved model; None if it is no model."""
    try:
        record = model_file.read_record(path) if path.is_file() else None
    except ValueError:
        record = None
    if record is None or examples is None:
        return None if record is None else False
    labelled = examples.select(examples.labels.given)
    if "examples" not in record:
        taught = record.get("taught")
        return bool(taught and labelled.schema.complete and not taught.items() - digests(labelled))
    old = record["examples"].select(record["examples"].labels.given)
    if old.schema.parts != labelled.schema.parts:
        return False
    bare = [Dataset.unlabelled(rows.schema, rows.values, len(rows)) for rows in (old, labelled)]
    numbers = bare[0].join(bare[1]).number_rows().tolist()
    names = [*old.labels.by_row(), *labelled.labels.by_row()]
    keys = numbers if any_label else list(zip(numbers, map(str, names), strict=True))
    return set(keys[: len(old)]) <= set(keys[len(old) :])
