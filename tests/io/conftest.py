import csv
import json
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from neurochaos.data.cells import as_text
from neurochaos.io.formats.opening import open_table
from neurochaos.io.table import Block, Hints


def save(folder, text, name="in.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def read(path, **hints):
    table = open_table(path, Hints(**hints))
    block = Block.join([block.take(np.arange(len(block))) for block in table.blocks()])
    return table, block


def columns(path, **hints):
    table, block = read(path, **hints)
    return {name: as_text(block.columns[i]).tolist() for i, name in enumerate(table.names)}


def rewrite(path, label="kind", answer="a", edits=None, name=None, **hints):
    """Answer every row, in place of earlier answers, and type `edits` into the label column."""
    table, answered = open_table(path, Hints(label=label, **hints)), f"{label}_predicted"

    def answers(seen=0):
        for block in table.blocks():
            for row, text in (edits or {}).items():
                if 0 <= row - seen < len(block):
                    block.edits[row - seen, table.column(label)] = text
            seen += len(block)
            yield block, {answered: pd.Categorical([answer] * len(block), [answer])}

    target = path.with_name(name or f"out.{path.name}")
    table.write(target, answers(), [table.column(answered)] if answered in table.names else [])
    return target


def save_sheet(path, rows, prepare=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if prepare:
        prepare(book.active)
    book.save(path)
    return path


def save_as(form, folder, rows):
    """The same table in one of many forms."""
    header, *body = rows
    if "across" in form:
        rows = list(zip(*rows, strict=True))
    if form.endswith("xlsx"):
        return save_sheet(folder / "in.xlsx", rows)
    if form == "parquet":
        table = pa.Table.from_pylist([dict(zip(header, row, strict=True)) for row in body])
        pq.write_table(table, folder / "in.parquet", row_group_size=3)
        return folder / "in.parquet"
    if form == "jsonl":
        records = [json.dumps(dict(zip(header, row, strict=True))) for row in body]
        return save(folder, "\n".join(records), "in.jsonl")
    if form == "arff":
        kinds = ["string", "numeric", "real", "{oak,'pine tree'}"]
        lines = [f"@attribute {name} {kind}" for name, kind in zip(header, kinds, strict=True)]
        lines += ["@data", *("\t".join(repr(c).replace("None", "?") for c in r) for r in body)]
        return save(folder, "\n".join(lines), "in.arff")
    if form.endswith("semicolons"):
        rows = [[f"{c:.4f}".replace(".", ",") if type(c) is float else c for c in r] for r in rows]
    with (folder / "in.csv").open("w", newline="", encoding="utf-16") as file:
        file.write("Trial 7\r\n\r\n" if "title" in form else "")
        csv.writer(file, delimiter=";" if form.endswith("semicolons") else ",").writerows(rows)
    return folder / "in.csv"


@pytest.fixture(scope="session")
def files():
    """Ways to save a table, to read it and to write it back, with no model in between."""
    helpers = [save, save_sheet, save_as, read, columns, rewrite]
    return SimpleNamespace(**{helper.__name__: helper for helper in helpers})
