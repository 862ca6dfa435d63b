"""`neurochaos teach`."""

from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_data(parser, optional=True)
    options.add_columns(parser, inputs=False)
    parser.add_argument(
        "--forget", action="append", default=[], metavar="CLASS", help="remove a class"
    )
    options.add_networks(parser, optional=False)
    options.add_output(parser, "save the model here, and leave MODEL as it is")


def run(args: Namespace) -> None:
    from neurochaos.cli import steps, summary
    from neurochaos.data.options import Options
    from neurochaos.io.outputs import check_targets
    from neurochaos.io.reading import read_file
    from neurochaos.workspace import describe_labels

    if args.data is None and not args.forget:
        raise ValueError("Name the DATA to learn from, or a class to --forget.")
    saved = steps.saved_model(args)
    steps.check_files(args.output)
    check_targets([args.output], [args.data, args.labels], args.force)
    before, notes = summary.classes(saved.model, "Examples before"), saved.notes
    if args.data is not None:
        source = steps.source(args, saved.model.schema.label)
        reading = read_file(source, steps.choices(args), Options(), saved.model)
        notes += [*reading.notes, describe_labels(reading.dataset, source, reading.label)]
        notes += reading.problems.notes(source)
        if not reading.dataset.labels.given.any():
            raise ValueError(f"{args.data} has no labels, so there is nothing to learn from it.")
        saved = saved.teach(reading.dataset, lambda row: source.place(reading.block, row))
    for name in args.forget:  # last, so that a model of two classes can swap one for another
        saved = saved.forget(name)
    target = args.output or args.model_file
    saved.save(target)
    changes = [before, summary.classes(saved.model, "Examples now")]
    steps.say(*notes, *changes, summary.accuracy(saved.model), f"Saved {target}.")
