"""Answer a Parquet data set on a Dask cluster, one task for each file."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from dask import delayed
from distributed import Client, KilledWorker, as_completed

from neurochaos._utils.atomic import atomic_folder
from neurochaos.data.tag_cells import TagSpelling
from neurochaos.io.formats.opening import open_table
from neurochaos.io.formats.parquet import ParquetTable
from neurochaos.io.layout.tag_columns import TagColumnsTable, tag_views
from neurochaos.io.source import Source
from neurochaos.model.classifier import Classifier
from neurochaos.project.added_columns import ANSWERS, find_added
from neurochaos.project.answering import Answering, Tally
from neurochaos.project.writing import stale_columns, with_columns


def answer_on_cluster(
    address: str,
    source: Source,
    target: Path,
    model: Classifier,
    probabilities: bool,
    spelling: TagSpelling | None,
) -> tuple[Tally, list[str]]:
    """Write what a local run would. Workers must see the input and the output at our paths."""
    table = open_table(source.table.path.absolute(), source.table.hints)
    assert isinstance(table, ParquetTable)
    view = tag_views(source.table).get(model.schema.label)
    if view is not None:
        tags, view = view.tags, TagColumnsTable(table, view.group)
        view.tags = tags
    drop = stale_columns(find_added(view or table), model.schema.label, ANSWERS)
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
        job = delayed(_Job(model, drop, probabilities, spelling, view), traverse=False)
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


@dataclass(frozen=True, eq=False)
class _Job:
    model: Classifier
    drop: list[int]
    probabilities: bool
    spelling: TagSpelling | None
    view: TagColumnsTable | None

    def run(self, table: ParquetTable, output: Path) -> tuple[Tally, list[str]]:
        (part,) = table.parts
        if not part.exists():
            raise ValueError(f"A worker cannot see {part}: put the data on a shared file system.")
        view, label = self.view and self.view.over(table), self.model.schema.label
        source = Source(shown := view or table)
        answering = Answering(source, self.model, (), self.probabilities, self.spelling)
        blocks = with_columns(
            shown, shown.blocks(), label, answering.read_and_answer, self.drop, {}
        )
        table.write_part(
            output, *(view.as_stored(blocks, self.drop) if view else (blocks, self.drop))
        )
        notes = [f"{part.name}: {note}" for note in answering.problems.notes(source)]
        return answering.tally, notes
