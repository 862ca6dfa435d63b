"""Steps that several commands share. This module is heavy: import it inside `run`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from neurochaos.cli.progress import progress
from neurochaos.data.options import Options
from neurochaos.data.spelling import tidy
from neurochaos.io.outputs import Outputs
from neurochaos.io.table import Hints
from neurochaos.persistence.saved_model import SavedModel
from neurochaos.project.choices import Choices
from neurochaos.project.codebook import CLASSES, TAGS, StatedCodebook
from neurochaos.project.codebook_file import codebook_path, read_classes
from neurochaos.project.opening import open_project
from neurochaos.project.project import LABELLED, Project, Request


def request(
    args: Namespace,
    saved: SavedModel | None = None,
    writes: str | None = LABELLED,
    may_be_new: bool = False,
    **more: Any,
) -> Request:
    """What the command's options ask for. See `Request` for the other arguments."""
    model, columns = saved.model if saved else None, getattr(args, "tag_columns", ())
    label = columns[0] if columns else getattr(args, "label", None)
    hints = Hints(
        encoding=args.encoding,
        separator=args.separator,
        decimal={"point": ".", "comma": ","}.get(args.decimal),
        header=args.header,
        sheet=args.sheet,
        label=label or (model.schema.label if model else None),
        inputs=model.schema.inputs if model else (),
        samples_in_columns=args.samples_in_columns,
    )
    names = ("label", "tag_columns", "ignore", "use", "group", "unlabelled")
    named = {name: getattr(args, name) for name in names if name in args}
    codebook = StatedCodebook() if model else stated_codebook(args)
    may_be_new |= bool(codebook.classes)
    choices = Choices(**named, may_be_new=may_be_new, paper=getattr(args, "model", "") == "paper")
    options = _options(args) if "kind" in args else Options()
    writes = None if str(args.output) == "-" else writes
    return Request(
        args.data,
        hints,
        args.labels,
        choices,
        options,
        model,
        args.output,
        writes,
        progress=progress,
        codebook=codebook,
        tag_spelling=saved.tag_spelling if saved else {},
        **more,
    )


def stated_codebook(args: Namespace) -> StatedCodebook:
    tags, text, other = (getattr(args, name, None) for name in ("tags", "classes", "other"))
    classes = None if text is None else read_classes(text) if text else {}
    holds = None if tags is None else TAGS if tags else CLASSES
    return StatedCodebook(holds, classes, other and tidy(other))


def inputs(args: Namespace) -> list[Path | None]:
    """The files that no output may replace."""
    return [args.data, args.labels, codebook_path(getattr(args, "classes", None))]


def outputs(args: Namespace) -> Outputs:
    return Outputs([*inputs(args), getattr(args, "model_file", None)], args.force)


def how_to_label(project: Project) -> str:
    """What to type in the numbered rows, for the middle of a sentence."""
    if not (spelling := project.tag_spelling):
        return f"classes in {project.label!r}"
    if project.tag_columns:
        return f"tags in {project.typing_place} (`-` says no)"
    return f"tags in {project.label!r} (as in {spelling.join(['a', 'b'])!r}, or {spelling.none!r})"


@contextmanager
def project(args: Namespace, *arguments: Any, **more: Any) -> Iterator[Project]:
    """The project of that request. Its outputs stay locked in the block."""
    with outputs(args) as locked:
        yield open_project(request(args, *arguments, **more), locked)


def _options(args: Namespace) -> Options:
    named = dict(args.kind)
    if "" in named and len(named) > 1:
        raise ValueError("Give --kind either once for all columns, or as COLUMN=KIND for each.")
    pretrained = False if args.no_pretrained else args.networks or True
    kinds, shares = named.get("") or named or None, getattr(args, "shares", "auto")
    return Options(kinds=kinds, pretrained=pretrained, class_shares=shares, network=args.network)


def saved_model(args: Namespace) -> SavedModel:
    """The model that the command names."""
    folder = getattr(args, "networks", None)
    return SavedModel.load(args.model_file, {"pretrained": folder} if folder else None)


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
