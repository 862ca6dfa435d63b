"""Take the labelled rows of a table, and a random sample of the rest, in one pass."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import numpy as np

from neurochaos._utils import limits
from neurochaos.io.table import Block

# Some rows, their positions in the file, and the random number that each was given.
Piece = tuple[Block, np.ndarray, np.ndarray]


@dataclass
class Sample:
    """Rows in the order of the file."""

    block: Block
    rows: np.ndarray  # their positions among all the rows
    total: int
    blocks: list[Block]  # the file's own, if the sample is the whole of a modest file


def take_sample(
    blocks: Iterable[Block],
    width: int,
    is_labelled: Callable[[Block], np.ndarray],
    wanted: Collection[int] = (),
    most_labelled: int = limits.LABELLED_ROWS,
) -> Sample:
    """Give each row a random number, and keep the rows with the smallest.

    Labelled rows, and those at the `wanted` positions, get a negative one, so all are kept.
    """
    room = max(min(limits.UNLABELLED_ROWS, limits.UNLABELLED_CELLS // width), 1)
    rng, wanted_rows = np.random.default_rng(0), np.array(list(wanted), dtype=int)
    pieces: list[Piece] = []
    total = labelled = held = 0
    largest_kept = 1.0
    skipped: list[int] = []
    seen: list[Block] = []
    for block in blocks:
        numbers = rng.random(len(block))
        numbers[is_labelled(block) | np.isin(total + np.arange(len(block)), wanted_rows)] = -1
        labelled += int(np.sum(numbers < 0))
        cure = "learn from fewer with --save, and answer the rest with `neurochaos predict`"
        limits.check_limit(labelled, most_labelled, "labelled rows or files", cure)
        limits.check_limit(labelled * width, limits.LABELLED_CELLS, "cells in labelled rows", cure)
        chosen = np.flatnonzero(numbers <= largest_kept)
        pieces.append((block.take(chosen), total + chosen, numbers[chosen]))
        total, held = total + len(block), held + len(chosen)
        skipped += block.skipped
        seen = [*seen, block] if total <= room else []
        if held - labelled > 1.5 * room:
            pieces, held = [_smallest(pieces, labelled + room)], labelled + room
            largest_kept = pieces[0][2].max()
    block, rows, _ = _smallest(pieces, labelled + room)
    block.skipped = skipped
    return Sample(block, rows, total, seen)


def _smallest(pieces: list[Piece], count: int) -> Piece:
    blocks, positions, numbers = zip(*pieces, strict=True)
    block = blocks[0] if len(blocks) == 1 else Block.join(blocks)
    all_positions, all_numbers = np.concatenate(positions), np.concatenate(numbers)
    if len(block) <= count:
        return block, all_positions, all_numbers
    chosen = np.sort(np.argpartition(all_numbers, count)[:count])
    return block.take(chosen), all_positions[chosen], all_numbers[chosen]
