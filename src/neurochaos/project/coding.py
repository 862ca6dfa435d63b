"""Whether a column's labels are classes or tags, and the way from its cells to either."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.data.cells import as_text, distinct, objects
from neurochaos.data.labels import Labels, class_names, look_like_measurements, read_labels
from neurochaos.data.spelling import spelling_key, tidy
from neurochaos.data.tag_cells import JSON, TagSpelling, read_tag_cells, says_no_tag
from neurochaos.data.tag_detection import lists_of_several, look_like_tags
from neurochaos.io.layout.tag_columns import TagColumnsTable, tag_views
from neurochaos.io.table import Table
from neurochaos.model.classifier import Classifier
from neurochaos.model.tag_model import TagModel
from neurochaos.project.choices import Choices
from neurochaos.project.codebook import TAGS, Codebook


@dataclass(frozen=True)
class Coding:
    """What is known of the label `column` before its cells are read.

    `saved` is how the tags of a saved `model` were spelled, as `spelling_state` gave it.
    """

    table: Table
    column: str
    choices: Choices
    codebook: Codebook
    was_recognised: bool
    model: Classifier | None = None
    saved: dict[str, Any] | None = None

    @property
    def view(self) -> TagColumnsTable | None:
        """The table as it presents yes-and-no columns, if those are the labels."""
        return tag_views(self.table).get(self.column)

    def spelling(self, texts: Collection[str]) -> TagSpelling | None:
        """How these labels spell their tags, or None if they are classes."""
        if view := self.view:
            return TagSpelling(known=view.tags, is_closed=True)
        if not self._has_tags(texts):
            return None
        position = self.table.find(self.column)
        known = (*self._model_classes, *self.codebook.classes)
        usual = TagSpelling(known=known)
        if self.saved and "form" in self.saved:
            usual = replace(usual, form=self.saved["form"], none=self.saved["none"])
        elif position is None and self.table.has_lists:
            usual = replace(usual, form=JSON)
        spelling = usual.shown_by(texts)
        if position in self.table.list_columns:
            return replace(spelling, form=JSON, none="[]")
        return spelling

    def _has_tags(self, texts: Collection[str]) -> bool:
        if self.model:
            return isinstance(self.model, TagModel)
        if self.codebook.holds:
            return self.codebook.holds == TAGS
        if self.table.find(self.column) in self.table.categorical:
            return False
        different = set(texts)
        if self.was_recognised:  # one more label must not turn tags back into classes
            return bool(lists_of_several(different))
        return look_like_tags(different, self.column, self.codebook.classes)

    @property
    def _model_classes(self) -> list[str]:
        return class_names(self.model.classes) if self.model else []

    def texts(self, cells: np.ndarray) -> list[str]:
        """The different labels in a file's column."""
        return [t for t in map(tidy, distinct(cells)[1]) if t not in ("", *self.choices.unlabelled)]

    def read(
        self, cells: np.ndarray, spelling: TagSpelling | None, known: Sequence[str] = ()
    ) -> Labels:
        """The labels in these cells. The model's classes, or else the `known`, lend their names."""
        known = self._model_classes or known
        if spelling is None:
            return self._classes(cells, known)
        if view := self.view:
            codes, texts = distinct(cells)
            cells = objects([view.group.only(text, view.tags) for text in texts])[codes]
            return read_tag_cells(cells, spelling, known=view.tags)
        tags = read_tag_cells(cells, spelling, self.choices.unlabelled, self._model_classes)
        if self.model:
            return tags
        codebook = self.codebook.spelled_as(names := class_names(tags.classes))
        tags = tags.with_classes([n for n in codebook.described if not says_no_tag(n)])
        places = {name: place for place, name in enumerate(class_names(tags.classes))}
        order = [places[n] for n in dict.fromkeys([*codebook.described, *names]) if n in places]
        return replace(tags, classes=tags.classes[order], codes=tags.codes[:, order])

    def _classes(self, cells: np.ndarray, known: Sequence[str]) -> Labels:
        is_literal = self.table.find(self.column) in self.table.categorical
        if len(distinct(cells)[1]) > limits.CLASSES:
            n_labels = len({cell.strip().casefold() for cell in as_text(cells)} - {""})
            cure = "check that --label names the right column, or add --tags if it lists tags"
            limits.check_limit(n_labels, limits.CLASSES, "different labels", cure)
        labels = read_labels(cells, self.choices.unlabelled, known, is_literal)
        # Labels that a person is still giving, one by one, are meant as classes.
        is_meant = is_literal or self.choices.may_be_new
        if not is_meant and look_like_measurements(labels):
            raise ValueError(
                f"The labels are {len(labels.classes):,} different numbers, such as "
                f"{listing(labels.classes, 3)}, and neurochaos predicts classes, not numbers: "
                "check --label, or group them into ranges such as low and high. If they are the "
                "codes of classes, put a letter before each."
            )
        return labels

    def spelling_state(self, spelling: TagSpelling | None) -> dict[str, Any]:
        """What a model file keeps, so that later answers have the same form."""
        if view := self.view:
            return {"columns": asdict(replace(view.group, columns=view.tags))}
        return {"form": spelling.form, "none": spelling.none} if spelling else {}

    def notes(self, labels: Labels, spelling: TagSpelling | None) -> list[str]:
        """How the labels were taken, where a person might have meant them otherwise."""
        names, is_open = class_names(labels.classes), not (self.codebook.holds or self.model)
        if view := self.view:
            if view.group.is_ticked:
                rule = "a blank beside a tick means no, and `-` that no tag applies"
            else:
                rule = "a blank cell is not known"
            return [f"Each of the columns {listing(view.tags, 20)} is a tag; {rule}."]
        if spelling and is_open:
            return [f"{self.column!r} lists tags; if each cell is one class, add --no-tags."]
        listed = set(map(spelling_key, self.codebook.classes))
        several = [n for n in lists_of_several(names) if spelling_key(n) not in listed]
        if is_open and several:
            return [f"{several[0]!r} is one class here; if it lists several tags, add --tags."]
        return []
