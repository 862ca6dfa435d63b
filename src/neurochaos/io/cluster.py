"""Answer a Parquet data set on a Dask cluster, one task for each file."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from dask import delayed
from distributed import Client, KilledWorker, as_completed

from neurochaos._utils.atomic import atomic_folder
from neurochaos.io.answers import Tally, class_names
from neurochaos.io.inputs import InputReader
from neurochaos.io.parquet import ParquetTable
from neurochaos.io.recipe import Recipe
from neurochaos.io.table import Added, Block
from neurochaos.io.table_data import stale_columns, with_answers


def predict_on_cluster(
    address: str,
    table: ParquetTable,
    target: Path,
    model: Any,
    recipe: Recipe,
    progress: Callable[[Iterable[Any], str, int], Iterable[Any]],
) -> tuple[Tally, list[str]]:
    """Write what a local run would. Workers must see the input and the output at our paths."""
    InputReader(table, recipe)  # a missing column is refused before any task starts
    drop = stale_columns(table, recipe, class_names(model))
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
        job = delayed(_Job(table, model, recipe, drop), traverse=False)
        parts = [part.absolute() for part in table.parts]
        futures = client.compute([job.run(*pair) for pair in zip(parts, outputs, strict=True)])
        try:
            for future in progress(as_completed(futures, loop=client.loop), "Writing", len(parts)):
                part_tally, part_notes = future.result()
                tally.classes.update(part_tally.classes)
                tally.flags.update(part_tally.flags)
                notes += part_notes
        except KilledWorker as error:
            raise ValueError("Workers keep dying on one file: give them more memory.") from error
    return tally, sorted(notes)[:10]


class _Job:
    def __init__(self, table: ParquetTable, model: Any, recipe: Recipe, drop: list[int]) -> None:
        self.root, self.hints = table.path.absolute(), table.hints
        self.names, self.marks = table.names, table.marks
        self.model, self.recipe, self.drop = model, recipe, drop

    def run(self, part: Path, output: Path) -> tuple[Tally, list[str]]:
        if not part.exists():
            raise ValueError(f"A worker cannot see {part}: put the data on a shared file system.")
        table = ParquetTable(self.root, self.hints, [part])
        if table.names != self.names:
            raise ValueError(f"{part} does not have the same columns as the first file.")
        table.marks = self.marks
        reader, tally = InputReader(table, self.recipe), Tally()

        def answer(block: Block, rows: Any) -> Added:
            return tally.answer(self.model, reader.read(block), rows)

        answers = with_answers(table, self.recipe, table.blocks(), answer, self.drop)
        table.write_part(output, answers, self.drop)
        return tally, [f"{part.name}: {note}" for note in reader.notes()]
