"""`neurochaos predict`."""

from argparse import ArgumentParser, Namespace
from functools import partial

from neurochaos.cli import options
from neurochaos.cli.progress import progress


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_data(parser)
    options.add_output(parser)
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run a Parquet data set on this Dask cluster"
    )


def run(args: Namespace) -> None:
    from neurochaos.cli import steps
    from neurochaos.io.answers import Tally, class_names

    model, recipe = steps.load_model(args.model_file)
    data = steps.open_data(args)
    steps.check_kind(data, recipe, args.model_file)
    target = steps.plan_output(args, data)
    if args.scheduler:
        table = getattr(data, "table", None)
        if table is None or table.kind != "parquet" or target is None:
            raise ValueError("--scheduler reads Parquet, and writes to a file or a folder.")
        try:
            from neurochaos.io.cluster import predict_on_cluster
        except ImportError as error:
            raise ValueError("--scheduler needs Dask: install neurochaos with [dask].") from error
        tally, notes = predict_on_cluster(args.scheduler, table, target, model, recipe, progress)
    else:
        tally = Tally()
        notes = data.write(target, recipe, partial(tally.answer, model), class_names(model))
    written = [f"Wrote {target}."] if target else []
    steps.say(f"Read {data.description}.", *notes, *tally.notes(data.noun), *written)
