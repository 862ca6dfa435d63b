"""`neurochaos reproduce`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from neurochaos.cli import options
from neurochaos.cli.progress import progress

_FIGURES = ("1-architecture", "2-map", "3-trace", "4-mnist", "5-iris")
_CLAIM = "iris-claim.csv"
_TRACED_STIMULUS = 0.72  # late to fire, so that the trace shows some chaos


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=options.path, required=True, metavar="FOLDER", help="where to write")
    source = parser.add_mutually_exclusive_group().add_argument
    text = "an .npz file or a folder of IDX files (default: download it from OpenML)"
    source("--mnist", type=options.path, metavar="PATH", help=text)
    source("--no-mnist", action="store_true", help="leave out figure 4, which takes minutes")
    text = "draws at each count on MNIST; Iris gets 20 times as many (default: 5)"
    add("--draws", type=options.positive, default=5, metavar="N", help=text)
    add("--force", action="store_true", help="replace files that exist")


def run(args: Namespace) -> None:
    from neurochaos.evaluation import mnist, paper
    from neurochaos.io.outputs import check_targets
    from neurochaos.neurons.neuron import Neuron
    from neurochaos.plots import paper as plots

    folder = args.output
    digits = mnist.read_mnist(args.mnist) if args.mnist else None
    stems = [folder / f"figure-{name}" for name in _FIGURES]
    wanted = [stem for stem in stems if not (args.no_mnist and stem is stems[3])]
    targets = [stem.with_suffix(suffix) for stem in wanted for suffix in (".png", ".csv")]
    folder.mkdir(parents=True, exist_ok=True)
    check_targets([*targets, folder / _CLAIM], [args.mnist], args.force)

    neuron = Neuron()
    _write_figure(stems[0], paper.example_values(neuron), plots.architecture)
    _write_figure(stems[1], paper.map_values(neuron), plots.neuron_map)
    values = paper.trace_values(neuron, _TRACED_STIMULUS)
    _write_figure(stems[2], values, partial(plots.trace, _TRACED_STIMULUS))
    curves = paper.iris_curves(20 * args.draws, progress)
    _write_figure(stems[4], curves, partial(plots.paper_curves, curves, (2, paper.IRIS_CLAIM)))
    claim = paper.iris_claim(200 * args.draws, progress)
    _write_table(folder / _CLAIM, claim)
    for row in claim.itertuples():
        print(
            f"Iris, 2 rows a class, {row.model}: {row.mean:.1%} +/- {row.sd:.1%}; "
            f"{row.share_reaching_claim:.1%} of {row.draws} draws reach {paper.IRIS_CLAIM:.1%}.",
            file=sys.stderr,
        )
    if not args.no_mnist:
        curves = paper.mnist_curves(digits or _download(folder), args.draws, progress)
        _write_figure(stems[3], curves, partial(plots.paper_curves, curves))
    print(f"Wrote {len(wanted)} figures and their numbers to {folder}.", file=sys.stderr)


def _download(folder: Path) -> Any:
    from http.client import HTTPException

    from neurochaos.evaluation.mnist import download_mnist

    print("Fetching MNIST from OpenML, unless scikit-learn has a copy.", file=sys.stderr)
    try:
        return download_mnist()
    except (OSError, ValueError, HTTPException) as error:
        raise ValueError(
            f"MNIST could not be downloaded ({error}), so {folder} lacks figure 4: "
            "run again with --mnist PATH --force."
        ) from error


def _write_figure(stem: Path, numbers: Any, draw: Callable[..., Any]) -> None:
    from matplotlib.figure import Figure

    from neurochaos._utils.atomic import atomic_write

    figure = Figure(figsize=(8, 4.2), layout="constrained")
    draw(ax=figure.subplots())
    with atomic_write(stem.with_suffix(".png")) as file:
        figure.savefig(file, format="png", dpi=150, bbox_inches="tight")
    _write_table(stem.with_suffix(".csv"), numbers)


def _write_table(path: Path, numbers: Any) -> None:
    from neurochaos._utils.atomic import atomic_write

    with atomic_write(path) as file:
        file.write(numbers.to_csv(index=False, float_format="%.6g").encode())
