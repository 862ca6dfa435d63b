"""Answer a whole file with a saved model, a block at a time or on a Dask cluster."""

from pathlib import Path

import numpy as np

from neurochaos.data.labels import class_names
from neurochaos.io.table import Added, Block
from neurochaos.model.mismatch import SpotCheck
from neurochaos.model.model import Model
from neurochaos.model.published import PublishedModel
from neurochaos.project.added_columns import ANSWERS
from neurochaos.project.export import Answering
from neurochaos.project.workspace import Export, Workspace


def predict(
    workspace: Workspace,
    target: Path | None,
    anyway: bool = False,
    scheduler: str | None = None,
    probabilities: bool = False,
) -> Export:
    """Write the workspace's source with the answers of its saved model.

    Rows that the model would misread are refused, unless `anyway` is set. `scheduler` is the
    address of a Dask cluster to do the work.
    """
    source, model = workspace.source, workspace.model
    assert model is not None
    if workspace.earlier and workspace.earlier.answers:
        workspace.take_corrections()
    answering = Answering(source, model, probabilities=probabilities)
    spot_check = SpotCheck(model, source.description)

    def answer(block: Block, rows: np.ndarray) -> Added:
        dataset, readable = source.read(block, model.schema, model.read, answering.problems)
        if not anyway:
            spot_check.add(dataset, readable)
            # Standard output cannot be taken back, so there the first rows must decide.
            if target is None and not answering.tally.classes:
                spot_check.run()
        return answering.columns(model.answer(dataset), rows, readable)

    if scheduler:
        answer(source.table.head, np.arange(len(source.table.head)))
        spot_check.run()
        return _on_cluster(workspace, model, target, scheduler, probabilities)
    notes = workspace.write(target, answer, ANSWERS, class_names(model.classes), spot_check.run)
    return Export(answering.tally, answering.problems.notes(source) + notes)


def _on_cluster(
    workspace: Workspace,
    model: Model | PublishedModel,
    target: Path | None,
    scheduler: str,
    probabilities: bool,
) -> Export:
    source, outputs = workspace.source, workspace.outputs
    if source.table.kind != "parquet" or target is None:
        raise ValueError("--scheduler reads Parquet, and writes to a file or a folder.")
    try:
        from neurochaos.project.cluster import answer_on_cluster
    except ImportError as error:
        raise ValueError("--scheduler needs Dask: install neurochaos[dask].") from error
    if workspace.given:  # the workers write no labels
        outputs.keep_a_copy(target)
    outputs.before_replacing(target)
    export = Export(*answer_on_cluster(scheduler, source, target, model, probabilities))
    outputs.after_writing(target, can_be_remade=True)
    return export
