"""Answer a whole file with a saved model, a block at a time or on a Dask cluster."""

from dataclasses import asdict

import numpy as np

from neurochaos.io.table import Added, Block
from neurochaos.model.classifier import Classifier
from neurochaos.model.mismatch import SpotCheck
from neurochaos.project.added_columns import ANSWERS
from neurochaos.project.answering import Answering
from neurochaos.project.export import Export
from neurochaos.project.project import Project
from neurochaos.project.records import FileRecord
from neurochaos.project.writing import replacing, write_table


def predict(
    project: Project,
    anyway: bool = False,
    scheduler: str | None = None,
    probabilities: bool = False,
) -> Export:
    """Write the project's source with the answers of its saved model.

    Rows that the model would misread are refused, unless `anyway` is set. `scheduler` is the
    address of a Dask cluster to do the work.
    """
    source, model = project.source, project.model
    assert model is not None
    answering = Answering(source, model, probabilities=probabilities, spelling=project.tag_spelling)
    spot_check = SpotCheck(model, source.description)

    def answer(block: Block, rows: np.ndarray) -> Added:
        dataset, readable = source.read(block, model.schema, model.read, answering.problems)
        if not anyway:
            spot_check.add(dataset, readable)
            # Standard output cannot be taken back, so there the first rows must decide.
            if project.target is None and not answering.tally.classes:
                spot_check.run()
        return answering.columns(model.answer(dataset), rows, readable)

    if scheduler:
        answer(source.table.head, np.arange(len(source.table.head)))
        spot_check.run()
        return _on_cluster(project, model, scheduler, probabilities)
    notes = write_table(project, answer, ANSWERS, spot_check.run)
    return Export(answering.tally, answering.problems.notes(source) + notes)


def _on_cluster(project: Project, model: Classifier, scheduler: str, probabilities: bool) -> Export:
    source, target = project.source, project.target
    if source.table.kind != "parquet" or target is None:
        raise ValueError("--scheduler reads Parquet, and writes to a file or a folder.")
    try:
        from neurochaos.project.cluster import answer_on_cluster
    except ImportError as error:
        raise ValueError("--scheduler needs Dask: install neurochaos[dask].") from error
    added = [f"{project.label}_{role}" for role in ANSWERS]
    record = FileRecord(hints=asdict(source.table.hints), added=added, answered=project.label)
    with replacing(project, target, lambda: record) as draft:
        return Export(
            *answer_on_cluster(scheduler, source, draft, model, probabilities, project.tag_spelling)
        )
