"""`neurochaos audit`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from neurochaos.cli import options

if TYPE_CHECKING:
    from neurochaos.project.audit_file import AnsweredFile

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
    from neurochaos.io.outputs import Outputs, is_untouched
    from neurochaos.project.audit_file import AnsweredFile, claim_output

    source = steps.source(args)
    if source.label:
        raise ValueError(f"{args.data} is a folder: audit the CSV file of its answers.")
    with Outputs([args.data], args.force) as outputs:
        target = None if str(args.output) == "-" else claim_output(source, args.output, outputs)
        answered = AnsweredFile(source.table, args.label, args.unlabelled)
        if target is not None:
            outputs.before_replacing(target)
        job = _judge if answered.has_audit and not args.new else _draw
        notes = job(answered, target, args)
        if target is not None:
            # Answers that were corrected by hand must still be looked for in the new file.
            outputs.after_writing(target, can_be_remade=is_untouched(args.data))
    steps.say(*outputs.notes, *notes)


def _draw(answered: "AnsweredFile", target: Path | None, args: Namespace) -> list[str]:
    from neurochaos._utils.wording import counted

    audit, label = answered.draw(args.n, args.precision or _PRECISION), answered.label
    answered.write_draw(target, audit)
    notes = [f"Drew {len(audit.rows):,} of {counted(len(audit.bands), 'answer')} to check."]
    if advice := audit.too_small():
        notes.append(f"{advice} It will still measure the accuracy and the class shares.")
    if target is not None:
        notes.append(
            f"Wrote {target}, with those rows numbered in '{label}_audit'. Type their true classes "
            f"in {label!r} without looking at the answers, save it, and run: "
            f"neurochaos audit {target}"
        )
    return notes


def _judge(answered: "AnsweredFile", target: Path | None, args: Namespace) -> list[str]:
    from neurochaos.cli import summary

    audit = answered.audit(args.precision)
    result = answered.judge(audit)
    answered.write_accepted(target, result)
    notes = summary.audit(audit, result)
    if n_changed := int(answered.changed(audit).sum()):
        notes.append(
            f"This is about the answers at the time of the draw. {n_changed:,} have changed since, "
            "and none of those is accepted; --new audits the answers as they are now."
        )
    if target is not None:
        data = f"FOLDER --labels {target}" if answered.lists_files else target
        notes.append(
            f"Wrote {target}, with '{answered.label}_accepted'. To learn from the audited labels "
            f"too, run: neurochaos label {data}"
        )
    return notes
