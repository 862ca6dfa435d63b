"""`neurochaos predict`."""

from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_data(parser)
    options.add_networks(parser, optional=False)
    options.add_output(parser)
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run a Parquet data set on this Dask cluster"
    )


def run(args: Namespace) -> None:
    from neurochaos.cli import steps, summary
    from neurochaos.workspace import Workspace

    saved = steps.saved_model(args)
    source = steps.source(args)
    target = steps.plan_output(args, source)
    export = Workspace(source).export_with(saved.model, target, args.scheduler)
    read = [*saved.notes, f"Read {source.description}.", *source.table.notes, *export.notes]
    written = [f"Wrote {target}."] if target else []
    steps.say(*read, *summary.answers(export.tally, source.noun), *written)
