"""What the page is for: to sort into classes, to give tags, or to find one thing."""

from dataclasses import asdict, dataclass, replace
from itertools import count

from neurochaos.data.labels import class_names
from neurochaos.data.spelling import spelling_key, tidy
from neurochaos.data.tag_cells import tag_key
from neurochaos.project.codebook import CLASSES, TAGS, Codebook, Holds, StatedCodebook
from neurochaos.project.opening import open_project
from neurochaos.project.project import Project

_SETTING = "search of the page"


@dataclass(frozen=True)
class _PageSearch:
    """A search that was chosen in the page. Its labels go in `column`, and it came from `home`."""

    find: str
    like: str | None
    column: str
    home: str


def is_undecided(project: Project) -> bool:
    """Whether neither a label, the command nor an earlier answer tells what the page is for."""
    is_begun = project.request.find or project.has_tags or project.examples.labels.given.any()
    return not is_begun and project.codebook == Codebook()


def resumed(project: Project) -> Project:
    """The search that the page was last doing, unless the command asks for something else."""
    search, request = _kept_search(project), project.request
    if search is None or request.find or project.label not in (search.column, search.home):
        return project
    if request.codebook.holds:
        return project
    return _reopened(project, search.column, search.find, search.like)


def for_search(project: Project, find: str, like: str) -> Project:
    """The project of a search, for `keep_search`. It changes no label of the work so far.

    Other labels would count as misses, so it gets a column of its own unless it seeks one of them.
    """
    find, labels = tidy(find), project.examples.labels
    if not find:
        raise ValueError("Give what you seek a short name, which becomes its label.")
    is_known = spelling_key(find) in map(spelling_key, class_names(labels.classes))
    is_taken = labels.given.any() and (project.has_tags or not is_known)
    needs_column = is_taken or project.tag_columns
    if is_taken and project.source.label:
        raise ValueError(
            "A folder has one set of labels, and those that you gave do not say whether an item "
            f"is {find!r}: seek one of your classes, or clear the labels first."
        )
    _keep_options(project)
    column = f"is {find}" if needs_column else project.label
    return _reopened(project, column, find, tidy(like) or None)


def keep_search(project: Project, old: Project) -> None:
    """Let the same command go on with this search, which took over from the `old` project."""
    request, earlier = project.request, _kept_search(old)
    assert request.find is not None
    home = earlier.home if earlier and old.request.find else old.label
    search = _PageSearch(request.find, request.like, project.label, home)
    with project.changing() as ledger:
        ledger.set(_SETTING, asdict(search))


def for_labels(project: Project, holds: Holds) -> Project:
    """The project with classes or tags. Every label keeps its text, so this can be reversed."""
    if project.request.find:
        search = _kept_search(project)
        column = search.home if search else project.label
        is_taken = column == project.label and project.labels and not project.source.label
        # The second label of a search says what a row is not, and would be no tag.
        project = _reopened(project, _new_column(project) if holds == TAGS and is_taken else column)
    codebook = replace(project.codebook, holds=holds)
    if holds == TAGS and not project.has_tags:
        classes = {n: t for n, t in codebook.classes.items() if t or not _lists_tags(n, codebook)}
        codebook = replace(codebook, classes=classes)
    with project.changing() as ledger:
        project.set_codebook(codebook)
        ledger.set(_SETTING, None)
        ledger.set("is_exported", not project.labels)
    return project


def _lists_tags(name: str, codebook: Codebook) -> bool:
    """A class such as `food; service` would stay one tag if the codebook went on naming it."""
    parts = tag_key(name)
    return len(parts) != 1 and ("," not in name or parts <= codebook.classes.keys())


def _kept_search(project: Project) -> _PageSearch | None:
    state = project.ledger.setting(_SETTING)
    return _PageSearch(**state) if state else None


def _keep_options(project: Project) -> None:
    """What the command says of the classes belongs to this column, and not to the next."""
    if project.request.codebook != StatedCodebook():
        with project.changing():
            pass


def _new_column(project: Project) -> str:
    taken = {*project.source.table.names, *project.ledger.setting("label columns", [])}
    return next(name for n in count(1) if (name := f"tags_{n}" if n > 1 else "tags") not in taken)


def _reopened(
    project: Project, column: str, find: str | None = None, like: str | None = None
) -> Project:
    request = project.request
    choices = replace(request.choices, label=column, tag_columns=())
    codebook = StatedCodebook(CLASSES if find else None)
    request = replace(request, choices=choices, find=find, like=like, codebook=codebook)
    return open_project(request, project.outputs, None, project.target)
