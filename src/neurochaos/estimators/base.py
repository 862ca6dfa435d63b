"""What our estimators share: input checks, output names and updates that are all or nothing."""

import copy
import math
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils.validation import check_is_fitted, validate_data

Method = TypeVar("Method", bound=Callable[..., Any])

_NUMBER_TYPES = [np.float64, np.float32, np.uint8, np.int64, np.int32, np.int16, np.uint16]


def all_or_nothing(learn: Method) -> Method:
    """Learn on a shallow copy and adopt its state at once, so that a failure changes nothing.

    ``learn`` must replace arrays, never write into them.
    """

    @wraps(learn)
    def learn_on_draft(self: BaseEstimator, *args: Any, **kwargs: Any) -> BaseEstimator:
        draft = copy.copy(self)
        learn(draft, *args, **kwargs)
        self.__dict__ = draft.__dict__
        return self

    return cast(Method, learn_on_draft)


def snapshot(estimator: Any) -> Any:
    """The estimator as it is now. Learning on another thread does not change this one."""
    frozen = object.__new__(type(estimator))
    frozen.__dict__ = estimator.__dict__
    return frozen


def on_snapshot(answer: Method) -> Method:
    """Answer from one fitted state throughout, even if another thread swaps in the next."""

    @wraps(answer)
    def answer_from_snapshot(self: BaseEstimator, *args: Any, **kwargs: Any) -> Any:
        frozen = snapshot(self)
        check_is_fitted(frozen)
        return answer(frozen, *args, **kwargs)

    return cast(Method, answer_from_snapshot)


def numeric_rows(estimator: BaseEstimator, X: Any, reset: bool) -> np.ndarray:
    """``X`` as rows of numbers, with images flattened. NaN is left for the scaling to refuse."""
    if hasattr(X, "to_delayed"):
        X = X.compute()
    if isinstance(X, list | tuple) and len(X) and np.ndim(X[0]) > 1:
        X = np.asarray(X)
    if isinstance(X, np.ndarray) and X.ndim > 2:
        X = X.reshape(len(X), math.prod(X.shape[1:]))
    return validate_data(estimator, X, reset=reset, dtype=_NUMBER_TYPES, ensure_all_finite=False)


def input_names(estimator: BaseEstimator, input_features: Any) -> np.ndarray:
    """The inputs' names, checked against those seen in ``fit``."""
    return OneToOneFeatureMixin.get_feature_names_out(estimator, input_features)
