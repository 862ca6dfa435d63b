"""Answer a Parquet data set on a Dask cluster, one task for each file."""

from contextlib import ExitStack
from pathlib import Path

from dask import delayed
from distributed import Client, KilledWorker, as_completed

from neurochaos._utils.atomic import atomic_folder
from neurochaos.io.formats.opening import open_table
from neurochaos.io.formats.parquet import ParquetTable
from neurochaos.io.source import Source
from neurochaos.model.classifier import Classifier
from neurochaos.project.added_columns import ANSWERS, find_added
from neurochaos.project.answering import Answering, Tally
from neurochaos.project.writing import stale_columns, with_columns


def answer_on_cluster(
    address: str, source: Source, target: Path, model: Classifier, probabilities: bool
) -> tuple[Tally, list[str]]:
    """Write what a local run would. Workers must see the input and the output at our paths."""
    table = open_table(source.table.path.absolute(), source.table.hints)
    assert isinstance(table, ParquetTable)
    drop = stale_columns(find_added(table), model.schema.label, ANSWERS)
    tally, notes = Tally(), []
    with ExitStack() as stack:
        outputs = [target.resolve()]
        if table.path.is_dir():
            folder = stack.enter_context(atomic_folder(target))
            outputs = [folder / part.relative_to(table.path) for part in table.parts]
            for output in outputs:
                output.parent.mkdir(parents=True, exist_ok=True)
        try:
            client = stack.enter_context(Client(address, timeout=10, set_as_default=False))
        except OSError as error:
            raise ValueError(f"No Dask scheduler answers at {address}.") from error
        # Held in the graph and not scattered, so that it outlives any worker.
        job = delayed(_Job(model, drop, probabilities), traverse=False)
        parts = [delayed(table.only(part), traverse=False) for part in table.parts]
        futures = client.compute([job.run(*pair) for pair in zip(parts, outputs, strict=True)])
        try:
            finished = as_completed(futures, loop=client.loop)
            for _ in source.progress(parts, "Writing"):
                part_tally, part_notes = next(finished).result()
                tally.merge(part_tally)
                notes += part_notes
        except KilledWorker as error:
            raise ValueError("Workers keep dying on one file: give them more memory.") from error
    return tally, sorted(notes)[:10]


class _Job:
    def __init__(self, model: Classifier, drop: list[int], probabilities: bool) -> None:
        self.model, self.drop, self.probabilities = model, drop, probabilities

    def run(self, table: ParquetTable, output: Path) -> tuple[Tally, list[str]]:
        (part,) = table.parts
        if not part.exists():
            raise ValueError(f"A worker cannot see {part}: put the data on a shared file system.")
        source, label = Source(table), self.model.schema.label
        answering = Answering(source, self.model, probabilities=self.probabilities)
        blocks = with_columns(
            table, table.blocks(), label, answering.read_and_answer, self.drop, {}
        )
        table.write_part(output, blocks, self.drop)
        notes = [f"{part.name}: {note}" for note in answering.problems.notes(source)]
        return answering.tally, notes
