"""Which class is the catch-all: the one that holds every row that is of no named class."""

from numbers import Real
from typing import Any

import numpy as np

from neurochaos._utils.wording import listing
from neurochaos.data.labels import class_names

# Beside a class `other`, a class `none` is an answer of its own, as in "none, mild, other".
_USUAL_NAMES = ("other", "none")


def catch_all(classes: np.ndarray, other: Any) -> Any:
    """The label of the catch-all, or None. It need not be among the `classes`.

    `other` is the option: None goes by the classes' names, False says that there is none, and
    anything else is the label. A class that is spelled as it is, in any case, is meant.
    """
    if other is False or other is np.False_:
        return None
    labels, names = classes.tolist(), class_names(classes)
    for wanted in _USUAL_NAMES if other is None else [str(other)]:
        for spelling in (str, _plainly):
            for label, name in zip(labels, names, strict=True):
                if spelling(name) == spelling(wanted):
                    return label
    return None if other is None else _new_label(other, labels)


def catch_all_code(classes: np.ndarray, other: Any) -> int | None:
    """The catch-all's position among classes that include it, or None."""
    label = catch_all(classes, other)
    return None if label is None else classes.tolist().index(label)


def is_presumed(classes: np.ndarray, other: Any) -> bool:
    """Whether only the name `none` marks the catch-all. Such a class is often an ordinary one."""
    label = catch_all(classes, other)
    return other is None and label is not None and _plainly(label) == "none"


def _plainly(name: str) -> str:
    return name.strip().casefold().removesuffix(".0")


def _new_label(other: Any, labels: list[Any]) -> Any:
    label = other.item() if isinstance(other, np.generic) else other
    is_text = isinstance(label, str) and label.strip() != ""
    is_number = isinstance(label, Real) and label is not True and float(label).is_integer()
    if not is_text and not is_number:
        raise ValueError(f"other must be the label of a class, None or False; got {other!r}.")
    if labels and isinstance(labels[0], str) != is_text:
        raise ValueError(
            f"other={other!r} cannot be a class beside {listing(map(repr, labels))}: "
            f"give {'a number' if is_text else 'text'}, as the labels are."
        )
    return label
