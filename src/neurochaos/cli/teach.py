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
    options.add_anyway(parser)
    options.add_output(parser, "save the model here, and leave MODEL as it is")


def run(args: Namespace) -> None:
    from zipfile import is_zipfile

    from neurochaos.cli import steps, summary
    from neurochaos.io.outputs import Outputs, is_untouched

    if args.data is None and not args.forget:
        raise ValueError("Name the DATA to learn from, or a class to --forget.")
    target = args.output or args.model_file
    steps.check_files(args.output)
    with Outputs([args.data, args.labels], args.force) as outputs:
        # The model is opened under the lock, so that of two commands each builds on the other.
        outputs.claim(target, wait=True)
        is_in_place = target.resolve() == args.model_file.resolve()
        is_precious = not is_in_place and target.is_file() and not is_untouched(target)
        outputs.allow_replacing(target, args.output is None, is_precious and is_zipfile(target))
        saved = steps.saved_model(args)
        before, notes = summary.classes(saved.model, "Examples before"), saved.notes
        if args.data is not None:
            with steps.workspace(args, saved.model, may_be_new=args.label is None) as workspace:
                workspace.take_corrections()
                reading, source = workspace.reading, workspace.source
                notes += [*reading.notes, *workspace.notes, workspace.describe_labels()]
                notes += reading.problems.notes(source)
                saved = saved.teach(
                    workspace.examples, workspace.place, str(args.data), args.anyway
                )
        for name in args.forget:  # last, so that a model of two classes can swap one for another
            saved = saved.forget(name)
        outputs.before_replacing(target)
        saved.save(target)
    changes = [before, summary.classes(saved.model, "Examples now")]
    steps.say(*notes, *changes, summary.accuracy(saved.model), *outputs.notes, f"Saved {target}.")
