"""The command line that does what a workspace does."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from neurochaos.project.workspace import Workspace


def label_command(workspace: Workspace, output: Path | None, report: Path | None = None) -> str:
    """`neurochaos label`, with every option that reads the data in the same way."""
    source, choices, options = workspace.source, workspace.choices, workspace.options
    hints, kinds = source.table.hints, options.kinds or {}
    pairs = [
        ("--labels", source.sheet),
        ("--encoding", hints.encoding),
        ("--separator", {"\t": "tab", " ": "space"}.get(hints.separator or "", hints.separator)),
        ("--decimal", {".": "point", ",": "comma"}.get(hints.decimal or "")),
        ("--header", hints.header),
        ("--sheet", hints.sheet),
        ("--label", choices.label),
        ("--group", choices.group),
        *(("--ignore", name) for name in choices.ignore),
        *(("--use", name) for name in choices.use),
        *(("--unlabelled", text) for text in choices.unlabelled),
        *_kind_options(kinds),
        ("--networks", None if isinstance(options.pretrained, bool) else options.pretrained),
        ("--shares", _shares(options.class_shares)),
        ("--output", output),
        ("--report", report),
    ]
    words = ["neurochaos", "label", str(source.table.path)]
    for option, value in ((option, str(value)) for option, value in pairs if value is not None):
        words += [f"{option}={value}"] if value.startswith("-") else [option, value]
    if hints.samples_in_columns:
        words.append("--samples-in-columns")
    if not options.pretrained:
        words.append("--no-pretrained")
    return shlex.join(words)


def _kind_options(kinds: str | Mapping[str, str]) -> list[tuple[str, str]]:
    if isinstance(kinds, str):
        return [("--kind", kinds)]
    return [("--kind", f"{column}={kind}") for column, kind in kinds.items()]


def _shares(shares: str | Mapping[str, float]) -> str | None:
    if isinstance(shares, str):
        return None if shares == "auto" else shares
    return ",".join(f"{name}={share}" for name, share in shares.items())
