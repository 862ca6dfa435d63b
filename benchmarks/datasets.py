"""The benchmark's tables and image sets, from the folder that NEUROCHAOS_DATA names."""

import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import data_folder

SMALLEST_CLASS = 15


def table_names():
    return sorted(path.name.split(".")[0] for path in data_folder().glob("tables/*.csv.gz"))


def other_tables():
    """The names of the tables in NEUROCHAOS_OTHER_TABLES, and a function that loads one."""
    if not (folder := os.environ.get("NEUROCHAOS_OTHER_TABLES")):
        print("Skipped: NEUROCHAOS_OTHER_TABLES does not name a folder of tables.")
        sys.exit()
    names = sorted(path.name.split(".")[0] for path in Path(folder).glob("*.csv.gz"))
    return names, partial(load_table, folder=Path(folder))


def image_names():
    return sorted(path.stem for path in data_folder().glob("images/*.npz"))


def load_table(name, smallest_class=SMALLEST_CLASS, folder=None):
    """A frame of inputs and an array of text labels, without the classes of too few rows."""
    frame = pd.read_csv(
        (folder or data_folder() / "tables") / f"{name}.csv.gz",
        dtype={"class": str},
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    sizes = frame["class"].map(frame["class"].value_counts())
    frame = frame[sizes >= smallest_class].reset_index(drop=True)
    # The copy joins the columns into blocks, which makes taking rows of a wide table quick.
    return frame.drop(columns="class").copy(), frame["class"].to_numpy(dtype=object)


def load_images(name):
    """The arrays x_train, y_train, x_test and y_test."""
    with np.load(data_folder() / "images" / f"{name}.npz") as arrays:
        return tuple(arrays[key] for key in ("x_train", "y_train", "x_test", "y_test"))
