"""Teach a saved model the labels of a project, or make it forget a class."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from neurochaos._utils.wording import listing
from neurochaos.data.labels import Labels, class_names, find_class, number_classes
from neurochaos.data.spelling import meaning_key, spelling_key, tidy
from neurochaos.model.classifier import Classifier
from neurochaos.model.mismatch import check_match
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
        _refuse_twins(more.labels.classes.tolist(), model.classes.tolist(), origin)
    return model.teach(more, lambda row: project.place(labelled[row]))


def forget(model: Classifier, name: str) -> Classifier:
    """The model without the class that has this name."""
    names = class_names(model.classes)
    loosely = {spelling_key(text): text for text in names}
    found = name if name in names else loosely.get(spelling_key(tidy(name)))
    if found is None:
        raise ValueError(f"The model has no class {name!r}, only {listing(names, 20)}.")
    return model.forget(find_class(np.array(names, dtype=object), found))


def _refuse_twins(new: list[Any], known: list[Any], origin: str) -> None:
    """Refuse a new class whose name is nearly that of a known one."""
    for name in (name for name in new if isinstance(name, str) and name not in known):
        for other in known:
            key, other_key = meaning_key(name), meaning_key(other)
            same_digits = re.findall(r"\d+", key) == re.findall(r"\d+", other_key)
            is_near = same_digits and SequenceMatcher(None, key, other_key).ratio() > 0.82
            if key == other_key or is_near:
                raise ValueError(
                    f"The label {name!r} in {origin} is nearly the model's class {other!r}: spell "
                    "it that way, or add --anyway to make it a class of its own."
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
    new_classes, codes = number_classes(np.array(typed))
    return Labels(new_classes, codes[labels.codes])
