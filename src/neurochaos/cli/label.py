"""`neurochaos label`."""

from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    options.add_columns(parser)
    options.add_networks(parser)
    options.add_output(parser)
    parser.add_argument("--save", type=options.path, metavar="MODEL", help="save the model too")
    parser.add_argument(
        "--report", type=options.path, metavar="PAGE.html", help="write a page about the result"
    )
    parser.add_argument(
        "--model",
        choices=["default", "paper"],
        default="default",
        help="paper: the 2019 method as published, which is less accurate",
    )


def run(args: Namespace) -> None:
    from neurochaos.cli import steps, summary
    from neurochaos.io.saved_model import SavedModel

    if args.model == "paper" and (args.report or args.group):
        raise ValueError("--report and --group need the default model, which estimates its errors.")
    workspace = steps.workspace(args, paper=args.model == "paper")
    target = steps.plan_output(args, workspace.source, args.save, args.report)
    export, model = workspace.export(target), workspace.learn().model
    read = [*workspace.reading.notes, workspace.describe_labels(), *export.notes]
    results = [summary.accuracy(model), *summary.answers(export.tally, workspace.source.noun)]
    written = [f"Wrote {target}."] if target else []
    if args.save:
        saved = SavedModel(model)
        saved.save(args.save)
        written.append(f"Saved {args.save}. {saved.describe_contents()}")
    if args.report:
        from neurochaos.web import write_report

        write_report(args.report, workspace, export.tally, read)
        written.append(f"Wrote {args.report}.")
    steps.say(*read, *results, *summary.suspects(workspace), *written)
