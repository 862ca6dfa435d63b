"""Teach a saved model the labels of a project, or make it forget a class."""

from dataclasses import replace
from typing import Any

import numpy as np

from neurochaos._utils.wording import listing
from neurochaos.data.labels import Labels, class_names, find_class, number_classes
from neurochaos.data.misspellings import misspellings
from neurochaos.data.spelling import meaning_key, spelling_key, tidy
from neurochaos.data.tag_detection import lists_of_several, look_like_tags
from neurochaos.data.tags import Tags
from neurochaos.model.classifier import Classifier
from neurochaos.model.learning import learn
from neurochaos.model.mismatch import check_match
from neurochaos.model.model import Model
from neurochaos.model.tag_model import TagModel
from neurochaos.project.codebook import Codebook, StatedCodebook
from neurochaos.project.project import Project


def teach(project: Project, anyway: bool = False) -> Classifier:
    """The project's saved model with its labelled rows. A known row takes its new label.

    Rows that the model would misread, and new classes that look like slips, need `anyway`.
    """
    model, rows, origin = project.model, project.examples, str(project.request.data)
    assert model is not None
    if not len(labelled := np.flatnonzero(rows.labels.given)):
        cause = (
            f"{origin} has no labels in {project.label!r} and no corrected answers, so there is "
            "nothing to learn from it: if its labels are elsewhere, add --label."
        )
        raise ValueError(" ".join([*project.notes, cause]))
    more = rows.select(labelled)
    more = replace(more, labels=_typed_like(more.labels, model.classes))
    if not anyway:
        check_match(model, rows, origin)
        _refuse_twins(more.labels.classes.tolist(), model.classes.tolist(), _noun(model), origin)
        if not project.has_tags:
            _refuse_tags(class_names(more.labels.classes), class_names(model.classes), origin)
    return model.teach(more, lambda row: project.place(labelled[row]))


def forget(model: Classifier, name: str) -> Classifier:
    """The model without the class that has this name."""
    names = class_names(model.classes)
    loosely = {spelling_key(text): text for text in names}
    found = name if name in names else loosely.get(spelling_key(tidy(name)))
    if found is None:
        raise ValueError(f"The model has no {_noun(model)} {name!r}, only {listing(names, 20)}.")
    return model.forget(find_class(np.array(names, dtype=object), found))


def describe(model: Classifier, stated: StatedCodebook) -> Classifier:
    """The model with these classes and descriptions too, and with this catch-all."""
    if not isinstance(model, Model) or not isinstance(model.classes.tolist()[0], str):
        raise ValueError(
            "--classes and --other need the default model, with classes that are text."
        )
    if isinstance(model, TagModel) and stated.other:
        raise ValueError("--other is for classes, and the model gives tags: leave it out.")
    options, known = model.options, dict(model.options.descriptions or {})
    codebook = Codebook(None, stated.classes or {}, stated.other)
    codebook = codebook.spelled_as([*class_names(model.classes), *known])
    known |= {name: text or known.get(name, "") for name, text in codebook.classes.items()}
    other = options.other if codebook.other is None else codebook.other
    options = replace(options, descriptions=known or None, other=other)
    return learn(model.examples.select(slice(None)), options)


def _noun(model: Classifier) -> str:
    return "tag" if isinstance(model, TagModel) else "class"


def _refuse_twins(new: list[Any], known: list[Any], noun: str, origin: str) -> None:
    """Refuse a new class whose name is nearly that of a known one."""
    for name in (name for name in new if isinstance(name, str) and name not in known):
        if alike := misspellings(name, [other for other in known if isinstance(other, str)]):
            raise ValueError(
                f"The label {name!r} in {origin} is nearly the model's {noun} {alike[0]!r}: spell "
                f"it that way, or add --anyway to make it a {noun} of its own."
            )


def _refuse_tags(new: list[str], known: list[str], origin: str) -> None:
    """A model of classes would make one class of `food; service`."""
    unknown = [name for name in lists_of_several(new) if name not in known]
    if unknown and look_like_tags({*new, *known}, classes=known):
        raise ValueError(
            f"The label {unknown[0]!r} in {origin} lists several tags, and the model gives one "
            "class: learn tags with `neurochaos label`, or add --anyway to make it a class."
        )


def _typed_like(labels: Labels, classes: np.ndarray) -> Labels:
    """A file's labels in the type of the classes, which Python may have saved as numbers."""
    if isinstance(classes.tolist()[0], str):
        return labels
    known = {meaning_key(str(label)): label for label in classes.tolist()}
    try:
        typed = [known[key] if (key := meaning_key(n)) in known else int(n) for n in labels.classes]
    except ValueError as error:
        raise ValueError("This model's classes are numbers, so new ones must be too.") from error
    if isinstance(labels, Tags):
        return replace(labels, classes=np.array(typed))
    new_classes, codes = number_classes(np.array(typed))
    return Labels(new_classes, codes[labels.codes])
