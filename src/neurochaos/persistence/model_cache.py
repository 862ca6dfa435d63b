"""The default model's fitted state, which a file keeps only to save learning it again."""

import dataclasses
import hashlib
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

# The code that decides a model's answers. A cache can name only dataclasses of these packages.
_PACKAGES = ("neurons", "data", "networks", "readout", "encoders", "model")


@cache
def revision() -> str:
    """A digest of that code and of this package, so that no change to either goes unnoticed."""
    digest, source = hashlib.sha256(), Path(__file__).parents[1]
    for package in (*_PACKAGES, "persistence"):
        for file in sorted((source / package).rglob("*.py"), key=Path.as_posix):
            digest.update(file.read_text("utf-8").encode())
    return digest.hexdigest()[:16]


def to_cache(value: Any, name: Callable[[np.ndarray], Any] = lambda array: None) -> Any:
    """The value with each dataclass as a dict, and with an array's `name`, if any, in its place."""
    if dataclasses.is_dataclass(value):
        cls = type(value)
        fields = {f.name: to_cache(getattr(value, f.name), name) for f in dataclasses.fields(value)}
        return {"class": f"{cls.__module__}.{cls.__name__}", **fields}
    if type(value) in (list, tuple):
        return type(value)(to_cache(item, name) for item in value)
    if isinstance(value, dict):
        return {"entries": [[key, to_cache(item, name)] for key, item in value.items()]}
    if isinstance(value, np.ndarray) and (found := name(value)):
        return {"named": found}
    return value


def from_cache(value: Any, named: Callable[[Any], np.ndarray]) -> Any:
    """What `to_cache` was given. `named` gives the array for a name."""
    match value:
        case {"class": str(name), **fields}:
            return _dataclass(name)(**{str(k): from_cache(v, named) for k, v in fields.items()})
        case {"entries": entries}:
            return {key: from_cache(item, named) for key, item in entries}
        case {"named": name}:
            return named(name)
        case list() | tuple():
            return type(value)(from_cache(item, named) for item in value)
    return value


def _dataclass(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    if module.startswith(tuple(f"neurochaos.{package}." for package in _PACKAGES)):
        cls = getattr(import_module(module), attribute)
        if dataclasses.is_dataclass(cls):
            return cls
    raise ValueError(f"unknown class {name}")
