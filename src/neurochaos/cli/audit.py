"""`neurochaos audit`."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING, Any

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
    add("-n", type=options.positive, help="how many rows to check (default: 100, more in a repeat)")
    add(
        "--precision",
        type=_precision,
        help=f"how often accepted rows must be right (default: {_PRECISION}, or as at the draw)",
    )
    add("--new", action="store_true", help="draw a new audit, although the file has one")
    add(
        "--accept-commonest",
        action=BooleanOptionalAction,
        help="accept rows of the commonest class even if always answering it could pass",
    )
    options.add_columns(parser, inputs=False, group=False)
    options.add_codebook(parser, classes=False)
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
    from neurochaos.cli import steps
    from neurochaos.model.risk import FIRST_RISK, usual_size

    audit = answered.draw(args.n, args.precision or _PRECISION, bool(args.accept_commonest))
    label, n_drawn = project.label, len(audit.rows)
    notes = [f"Drew {n_drawn:,} of {counted(len(audit.bands), 'answer')} to check."]
    if n_drawn < min(args.n or usual_size(audit.risk), len(audit.bands)):
        notes[0] += " A few more would leave so few unchecked that one error would be too many."
    if audit.risk < FIRST_RISK:
        notes.append(
            "Nearly the same answers have been audited before. Repeats share the risk, so this "
            f"one needs about {usual_size(audit.risk):,} rows to be as strong as a first of 100."
        )
    if audit.foreseen:
        notes.append(_withheld(project, audit.foreseen, is_foreseen=True))
    if advice := audit.too_small():
        notes.append(f"{advice} It will still measure the accuracy and the true counts.")
    if target := project.target:
        notes.append(
            f"Wrote {target}, with those rows numbered in '{label}_audit'. Type their true "
            f"{steps.how_to_label(project)} without looking at the answers, save it, and run: "
            f"neurochaos audit {target}"
        )
    return notes


def _judge(
    project: "Project", answered: "AnsweredFile", shown: "KeptAudit", args: Namespace
) -> list[str]:
    from neurochaos.cli import summary
    from neurochaos.io.folder import LABEL, PATH

    verdict = answered.judge(shown, args.precision, args.accept_commonest)
    ids, answers = answered.ids, answered.answers
    notes = summary.audit(verdict, ids[verdict.accepts(ids, answers)])
    if verdict.result.withheld:
        notes.append(_withheld(project, verdict.result.withheld, is_foreseen=False))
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


def _withheld(project: "Project", classes: tuple[Any, ...], is_foreseen: bool) -> str:
    from shlex import quote

    from neurochaos.model.audit_result import why_withheld

    others = set(project.labels.values()) - set(classes)
    wanted = quote(others.pop()) if len(others) == 1 else "CLASS"
    if project.has_tags:
        wanted = "TAG --label NEW_COLUMN"
    return (
        f"{why_withheld(classes, is_foreseen)} To find their members, run: neurochaos open DATA "
        f"--find {wanted}. To accept such rows anyway, "
        f"{'draw again with' if is_foreseen else 'add'} --accept-commonest."
    )
