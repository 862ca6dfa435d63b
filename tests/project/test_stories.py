"""A person works on a project in random ways, and the labels must always be what they meant.

`NEUROCHAOS_STORIES=0:3000` plays those seeds in place of the quick set.
"""

import csv
import os
import random
import re
import shutil
import warnings
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from neurochaos.cli import build_parser, main, steps
from neurochaos.project.ledger import Ledger

SEEDS = [*range(40), 455, 509, 579, 2241, 2870, 3358]  # the last six once went wrong
if asked := os.environ.get("NEUROCHAOS_STORIES"):
    SEEDS = range(*map(int, asked.split(":")))
CLASSES = ["cat", "dog", "owl", "sveen", "7"]
LABEL, ANSWER = "label", "label_predicted"


class OneClass:
    """A story's rows have a cell for a label and one for an answer, whatever the file has."""

    labels, first_options = CLASSES, ""

    def from_file(self, row):
        return row

    def to_file(self, row):
        return row

    def meant_after(self, meant, was, typed, column):
        return typed


class ListedTags(OneClass):
    """A story's label has a 1, a 0 or a ? for each tag. Every save shuffles the lists."""

    tags, labels, first_options = CLASSES[:3], ["100", "010", "110", "000", "011"], "--tags"

    def from_file(self, row):
        lists = {name: re.split("[;,|] ?", row[name]) for name in (LABEL, ANSWER) if row.get(name)}
        return row | {
            n: "".join(str(int(t in tags)) for t in self.tags) for n, tags in lists.items()
        }

    def to_file(self, row):
        def spell(marks):
            tags = [tag for tag, mark in zip(self.tags, marks, strict=True) if mark == "1"]
            rng = random.Random(str(row))
            return rng.choice([";", "; ", "|", ", "]).join(rng.sample(tags, len(tags))) or "none"

        return row | {name: spell(row[name]) for name in (LABEL, ANSWER) if row.get(name)}


class TagsInColumns(ListedTags):
    first_options, cells = "--label cat --label dog --label owl", {"1": "1", "0": "0", "?": ""}

    def from_file(self, row):
        folded = {}
        for name, cell in row.items():
            if name in ("cat", "cat_predicted"):
                ending = name.removeprefix("cat")
                cells = [row[tag + ending] for tag in self.tags]
                folded[LABEL + ending] = self.marks(cells, is_answer=bool(ending))
            elif name.removesuffix("_predicted") not in self.tags:
                folded[re.sub("^tags_", "label_", name)] = cell
        return folded

    def marks(self, cells, is_answer):
        return "".join(cell or "?" for cell in cells) if any(cells) else ""

    def to_file(self, row):
        spread = {}
        for name, cell in row.items():
            if name in (LABEL, ANSWER):
                cells = [self.cells[mark] for mark in cell or "???"]
                cells[0] = cells[0] or "-" * (cell == "000" and name == LABEL)
                names = [tag + name.removeprefix(LABEL) for tag in self.tags]
                spread |= dict(zip(names, cells, strict=True))
            else:
                spread[re.sub("^label_", "tags_", name)] = cell
        return spread

    def meant_after(self, meant, was, typed, column):
        """Only the cells that were changed say anything."""
        cells = zip(meant or "???", was or "???", typed or "???", strict=True)
        marks = "".join(kept if old == new else new for kept, old, new in cells)
        return "" if marks == "???" else marks


class TickedTags(TagsInColumns):
    cells = {"1": "x", "0": "", "?": ""}  # noqa: RUF012

    def marks(self, cells, is_answer):
        return "".join(str(int(cell == "x")) for cell in cells) if is_answer or any(cells) else ""

    def meant_after(self, meant, was, typed, column):
        if column == ANSWER or not typed:
            return typed
        return super().meant_after(meant, was, typed, column).replace("?", "0")


FORM = OneClass()


def read(path):
    with Path(path).open(newline="") as file:
        return list(map(FORM.from_file, csv.DictReader(file)))


def save(path, rows):
    rows = list(map(FORM.to_file, rows))
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


