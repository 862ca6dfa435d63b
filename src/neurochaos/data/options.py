"""What a user can choose about the default model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Options:
    """The fields are parameters of `NeurochaosClassifier`, whose docstring explains them."""

    chaos: bool = True
    kinds: str | Mapping[Any, str] | None = None
    pretrained: bool | str | os.PathLike[str] = True
    class_shares: str | Mapping[Any, float] = "auto"
    network: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None = None
    other: Any = None
    descriptions: Mapping[Any, str] | None = None

    @property
    def networks(self) -> list[Any]:
        """What `network` names, as a list."""
        if isinstance(self.network, list | tuple):
            return list(self.network)
        return [] if self.network is None else [self.network]

    def without(self, label: Any) -> "Options":
        """The same, less what they say of a class that is to be forgotten."""
        left = {name: text for name, text in (self.descriptions or {}).items() if name != label}
        other = None if self.other is not False and self.other == label else self.other
        return replace(self, other=other, descriptions=left or None)

    def __post_init__(self) -> None:
        texts = self.descriptions.values() if isinstance(self.descriptions, Mapping) else [None]
        if self.descriptions is not None and not all(isinstance(text, str) for text in texts):
            raise ValueError(
                'descriptions must be a dict with a text for each class, such as {"billing": '
                f'"Charges and refunds", "login": ""}}; got {str(self.descriptions)[:200]}.'
            )
        if not isinstance(self.chaos, bool | np.bool_):
            raise ValueError(f"chaos must be True or False; got {self.chaos!r}.")
        if not isinstance(self.pretrained, bool | str | os.PathLike):
            raise ValueError(
                f"pretrained must be True, False or a folder; got {self.pretrained!r}."
            )
        if not isinstance(self.kinds, str | Mapping | None):
            raise ValueError(f"kinds must be a name, or a dict by column; got {self.kinds!r}.")
        if not all(isinstance(name, str | os.PathLike) for name in self.networks):
            raise ValueError(
                f"network must be a name or a folder, or a list of those; got {self.network!r}."
            )
        if self.networks and self.pretrained is False:
            raise ValueError(
                "--network (network=) names a pretrained network, and --no-pretrained "
                "(pretrained=False) forbids one: leave out one of the two."
            )
