"""Parts of a model that are learned when they are first read: lazy evaluation."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")
Class = TypeVar("Class", bound=type)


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


class _Field:
    """A descriptor that keeps a value, or the `Deferred` that will give it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: Any) -> None:
        vars(instance)[self._name] = value

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:  # this tells a subclass that the field has no default
            raise AttributeError(self._name)
        value = vars(instance)[self._name]
        return value.result() if isinstance(value, Deferred) else value


def deferrable(*fields: str) -> Callable[[Class], Class]:
    """Let these fields of a dataclass be given a `Deferred`. They read as its result."""

    def decorate(cls: Class) -> Class:
        for name in fields:
            setattr(cls, name, _Field(name))
        return cls

    return decorate


def is_pending(instance: object, field: str) -> bool:
    """Whether to read this field would start its work."""
    value = vars(instance)[field]
    return isinstance(value, Deferred) and value.is_pending