class Table:
    """The data is a table. Its items are numbered, and `size` tells which a row is."""

    def __init__(self, rng):
        self.rng, self.data, self.n_items = rng, "data.csv", 0
        self.id_form = rng.choice([None, "S{}", "{:04}", "98765432109876{:02}"])
        self.has_twins = self.id_form is not None and rng.random() < 0.5
        self.digits = rng.choice([2, 14])
        save(self.data, [self.new_row() for _ in range(24)])

    def new_row(self):
        item, self.n_items = self.n_items, self.n_items + 1
        like = item // 2 if self.has_twins else item  # twins differ in their ids alone
        row = {"id": self.id_form.format(item)} if self.id_form else {}
        row["seen"] = f"2024-{1 + like % 12:02}-{1 + like % 27:02}"
        row["size"] = f"{like / 2:.1f}"
        row["mass"] = str(round(random.Random(like).gauss(like % 2, 1), self.digits))
        row["site"] = "north" if like % 3 else "South"
        return row | {LABEL: FORM.labels[item % 2] if item < 4 else ""}

    def item_of(self, row, path):
        return int(row["id"].lstrip("S")) % 100 if self.id_form else round(2 * float(row["size"]))

    def items(self):
        return {self.item_of(row, self.data) for row in read(self.data)}

    def respell(self, row):
        """As a spreadsheet saves it."""
        if "-" in row["seen"]:
            year, month, day = map(int, row["seen"].split("-"))
            row["seen"] = f"{month}/{day}/{year % 100}"
        row |= {name: f"{float(row[name]):.9g}" for name in ("size", "mass")}
        if self.id_form == "{:04}":
            row["id"] = str(int(row["id"]))

    def argument(self, path):
        return path


