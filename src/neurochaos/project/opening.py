"""The one call that opens a project, for every command and the page."""

import shlex
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from neurochaos.data.spelling import is_missing
from neurochaos.io.layout.tag_columns import tag_views
from neurochaos.io.outputs import Outputs, file_digest, is_stored, names_beside
from neurochaos.io.source import Source
from neurochaos.project.added_columns import SUGGESTED, find_added
from neurochaos.project.choices import PageChoices, with_names
from neurochaos.project.export import answer_again
from neurochaos.project.label_column import finished_label_column
from neurochaos.project.ledger import Ledger
from neurochaos.project.locating import knows_rows, open_ledger, recording
from neurochaos.project.project import LABELLED, Project, Request
from neurochaos.project.tag_choice import with_tag_columns
from neurochaos.project.tag_groups import answered_group, with_groups


def open_project(
    request: Request,
    outputs: Outputs,
    chosen: PageChoices | None = None,
    target: Path | None = None,
) -> Project:
    """The project with its output claimed, its choices resolved, and every edit taken.

    It can be used until `outputs` is closed. To read the data again, the page gives the `target`
    that it has claimed already, and perhaps columns that are newly `chosen`.
    """
    request = replace(request, tag_groups=())
    source = request.open_source()
    outputs.keep_private(request.data)
    own = answered_group(source.table)
    ledger = open_ledger(
        with_groups(source, [own] if own else []), request.output if request.writes else None
    )
    outputs.callback(ledger.close)
    if ledger.is_outdated:
        ledger.upgrade()
    request, source = _as_last_read(request, source, ledger)
    request, source = with_tag_columns(request, source, ledger, own)
    project = Project(request, source, ledger, outputs)
    if entry := ledger.current(request.data):
        project.added = find_added(source.table, ledger.record(entry).added)
    project.target, earlier = (target, []) if target else _claim_output(project)
    project.choices, project.options = with_names(source.table, request.choices, request.options)
    label = chosen.label if chosen else _stated_label(project)
    chosen = chosen or PageChoices.of(ledger.setting("choices"))
    if chosen and not request.model:
        project.choices, project.options = chosen.beneath(
            source.table, project.choices, project.options
        )

    if label or (label := ledger.setting("label")):
        _resolve(project, label, earlier)
    if label is None and not request.learns:
        raise ValueError(
            f"{request.data} holds no answers: audit a file that `neurochaos label` or "
            "`neurochaos predict` wrote."
        )
    if label is None or _is_in_doubt(project, chosen):
        _guess_label(project, earlier)
    _refuse_misfits(project, request)
    if project.target and not target:
        try:
            outputs.allow_replacing(project.target, _is_earlier_output(project, project.target))
        except ValueError as error:  # the notes may say why the file was not known
            raise ValueError(" ".join([*project.notes, str(error)])) from None
    return project


def _as_last_read(request: Request, source: Source, ledger: Ledger) -> tuple[Request, Source]:
    """A field in which `[]` has said that no tag applies goes on saying so."""
    entry = ledger.current(request.data) if source.table.kind == "jsonl" else None
    fields = ledger.record(entry).hints.get("empty_lists", ()) if entry else ()
    if set(fields) <= set(source.table.hints.empty_lists):
        return request, source
    request = replace(request, hints=replace(request.hints, empty_lists=fields))
    return request, request.open_source()


def _refuse_misfits(project: Project, request: Request) -> None:
    """Some options make no sense for tags."""
    words = [text for text in request.choices.unlabelled if not is_missing(text) or "-" in text]
    if words and project.tag_columns:
        raise ValueError(
            f"In columns of tags, {words[0]!r} cannot mean no label: empty those cells."
        )
    other, shares = request.codebook.other, request.options.class_shares
    if not (request.find or other or shares != "auto") or not project.has_tags:
        return
    if request.find:
        cure = "" if project.tag_columns else " If its cells are classes, add --no-tags."
        raise ValueError(
            f"The labels are tags, and a search would overwrite a row's other tags: give "
            f"it a column of its own, with --label {shlex.quote(f'is {request.find}')}.{cure}"
        )
    option = "--other" if other else "--shares"
    raise ValueError(f"{option} is for classes, and {project.label!r} holds tags: leave it out.")


