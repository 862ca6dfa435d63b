"""What the labels of a column may be: classes or tags, what each means, and the catch-all."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from neurochaos.data.options import Options
from neurochaos.data.spelling import spelling_key_among
from neurochaos.project.ledger import Ledger

Holds = Literal["classes", "tags"]
CLASSES: Holds = "classes"
TAGS: Holds = "tags"


@dataclass(frozen=True)
class Codebook:
    """One label column's codebook. Change it with `dataclasses.replace` and `set_codebook`.

    `holds` is None until a person settles it, and the labels then decide: see `Project.has_tags`.
    `classes` has the classes or tags in their order, each with its description or "". Labels may
    name others too. A class with no label is guessed from its words if it has a description, or
    if the codebook `is_given` by a person, and is not just the list of the page's keys.
    `other` is the catch-all's name, False for none, or None for a class named `other` or `none`.
    """

    holds: Holds | None = None
    classes: Mapping[str, str] = field(default_factory=dict)
    other: str | Literal[False] | None = None
    is_given: bool = False

    @property
    def described(self) -> dict[str, str]:
        """The classes that need no label."""
        return {name: text for name, text in self.classes.items() if text or self.is_given}

    def spelled_as(self, names: Collection[str]) -> "Codebook":
        """The same, with the spelling of these labels wherever one names the same class."""
        if not (self.classes or self.other):
            return self
        key = spelling_key_among([*self.classes, *names])
        spellings = {key(name): name for name in [*self.classes, *names]}

        def spelled(name: str) -> str:
            return name if name in names else spellings.get(key(name), name)

        classes = {spelled(name): text for name, text in self.classes.items()}
        return replace(self, classes=classes, other=self.other and spelled(self.other))

    def in_options(self, options: Options, has_tags: bool) -> Options:
        """The model's options, with what this says."""
        other = None if has_tags else self.other
        return replace(options, descriptions=self.described or None, other=other)

    def differs_from(self, other: "Codebook") -> bool:
        """As `!=`, but the order of the classes counts."""
        return self != other or list(self.classes) != list(other.classes)


@dataclass(frozen=True)
class StatedCodebook:
    """What a command's options say. None leaves a part as it is, and no `classes` forget those."""

    holds: Holds | None = None
    classes: Mapping[str, str] | None = None
    other: str | Literal[False] | None = None


class CodebookStore:
    """The settings in which a ledger keeps one column's codebook."""

    def __init__(self, ledger: Ledger, column: str) -> None:
        self._ledger, self._name, self._order = (
            ledger,
            f"codebook of {column}",
            f"classes of {column}",
        )

    @property
    def _state(self) -> dict[str, Any]:
        return self._ledger.setting(self._name, {})

    @property
    def was_recognised(self) -> bool:
        """Whether the labels have been taken for tags, with nobody saying so."""
        return self._state.get("recognised", False)

    def load(self, stated: StatedCodebook | None = None) -> Codebook:
        """The kept codebook, under what is `stated`.

        Classes are like a cell: they are taken if they differ from those that were last stated.
        So running a command again does not undo what was changed in the page.
        """
        state, stated = self._state, stated or StatedCodebook()
        texts, other = state.get("descriptions", {}), state.get("other")
        classes = {name: texts.get(name, "") for name in self._ledger.setting(self._order, [])}
        is_given = state.get("is_given", False)
        if stated.classes is not None and _listed(stated.classes) != state.get("stated"):
            names = Codebook(classes=classes).spelled_as(stated.classes).classes
            has_texts = any(stated.classes.values())  # a bare list of names erases no description
            classes = {n: t if has_texts else names.get(n, "") for n, t in stated.classes.items()}
            is_given = bool(classes)
        other = other if stated.other is None else stated.other
        return Codebook(stated.holds or state.get("holds"), classes, other, is_given)

    def save(self, codebook: Codebook, stated: StatedCodebook | None = None) -> None:
        """Keep a codebook, in the caller's transaction."""
        texts = {name: text for name, text in codebook.classes.items() if text}
        state: dict[str, Any] = {"holds": codebook.holds, "descriptions": texts}
        state |= {"other": codebook.other, "is_given": codebook.is_given}
        if stated and stated.classes is not None:
            state["stated"] = _listed(stated.classes) or None
        self._ledger.set(self._name, self._state | state)
        self._ledger.set(self._order, list(codebook.classes))

    def note_recognised(self, is_recognised: bool) -> None:
        if is_recognised != self.was_recognised:
            self._ledger.set(self._name, self._state | {"recognised": is_recognised})

    def holds_tags(self) -> bool:
        """As far as the ledger knows."""
        holds = self._state.get("holds")
        return holds == TAGS if holds else self.was_recognised


def _listed(classes: Mapping[str, str]) -> list[list[str]]:
    return list(map(list, classes.items()))
