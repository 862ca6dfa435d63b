"""`neurochaos predict`."""

from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_data(parser)
    options.add_networks(parser, optional=False)
    options.add_output(parser)
    options.add_probabilities(parser)
    options.add_anyway(parser)
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run a Parquet data set on this Dask cluster"
    )


def run(args: Namespace) -> None:
    from neurochaos.cli import steps, summary
    from neurochaos.project.predict import predict

    saved = steps.saved_model(args)
    with steps.project(args, saved, may_be_new=True, learns=False) as project:
        export, source = (
            predict(project, args.anyway, args.scheduler, args.probabilities),
            project.source,
        )
        read = [f"Read {source.description}.", *source.table.notes, *project.label_notes()]
    written = [*project.outputs.notes, f"Wrote {project.target}."] if project.target else []
    answers = summary.answers(export.tally, source.noun)
    steps.say(*saved.notes, *read, *export.notes, *answers, *written)