def _claim_output(project: Project) -> tuple[Path | None, list[Path]]:
    """Lock the output. With it come the files that may be earlier outputs, but have no record."""
    request, source, outputs = project.request, project.source, project.outputs
    if request.writes is None:
        return None, []
    if (target := request.output) is None:
        names = partial(names_beside, source.default_output(), LABELLED)
        if request.writes != LABELLED:
            names = partial(names_beside, source.table.path, request.writes)
        earlier, target = list(takewhile(Path.exists, names())), outputs.claim_new(names())
    else:
        source.check_output(target)
        outputs.claim(target)
        earlier = [target] if is_stored(target) else []
    earlier = [path for path in earlier if not project.ledger.current(path)]
    return target, [path for path in earlier if not outputs.is_input(path) and not recording(path)]


def _stated_label(project: Project) -> str | None:
    """The label column that the command, its model or its file names."""
    table, ledger, name = project.source.table, project.ledger, project.request.choices.label
    known = ledger.setting("label columns", [])
    if fixed := project.source.label:
        if (
            name not in (None, fixed)
            or project.choices.ignore
            or project.choices.use
            or project.choices.tag_columns
        ):
            raise ValueError(
                "--label, --ignore and --use are for tables: for a folder see --labels."
            )
        return fixed
    if name is not None:
        is_number = table.is_column_number(name) and name not in known
        is_new = table.find(name) is None and (
            project.choices.may_be_new or name in (*known, *tag_views(table))
        )
        return name if is_new and not is_number else table.names[table.column(name)]
    if project.model:
        name = project.model.schema.label
        is_found = table.find(name) is not None or name in known or not project.request.learns
        return name if is_found else ledger.setting("label", name)
    answered = [owner for owner, role in project.added.values() if role in ("predicted", SUGGESTED)]
    answered = [
        name for name in answered if name in (*known, *table.names) or not project.request.learns
    ]
    return answered[-1] if answered and ledger.setting("label") not in answered else None


def _is_in_doubt(project: Project, chosen: PageChoices | None) -> bool:
    """Whether the source lacks the label column of the last run, and may have another instead."""
    request, label = project.request, project.label
    is_stated = request.choices.label or request.model or (chosen and chosen.label == label)
    if is_stated or not request.learns or project.source.table.find(label) is not None:
        return False
    return not project.labels or project.label in (project.record.labels if project.record else ())


def _guess_label(project: Project, earlier: list[Path]) -> None:
    table, choices, last = project.source.table, project.choices, project.choices.label
    guess = finished_label_column(table, choices) if project.request.is_page else None
    project.choices = replace(choices, label=guess, may_be_new=choices.may_be_new or bool(last))
    project.forget_reading()
    try:
        guess = project.label
    except ValueError:
        if last is None:
            raise
    if last and (guess is None or table.find(guess) is None):
        project.choices = choices
        project.forget_reading()
    elif guess:
        _resolve(project, guess, earlier)


def _resolve(project: Project, label: str, earlier: list[Path]) -> None:
    """Settle on a label column, and take the edits unless the source alone can hold labels."""
    request, ledger, table = project.request, project.ledger, project.source.table
    if (position := table.find(label)) is not None:
        label = table.names[position]
    project.choices = replace(project.choices, label=label)
    outputs = (entry for entry in ledger.files() if entry.is_current and ledger.record(entry).added)
    needs_merge = (
        request.is_page
        or request.find
        or request.sheet
        or earlier
        or ledger.setting("label columns")
        or (project.added and project.records_rows)
        or any(file_digest(entry.path) not in ("", entry.digest) for entry in outputs)
    )
    if not needs_merge:
        return
    if request.learns and label not in ledger.setting("label columns", []):
        project.reading  # noqa: B018 - refuses a column that cannot hold labels, before it is kept
    project.take_edits(earlier, partial(answer_again, project))
    if project.is_outdated:  # the sample lacks rows that have labels elsewhere
        project.forget_reading()


def _is_earlier_output(project: Project, target: Path) -> bool:
    """Whether the file is what this job wrote before, and so may be replaced without `--force`."""
    ledger = project.ledger
    if project.request.writes != LABELLED or not is_stored(target):
        return False
    if entry := ledger.current(target):
        return bool(ledger.record(entry).added) and entry.digest == file_digest(target)
    if (other := recording(target)) is None:
        return False
    with closing(Ledger(other)) as others:
        return knows_rows(others, project.source)
