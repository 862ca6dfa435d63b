"""A model in a file, as the front ends use it: loaded and saved with its parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from neurochaos.model.classifier import Classifier
from neurochaos.persistence import model_file


@dataclass(frozen=True, eq=False)
class SavedModel:
    """`parameters` are those of the estimator, if Python saved it, and `notes` are sentences.

    `tag_spelling` is how the file that it learned from wrote its tags.
    """

    model: Classifier
    parameters: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    tag_spelling: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def load(path: Path, changes: Mapping[str, Any] | None = None) -> "SavedModel":
        """Open a classifier's file, with `changes` to the default model's options."""
        record = model_file.read_record(path)
        name = record["estimator"]
        if name in (model_file.DEFAULT, model_file.TAGGER):
            notes = [] if "cache" in record else [model_file.RELEARNED.format(path)]
            model = model_file.default_model(record, changes)
            return SavedModel(
                model, record.get("parameters", {}), notes, record.get("tag_spelling", {})
            )
        if name not in (model_file.PAPER, model_file.AUTOCHAOS, model_file.SEARCH):
            raise ValueError(f"{path} holds a {name}, which is not a classifier.")
        chosen = record["state"]["best"] if name == model_file.SEARCH else record
        return SavedModel(model_file.published_model(chosen), chosen.get("parameters", {}))

    def save(self, path: Path) -> None:
        record = model_file.model_record(self.model) | {"parameters": self.parameters}
        if self.tag_spelling:
            record["tag_spelling"] = self.tag_spelling
        model_file.write_record(path, record)
