"""`neurochaos audit`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from neurochaos.cli import options

if TYPE_CHECKING:
    from neurochaos.project.audit import KeptAudit
    from neurochaos.project.auditing import AnsweredFile
    from neurochaos.project.project import Project

_PRECISION = 0.95


def _precision(text: str) -> float:
    with suppress(ValueError):
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if 0.01 <= value <= 0.9999:
            return round(value, 6)
    raise ArgumentTypeError(f"{text!r} is not a precision below 1, such as 0.95 or 95%")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    add = parser.add_argument
    add("-n", type=options.positive, default=100, help="how many rows to check (default: 100)")
    add(
        "--precision",
        type=_precision,
        help=f"how often accepted rows must be right (default: {_PRECISION}, or as at the draw)",
    )
    add("--new", action="store_true", help="draw a new audit, although the file has one")
    options.add_columns(parser, inputs=False, group=False)
    options.add_output(parser, "where to write, or - for standard output (default: NAME.audit.EXT)")


def run(args: Namespace) -> None:
    from neurochaos.cli import steps
    from neurochaos.io.formats.opening import parquet_parts
    from neurochaos.project.auditing import AnsweredFile

    if args.data.is_dir() and not parquet_parts(args.data):
        raise ValueError(f"{args.data} is a folder: audit the CSV file of its answers.")
    with steps.project(args, writes="audit", may_be_new=True, learns=False) as project:
        answered = AnsweredFile(project)
        if shown := None if args.new else answered.shown_audit():
            notes = _judge(project, answered, shown, args)
        else:
            notes = _draw(project, answered, args)
    steps.say(*project.notes, *project.outputs.notes, *notes)


def _draw(project: "Project", answered: "AnsweredFile", args: Namespace) -> list[str]:
    from neurochaos._utils.wording import counted

    audit, label = answered.draw(args.n, args.precision or _PRECISION), project.label
    notes = [f"Drew {len(audit.rows):,} of {counted(len(audit.bands), 'answer')} to check."]
    if advice := audit.too_small():
        notes.append(f"{advice} It will still measure the accuracy and the class shares.")
    if target := project.target:
        notes.append(
            f"Wrote {target}, with those rows numbered in '{label}_audit'. Type their true classes "
            f"in {label!r} without looking at the answers, save it, and run: "
            f"neurochaos audit {target}"
        )
    return notes


def _judge(
    project: "Project", answered: "AnsweredFile", shown: "KeptAudit", args: Namespace
) -> list[str]:
    from neurochaos.cli import summary
    from neurochaos.io.folder import LABEL, PATH

    verdict, ids, answers = answered.judge(shown, args.precision), answered.ids, answered.answers
    notes = summary.audit(verdict, int(verdict.accepts(ids, answers).sum()))
    if n_changed := int(((shown.places(ids) >= 0) & ~verdict.is_unchanged(ids, answers)).sum()):
        notes.append(
            f"This is about the answers at the time of the draw. {n_changed:,} have changed since, "
            "and none of those is accepted; --new audits the answers as they are now."
        )
    if target := project.target:
        lists_files = project.source.table.names[:2] == [PATH, LABEL]
        data = f"FOLDER --labels {target}" if lists_files else target
        notes.append(
            f"Wrote {target}, with '{project.label}_accepted'. To learn from the audited labels "
            f"too, run: neurochaos label {data}"
        )
    return notes
