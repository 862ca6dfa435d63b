"""A folder of images as examples to learn from, with a CSV for the answers."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import as_text
from neurochaos.data.images import read_images, stack, usual_size
from neurochaos.io.added import ANSWERS, find_added, new_name, parse_name
from neurochaos.io.delimited import write_cell
from neurochaos.io.folder import walk_images
from neurochaos.io.labels import has_label, read_labels
from neurochaos.io.outputs import free_name, open_output
from neurochaos.io.recipe import Answer, Choices, Examples, Recipe, Track, untracked
from neurochaos.io.sampling import take_sample
from neurochaos.io.table import Block, Table, spell
from neurochaos.io.table_data import read_groups

_BLOCK = 500


class ImageData:
    """Each subfolder is a class. `sheet` is an earlier output, to which the user added labels.

    Blocks have the columns `path` and `label`, and then the sheet's other columns.
    """

    noun = "image"

    def __init__(self, folder: Path, sheet: Table | None = None, track: Track = untracked) -> None:
        self.folder, self.track = folder, track
        self.passed: Counter[str] = Counter()
        self.total = sum(1 for _ in walk_images(folder, self.passed))
        if not self.total:
            raise ValueError(f"{folder} holds no PNG, JPEG, TIFF, BMP or WebP images.")
        self.description = f"{counted(self.total, 'image')} in {folder}"
        self.names = ["path", "label"]
        self.listed: dict[str, list[str]] = {}  # the sheet's rows, by path
        self.ours: list[int] = []
        self.read: dict[str, np.ndarray | str] = {}  # the examples' pixels, or what is wrong
        self.gone: list[str] = []
        if sheet is not None:
            self._read_sheet(sheet)

    def _read_sheet(self, sheet: Table) -> None:
        order = [sheet.column(name) for name in self.names]
        order += [i for i in range(len(sheet.names)) if i not in order]
        self.names += [sheet.names[i] for i in order[2:]]
        self.ours = [order.index(i) for i in find_added(sheet.names, sheet.head)]
        for block in sheet.blocks():
            columns = [as_text(block.columns[i]) for i in order]
            for line, *row in zip(block.lines, *columns, strict=True):
                earlier = self.listed.setdefault(_path_key(row[0]), row)
                if earlier[1].strip() != row[1].strip():
                    raise ValueError(
                        f"{sheet.place.capitalize()} {line} of {sheet.path} lists {row[0]} again "
                        "with another label: keep one of the two."
                    )
        absent = self.listed.keys() - map(_path_key, walk_images(self.folder, Counter()))
        if len(absent) == len(self.listed):
            raise ValueError(
                f"No path in {sheet.path} is an image in {self.folder}: paths start inside "
                f"that folder, like {next(walk_images(self.folder, Counter()))}."
            )
        self.gone = [key for key in self.listed if key in absent]

    def default_output(self) -> Path:
        """Where the answers go unless the user says."""
        return free_name(self.folder, extension=".csv")

    def check_output(self, target: Path) -> None:
        """Refuse a name that promises another format."""
        if target.is_dir() or target.suffix.lower() not in ("", ".csv", ".txt"):
            raise ValueError(f"The answers for images are a CSV file, which {target} is not.")

    def _blocks(self) -> Iterator[Block]:
        paths, seen, width = walk_images(self.folder, Counter()), 0, len(self.names)
        while chunk := list(islice(paths, _BLOCK)):
            rows = []
            for path in chunk:
                _, label, *rest = self.listed.get(_path_key(path), [""] * width)
                rows.append([path, label if label.strip() else _folder_label(path), *rest])
            lines = np.arange(seen, seen := seen + len(rows))
            columns = np.array(rows, dtype=object).T
            yield Block(columns, lines, np.full(len(rows), width), done=seen / self.total)

    def examples(self, choices: Choices, recipe: Recipe | None = None) -> Examples:
        """Read the images to learn from; by `recipe` if a model exists already."""
        if choices.label not in (None, "label") or choices.ignore or choices.use:
            raise ValueError("--label, --ignore and --use are for tables: for images see --labels.")
        if choices.group not in (None, *self.names):
            raise ValueError(f"--group needs a column {choices.group!r} in the file of --labels.")
        sample = take_sample(
            self._blocks(), len(self.names), lambda b: has_label(b.columns[1], choices.unlabelled)
        )
        block = sample.block
        labelled = has_label(block.columns[1], choices.unlabelled).sum()
        limits.check_limit(labelled, limits.LABELLED_IMAGES, "labelled images", "use fewer")
        paths = block.columns[0]
        size = recipe.image_size if recipe else None
        size = size or usual_size(self.folder / path for path in paths[:: len(paths) // 100 + 1])
        for part in self.track(_parts(block), "Reading"):
            self.read |= zip(part.columns[0], self._pixels(part.columns[0], size), strict=True)
        pixels = [self.read[path] for path in paths]
        images = [image for image in pixels if not isinstance(image, str)]
        notes = [f"Read {self.description}."]
        failed = [f"{path} ({why})" for path, why in self.read.items() if isinstance(why, str)]
        problems = self._passed_over() + _unreadable(failed)
        if not images:
            raise ValueError(problems[-1])
        if len(block) < self.total:
            notes.append(
                "The folder is large: took its labelled images and a random sample of the rest, "
                f"{len(block):,} in all."
            )
        recipe = recipe or Recipe(image_size=size, colour=any(im.ndim == 3 for im in images))
        block = block.take(np.flatnonzero([not isinstance(image, str) for image in pixels]))
        y, spellings = read_labels(block.columns[1], choices.unlabelled, choices.known)
        places = block.columns[0].tolist()
        groups = None
        if choices.group is not None:
            groups = read_groups(block.columns[self.names.index(choices.group)])
        X = stack(images, size, recipe.colour)
        return Examples(X, y, groups, block.lines, places, recipe, notes + spellings, problems)

    def write(
        self,
        target: Path | None,
        recipe: Recipe,
        answer: Answer,
        classes: Collection[str] = (),
        kinds: Collection[str] = ANSWERS,
    ) -> list[str]:
        """Write a CSV with a row for each image; one that cannot be read gets no answer."""
        stale = [i for i in self.ours if parse_name(self.names[i])[1] in kinds]
        kept = [i for i in range(len(self.names)) if i not in stale]
        names = [self.names[i] for i in kept]
        size, problems = recipe.image_size or [], []
        with open_output(target) as file:
            for number, block in enumerate(self.track(self._blocks(), "Writing")):
                paths = block.columns[0]
                pixels = self._pixels(paths, size)
                good = np.array([not isinstance(image, str) for image in pixels])
                problems += [f"{paths[i]} ({pixels[i]})" for i in np.flatnonzero(~good)]
                images = [image for image in pixels if not isinstance(image, str)]
                answers = answer(stack(images, size, recipe.colour), block.lines[good])
                cells = np.full((len(block), len(answers)), "", dtype=object)
                cells[good] = np.transpose([spell(c, write_cell, "") for c in answers.values()])
                old = [pd.Index(block.columns[i], dtype=object).map(write_cell) for i in kept]
                rows = [*zip(*old, *cells.T, strict=True)]
                if number == 0:
                    header = names + [new_name("label", kind, names) for kind in answers]
                    rows.insert(0, tuple(map(write_cell, header)))
                file.write(_csv(rows))
            blank = [""] * len(answers)  # rows whose images are gone still hold the user's work
            file.write(
                _csv([write_cell(self.listed[k][i]) for i in kept] + blank for k in self.gone)
            )
            if len(problems) == self.total:
                raise ValueError(_unreadable(problems)[0])
        return self._passed_over() + _unreadable(problems)

    def _pixels(self, paths: np.ndarray, size: list[int]) -> list[np.ndarray | str]:
        new = [self.folder / path for path in paths if path not in self.read]
        fresh = iter(read_images(new, size))
        return [self.read[path] if path in self.read else next(fresh) for path in paths]

    def _passed_over(self) -> list[str]:
        hidden, other = self.passed["hidden"], self.passed["other"]
        parts = [f"{hidden:,} hidden (files or folders)"] * bool(hidden)
        parts += [f"{counted(other, 'file')} of other types"] * bool(other)
        notes = [f"Skipped {' and '.join(parts)}."] if parts else []
        return notes + [f"Listed but not in the folder: {listing(self.gone)}."] * bool(self.gone)


def _folder_label(path: str) -> str:
    folder, slash, _ = path.partition("/")
    return folder if slash and folder.lower() not in ("unlabelled", "unlabeled") else ""


def _path_key(path: str) -> str:
    """What a path shares with itself after a trip through a spreadsheet or another system."""
    text = unicodedata.normalize("NFC", path).replace("\\", "/").strip()
    return text.removeprefix("'").removeprefix("./").encode(errors="replace").decode()


def _parts(block: Block) -> Iterator[Block]:
    step = min(len(block) // 50 + 16, _BLOCK)
    for start in range(0, len(block), step):
        part = block.take(np.arange(start, min(start + step, len(block))))
        part.done = (start + len(part)) / len(block)
        yield part


def _csv(rows: Iterable[Iterable[str]]) -> bytes:
    return "".join(",".join(row) + "\n" for row in rows).encode(errors="replace")


def _unreadable(problems: list[str]) -> list[str]:
    text = f"Could not read {counted(len(problems), 'image')}: {listing(problems, 20)}."
    return [text] if problems else []
