"""The report of a search: its record for a methods section, and what it found."""

from collections.abc import Sequence
from pathlib import Path

from neurochaos._utils.atomic import atomic_write
from neurochaos.project.search import ProjectSearch
from neurochaos.project.search_summary import summarise
from neurochaos.project.writing import replacing
from neurochaos.search.marks import RELEVANT
from neurochaos.web.items import Items
from neurochaos.web.learned import Entry
from neurochaos.web.rendering import render
from neurochaos.web.search_plot import found_curve

_LISTED = 100


def write_search_report(
    path: Path, search: ProjectSearch, items: Items, notes: Sequence[str]
) -> None:
    project, standing = search.project, search.standing()
    found = standing.log.rows[standing.log.marks_in_order(standing.marks) == RELEVANT]
    page = render(
        "search_report",
        title=project.source.table.path.resolve().name,
        noun=project.source.noun,
        sought=search.sought,
        standing=standing,
        summary=summarise(search, standing),
        curve=found_curve(standing),
        items=items,
        entries=[Entry(row, search.sought.find) for row in found[:_LISTED].tolist()],
        marks={search.sought.find: 0},
        picture=Items.embedded_picture,
        sound=Items.embedded_sound,
        output=project.target,
        notes=notes,
    )
    with replacing(project, path) as draft, atomic_write(draft) as file:
        file.write(page.encode())
