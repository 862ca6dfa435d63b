"""Read a model file of format version 1 as a record of today's format.

That version dumped each estimator's attributes. Of the default model only the examples are taken.
"""

from typing import Any

import numpy as np

from neurochaos.data.cells import factorise, objects
from neurochaos.data.units import SECONDS
from neurochaos.persistence.archive import Archive

Record = dict[str, Any]

_RENAMED = {"n_features_in": "n_features", "feature_names_in": "feature_names"}


def migrate(archive: Archive) -> Record:
    """The record of an open file."""
    model, about = archive.header["model"], archive.header["about"]
    model["dict"].pop("model_", None)
    record = _estimator(model["class"], _decode(model, archive))
    state = record["state"]
    if "examples" in state:
        examples = state["examples"]
        record["schema"], values = _schema_and_values(examples["rows"], state, about)
        record["options"] = {"chaos": record["parameters"]["chaos"], "class_shares": "equal"}
        record["examples"] = {
            "values": values,
            "classes": examples["classes"],
            "labels": examples["codes"],
            "groups": _group_numbers(examples["groups"]),
            "audited": np.zeros(len(examples["codes"]), dtype=bool),
        }
        record["state"] = {}
    elif about:
        width, height = about["image_size"] or (0, 0)
        images = _part("image", ["path"], {"size": [height, width], "colour": about["colour"]})
        parts = [images] if width else [_numbers(about["inputs"], about["units"])]
        record["schema"] = _schema(parts, parts[0]["columns"], about)
        record["taught"] = about["taught"]
    return record


def _decode(value: Any, archive: Archive) -> Any:
    match value:
        case list():
            return [_decode(item, archive) for item in value]
        case {"array": int(number)}:
            return archive.array(f"{number}.npy")
        case {"objects": list(items), "codes": codes}:
            return objects(items)[_decode(codes, archive)]
        case {"tuple": list(items)}:
            return tuple(_decode(items, archive))
        case {"dict": dict(items)}:
            return {key: _decode(item, archive) for key, item in items.items()}
    return value


def _estimator(name: str, attributes: Record) -> Record:
    """scikit-learn ends the names of what was learned with an underscore."""
    parameters = {key: value for key, value in attributes.items() if key == key.strip("_")}
    learned = {key[:-1]: value for key, value in attributes.items() if key.endswith("_")}
    state = {_RENAMED.get(key, key): value for key, value in learned.items()}
    if "best_estimator" in state:
        state["best"] = _estimator("ChaosNetClassifier", state.pop("best_estimator"))
    if "scale" in state:
        state["scale"] |= state["scale"]["unskew"] | {"columns": state["scale"]["sources"]}
    return {"estimator": name, "parameters": parameters, "state": state}


def _schema_and_values(rows: Record, state: Record, about: Record) -> tuple[Record, list[Record]]:
    if "pixels" in rows:
        name = "path" if about else "0"
        parts = [_part("image", [name], {"size": list(rows["pixels"].shape[1:3])})]
        return _schema(parts, [name], about or {"width": 1}), [rows]
    is_text = rows["is_text"]
    names = state.get("feature_names", np.arange(len(is_text)).astype(str))
    # A program's dates and durations became seconds, and the file does not say which they were.
    units = about["units"] if about else dict.fromkeys(names[~rows["spelled"]], SECONDS)
    parts, values = [], []
    if not is_text.all():
        parts.append(_numbers(names[~is_text].tolist(), units))
        values.append({"numbers": rows["numbers"]})
    if is_text.any():
        parts.append(_part("category", names[is_text].tolist(), {}))
        values.append({"categories": rows["texts"]})
    unnamed = {} if "feature_names" in state else {"width": len(names)}
    return _schema(parts, names.tolist(), about or unnamed), values


def _part(kind: str, columns: list[str], details: Record) -> Record:
    return {"kind": kind, "columns": columns, "details": details}


def _numbers(names: list[str], units: dict[str, str]) -> Record:
    by_place = {place: units[name].strip() for place, name in enumerate(names) if name in units}
    return _part("number", names, {"units": by_place})


def _schema(parts: list[Record], columns: list[str], about: Record) -> Record:
    defaults = {"label": "label", "width": None, "complete": False}
    stated = {key: about.get(key, default) for key, default in defaults.items()}
    return {"parts": parts, "columns": columns, "empty": [], **stated}


def _group_numbers(digests: np.ndarray) -> np.ndarray:
    """Groups numbered in the order of the rows, as a digest can be traced back. 0 meant none."""
    return factorise([0, *digests.tolist()])[0][1:] - 1
