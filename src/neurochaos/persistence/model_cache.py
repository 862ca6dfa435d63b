"""The default model's fitted state, which a file keeps only to save learning it again."""

import dataclasses
import hashlib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

# The code that decides a model's answers. A cache can name only dataclasses of these packages.
_PACKAGES = ("neurons", "data", "networks", "readout", "encoders", "model")


@cache
def revision() -> str:
    """A digest of that code, so that no change to a constant or a field can go unnoticed."""
    digest, source = hashlib.sha256(), Path(__file__).parents[1]
    for package in _PACKAGES:
        for file in sorted((source / package).rglob("*.py"), key=Path.as_posix):
            digest.update(file.read_text("utf-8").encode())
    return digest.hexdigest()[:16]


def to_cache(value: Any) -> Any:
    """The value with each dataclass as a dict of its fields."""
    if dataclasses.is_dataclass(value):
        cls = type(value)
        fields = {f.name: to_cache(getattr(value, f.name)) for f in dataclasses.fields(value)}
        return {"class": f"{cls.__module__}.{cls.__name__}", **fields}
    if type(value) in (list, tuple):
        return type(value)(map(to_cache, value))
    if isinstance(value, dict):
        return {"entries": [[key, to_cache(item)] for key, item in value.items()]}
    return value


def from_cache(value: Any) -> Any:
    """What `to_cache` was given."""
    match value:
        case {"class": str(name), **fields}:
            return _dataclass(name)(**{str(key): from_cache(item) for key, item in fields.items()})
        case {"entries": entries}:
            return {key: from_cache(item) for key, item in entries}
        case list() | tuple():
            return type(value)(map(from_cache, value))
    return value


def _dataclass(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    if module.startswith(tuple(f"neurochaos.{package}." for package in _PACKAGES)):
        cls = getattr(import_module(module), attribute)
        if dataclasses.is_dataclass(cls):
            return cls
    raise ValueError(f"unknown class {name}")
