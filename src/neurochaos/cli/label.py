"""`neurochaos label`."""

from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    options.add_columns(parser)
    options.add_networks(parser)
    options.add_output(parser)
    options.add_shares(parser)
    options.add_probabilities(parser)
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

    if args.model == "paper" and (args.report or args.group):
        raise ValueError("--report and --group need the default model, which estimates its errors.")
    if args.model == "paper" and (args.probabilities or args.shares != "auto"):
        raise ValueError("--shares and --probabilities need the default model.")
    steps.check_files(args.save, args.report)
    with steps.workspace(args, paper=args.model == "paper") as workspace:
        target = steps.claim_output(args, workspace)
        if args.report:
            workspace.claim_report(args.report)
        workspace.take_corrections()
        if args.save:
            workspace.claim_model(args.save)
        export, model = workspace.export(target, args.probabilities), workspace.learn().model
        read = [*workspace.reading.notes, *workspace.notes, workspace.describe_labels()]
        read += export.notes
        written = [f"Wrote {target}."] if target else []
        if args.save:
            written.append(f"Saved {args.save}. {workspace.save(args.save).describe_contents()}")
        if args.report:
            from neurochaos.web import write_report

            write_report(args.report, workspace, export.tally, read, target)
            written.append(f"Wrote {args.report}.")
    results = [summary.accuracy(model), *summary.answers(export.tally, workspace.source.noun)]
    steps.say(*read, *results, *summary.suspects(workspace), *workspace.outputs.notes, *written)
