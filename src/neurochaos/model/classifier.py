"""What the default model and the paper's have in common, so that callers need not ask which."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Dataset
from neurochaos.data.schema import Schema
from neurochaos.model.answers import Answers
from neurochaos.model.trust import Trust

if TYPE_CHECKING:
    from neurochaos.model.mismatch import Mismatch


class Classifier(ABC):
    """A fitted model. It never changes: teaching and forgetting make another."""

    estimator: ClassVar[str]  # the scikit-learn class that its file loads as

    if TYPE_CHECKING:  # a dataclass would take a real property for its field's default

        @property
        def schema(self) -> Schema: ...

        @property
        def trust(self) -> Trust | None:
            """None for the paper's method, which has no probabilities and tests nothing."""

    @property
    @abstractmethod
    def classes(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def class_count(self) -> np.ndarray:
        """How many examples each class has."""

    @property
    def tells_counts(self) -> bool:
        """Whether its count ranges hold. Descriptions alone say too little of class shares."""
        return bool(self.class_count.any())

    @abstractmethod
    def read(self, cells: Cells) -> Dataset:
        """New rows, read as the examples were."""

    @abstractmethod
    def answer(self, rows: Dataset) -> Answers: ...

    @abstractmethod
    def teach(self, more: Dataset, place: Callable[[int], str]) -> Self:
        """The model that also knows these labelled rows. `place` names one in an error."""

    @abstractmethod
    def forget(self, code: int) -> Self:
        """The model without the class at this position in `classes`."""

    @abstractmethod
    def mismatches(self, rows: Dataset) -> list["Mismatch"]:
        """The columns that matter and no longer mean the same in these rows, the worst first."""

    @abstractmethod
    def describe_contents(self) -> str:
        """What its file keeps of the user's data, as sentences."""
