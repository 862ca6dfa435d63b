"""The paper's classifier, with its neuron chosen by cross-validation."""

import warnings
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import ParameterGrid, check_cv
from sklearn.utils import Tags

from neurochaos._utils.blocks import row_blocks
from neurochaos.estimators.arguments import every_label
from neurochaos.estimators.base import all_or_nothing, numeric_rows, on_snapshot
from neurochaos.neurons.features import check_features
from neurochaos.neurons.firing import OrbitError
from neurochaos.neurons.maps import MapLike
from neurochaos.neurons.neuron import PAPER_B, PAPER_EPSILON, PAPER_Q, fire
from neurochaos.neurons.scaling import Scaling
from neurochaos.paper.chaosnet import ChaosNetClassifier
from neurochaos.paper.trials import SCORES, Fold, fold_scores

DEFAULT_GRID = {
    "q": [0.03, 0.23, 0.43, 0.63, 0.83, 0.97],
    "b": [0.13, 0.33, PAPER_B, 0.67, 0.87],
    # Few rows make many ties, which go to the first: let that be the one with the fewest steps.
    "epsilon": [0.3, 0.25, 0.2, 0.15, 0.1, 0.05, 0.02, 0.01],
}
_SETTINGS_AT_ONCE = 2000  # bounds the memory that orbits take


@dataclass(eq=False, repr=False)
class ChaosNetClassifierCV(ClassifierMixin, BaseEstimator):
    """Search ``q``, ``b`` and ``epsilon`` for :class:`ChaosNetClassifier`, then fit the best.

    The scores and the choice are those of ``GridSearchCV`` over the same grid and folds.

    Parameters
    ----------
    param_grid : dict or list of dicts, optional
        Values to try for "q", "b", "epsilon" and "map". One that is left out keeps the paper's
        value. The default is a grid of 240 settings.
    cv : int, splitter or iterable of (train, test)
        A number means stratified folds: at most as many as the largest class has rows.
    scoring : {"accuracy", "balanced_accuracy", "f1_macro"}
    map, features, scaling
        As for :class:`ChaosFeatures`. A range is learned from each fold's training rows.

    Attributes
    ----------
    cv_results_ : dict
        As in ``GridSearchCV``, without times. A setting whose orbit collapses scores NaN.
    best_params_, best_score_, best_index_
        The first of the settings with the highest mean score.
    best_estimator_ : ChaosNetClassifier
        Fitted on all the rows.
    classes_ : array of shape (n_classes,)
    n_splits_ : int

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> search = ChaosNetClassifierCV({"epsilon": [0.01, 0.05, 0.25]})
    >>> search.fit(*load_iris(return_X_y=True)).best_params_
    {'epsilon': 0.05}
    """

    param_grid: Any = None
    cv: Any = 5
    _: KW_ONLY
    scoring: str = "accuracy"
    map: MapLike = "tent"
    features: str | tuple[str, ...] = ("time",)
    scaling: Scaling = "global"

    @all_or_nothing
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Score every setting on rows (n, d) or images (n, ...). ``groups`` goes to ``cv``."""
        if self.scoring not in list(SCORES):
            raise ValueError(f"scoring must be one of {list(SCORES)}; got {self.scoring!r}.")
        rows = numeric_rows(self, X, reset=True)
        self.classes_, codes = every_label(y, len(rows), type(self).__name__)
        fixed = {"q": PAPER_Q, "b": PAPER_B, "epsilon": PAPER_EPSILON, "map": self.map}
        tried = _expand(DEFAULT_GRID if self.param_grid is None else self.param_grid, list(fixed))
        settings = [fixed | setting for setting in tried]
        scores = self._scores(settings, rows, codes, self._folds(rows, codes, groups))
        means = scores.mean(axis=1)
        if np.isnan(means).all():
            raise OrbitError("No orbit in param_grid covers [0, 1]: try other values of q and b.")
        ranks = rankdata(-np.nan_to_num(means, nan=-1), method="min").astype(np.int32)
        self.cv_results_ = {
            **{f"param_{n}": np.array([s[n] for s in settings]) for n in ("q", "b", "epsilon")},
            "params": tried,
            **{f"split{number}_test_score": fold for number, fold in enumerate(scores.T)},
            "mean_test_score": means,
            "std_test_score": scores.std(axis=1),
            "rank_test_score": ranks,
        }
        self.n_splits_, self.best_index_ = scores.shape[1], int(ranks.argmin())
        self.best_params_ = tried[self.best_index_]
        self.best_score_ = float(means[self.best_index_])
        best = ChaosNetClassifier(features=self.features, scaling=self.scaling)
        self.best_estimator_ = best.set_params(**settings[self.best_index_]).fit(X, y)
        return self

    @on_snapshot
    def decision_function(self, X: Any) -> np.ndarray:
        """The best classifier's cosines."""
        return self.best_estimator_.decision_function(X)

    @on_snapshot
    def predict(self, X: Any) -> np.ndarray:
        """The best classifier's classes."""
        return self.best_estimator_.predict(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _folds(self, X: np.ndarray, codes: np.ndarray, groups: Any) -> list[Fold]:
        cv = 5 if self.cv is None else self.cv
        if isinstance(cv, Integral):
            if (largest := np.bincount(codes).max()) < 2:
                raise ValueError(
                    "y has only 1 sample in each class, which leaves nothing to test on: "
                    "label a second, or use ChaosNetClassifier."
                )
            cv = min(cv, largest)
        with warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "The (least populated class|number of unique classes)"
            )
            splits = list(check_cv(cv, codes, classifier=True).split(X, codes, groups))
        positions = np.arange(len(X))
        if not splits or not all(len(rows) for split in splits for rows in split):
            raise ValueError("cv must give folds, each with training rows and test rows.")
        return [(positions[train], positions[test]) for train, test in splits]

    def _scores(
        self, settings: list[dict[str, Any]], X: np.ndarray, codes: np.ndarray, folds: list[Fold]
    ) -> np.ndarray:
        features = check_features(self.features)
        scores = np.full((len(settings), len(folds)), np.nan)
        for batch in row_blocks(len(settings), 1, _SETTINGS_AT_ONCE):
            neurons = {}
            for number in range(batch.start, batch.stop):
                with suppress(OrbitError):
                    neurons[number] = fire(**settings[number])
            if neurons:
                scores[list(neurons)] = fold_scores(
                    list(neurons.values()), features, self.scaling, self.scoring, X, codes, folds
                )
        return scores


def _expand(grid: Any, allowed: list[str]) -> list[dict[str, Any]]:
    """Every setting of the grid, in ``GridSearchCV``'s order, as plain Python values."""
    settings = [
        {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in s.items()
        }
        for s in ParameterGrid(grid)
    ]
    if unknown := set().union(*settings) - set(allowed):
        raise ValueError(f"param_grid may name {allowed}; got {sorted(unknown)}.")
    return settings
