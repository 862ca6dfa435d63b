"""The report: one page about a run, which needs no server and runs no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neurochaos._utils.atomic import atomic_write
from neurochaos._utils.wording import listing
from neurochaos.io.source import Problems
from neurochaos.io.table import Block
from neurochaos.project.answering import Tally
from neurochaos.project.project import Project
from neurochaos.project.writing import replacing
from neurochaos.web.items import Items
from neurochaos.web.learned import Entry, Learned
from neurochaos.web.map import Map
from neurochaos.web.overview import overview
from neurochaos.web.rendering import render

_LISTED, _LISTED_SUSPECTS = 12, 36
_MAIN_COLUMNS = 12


@dataclass(frozen=True)
class Listing:
    """The first `entries` of a list that has `total`."""

    items: Items
    entries: list[Entry]
    total: int


def report_picks(project: Project) -> list[int]:
    """What to label next. The output numbers these rows, as its own may be in other places."""
    project.learn()
    return [] if project.examples.labels.given.all() else project.suggest(_LISTED).tolist()


def write_report(
    path: Path,
    project: Project,
    tally: Tally,
    picks: Sequence[int],
    notes: Sequence[str],
    command: str,
) -> None:
    """Write the page for the project's model. `tally` counts the answers in its output."""
    learned, reading = Learned.of(project.learn()), project.reading
    examples = learned.model.examples
    labels, items = examples.labels, Items(project, reading.block, examples)
    map_ = Map(len(examples), lambda rows: learned.model.points(examples.select(rows)))
    n_rows = int(labels.given.sum()) + tally.n_rows

    if len(reading.rows) + len(reading.problems.lost) < reading.total:
        least_sure_items, least_sure, is_open = _least_sure_of_file(project, learned)
    else:
        least_sure_items, least_sure, is_open = items, learned, ~labels.given
    doubtful, unfamiliar = (
        [Entry(row, guess=least_sure.guess(row)) for row in rows]
        for rows in _least_sure(least_sure, is_open)
    )
    given, verdict = labels.by_row(), project.audit.verdict
    suspects = [
        Entry(row, given[row], suspicion=suspicion)
        for row, suspicion in list(learned.suspects.items())[:_LISTED_SUSPECTS]
    ]
    weights = sorted(zip(examples.schema.inputs, learned.importances, strict=True), key=_heaviest)
    slots = {name: slot for slot, name in enumerate(learned.names)}
    audit, other = verdict.result if verdict else None, learned.model.other
    page = render(
        "report",
        title=project.source.table.path.resolve().name,
        noun=project.source.noun,
        overview=overview(slots, labels, learned, map_, n_rows, audit, tally.classes),
        has_tags=learned.has_tags,
        descriptions=project.codebook.classes,
        other=None if other is None else learned.names[other],
        typing_place=listing(project.tag_columns),
        example=project.spell_tags(learned.names[:2]) if learned.has_tags else "",
        no_tag=project.spell_tags([]) if learned.has_tags else "",
        marks=slots,
        picture=Items.embedded_picture,
        sound=Items.embedded_sound,
        n_rows=n_rows,
        tally=tally,
        columns=items.input_names(learned.importances),
        weights=weights[:_MAIN_COLUMNS],
        n_weights=len(weights),
        doubtful=Listing(least_sure_items, doubtful, tally.flags["doubtful"]),
        unfamiliar=Listing(least_sure_items, unfamiliar, tally.flags["unfamiliar"]),
        suspects=Listing(items, suspects, len(learned.suspects)),
        could_check=not np.isnan(learned.model.trust.label_doubt).all(),
        picks=Listing(
            items,
            [Entry(row, guess=learned.guess(row), pick=n) for n, row in enumerate(picks, 1)],
            len(picks),
        ),
        label=project.label,
        output=project.target,
        command=command,
        notes=notes,
    )
    with replacing(project, path) as draft, atomic_write(draft) as file:
        file.write(page.encode())


def _heaviest(pair: tuple[str, float]) -> float:
    return -pair[1]


def _least_sure(learned: Learned, is_open: np.ndarray) -> tuple[list[int], list[int]]:
    """Of the open rows, the least confident of the doubtful ones, and of the unfamiliar ones."""
    order = np.argsort(learned.confidence, kind="stable")
    order = order[is_open[order]]
    doubtful, unfamiliar = order[learned.doubtful[order]], order[learned.unfamiliar[order]]
    return doubtful[:_LISTED].tolist(), unfamiliar[:_LISTED].tolist()


def _least_sure_of_file(project: Project, learned: Learned) -> tuple[Items, Learned, np.ndarray]:
    """Rows among which are the least sure of the whole file, of which the model saw a sample."""
    source, model = project.source, learned.model
    labelled = project.reading.rows[model.examples.labels.given]
    kept, start = [], 0
    for block in source.progress(source.table.blocks(), "Reporting"):
        if len(block):
            rows, readable = source.read(block, model.schema, model.read, Problems())
            is_open = readable & ~np.isin(start + np.arange(len(block)), labelled)
            chosen = _least_sure(Learned.answering(model, model.answer(rows)), is_open)
            kept.append(block.take(np.union1d(*chosen).astype(int)))
        start += len(block)
    block = Block.join(kept)
    rows, readable = source.read(block, model.schema, model.read, Problems())
    return Items(project, block, rows), Learned.answering(model, model.answer(rows)), readable
