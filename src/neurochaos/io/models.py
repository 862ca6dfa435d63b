"""Model files: a zip of ``header.json`` and numbered ``.npy`` arrays, with no pickle."""

import io
import json
import os
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from neurochaos._utils.atomic import atomic_write
from neurochaos.io.model_state import decode, encode

FORMAT, VERSION = "neurochaos model", 1
MAX_BYTES, MAX_HEADER_BYTES = 2_000_000_000, 100_000_000  # unpacked
_HEADER = "header.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError, SyntaxError),
    *(LookupError, TypeError, ValueError),
)

PathLike = str | os.PathLike[str]


class _RefusalError(Exception):
    """A file that is whole, but not one that this release should open."""


def save(model: BaseEstimator, path: PathLike) -> None:
    """Write a fitted neurochaos estimator to ``path``, whole or not at all.

    A ``NeurochaosClassifier`` keeps the rows that it learned from, so its file holds them too.
    """
    write_model(model, path, {})


def load(path: PathLike) -> Any:
    """Read a model that :func:`save` or the command line wrote. It gives identical answers.

    Raises ``ValueError`` for a file that is damaged, foreign, newer or too large.
    """
    return read_model(path)[0]


def write_model(model: BaseEstimator, path: PathLike, about: dict[str, Any]) -> None:
    """Save a model with ``about``, JSON that says how the command line reads its inputs."""
    arrays: list[np.ndarray] = []
    state = encode(model, arrays)
    check_is_fitted(model)
    contents = {"n_arrays": len(arrays), "about": about, "model": state}
    header = json.dumps({"format": FORMAT, "version": VERSION, **contents}).encode()
    size = len(header) + sum(array.nbytes + 256 for array in arrays)
    if size > MAX_BYTES or len(header) > MAX_HEADER_BYTES:
        raise ValueError(f"The model {_too_large()}, so it was not saved.")
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_HEADER), header)
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w") as entry:
                np.lib.format.write_array(entry, array, version=(1, 0), allow_pickle=False)


def read_model(path: PathLike) -> tuple[Any, dict[str, Any]]:
    """The model in a file, and the ``about`` that was saved with it."""
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                header = _read_header(archive)
                arrays = [_read_array(archive, f"{n}.npy") for n in range(header["n_arrays"])]
            model = decode(header["model"], arrays)
            check_is_fitted(model)
            return model, dict(header["about"])
        except _RefusalError as refusal:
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


def _read_header(archive: zipfile.ZipFile) -> dict[str, Any]:
    sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    if sum(sizes.values()) > MAX_BYTES or sizes.get(_HEADER, 0) > MAX_HEADER_BYTES:
        raise _RefusalError(_too_large())
    header = json.loads(_read_entry(archive, _HEADER))
    if header["format"] != FORMAT:
        raise _RefusalError("is not a neurochaos model")
    if header["version"] > VERSION:
        raise _RefusalError(
            f"is from a newer neurochaos (format {header['version']}; this release reads up to "
            f"{VERSION}): upgrade neurochaos"
        )
    return dict(header)


def _read_entry(archive: zipfile.ZipFile, name: str) -> bytes:
    # Asking for the declared size keeps a lying entry from unpacking to more.
    with archive.open(name) as entry:
        return entry.read(archive.getinfo(name).file_size + 1)


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """An array from the bytes that are there: ``np.load`` would first allocate what it claims."""
    data = _read_entry(archive, name)
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    values = np.frombuffer(data, dtype, offset=stream.tell())
    return values.reshape(shape, order="F" if fortran else "C").copy(order="K")
