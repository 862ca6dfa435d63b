"""How slow work lets a front end show its progress."""

from collections.abc import Callable, Iterable
from typing import Any

# Takes the items of a slow loop and a word for the work, and passes the items on.
Progress = Callable[[Iterable[Any], str], Iterable[Any]]


def quietly(items: Iterable[Any], description: str) -> Iterable[Any]:
    """The `Progress` that shows nothing."""
    return items
