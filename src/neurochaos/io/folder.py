"""A folder of files."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from neurochaos.io.formats import natural_order

_ENDINGS = (".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".webp")


def walk_images(
    folder: Path, passed: Counter[str], prefix: str = "", above: frozenset[Path] = frozenset()
) -> Iterator[str]:
    """The path of each image from `folder`, in order. What is passed over is counted."""
    real = folder.resolve()
    if real in above:  # a link to a folder that contains it
        return
    for name in sorted(os.listdir(folder), key=natural_order):  # noqa: PTH208 - names take less
        if name.startswith(".") or name == "__MACOSX":
            passed["hidden"] += 1
        elif name.lower().endswith(_ENDINGS) and not os.path.isdir(f"{folder}/{name}"):  # noqa: PTH112
            yield prefix + name
        elif (folder / name).is_dir():
            yield from walk_images(folder / name, passed, f"{prefix}{name}/", above | {real})
        else:
            passed["other"] += 1
