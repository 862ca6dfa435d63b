"""Dask arrays and frames, a block of rows at a time. Dask is imported only if one is given."""

import copy
import math
from collections.abc import Callable
from functools import reduce, wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.utils.validation import check_is_fitted

from neurochaos.estimators.arguments import label_array

Class = TypeVar("Class", bound=type)

_MERGED_AT_ONCE = 8
# For each method, its answer for no rows: Dask must know the type and width beforehand.
_NO_ANSWERS: dict[str, Callable[[Any], np.ndarray]] = {
    "transform": lambda model: np.empty((0, len(model.get_feature_names_out()))),
    "predict": lambda model: _no_predictions(model),
    "predict_proba": lambda model: np.empty((0, len(model.classes_))),
    "decision_function": lambda model: np.empty(0 if (k := len(model.classes_)) == 2 else (0, k)),
    "unfamiliar": lambda model: np.empty(0, dtype=bool),
}


def _no_predictions(model: Any) -> np.ndarray:
    if not hasattr(model, "thresholds_"):
        return model.classes_[:0]
    return np.empty((0, len(model.classes_)), dtype=int)


def is_dask(X: Any) -> bool:
    """Whether ``X`` is a Dask array, frame or series."""
    return hasattr(type(X), "to_delayed")


def lazy_on_dask(estimator: Class) -> Class:
    """Make an estimator's answering methods take Dask arrays and frames, and stay lazy.

    It decorates the class, so as to come before the wrapper that ``set_output`` puts on methods.
    """

    def dispatch(name: str) -> None:
        method = getattr(estimator, name)

        @wraps(method)
        def local_or_lazy(self: Any, X: Any, *args: Any, **kwargs: Any) -> Any:
            if not is_dask(X):
                return method(self, X, *args, **kwargs)
            if name == "fit_transform":
                return self.fit(X, *args, **kwargs).transform(X)
            return _answer_lazily(self, name, X, *args, **kwargs)

        setattr(estimator, name, local_or_lazy)

    for name in [*_NO_ANSWERS, "fit_transform"]:
        if hasattr(estimator, name):
            dispatch(name)
    return estimator


def spanning_rows(X: Any) -> Any:
    """Rows in memory with the columns, minima and maxima of ``X``: ``X`` itself, unless lazy."""
    if not is_dask(X):
        return X
    from dask import delayed

    rows = _merge([delayed(_extremes)(block) for block in _blocks(X)], _joint_extremes)
    return pd.DataFrame(rows, columns=X.columns) if hasattr(X, "columns") else rows


def merge_blocks(work: Callable[[Any, Any], Any], merge: Callable[..., Any], X: Any, y: Any) -> Any:
    """Compute ``work(rows, labels)`` on each block that has rows, and ``merge`` the results."""
    from dask import compute, delayed

    blocks = _blocks(X)
    # Dask may merge the files of one data set differently for its inputs and for its labels.
    if is_dask(y) and not _has_known_chunks(y) and len(_blocks(y)) != len(blocks):
        y = y.compute()
    if is_dask(y) and not _has_known_chunks(y):
        labels = _blocks(y)
    else:
        sizes = X.chunks[0] if _has_known_chunks(X) else compute(*map(delayed(len), blocks))
        if len(y) != sum(sizes):
            raise ValueError(f"X and y are inconsistent: {sum(sizes)} rows but {len(y)} labels.")
        if is_dask(y):
            labels = _blocks(y.rechunk({0: sizes}))
        else:
            labels = np.split(label_array(y, len(y), "fit"), np.cumsum(sizes)[:-1])
    task, shared = delayed(_unless_empty), delayed(work, traverse=False)
    return _merge([task(shared, *pair) for pair in zip(blocks, labels, strict=True)], merge)


def _answer_lazily(model: Any, name: str, X: Any) -> Any:
    import dask.array as da
    from dask import delayed

    check_is_fitted(model)
    empty = _NO_ANSWERS[name](model)
    # A copy, so that teaching the model later does not change answers already asked for. It is
    # held in the graph and not scattered, so that it outlives any worker.
    shared = delayed(copy.copy(model), traverse=False)
    if hasattr(X, "map_partitions"):
        answers = da.concatenate(
            [
                da.from_delayed(
                    delayed(_answer)(block, shared, name, empty),
                    (np.nan, *empty.shape[1:]),
                    meta=empty,
                )
                for block in _blocks(X)
            ],
        )
    else:
        inputs, outputs = tuple(range(X.ndim)), (0, X.ndim)[: empty.ndim]
        answers = da.blockwise(
            *(_answer, outputs, X, inputs, shared, None, name, None),
            empty=empty,
            new_axes=dict(zip(outputs[1:], empty.shape[1:], strict=True)),
            concatenate=True,
            meta=empty,
        )
    output = getattr(model, "_sklearn_output_config", {}).get("transform")
    if name == "transform" and (output or get_config()["transform_output"]) == "pandas":
        columns = list(model.get_feature_names_out())
        return answers.to_dask_dataframe(columns, index=getattr(X, "index", None))
    return answers


def _answer(block: Any, model: Any, name: str, empty: np.ndarray) -> np.ndarray:
    if name == "predict" and empty.ndim == 2:  # an array can hold tags only as a matrix
        return model._codes(block).astype(int) if len(block) else empty
    return np.asarray(getattr(model, name)(block)) if len(block) else empty


def _has_known_chunks(X: Any) -> bool:
    return hasattr(X, "chunks") and not math.isnan(X.shape[0])


def _blocks(X: Any) -> list[Any]:
    if hasattr(X, "map_partitions"):
        return X.to_delayed()
    return list(X.rechunk(dict.fromkeys(range(1, X.ndim), -1)).to_delayed().ravel())


def _unless_empty(work: Callable[[Any, Any], Any], rows: Any, labels: Any) -> Any:
    return work(rows, labels) if len(rows) or len(labels) else None


def _extremes(block: Any) -> np.ndarray | None:
    if not len(block):
        return None
    is_frame = isinstance(block, pd.DataFrame)
    rows = block.to_numpy(float, na_value=np.nan) if is_frame else block
    return np.array([rows.min(axis=0), rows.max(axis=0)])


def _joint_extremes(some: np.ndarray, others: np.ndarray) -> np.ndarray | None:
    return _extremes(np.concatenate([some, others]))


def _merge(parts: list[Any], merge: Callable[..., Any]) -> Any:
    """Compute and merge delayed results in a tree, so that few are in memory at once."""
    from dask import delayed

    while len(parts) > 1:
        starts = range(0, len(parts), _MERGED_AT_ONCE)
        parts = [delayed(_merge_some)(merge, *parts[at : at + _MERGED_AT_ONCE]) for at in starts]
    if (merged := parts[0].compute()) is None:
        raise ValueError("X has no rows.")
    return merged


def _merge_some(merge: Callable[..., Any], *parts: Any) -> Any:
    present = [part for part in parts if part is not None]
    return reduce(merge, present) if present else None
