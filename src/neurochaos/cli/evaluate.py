"""`neurochaos evaluate`."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import TYPE_CHECKING

from neurochaos.cli import options
from neurochaos.cli.progress import progress

if TYPE_CHECKING:
    import pandas as pd

    from neurochaos.project.project import Project

_PICTURES = (".png", ".svg", ".pdf")
_TEST_ROWS = 5  # the fewest that a class must keep back


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    options.add_columns(parser, group=False)
    add = parser.add_argument
    add(
        "--shots",
        type=lambda text: sorted({options.positive(part) for part in text.split(",")}),
        default=[1, 2, 5, 10],
        metavar="N,N",
        help="labels a class or tag to try (default: 1,2,5,10)",
    )
    add("--draws", type=options.positive, default=10, help="random draws of each (default: 10)")
    add("--plot", type=options.path, metavar="FILE", help="default: NAME.curves.png")
    options.add_codebook(parser)
    options.add_networks(parser)
    options.add_output(parser, "write the figures as CSV too, or - for standard output")


def run(args: Namespace) -> None:
    from neurochaos.cli import steps

    with steps.project(args, writes=None) as project:
        _evaluate(args, project)


def _evaluate(args: Namespace, project: "Project") -> None:
    from matplotlib.figure import Figure

    from neurochaos import plots
    from neurochaos._utils.atomic import atomic_write
    from neurochaos._utils.wording import listing
    from neurochaos.cli import steps
    from neurochaos.io.outputs import check_targets, free_name, open_output

    project.require_labels()
    picture = args.plot or free_name(args.data, "curves", ".png")
    if picture.suffix.lower() not in _PICTURES:
        raise ValueError(f"The name of the plot must end in one of {listing(_PICTURES)}.")
    table = None if str(args.output) == "-" else args.output
    steps.check_files(picture, table)
    check_targets([picture, table], steps.inputs(args), args.force)
    reading = project.reading
    notes = [*reading.notes, *project.label_notes(), *reading.problems.notes(project.source)]
    curves = (_tag_curves if project.has_tags else _class_curves)(args, project, notes)

    with atomic_write(picture) as file:
        figure = Figure((7.5, 4.2), layout="constrained")
        plots.learning_curves(curves, figure.subplots())
        figure.savefig(file, format=picture.suffix[1:].lower(), dpi=150)
    if args.output is not None:
        with open_output(table) as file:
            file.write(curves.round(4).to_csv(index=False).encode())
    steps.say(*notes, f"Wrote {listing(filter(None, [picture, table]))}.")
    if str(args.output) != "-":
        heading = f"labels a {'tag' if project.has_tags else 'class'}"
        curves = curves.assign(measure=curves.get("measure", "balanced accuracy"))
        for measure, part in curves.groupby("measure", sort=False):
            name = str(measure)[0].upper() + str(measure)[1:]
            title = f"{name} in %, mean +/- standard deviation over {args.draws} draws"
            steps.say(title, _grid(part, heading), file=sys.stdout)


def _grid(curves: "pd.DataFrame", heading: str) -> str:
    cells = [f"{100 * m:.1f} +/- {100 * s:.1f}" for m, s in curves[["mean", "sd"]].to_numpy()]
    grid = curves.assign(cell=cells).pivot(index="model", columns="shots", values="cell")
    grid = grid.loc[curves["model"].unique()].rename_axis(index=None, columns=heading)
    return str(grid.to_string()).replace("nan +/- nan", "-".rjust(11))


def _shots(args: Namespace, size: int, what: str) -> list[int]:
    """As many of the numbers of labels as a class or tag of this size allows."""
    if shots := [n for n in args.shots if n + _TEST_ROWS <= size]:
        return shots
    raise ValueError(
        f"evaluate needs fully labelled data, with {args.shots[0] + _TEST_ROWS} or more {what}: "
        "with few labels, `neurochaos label` gives an estimate."
    )


def _class_curves(args: Namespace, project: "Project", notes: list[str]) -> "pd.DataFrame":
    import numpy as np

    from neurochaos._utils.wording import listing
    from neurochaos.evaluation.curves import learning_curves

    # Try as many labels as the two largest classes allow, and leave out the classes that do not.
    y, codebook = project.examples.labels.by_row(), project.codebook
    sizes = Counter(y[project.examples.labels.given].tolist())
    second = sorted([0, 0, *sizes.values()])[-2]
    shots = _shots(args, second, f"{project.source.noun}s in two classes")
    small = {name for name, size in sizes.items() if size < shots[-1] + _TEST_ROWS}
    if small:
        notes.append(
            f"Left out classes too small for {shots[-1]} labels: {listing(sorted(small))}."
        )
    rows = np.flatnonzero([label is not None and label not in small for label in y])
    tested = sizes.keys() - small
    options = {
        "pretrained": project.options.pretrained,
        "descriptions": {n: text for n, text in codebook.described.items() if n in tested} or None,
        "other": codebook.other,
    }
    X = project.examples.select(rows)
    return learning_curves(X, y[rows], shots, args.draws, progress, **options)


def _tag_curves(args: Namespace, project: "Project", notes: list[str]) -> "pd.DataFrame":
    from dataclasses import replace

    from neurochaos._utils.wording import counted, listing
    from neurochaos.data.labels import UNLABELLED
    from neurochaos.data.tags import Tags
    from neurochaos.evaluation.tag_curves import tag_curves

    noun, is_whole = project.source.noun, (project.examples.labels.codes != UNLABELLED).all(axis=1)
    examples = project.examples.select(is_whole)
    tags = examples.labels
    if n_open := int((~is_whole).sum()):
        notes.append(
            f"Left out {counted(n_open, noun)} whose tags are not all known; `none` says that no "
            "tag applies."
        )
    shots = _shots(args, tags.counts.max(), f"{noun}s that have one tag")
    is_large = tags.counts >= shots[-1] + _TEST_ROWS
    if not is_large.all():
        notes.append(
            f"Left out tags too rare for {shots[-1]} labels: {listing(tags.classes[~is_large])}."
        )
    tags = Tags(tags.classes[is_large], tags.codes[:, is_large])
    described = {n: text for n, text in project.codebook.described.items() if n in tags.classes}
    options = replace(project.options, descriptions=described or None)
    return tag_curves(replace(examples, labels=tags), options, shots, args.draws, progress)