class Pictures:
    """The data is a folder, or a column of paths. A picture's first pixel is its item."""

    def __init__(self, rng, is_folder):
        self.rng, self.n_items, self.is_folder = rng, 0, is_folder
        self.data = "pictures" if is_folder else "data.csv"
        self.listed = {}  # for each output, the item that each path named when it was written
        rows = [self.new_row() for _ in range(16)]
        if not is_folder:
            save(self.data, rows)

    def new_row(self):
        item, self.n_items = self.n_items, self.n_items + 1
        label = CLASSES[item % 2] if item < 4 else ""
        path = Path("pictures", label if self.is_folder else "", f"{item}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        pixels = np.random.default_rng(item).integers(0, 90, (8, 8), np.uint8)
        pixels[0, 0], pixels[3 + item % 2] = item, 255
        Image.fromarray(pixels).save(path)
        return {"path": path.as_posix(), LABEL: label}

    def on_disk(self):
        start = "pictures" if self.is_folder else ""
        files = sorted(Path("pictures").rglob("*.png"))
        return {f.relative_to(start).as_posix(): Image.open(f).getpixel((0, 0)) for f in files}

    def item_of(self, row, path):
        return (self.listed.get(path) or self.on_disk())[row["path"]]

    def items(self):
        found = self.on_disk()
        return (
            set(found.values()) if self.is_folder else {found[r["path"]] for r in read(self.data)}
        )

    def respell(self, row):
        pass

    def argument(self, path):
        return f"pictures --labels {path}" if self.is_folder and path != self.data else path


class Person:
    """`meant` is the plain dict. An item is `touched` from its edit until the next whole run."""

    def __init__(self, seed, run, visit, capsys):
        self.rng = rng = random.Random(seed)
        kind = (
            rng.choice(["table"] * 4 + ["folder", "paths"]) if FORM.labels is CLASSES else "table"
        )
        self.world = Table(rng) if kind == "table" else Pictures(rng, kind == "folder")
        self.options = "" if kind == "table" else "--kind image"
        self.run, self.visit, self.capsys, self.names = run, visit, capsys, count()
        self.meant = {item: FORM.labels[item % 2] for item in range(4)}
        self.touched, self.outputs, self.has_model = set(), [], False

    def play(self):
        actions = {
            self.type_label: 8,
            self.type_over_answer: 3,
            self.sort: 2,
            self.respell: 2,
            self.append: 2,
            self.delete_row: 1,
            self.add_column: 1,
            self.rename_files: 2,
            self.rename_table: 1,
            self.disagree: 1,
            self.save_from_an_old_window: 1,
            self.use_the_page: 2,
            self.command: 6,
            self.kill_a_command: 1,
        }
        self.options, usual = f"{self.options} {FORM.first_options}", self.options
        self.command("label")
        self.options = usual
        for action in self.rng.choices(list(actions), list(actions.values()), k=20):
            print(action.__name__)
            action()
        self.command("label")

    def tables(self):
        return [path for path in (self.world.data, *self.outputs) if Path(path).is_file()]

    def edit(self, path, column, item=None, label=None):
        """Change one cell. The first items stay as they are, so that there are two classes."""
        rows, present = read(path), self.world.items()
        by_item = {self.world.item_of(row, path): row for row in rows}
        free = sorted(by_item.keys() & present - self.touched - {0, 1})
        if column not in rows[0] or not (item in by_item if item else free):
            return None
        filled = [item for item in free if by_item[item][column]]
        item = item or self.rng.choice(filled if filled and self.rng.random() < 0.5 else free)
        choices = FORM.labels if column == ANSWER else [*FORM.labels, "", ""]
        choices = [text for text in choices if text != by_item[item][column]]
        was, by_item[item][column] = by_item[item][column], label or self.rng.choice(choices)
        self.meant[item] = FORM.meant_after(
            self.meant.get(item), was, by_item[item][column], column
        )
        print("   ", path, column, item, repr(self.meant[item]))
        self.touched.add(item)
        save(path, rows)
        return item

    def type_label(self):
        if self.world.data == "pictures" and self.rng.random() < 0.3:
            self.move_into_a_subfolder()
        else:
            self.edit(self.rng.choice(self.tables()), LABEL)

    def move_into_a_subfolder(self):
        files = {p: n for p, n in self.world.on_disk().items() if n not in {0, 1, *self.touched}}
        path = Path(name := self.rng.choice(sorted(files)))
        label = self.rng.choice([text for text in [*CLASSES, ""] if text != path.parent.name])
        Path("pictures", label).mkdir(exist_ok=True)
        Path("pictures", path).rename(Path("pictures", label, f"moved{next(self.names)}.png"))
        self.meant[files[name]] = label
        self.touched.add(files[name])

    def type_over_answer(self):
        self.edit(self.rng.choice(self.outputs), ANSWER)

    def change_rows(self, change, path=None):
        path = path or self.rng.choice(self.tables())
        change(rows := read(path))
        save(path, rows)

    def sort(self):
        self.change_rows(self.rng.shuffle)

    def respell(self):
        self.change_rows(lambda rows: list(map(self.world.respell, rows)))

    def add_column(self):
        name = f"remark {next(self.names)}"
        self.change_rows(lambda rows: [row.update({name: ""}) for row in rows])

    def append(self):
        new = self.world.new_row()
        if self.world.data != "pictures":
            self.change_rows(lambda rows: rows.append(new), self.world.data)

    def delete_row(self):
        path = self.rng.choice(self.tables())

        def delete(rows):
            row = self.rng.choice(rows)
            if self.world.item_of(row, path) not in {0, 1, *self.touched}:
                rows.remove(row)

        self.change_rows(delete, path)

    def rename_files(self):
        """Pictures swap their names. A table of paths is not told."""
        if isinstance(self.world, Pictures):
            files = self.world.on_disk()
            listed = files if self.world.is_folder else [r["path"] for r in read(self.world.data)]
            start = Path("pictures" if self.world.is_folder else "")
            is_free = lambda p: files[p] not in self.touched or self.world.is_folder  # noqa: E731
            loose = [
                start / p for p in listed if Path(start, p).parent.name == "pictures" and is_free(p)
            ]
            contents = [path.read_bytes() for path in loose]
            for path, content in zip(loose, self.rng.sample(contents, len(loose)), strict=True):
                path.write_bytes(content)
            if not self.world.is_folder:  # a cell typed now could be meant for either picture
                self.command("label")

    def rename_table(self):
        """The data or an output gets another name, and the next command names it."""
        old, new = self.rng.choice(self.tables()), f"renamed{next(self.names)}.csv"
        if old != self.world.data and "label_confidence" not in read(old)[0]:
            return
        Path(old).rename(new)
        if old == self.world.data:
            self.world.data = new
        else:
            self.outputs[self.outputs.index(old)] = new
            self.wrote(new, like=old)
        self.command("label", source=new)

    def disagree(self):
        """Two files change one row in different ways. That is refused until they agree."""
        if len(self.tables()) < 2:
            return
        first, second = self.rng.sample(self.tables(), 2)
        if (item := self.edit(first, LABEL)) is None:
            return
        label = self.meant[item]
        shown = [r.get(LABEL) for r in read(second) if self.world.item_of(r, second) == item]
        if self.edit(second, LABEL, item, "other") is None:
            return
        before = {path: path.read_bytes() for path in Path().glob("*.csv")}
        said = self.run(f"label {self.world.data} {self.options}", 1).err
        assert first in said and second in said and "'other'" in said
        assert {path: path.read_bytes() for path in Path().glob("*.csv")} == before
        settled = self.rng.choice([label, *shown])
        self.change_rows(
            lambda rows: [r.update({LABEL: settled}) for r in rows if r[LABEL] == "other"], second
        )
        self.meant[item] = label

    def save_from_an_old_window(self):
        """A spreadsheet still shows an output that a command has replaced."""
        self.command("label")
        path = self.outputs[-1]
        held, listed = Path(path).read_bytes(), getattr(self.world, "listed", {}).get(path)
        others = self.tables()[:-1]
        changed = self.edit(self.rng.choice(others), LABEL) if others else None
        self.command("label", source=self.world.data, target=path)
        Path(path).write_bytes(held)
        if listed:
            self.world.listed[path] = listed
        if (column := self.rng.choice([LABEL, ANSWER])) == ANSWER:
            self.touched.add(changed)  # its old label beside a new answer may be a real conflict
        self.edit(path, column)

    def use_the_page(self):
        visitor = self.visit(f"{self.world.data} {self.options}")
        self.touched.clear()
        project = visitor.session.project
        names, cells = project.source.table.names, project.reading.block.columns
        rows = [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]
        items = [self.world.item_of(row, self.world.data) for row in rows]
        self.check({items[row]: label for row, label in visitor.labels.items()}, items)
        for _ in range(3):
            item = (
                self.edit(self.rng.choice(self.tables()), LABEL)
                if self.rng.random() < 0.3
                else None
            )
            item = item or self.rng.choice([item for item in items if item > 1])
            if self.rng.random() < 0.8:
                self.meant[item] = self.rng.choice([*CLASSES, ""])
                print("    page", item, repr(self.meant[item]))
                visitor.label({items.index(item): self.meant[item]})
        if self.rng.random() < 0.5:
            visitor.send("write", report=False, model=False)
            self.check_output(str(project.target))
        visitor.stop()

    def choose_command(self, verb=None, source=None, target=None):
        rng, world = self.rng, self.world
        verb = verb or rng.choice(
            ["label"] * 4 + ["suggest", "audit", "predict", "teach", "stdout"]
        )
        whole = [
            path
            for path in self.tables()
            if {0, 1} <= {world.item_of(row, path) for row in read(path)} and path in self.outputs
        ]
        if source is None:
            source = rng.choice(whole) if whole and rng.random() < 0.3 else world.data
        others = [path for path in self.outputs if path != source]
        if target is None:
            target = rng.choice([*others[-2:], f"out{next(self.names)}.csv"])
        answered = [path for path in whole if "label_confidence" in read(path)[0]]
        if verb == "audit" and answered:
            target = f"audit{next(self.names)}.csv"
            return f"audit {rng.choice(answered)} --new -n 4 -o {target}", target
        data = world.argument(source)
        if verb in ("predict", "teach") and self.has_model:
            if verb == "teach":
                return f"teach model {data} -o taught --force --anyway", None
            return f"predict model {data} -o {target} --anyway", target
        if verb == "stdout":
            return f"label {data} {self.options} -o -", None
        self.has_model |= verb == "label"
        extra = "--save model --force" if verb == "label" else ""
        verb = "suggest" if verb == "suggest" else "label"
        return f"{verb} {data} {self.options} -o {target} {extra}", target

    def command(self, *arguments, **more):
        command, target = self.choose_command(*arguments, **more)
        print("   ", command)
        story = self.capsys.readouterr().out
        try:
            said = self.run(command).err
        finally:
            print(story, end="")
        print(
            "       ",
            [line for line in said.splitlines() if line[:4] in ("Took", "Clea", "Ther", "No l")],
        )
        self.touched.clear()
        if target:
            self.check_output(target, like=command.split()[1] if command[:5] == "audit" else None)

    def kill_a_command(self):
        """The process ends at once, at a random step of its work on the ledger or the files."""
        had_model = self.has_model
        command, target = self.choose_command("label", source=self.world.data)
        self.has_model, countdown = had_model, count(-self.rng.randrange(140))
        before = Path(target).stat().st_ino if Path(target).exists() else None
        with warnings.catch_warnings(action="ignore"):  # of forking beside idle threads
            child = os.fork()
        if child == 0:

            def mortal(function):
                return lambda *arguments: (
                    os._exit(9) if next(countdown) == 0 else function(*arguments)
                )

            Ledger._query, Path.replace = mortal(Ledger._query), mortal(Path.replace)
            try:
                main(command.split())
            finally:
                os._exit(0)
        print("   ", command, os.waitpid(child, 0)[1])
        if Path(target).exists() and Path(target).stat().st_ino != before:
            self.check_output(target)

    def wrote(self, path, like=None):
        if isinstance(self.world, Pictures):
            self.world.listed[path] = self.world.listed[like] if like else self.world.on_disk()

    def check_output(self, path, like=None):
        self.wrote(path, like)
        self.outputs = [*(other for other in self.outputs if other != path), path]
        labels = {self.world.item_of(row, path): row.get(LABEL) for row in read(path)}
        self.check(labels, labels)

    def check(self, labels, items):
        assert {item: labels.get(item) or "" for item in items} == {
            item: self.meant.get(item, "") for item in items
        }


class Tagger(Person):
    def disagree(self):
        """Tags are at odds cell by cell, which tests/cli/test_tags.py tries."""

    def use_the_page(self):
        """Label a row as the page does."""
        args = build_parser().parse_args(["open", self.world.data])
        with steps.project(args, may_be_new=True, is_page=True) as project:
            self.touched.clear()
            items = [self.world.item_of(row, None) for row in read(self.world.data)]
            item = self.rng.choice([item for item in items if item > 1])
            self.meant[item] = marks = self.rng.choice([*FORM.labels, ""])
            print("    page", item, repr(marks))
            tags = [tag for tag, mark in zip(FORM.tags, marks, strict=False) if mark == "1"]
            with project.changing() as ledger:
                (row,) = project.row_ids([items.index(item)]).tolist()
                ledger.set_labels(project.label, {row: marks and project.spell_tags(tags)})


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked command")
@pytest.mark.parametrize("seed", SEEDS if asked else range(6))
def test_the_tags_are_always_what_was_meant(seed, run, capsys, monkeypatch):
    monkeypatch.setitem(globals(), "FORM", (ListedTags, TagsInColumns, TickedTags)[seed % 3]())
    Path("iris.csv").unlink()
    Tagger(seed, run, None, capsys).play()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked command")
@pytest.mark.parametrize("seed", SEEDS)
def test_the_labels_are_always_what_was_meant(seed, run, visit, capsys):
    Path("iris.csv").unlink()
    Person(seed, run, visit, capsys).play()
    shutil.rmtree(Path.cwd(), ignore_errors=True)
