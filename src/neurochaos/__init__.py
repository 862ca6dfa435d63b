"""Sort data into classes, give it tags or find the rare few, from a handful of labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from neurochaos.estimators.audit import audit as audit
    from neurochaos.estimators.classifier import NeurochaosClassifier as NeurochaosClassifier
    from neurochaos.estimators.finding import Search as Search
    from neurochaos.estimators.population import ChaosPopulation as ChaosPopulation
    from neurochaos.estimators.suggest import suggest as suggest
    from neurochaos.estimators.tagger import NeurochaosTagger as NeurochaosTagger
    from neurochaos.model.mismatch import MismatchWarning as MismatchWarning
    from neurochaos.neurons.neuron import Neuron as Neuron
    from neurochaos.paper.autochaos import AutoChaosFeatures as AutoChaosFeatures
    from neurochaos.paper.autochaos import AutoChaosNetClassifier as AutoChaosNetClassifier
    from neurochaos.paper.chaosnet import ChaosNetClassifier as ChaosNetClassifier
    from neurochaos.paper.coupled import CoupledLayer as CoupledLayer
    from neurochaos.paper.features import ChaosFeatures as ChaosFeatures
    from neurochaos.paper.search import ChaosNetClassifierCV as ChaosNetClassifierCV
    from neurochaos.saving import RelearnedWarning as RelearnedWarning
    from neurochaos.saving import load as load
    from neurochaos.saving import save as save

__version__ = "0.4.0"

# Imported on first use, so that `neurochaos --help` does not wait for scikit-learn.
_HOMES = {
    "AutoChaosFeatures": "paper.autochaos",
    "AutoChaosNetClassifier": "paper.autochaos",
    "ChaosFeatures": "paper.features",
    "ChaosNetClassifier": "paper.chaosnet",
    "ChaosNetClassifierCV": "paper.search",
    "ChaosPopulation": "estimators.population",
    "CoupledLayer": "paper.coupled",
    "MismatchWarning": "model.mismatch",
    "NeurochaosClassifier": "estimators.classifier",
    "NeurochaosTagger": "estimators.tagger",
    "Neuron": "neurons.neuron",
    "RelearnedWarning": "saving",
    "Search": "estimators.finding",
    "audit": "estimators.audit",
    "load": "saving",
    "save": "saving",
    "suggest": "estimators.suggest",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("neurochaos.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'neurochaos' has no attribute {name!r}")
    return getattr(import_module(f"neurochaos.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__", "plots"]
