"""Save and load the estimators. `persistence/model_file.py` has the format."""

import warnings
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from neurochaos.estimators.base import snapshot
from neurochaos.estimators.classifier import NeurochaosClassifier
from neurochaos.estimators.default import DefaultEstimator
from neurochaos.estimators.population import ChaosPopulation
from neurochaos.estimators.tagger import NeurochaosTagger
from neurochaos.paper.autochaos import AutoChaosFeatures, AutoChaosNetClassifier
from neurochaos.paper.chaosnet import ChaosNetClassifier, LayerClassifier
from neurochaos.paper.coupled import CoupledLayer
from neurochaos.paper.features import ChaosFeatures
from neurochaos.paper.search import ChaosNetClassifierCV
from neurochaos.persistence import model_file
from neurochaos.persistence.archive import PathLike
from neurochaos.persistence.model_file import Record

_ESTIMATORS = {
    estimator.__name__: estimator
    for estimator in (
        *(NeurochaosClassifier, NeurochaosTagger, ChaosPopulation),
        *(ChaosFeatures, ChaosNetClassifier, ChaosNetClassifierCV, CoupledLayer),
        *(AutoChaosFeatures, AutoChaosNetClassifier),
    )
}
_SEARCH_RESULTS = ("classes", "cv_results", "n_splits", "best_index", "best_params", "best_score")


class RelearnedWarning(UserWarning):
    """A model file is from another release, so its model has learned again from its examples."""


@dataclass(frozen=True)
class Unsaved:
    """Stands for a user's map or splitter. A loaded model answers without it, but cannot refit."""

    name: str

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ValueError(
            f"A model file holds no code, so {self.name} was not saved: pass it again with "
            "set_params before fit."
        )

    split = get_n_splits = __call__


def save(model: BaseEstimator, path: PathLike) -> None:
    """Write a fitted neurochaos estimator to ``path``, whole or not at all.

    A ``NeurochaosClassifier`` keeps the rows that it learned from, so its file holds them too.
    """
    if type(model) not in _ESTIMATORS.values():
        raise ValueError(
            f"A model file cannot hold a {type(model).__name__}: only neurochaos's own estimators."
        )
    check_is_fitted(model)
    model_file.write_record(path, _record(snapshot(model)))


def load(path: PathLike) -> Any:
    """Read a model that :func:`save` or the command line wrote.

    It gives identical answers, unless it is a ``NeurochaosClassifier`` from another release. That
    learns again from its examples, with a ``RelearnedWarning``.

    Raises ``ValueError`` for a file that is damaged, foreign, newer or too large.
    """
    record = model_file.read_record(path)
    if "examples" in record and "cache" not in record:
        warnings.warn(model_file.RELEARNED.format(path), RelearnedWarning, stacklevel=2)
    try:
        return _estimator(record)
    except (LookupError, TypeError) as error:
        raise ValueError(f"{path} is not a neurochaos model, or is damaged ({error}).") from error


def _record(model: Any) -> Record:
    record = {
        "estimator": type(model).__name__,
        "parameters": _without_code(model.get_params(False)),
    }
    if isinstance(model, DefaultEstimator):
        return record | model_file.model_record(model.model_) | {"state": model._state()}
    state: Record = {"n_features": model.n_features_in_}
    if hasattr(model, "feature_names_in_"):
        state["feature_names"] = model.feature_names_in_
    for key in model_file.STAGES:
        if hasattr(model, f"{key}_"):
            state[key] = model_file.to_state(getattr(model, f"{key}_"))
    if isinstance(model, LayerClassifier):
        state |= model_file.sums_state(model.sums_)
    if isinstance(model, ChaosNetClassifierCV):
        state |= {name: _without_code(getattr(model, f"{name}_")) for name in _SEARCH_RESULTS}
        state["best"] = _record(model.best_estimator_)
    return record | {"state": state}


def _estimator(record: Record) -> Any:
    estimator, state = _ESTIMATORS[record["estimator"]], record.get("state", {})
    names = estimator._get_param_names()  # tags have no use for some of the options
    options = {name: value for name, value in record.get("options", {}).items() if name in names}
    model = estimator(**options | _with_stand_ins(record.get("parameters", {})))
    if isinstance(model, DefaultEstimator):
        model._restore(model_file.default_model(record), state, is_same="cache" in record)
        return model
    if "feature_names" in state:
        model.feature_names_in_ = state["feature_names"]
    if "schema" in record and record["schema"].parts[0].kind == "number":
        model.feature_names_in_ = np.array(record["schema"].columns, dtype=object)
    for key in model_file.STAGES.keys() & state:
        setattr(model, f"{key}_", model_file.from_state(key, state[key]))
    if isinstance(model, LayerClassifier):
        model._adopt(model_file.sums_of(state))
        state.setdefault("n_features", model.class_sums_.shape[1] // len(model.layer_.features))
    if isinstance(model, ChaosNetClassifierCV):
        for name in _SEARCH_RESULTS:
            setattr(model, f"{name}_", _with_stand_ins(state[name]))
        model.best_estimator_ = _estimator(state["best"])
    model.n_features_in_ = state["n_features"]
    return model


def _without_code(value: Any) -> Any:
    """Parameters with a name in place of each function, splitter or generator."""
    if isinstance(value, dict):
        return {key: _without_code(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_without_code, value))
    if isinstance(value, Unsaved):
        return {"unsaved": value.name}
    if callable(value) or hasattr(value, "get_n_splits") or hasattr(value, "__next__"):
        return {"unsaved": getattr(value, "__name__", type(value).__name__)}
    return value


def _with_stand_ins(value: Any) -> Any:
    match value:
        case {"unsaved": str(name)}:
            return Unsaved(name)
        case dict():
            return {key: _with_stand_ins(item) for key, item in value.items()}
        case list() | tuple():
            return type(value)(map(_with_stand_ins, value))
    return value
