"""A fitted estimator as JSON and plain arrays, and back. Nothing in a file names code to run."""

import dataclasses
from importlib import import_module
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

# The only classes that a file can ask for. Their names and fields are part of the format.
_HOMES = {
    "ChaosFeatures": "paper.features",
    "ChaosNetClassifier": "paper.chaosnet",
    "ChaosNetClassifierCV": "paper.search",
    "ChaosPopulation": "estimators.population",
    "CoupledLayer": "paper.coupled",
    "Coupling": "neurons.coupled",
    "Examples": "estimators.examples",
    "Familiarity": "model.familiarity",
    "Firing": "neurons.firing",
    "Images": "stimuli.images",
    "Kernel": "readout.ridge",
    "Layer": "neurons.layer",
    "Metric": "readout.metric",
    "Model": "estimators.model",
    "NeurochaosClassifier": "estimators.classifier",
    "Population": "neurons.population",
    "Range": "neurons.scaling",
    "Retina": "stimuli.retina",
    "Ridge": "readout.ridge",
    "Student": "readout.learner",
    "Table": "stimuli.table",
    "TableScale": "stimuli.standard",
    "Teacher": "readout.learner",
    "Unskew": "stimuli.standard",
}


@dataclasses.dataclass(frozen=True)
class Unsaved:
    """Stands for a user's map or splitter. A loaded model answers without it, but cannot refit."""

    name: str

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ValueError(
            f"A model file holds no code, so {self.name} was not saved: pass it again with "
            "set_params before fit."
        )

    split = get_n_splits = __call__


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """``value`` as JSON, in which a number stands for each array that is added to ``arrays``."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray | pd.Series | pd.Index):
        return _encode_array(
            np.ma.filled(value) if np.ma.isMA(value) else np.asarray(value), arrays
        )
    if isinstance(value, list | tuple | range):
        items = [encode(item, arrays) for item in value]
        return {"tuple": items} if isinstance(value, tuple) else items
    if isinstance(value, dict):
        return {"dict": {key: encode(item, arrays) for key, item in value.items()}}
    name = type(value).__name__
    if type(value).__module__ == f"neurochaos.{_HOMES.get(name)}":
        state = dict(vars(value))
        if dataclasses.is_dataclass(value):
            state = {field.name: state[field.name] for field in dataclasses.fields(value)}
        return {"class": name, **encode(state, arrays)}
    if isinstance(value, Unsaved):
        return {"unsaved": value.name}
    if callable(value) or hasattr(value, "get_n_splits") or hasattr(value, "__next__"):
        return {"unsaved": getattr(value, "__name__", name)}
    raise ValueError(
        f"A model file cannot hold a {name}: only neurochaos's own estimators, with labels that "
        "are text, numbers or booleans."
    )


def decode(value: Any, arrays: list[np.ndarray]) -> Any:
    """What ``encode`` was given."""
    match value:
        case list():
            return [decode(item, arrays) for item in value]
        case {"array": int(number)}:
            return arrays[number]
        case {"objects": list(items), "codes": codes}:
            objects = np.fromiter(decode(items, arrays), dtype=object, count=len(items))
            return objects[decode(codes, arrays)]
        case {"tuple": list(items)}:
            return tuple(decode(items, arrays))
        case {"unsaved": str(name)}:
            return Unsaved(name)
        case {"dict": dict(items)}:
            state = {key: decode(item, arrays) for key, item in items.items()}
            return _build(value["class"], state) if "class" in value else state
        case dict():
            raise ValueError(f"unknown entry {list(value)}")
    return value


def _encode_array(array: np.ndarray, arrays: list[np.ndarray]) -> dict[str, Any]:
    if array.dtype != object:
        arrays.append(array)
        return {"array": len(arrays) - 1}
    cells = array.ravel()
    codes, distinct = np.arange(len(cells)), cells
    if pd.api.types.infer_dtype(cells, skipna=False) == "string":
        codes, distinct = pd.factorize(cells)
    small = codes.astype(np.min_scalar_type(len(distinct))).reshape(array.shape)
    return {"objects": encode(list(distinct), arrays), "codes": encode(small, arrays)}


def _build(name: str, state: dict[str, Any]) -> Any:
    kind = getattr(import_module(f"neurochaos.{_HOMES[name]}"), name)
    if not issubclass(kind, BaseEstimator):
        return kind(**state)
    if clashes := [key for key in state if callable(getattr(kind, key, None))]:
        raise ValueError(f"{name} has no state named {clashes[0]}")
    estimator = kind()
    vars(estimator).update(state)
    return estimator
