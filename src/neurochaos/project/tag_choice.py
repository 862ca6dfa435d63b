"""Decide which yes-and-no columns a command takes for its tags."""

from dataclasses import replace

from neurochaos._utils.wording import listing
from neurochaos.data.labels import class_names
from neurochaos.data.tag_marks import TagColumns
from neurochaos.io.layout.tag_columns import holds_marks, tag_views
from neurochaos.io.source import Source
from neurochaos.model.tag_model import TagModel
from neurochaos.project.choices import reserved_columns
from neurochaos.project.codebook import CLASSES, TAGS
from neurochaos.project.ledger import Ledger
from neurochaos.project.project import Request
from neurochaos.project.tag_groups import (
    group_for,
    kept_groups,
    plain_tag_columns,
    tag_named,
    with_groups,
)


def with_tag_columns(
    request: Request, source: Source, ledger: Ledger, own: TagColumns | None
) -> tuple[Request, Source]:
    """Both with every set of such columns as one. The source's answers are for the tags `own`.

    A command may use only some tags of a set. The ledger goes on watching them all.
    """
    if source.label:
        return request, source
    table, groups, model = source.table, kept_groups(ledger), request.model
    like, label = _saved_group(request), request.choices.label
    tags = _named_tags(request, source, [*groups, *filter(None, [like, own])])
    if not tags and label is None:
        if isinstance(model, TagModel):
            is_listed = table.find(model.schema.label) is not None
            has_group = like or any(group.name == model.schema.label for group in groups)
            tags = class_names(model.classes) if has_group and not is_listed else []
        elif own and not model and not (request.learns and groups):
            like, tags = own, list(own.columns)
        elif _may_guess(request, ledger):
            reserved = reserved_columns(source, request.choices)
            tags = plain_tag_columns(table, reserved, request.codebook.classes or ())
    group = group_for(table, tags, groups, like) if tags else None
    if group:
        if request.codebook.holds == CLASSES or (model and not isinstance(model, TagModel)):
            cause = "the model gives classes" if model else "--no-tags asks for classes"
            raise ValueError(
                f"The columns {listing(group.columns)} are tags, but {cause}: name another column."
            )
        groups = [*(other for other in groups if other.name != group.name), group]
        if label is None or label in request.choices.tag_columns or len(tags) == 1:
            request = replace(request, choices=replace(request.choices, label=group.name))
    source = with_groups(source, groups)
    views = tag_views(source.table)
    if group:
        view = views[group.name]
        if model and request.learns:  # a file teaches nothing of a tag that it has no column for
            tags = [tag for tag in tags if tag in view.labelled or tag in view.answered] or tags
        is_every = request.is_page and not model
        view.tags = view.tags if is_every else tuple(t for t in group.columns if t in tags)
    return replace(request, tag_groups=[view.group for view in views.values()]), source


def _saved_group(request: Request) -> TagColumns | None:
    state = request.tag_spelling.get("columns")
    return TagColumns.of(state) if state else None


def _named_tags(request: Request, source: Source, groups: list[TagColumns]) -> list[str]:
    """Several columns are tags. One is if it is known to be, or says yes and no under --tags."""
    choices, table = request.choices, source.table
    tags = []
    for name in choices.tag_columns:
        tag = tag_named(table, name, groups)
        tags.append(tag or (name if choices.may_be_new else table.names[table.column(name)]))
    if tags or choices.label is None or not (tag := tag_named(table, choices.label, groups)):
        return list(dict.fromkeys(tags))
    if any(tag in group.columns for group in groups):
        return [tag]
    cells = table.head.columns[table.column(tag)]
    is_marked = request.codebook.holds == TAGS and holds_marks(cells, tag)
    return (
        [tag]
        if is_marked
        and TagColumns("", (tag,)).shown_by({tag: str(c)} for c in set(cells)).yes is not None
        else []
    )


def _may_guess(request: Request, ledger: Ledger) -> bool:
    is_settled = ledger.setting("label columns") or ledger.setting("label") or kept_groups(ledger)
    wants_classes = request.codebook.holds == CLASSES or request.codebook.other or request.find
    return request.learns and not (
        is_settled or wants_classes or request.model or request.choices.paper
    )
