"""Steps that several commands share. This module is heavy: import it inside `run`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from neurochaos.cli.progress import progress
from neurochaos.data.options import Options
from neurochaos.data.schema import Schema
from neurochaos.io.outputs import Outputs
from neurochaos.io.source import Source
from neurochaos.io.table import Hints
from neurochaos.model.model import Model
from neurochaos.model.published import PublishedModel
from neurochaos.persistence.saved_model import SavedModel
from neurochaos.project.choices import Choices
from neurochaos.project.journal import Journal, journal_path
from neurochaos.project.reading import open_source
from neurochaos.project.workspace import Workspace


def source(args: Namespace, schema: Schema | None = None) -> Source:
    """The table or the folder that the command names. `schema` is that of a saved model."""
    hints = Hints(
        encoding=args.encoding,
        separator=args.separator,
        decimal={"point": ".", "comma": ","}.get(args.decimal),
        header=args.header,
        sheet=args.sheet,
        label=getattr(args, "label", None) or (schema.label if schema else None),
        inputs=schema.inputs if schema else (),
        samples_in_columns=args.samples_in_columns,
    )
    return open_source(args.data, hints, args.labels, progress)


def choices(args: Namespace, **more: Any) -> Choices:
    """What the command's options say about the columns."""
    names = ("label", "ignore", "use", "group", "unlabelled")
    return Choices(**{name: getattr(args, name) for name in names if name in args}, **more)


@contextmanager
def workspace(
    args: Namespace, model: Model | PublishedModel | None = None, **more_choices: Any
) -> Iterator[Workspace]:
    """The workspace of the data that the command names. Its outputs stay locked in the block."""
    data = source(args, model.schema if model else None)
    options = Options() if model else _options(args, data)
    inputs = [args.data, args.labels, getattr(args, "model_file", None)]
    with Outputs(inputs, args.force) as outputs:
        yield Workspace(data, choices(args, **more_choices), options, model, outputs)


def _options(args: Namespace, data: Source) -> Options:
    named = dict(args.kind)
    if "" in named and len(named) > 1:
        raise ValueError("Give --kind either once for all columns, or as COLUMN=KIND for each.")
    by_column = {data.table.names[data.table.column(n)]: kind for n, kind in named.items() if n}
    pretrained = False if args.no_pretrained else args.networks or True
    kinds, shares = named.get("") or by_column or None, getattr(args, "shares", "auto")
    return Options(kinds=kinds, pretrained=pretrained, class_shares=shares)


def saved_model(args: Namespace) -> SavedModel:
    """The model that the command names."""
    networks = getattr(args, "networks", None)
    return SavedModel.load(args.model_file, {"pretrained": networks} if networks else None)


def claim_output(args: Namespace, workspace: Workspace) -> Path | None:
    """Where the table goes, or None for standard output. The page's labels are taken too."""
    target = None if str(args.output) == "-" else workspace.claim_output(args.output)
    if workspace.model is None:
        workspace.resume(Journal(journal_path(workspace.source, target)))
    return target


def check_files(*paths: Path | None) -> None:
    """Refuse a folder, or `-`, where the name of a file is needed."""
    for path in filter(None, paths):
        if path.is_dir() or str(path) == "-":
            raise ValueError(f"{path} is not the name of a file: give one.")


def say(*sentences: str, file: Any = None) -> None:
    """Print sentences, on standard error unless told, whatever the terminal can show."""
    file = file or sys.stderr
    # Scripts such as Persian need the joiners. Other unprintable characters could steer a terminal.
    safe = "\n\u200c\u200d"
    text = "".join(c if c.isprintable() or c in safe else "?" for c in "\n".join(sentences))
    encoding = file.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=file)
