"""`neurochaos label`."""

import shlex
from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    options.add_columns(parser)
    options.add_codebook(parser)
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
    from neurochaos.project.export import claim_model, claim_report, export_answers, save_model

    if args.model == "paper" and (args.report or args.group):
        raise ValueError("--report and --group need the default model, which estimates its errors.")
    if args.model == "paper" and (args.probabilities or args.shares != "auto"):
        raise ValueError("--shares and --probabilities need the default model.")
    if args.model == "paper" and (args.classes or args.other):
        raise ValueError("--classes and --other need the default model.")
    steps.check_files(args.save, args.report)
    with steps.project(args) as project:
        if args.report:
            claim_report(project, args.report)
        project.require_labels()
        if args.save:
            claim_model(project, args.save)
        picks = []
        if args.report:
            from neurochaos.web.report import report_picks, write_report

            picks = report_picks(project)
        export, model = export_answers(project, args.probabilities, picks), project.learn().model
        read = [*project.reading.notes, *project.label_notes(), *export.notes]
        written = [f"Wrote {project.target}."] if project.target else []
        if args.save:
            written.append(save_model(project, args.save))
        if args.report:
            command = shlex.join(["neurochaos", *args.words])
            write_report(args.report, project, export.tally, picks, read, command)
            written.append(f"Wrote {args.report}.")
    results = [
        *summary.unlearned(project),
        summary.accuracy(model),
        *summary.answers(export.tally, project.source.noun),
    ]
    steps.say(*read, *results, *summary.suspects(project), *project.outputs.notes, *written)
