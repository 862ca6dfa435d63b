"""A model in a file, as the front ends use it: load, teach, forget and save."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos._utils.wording import listing
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import Labels, class_names, find_class, number_classes
from neurochaos.data.spelling import meaning_key, spelling_key, tidy
from neurochaos.model.classifier import Classifier
from neurochaos.model.mismatch import check_match
from neurochaos.persistence import model_file


@dataclass(frozen=True, eq=False)
class SavedModel:
    """`parameters` are those of the estimator, if Python saved it, and `notes` are sentences."""

    model: Classifier
    parameters: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def load(path: Path, changes: Mapping[str, Any] | None = None) -> "SavedModel":
        """Open a classifier's file, with `changes` to the default model's options."""
        record = model_file.read_record(path)
        name = record["estimator"]
        if name == model_file.DEFAULT:
            notes = [] if "cache" in record else [model_file.RELEARNED.format(path)]
            model = model_file.default_model(record, changes)
            return SavedModel(model, record.get("parameters", {}), notes)
        if name not in (model_file.PAPER, model_file.SEARCH):
            raise ValueError(f"{path} holds a {name}, which is not a classifier.")
        chosen = record["state"]["best"] if name == model_file.SEARCH else record
        return SavedModel(model_file.published_model(chosen), chosen.get("parameters", {}))

    def save(self, path: Path) -> None:
        record = model_file.model_record(self.model) | {"parameters": self.parameters}
        model_file.write_record(path, record)

    def teach(
        self, rows: Dataset, place: Callable[[int], str], origin: str, anyway: bool = False
    ) -> "SavedModel":
        """With the labelled ones of these rows. A row that the model knows takes its new label.

        Rows that it would misread, and new classes that look like slips, need `anyway`.
        """
        model, labelled = self.model, np.flatnonzero(rows.labels.given)
        if not len(labelled):
            raise ValueError(
                f"{origin} has no labels in {model.schema.label!r} and no corrected answers, so "
                "there is nothing to learn from it: if its labels are elsewhere, add --label."
            )
        more = rows.select(labelled)
        more = replace(more, labels=_typed_like(more.labels, model.classes))
        if not anyway:
            check_match(model, rows, origin)
            _refuse_twins(more.labels.classes.tolist(), model.classes.tolist(), origin)
        return replace(self, model=model.teach(more, lambda row: place(labelled[row])))

    def forget(self, name: str) -> "SavedModel":
        """Without the class that has this name."""
        model, names = self.model, class_names(self.model.classes)
        loosely = {spelling_key(text): text for text in names}
        found = name if name in names else loosely.get(spelling_key(tidy(name)))
        if found is None:
            raise ValueError(f"The model has no class {name!r}, only {listing(names, 20)}.")
        code = find_class(np.array(names, dtype=object), found)
        return replace(self, model=model.forget(code))

    def describe_contents(self) -> str:
        return self.model.describe_contents()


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
