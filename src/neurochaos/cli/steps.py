"""Steps that several commands share. This module is heavy: import it inside `run`."""

import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neurochaos._utils.wording import counted, listing
from neurochaos.cli.progress import track
from neurochaos.io.answers import class_names
from neurochaos.io.formats import open_table, parquet_parts
from neurochaos.io.outputs import check_targets
from neurochaos.io.recipe import Choices, Examples, Recipe
from neurochaos.io.table import Hints
from neurochaos.io.table_data import TableData

if TYPE_CHECKING:
    from neurochaos.io.image_data import ImageData


def open_data(args: Namespace) -> "TableData | ImageData":
    """The table or the folder of images that the command names."""
    decimal = {"point": ".", "comma": ","}.get(args.decimal)
    hints = Hints(args.encoding, args.separator, decimal, args.header, args.sheet)
    if args.data.is_dir() and not parquet_parts(args.data):
        from neurochaos.io.image_data import ImageData

        return ImageData(args.data, open_table(args.labels, hints) if args.labels else None, track)
    table = open_table(args.data, hints)
    if args.labels:
        raise ValueError("--labels is for a folder of images: name a table's column with --label.")
    return TableData(table, track)


def choices(args: Namespace, **more: Any) -> Choices:
    """What the command's options say about the columns."""
    names = ("label", "ignore", "use", "group", "unlabelled")
    return Choices(**{name: getattr(args, name) for name in names if name in args}, **more)


def plan_output(
    args: Namespace, data: "TableData | ImageData", *others: Path | None
) -> Path | None:
    """Where the table goes (None for standard output), once all outputs are known to be safe."""
    target = None if str(args.output) == "-" else args.output or data.default_output()
    if target is not None:
        data.check_output(target)
    check_files(*others)
    sources = [args.data, args.labels, getattr(args, "model_file", None)]
    check_targets([target, *others], sources, args.force)
    return target


def check_files(*paths: Path | None) -> None:
    """Refuse a folder, or `-`, where the name of a file is needed."""
    for path in filter(None, paths):
        if path.is_dir() or str(path) == "-":
            raise ValueError(f"{path} is not the name of a file: give one.")


def load_model(path: Path) -> tuple[Any, Recipe]:
    """A saved classifier, and how to read files for it."""
    from neurochaos.io.models import read_model

    model, about = read_model(path)
    if not hasattr(model, "classes_"):
        raise ValueError(f"{path} holds a {type(model).__name__}, which is not a classifier.")
    return model, Recipe.from_about(about) if about else Recipe.from_model(model)


def check_kind(data: "TableData | ImageData", recipe: Recipe, path: Path) -> None:
    """Refuse a table for a model of images, and the reverse."""
    if isinstance(data, TableData) != (recipe.image_size is None):
        wanted = "a folder of images" if recipe.image_size else "a table"
        raise ValueError(f"{path} learned from {wanted}, so it needs {wanted}.")


def describe_labels(examples: Examples, noun: str) -> str:
    """How many labels each class has."""
    counts = Counter(examples.y[examples.labelled].tolist())
    classes = listing((f"{name} ({count:,})" for name, count in sorted(counts.items())), 20)
    where = f" in {examples.recipe.label!r}" if noun == "row" else ""
    return f"Found {counted(counts.total(), 'label')}{where}{': ' if counts else ''}{classes}."


def require_classes(examples: Examples, noun: str) -> None:
    """Refuse to learn from fewer than two classes."""
    if len(set(examples.y[examples.labelled].tolist())) < 2:
        how = "label at least one row" if noun == "row" else "fill a subfolder with images"
        raise ValueError(
            f"{describe_labels(examples, noun)[:-1]}, and two classes are needed: {how} of each "
            "(`neurochaos suggest` picks good ones)."
        )


def describe_accuracy(model: Any) -> str:
    """The accuracy to expect."""
    if not hasattr(model, "accuracy_interval_"):
        return "The paper's method gives no estimate of its accuracy, and no confidence."
    if model.accuracy_interval_ is None:
        return "The accuracy cannot be estimated yet: label a second example of each class."
    low, high = model.accuracy_interval_
    return f"Expect {low:.0%} to {high:.0%} right, averaged over the classes (a 90% interval)."


def describe_contents(model: Any, recipe: Recipe) -> str:
    """What a model file keeps of the user's data."""
    if not hasattr(model, "assess"):
        kept = "each class's mean response, the range of the inputs and a digest of each example"
    elif recipe.image_size:
        kept = "small copies of the images it learned from, labelled or not, and their labels"
    else:
        kept = "the input cells of the rows it learned from, labelled or not, and their labels"
    return f"The model file keeps {kept}; it keeps no ids, file names or unused columns."


def say(*sentences: str, file: Any = None) -> None:
    """Print sentences, on standard error unless told, whatever the terminal can show."""
    file = file or sys.stderr
    text = "".join(c if c.isprintable() or c == "\n" else "?" for c in "\n".join(sentences))
    encoding = file.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=file)


def describe_classes(model: Any, heading: str = "Classes and examples") -> str:
    """The model's classes, and how many examples it has of each."""
    counts = zip(class_names(model), model.class_count_.tolist(), strict=True)
    return f"{heading}: {listing((f'{name} ({n:,.0f})' for name, n in counts), 100)}."
