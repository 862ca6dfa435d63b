"""Parts of a model that are learned when they are first read: lazy evaluation."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Deferred(Generic[Value]):
    """The result of `work`, which runs once however many threads ask, and is then let go."""

    def __init__(self, work: Callable[[], Value]) -> None:
        self._work: Callable[[], Value] | None = work
        self._lock = threading.Lock()

    @property
    def is_pending(self) -> bool:
        return self._work is not None

    def result(self) -> Value:
        with self._lock:
            if self._work is not None:
                self._result = self._work()
                self._work = None
        return self._result

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy has the result in its place."""
        return _itself, (self.result(),)


def _itself(value: Value) -> Value:
    return value


class Deferrable(Generic[Value]):
    """A dataclass's field that may be given a `Deferred`, and always reads as the result."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: Value | Deferred[Value]) -> None:
        vars(instance)[self._name] = value

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:  # this tells the dataclass that the field has no default
            raise AttributeError(self._name)
        value = vars(instance)[self._name]
        return value.result() if isinstance(value, Deferred) else value


def is_pending(instance: object, field: str) -> bool:
    """Whether to read this field would start its work."""
    value = vars(instance)[field]
    return isinstance(value, Deferred) and value.is_pending
