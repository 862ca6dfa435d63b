"""`neurochaos evaluate`."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import TYPE_CHECKING

from neurochaos.cli import options
from neurochaos.cli.progress import progress

if TYPE_CHECKING:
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
        help="labels a class to try (default: 1,2,5,10)",
    )
    add("--draws", type=options.positive, default=10, help="random draws of each (default: 10)")
    add("--plot", type=options.path, metavar="FILE", help="default: NAME.curves.png")
    options.add_networks(parser)
    options.add_output(parser, "write the figures as CSV too, or - for standard output")


def run(args: Namespace) -> None:
    from neurochaos.cli import steps

    with steps.project(args, writes=None) as project:
        _evaluate(args, project)


def _evaluate(args: Namespace, project: "Project") -> None:
    import numpy as np
    from matplotlib.figure import Figure

    from neurochaos import plots
    from neurochaos._utils.atomic import atomic_write
    from neurochaos._utils.wording import listing
    from neurochaos.cli import steps
    from neurochaos.evaluation.curves import learning_curves
    from neurochaos.io.outputs import check_targets, free_name, open_output

    project.require_two_classes()
    picture = args.plot or free_name(args.data, "curves", ".png")
    if picture.suffix.lower() not in _PICTURES:
        raise ValueError(f"The name of the plot must end in one of {listing(_PICTURES)}.")
    table = None if str(args.output) == "-" else args.output
    steps.check_files(picture, table)
    check_targets([picture, table], [args.data, args.labels], args.force)
    reading, y = project.reading, project.examples.labels.by_row()
    notes = [*reading.notes, *project.label_notes(), *reading.problems.notes(project.source)]

    # Try as many labels as the two largest classes allow, and leave out the classes that do not.
    sizes = Counter(y[project.examples.labels.given].tolist())
    shots = [n for n in args.shots if n + _TEST_ROWS <= sizes.most_common(2)[1][1]]
    if not shots:
        raise ValueError(
            f"evaluate needs fully labelled data, with {args.shots[0] + _TEST_ROWS} or more "
            f"{project.source.noun}s in two classes: with few labels, `neurochaos label` gives "
            "an estimate."
        )
    small = {name for name, size in sizes.items() if size < shots[-1] + _TEST_ROWS}
    if small:
        notes.append(
            f"Left out classes too small for {shots[-1]} labels: {listing(sorted(small))}."
        )
    rows = np.flatnonzero([label is not None and label not in small for label in y])
    X, pretrained = project.examples.select(rows), project.options.pretrained
    curves = learning_curves(X, y[rows], shots, args.draws, progress, pretrained=pretrained)

    with atomic_write(picture) as file:
        figure = Figure((7.5, 4.2), layout="constrained")
        plots.learning_curves(curves, figure.subplots())
        figure.savefig(file, format=picture.suffix[1:].lower(), dpi=150)
    if args.output is not None:
        with open_output(table) as file:
            file.write(curves.round(4).to_csv(index=False).encode())
    steps.say(*notes, f"Wrote {listing(filter(None, [picture, table]))}.")
    if str(args.output) != "-":
        cells = [f"{100 * m:.1f} +/- {100 * s:.1f}" for m, s in curves[["mean", "sd"]].to_numpy()]
        grid = curves.assign(cell=cells).pivot(index="model", columns="shots", values="cell")
        grid = grid.loc[curves["model"].unique()].rename_axis(index=None, columns="labels a class")
        title = f"Balanced accuracy in %, mean +/- standard deviation over {args.draws} draws"
        steps.say(title, grid.to_string().replace("nan +/- nan", "-".rjust(11)), file=sys.stdout)
