"""Labelling where a row may have several tags, or none."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from neurochaos.data.labels import UNLABELLED, class_names
from neurochaos.data.tag_cells import NO_TAG, says_no_tag
from neurochaos.data.tags import NO, YES
from neurochaos.project.codebook import TAGS, Codebook
from neurochaos.project.ledger import Ledger
from neurochaos.web.labelling import Change, Labelling, Typed


class Tagging(Labelling):
    """Its `classes` are the tags.

    A tag that is a column of the file keeps that column when it is renamed or removed. The column
    then says no, and the page stops offering it.
    """

    has_tags = True

    @property
    def no_tag(self) -> str:
        return next(word for word in NO_TAG if word not in self.slots)

    @property
    def other(self) -> None:
        """To have no tag is the catch-all of tags."""

    @property
    def offered_other(self) -> None:
        """Nor is one offered."""

    def _known_classes(self) -> list[str]:
        project = self.project
        retired = project.ledger.setting(self._retired, [])
        described = (tag for tag in project.codebook.classes if not says_no_tag(tag))
        tags = dict.fromkeys([*described, *project.tag_columns])
        return [tag for tag in tags if tag not in retired]

    def _classes_in_use(self) -> list[str]:
        tags = self.project.examples.labels
        return class_names(tags.classes[tags.counts > 0])

    def _spell(self, names: list[str]) -> str:
        return self.project.spell_tags(names)

    def _names_in(self, label: Typed) -> list[str]:
        if isinstance(label, str):
            raise ValueError("These labels are tags: reload the page.")
        return list(label)

    def _renamed_labels(self, old: str, new: str) -> dict[int, str]:
        tags = self.project.examples.labels
        if old not in (names := class_names(tags.classes)):
            return {}
        # A column's noes tell of its tag too, and so they move with it.
        has_moved = (YES, NO) if self.project.tag_columns and new else (YES,)
        labels = {}
        for row in np.flatnonzero(np.isin(tags.codes[:, names.index(old)], has_moved)).tolist():
            codes = dict(zip(names, tags.codes[row].tolist(), strict=True))
            if new:
                both = {codes[old], codes.get(new, NO)}
                codes[new] = YES if YES in both else min(both)
            labels[row] = self._spell_codes(codes | {old: NO})
        return labels

    def _spell_codes(self, codes: Mapping[str, int]) -> str:
        """A tag that was not known for a row must not become one that the row lacks."""
        if UNLABELLED not in codes.values():
            return self._spell([tag for tag, code in codes.items() if code == YES])
        marks = {tag: code == YES for tag, code in codes.items() if code != UNLABELLED}
        return json.dumps(marks, ensure_ascii=False)

    def _find_class(self, text: str, classes: Collection[str]) -> str:
        name = super()._find_class(text, classes)
        if name not in classes:
            if says_no_tag(name):
                raise ValueError(f"{name!r} says that no tag applies, so it cannot be one.")
            self._spell([name])  # which refuses the name of another column
        return name

    def _codebook_for(self, change: Change) -> Codebook:
        """Tags that were only recognised stay tags, whatever labels are left."""
        return replace(super()._codebook_for(change), holds=TAGS)

    def _keep_classes(self, ledger: Ledger, change: Change) -> None:
        super()._keep_classes(ledger, change)
        if columns := self.project.tag_columns:
            ledger.set(self._retired, [tag for tag in columns if tag not in change.slots])

    @property
    def _retired(self) -> str:
        return f"retired tags of {self.project.label}"
