"""A tree of plain values and arrays in a zip: `header.json`, and a `.npy` file for each array.

Nothing in it is pickled, so opening one runs no code.
"""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from neurochaos._utils.atomic import atomic_write
from neurochaos.data.cells import factorise, objects

MAX_BYTES, MAX_HEADER_BYTES = 2_000_000_000, 100_000_000  # unpacked
_HEADER = "header.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError, SyntaxError),
    *(LookupError, TypeError, ValueError, AttributeError),
)

PathLike = str | os.PathLike[str]
# Each array and its file's name, by its identity, so that one in several places is written once.
_Arrays = dict[int, tuple[str, np.ndarray]]


class RefusalError(Exception):
    """A file that is whole, but not one that this release should open."""


def write_archive(path: PathLike, tree: dict[str, Any]) -> None:
    """Write the tree, whole or not at all. Each array's file is named for its first place in it."""
    arrays: _Arrays = {}
    header = json.dumps({key: _encode(value, key, arrays) for key, value in tree.items()}).encode()
    size = len(header) + sum(array.nbytes + 256 for _, array in arrays.values())
    if size > MAX_BYTES or len(header) > MAX_HEADER_BYTES:
        raise ValueError(f"The model {_too_large()}, so it was not saved.")
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_HEADER), header)
        for name, array in arrays.values():
            with archive.open(zipfile.ZipInfo(name), "w") as entry:
                np.lib.format.write_array(entry, array, version=(1, 0), allow_pickle=False)


def _encode(value: Any, place: str, arrays: _Arrays) -> Any:
    """`value` as JSON, in which a key that starts with `$` marks what JSON lacks."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__array__"):
        return _encode_array(np.asarray(np.ma.filled(value)), place, arrays)
    if isinstance(value, list | tuple | range):
        if set(map(type, value)) <= {str}:
            items = list(value)
        else:
            items = [_encode(item, f"{place}/{n}", arrays) for n, item in enumerate(value)]
        return {"$tuple": items} if isinstance(value, tuple) else items
    if isinstance(value, dict):
        if all(isinstance(key, str) and key.isidentifier() for key in value):
            return {key: _encode(item, f"{place}/{key}", arrays) for key, item in value.items()}
        return {"$pairs": _encode([list(pair) for pair in value.items()], place, arrays)}
    raise ValueError(
        f"A model file cannot hold a {type(value).__name__}: only neurochaos's own estimators, "
        "with labels that are text, numbers or booleans."
    )


def _encode_array(array: np.ndarray, place: str, arrays: _Arrays) -> Any:
    if array.dtype != object:
        return {"$array": arrays.setdefault(id(array), (f"{place}.npy", array))[0]}
    items = array.ravel().tolist()
    if items and isinstance(items[0], np.ndarray):  # arrays of unequal size, end to end
        ragged = {"values": np.concatenate([item.ravel() for item in items])}
        ragged["shapes"] = np.array([item.shape for item in items])
        return {"$ragged": _encode(ragged, place, arrays)}
    codes, different = factorise(items)
    codes = codes.astype(np.min_scalar_type(len(different))).reshape(array.shape)
    return {
        "$objects": _encode(different, place, arrays),
        "codes": _encode_array(codes, place, arrays),
    }


class Archive:
    """An open file. `header` is its JSON, of which `decode` gives any branch as it was written."""

    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        self._arrays: dict[str, np.ndarray] = {}
        sizes = {entry.filename: entry.file_size for entry in file.infolist()}
        if sum(sizes.values()) > MAX_BYTES or sizes.get(_HEADER, 0) > MAX_HEADER_BYTES:
            raise RefusalError(_too_large())
        self.header: dict[str, Any] = json.loads(self._read(_HEADER))

    def decode(self, branch: Any) -> Any:
        match branch:
            case list():
                return [item if isinstance(item, str) else self.decode(item) for item in branch]
            case {"$array": name}:
                if name not in self._arrays:
                    self._arrays[name] = self.array(name)
                return self._arrays[name]
            case {"$objects": items, "codes": codes}:
                return objects(self.decode(items))[self.decode(codes)]
            case {"$ragged": {"values": values, "shapes": shapes}}:
                shapes = self.decode(shapes)
                pieces = np.split(self.decode(values), shapes.prod(axis=1).cumsum()[:-1])
                return np.fromiter(map(np.reshape, pieces, shapes), object, len(shapes))
            case {"$tuple": items}:
                return tuple(self.decode(items))
            case {"$pairs": pairs}:
                return dict(self.decode(pairs))
            case dict():
                return {key: self.decode(item) for key, item in branch.items()}
        return branch

    def array(self, name: str) -> np.ndarray:
        """An array from the bytes that are there: `np.load` would first allocate what it claims."""
        data = self._read(name)
        stream = io.BytesIO(data)
        np.lib.format.read_magic(stream)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
        values = np.frombuffer(data, dtype, offset=stream.tell())
        return values.reshape(shape, order="F" if fortran else "C").copy(order="K")

    def _read(self, name: str) -> bytes:
        # Asking for the declared size keeps an entry that lies from unpacking to more.
        with self._file.open(name) as entry:
            return entry.read(self._file.getinfo(name).file_size + 1)


@contextmanager
def open_archive(path: PathLike) -> Iterator[Archive]:
    """Open a file. Whatever fails inside the block is reported as damage to it."""
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield Archive(archive)
        except RefusalError as refusal:
            raise ValueError(f"{path} {refusal}.") from None
        except _DAMAGE as error:
            raise ValueError(
                f"{path} is not a neurochaos model, or is damaged or cut short ({error})."
            ) from error


def _too_large() -> str:
    return (
        f"is larger than the limit of {MAX_BYTES / 1e9:g} GB unpacked, "
        f"{MAX_HEADER_BYTES / 1e6:g} MB of it text"
    )
