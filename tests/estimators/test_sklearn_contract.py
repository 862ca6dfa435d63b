import pytest
import sklearn
from sklearn.base import BaseEstimator
from sklearn.utils import estimator_checks

import neurochaos

PUBLIC = [getattr(neurochaos, name) for name in neurochaos.__all__]
ESTIMATORS = [
    kind() for kind in PUBLIC if isinstance(kind, type) and issubclass(kind, BaseEstimator)
]


# These give one class a row, or numbers other than 0 and 1, whatever an estimator says it takes.
NOT_FOR_TAGS = [
    "check_classifier_data_not_an_array",
    "check_classifier_not_supporting_multiclass",
    "check_classifiers_classes",
    "check_classifiers_one_label",
    "check_classifiers_train",
    "check_estimators_dtypes",
    "check_fit2d_1feature",
]


def cannot_apply(estimator):
    is_tagger = isinstance(estimator, neurochaos.NeurochaosTagger)
    return dict.fromkeys(NOT_FOR_TAGS * is_tagger, "its labels are classes")


@estimator_checks.parametrize_with_checks(ESTIMATORS, expected_failed_checks=cannot_apply)
def test_common_checks(estimator, check):
    if isinstance(estimator, neurochaos.NeurochaosTagger) and sklearn.__version__[:4] == "1.6.":
        pytest.skip("This release's checks code two classes as 1 and 2, which are no marks.")
    check(estimator)


# The default model matches columns by name, where this check demands a refusal.
@pytest.mark.parametrize("estimator", [e for e in ESTIMATORS if not hasattr(e, "assess")], ids=str)
def test_column_names(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("estimator", [e for e in ESTIMATORS if hasattr(e, "transform")], ids=str)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_output_names(estimator, check):
    check(type(estimator).__name__, estimator)
