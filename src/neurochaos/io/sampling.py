"""Take the labelled rows of a table, and an even sample of the rest, in one pass."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from neurochaos._utils import limits
from neurochaos.io.table import Block


@dataclass
class Sample:
    """Rows in the order of the file."""

    block: Block
    rows: np.ndarray  # their positions among all the rows
    total: int
    blocks: list[Block]  # the file's own, if the sample is the whole of a modest file


def take_sample(
    blocks: Iterable[Block], width: int, is_labelled: Callable[[Block], np.ndarray] | None = None
) -> Sample:
    """Keep the rows that drew the lowest lots; a labelled row draws a lot below any other."""
    room = max(min(limits.UNLABELLED_ROWS, limits.UNLABELLED_CELLS // width), 1)
    rng = np.random.default_rng(0)
    pieces: list[tuple[Block, np.ndarray, np.ndarray]] = []  # rows, their positions, their lots
    total = labelled = held = 0
    highest = 1.0
    skipped: list[int] = []
    seen: list[Block] = []
    for block in blocks:
        lots = rng.random(len(block))
        if is_labelled is not None:
            lots[is_labelled(block)] = -1
        labelled += int(np.sum(lots < 0))
        cure = "learn from fewer with --save, and answer the rest with `neurochaos predict`"
        limits.check_limit(labelled, limits.LABELLED_ROWS, "labelled rows", cure)
        limits.check_limit(labelled * width, limits.LABELLED_CELLS, "cells in labelled rows", cure)
        chosen = np.flatnonzero(lots <= highest)
        pieces.append((block.take(chosen), total + chosen, lots[chosen]))
        total, held = total + len(block), held + len(chosen)
        skipped += block.skipped
        seen = [*seen, block] if total <= room else []
        if held - labelled > 1.5 * room:
            pieces, held = [_lowest(pieces, labelled + room)], labelled + room
            highest = pieces[0][2].max()
    block, rows, _ = _lowest(pieces, labelled + room)
    block.skipped = skipped
    return Sample(block, rows, total, seen)


def _lowest(
    pieces: list[tuple[Block, np.ndarray, np.ndarray]], count: int
) -> tuple[Block, np.ndarray, np.ndarray]:
    blocks, positions, lots = zip(*pieces, strict=True)
    block = blocks[0] if len(blocks) == 1 else Block.join(blocks)
    all_positions, all_lots = np.concatenate(positions), np.concatenate(lots)
    if len(block) <= count:
        return block, all_positions, all_lots
    chosen = np.sort(np.argpartition(all_lots, count)[:count])
    return block.take(chosen), all_positions[chosen], all_lots[chosen]
