"""Model files: what they hold, under which names. docs/reference.md describes the format.

The names in this module's strings are the format, so they never change. A file is read as a
record: a dict with the estimator's name and parameters, and either examples or a state.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import Labels
from neurochaos.data.options import Options
from neurochaos.data.schema import Part, Schema
from neurochaos.data.tags import Tags
from neurochaos.encoders.number.scale import NumberScale
from neurochaos.model.classifier import Classifier
from neurochaos.model.learning import learn
from neurochaos.model.model import Model
from neurochaos.model.published import ClassSums, PublishedModel
from neurochaos.model.tag_model import TagModel
from neurochaos.neurons.coupled import Coupling
from neurochaos.neurons.firing import Firing
from neurochaos.neurons.layer import Layer
from neurochaos.neurons.population import Population
from neurochaos.neurons.scaling import Range
from neurochaos.persistence import version_1
from neurochaos.persistence.archive import PathLike, RefusalError, open_archive, write_archive
from neurochaos.persistence.example_points import Blanks, ExamplePoints, example_points
from neurochaos.persistence.model_cache import from_cache, revision, to_cache

FORMAT, VERSION = "neurochaos model", 3
DEFAULT, PAPER, SEARCH = Model.estimator, PublishedModel.estimator, "ChaosNetClassifierCV"
TAGGER = TagModel.estimator
AUTOCHAOS = "AutoChaosNetClassifier"
RELEARNED = (
    "{} is from another release of neurochaos, so the model has learned again from the examples "
    "in it, and its answers may differ a little. Saving it again skips this step."
)

Record = dict[str, Any]

# The fitted stages of the other estimators: each one's key, its class, and the keys of its fields.
STAGES: dict[str, tuple[Any, tuple[str, ...]]] = {
    "range": (Range, ("low", "high", "stated")),
    "layer": (Layer, ("neurons", "features")),
    "coupling": (Coupling, ("firing", "counts", "corrections")),
    "scale": (NumberScale, ("columns", "mean", "spread", "bend", "centre", "scale")),
    "population": (Population, ("starts", "values", "epsilon")),
    **dict.fromkeys(["neurons", "firing"], (Firing, ("orbit", "starts", "times", "b"))),
}


class AutoChaosModel(PublishedModel):
    """Its layer is all that differs, but a file that it is saved to again must keep its name."""

    estimator = AUTOCHAOS


def write_record(path: PathLike, record: Record) -> None:
    write_archive(path, {"format": FORMAT, "version": VERSION, **record})


def read_record(path: PathLike) -> Record:
    """A file of any version as a record of today's, with examples and a usable cache built."""
    with open_archive(path) as archive:
        header = archive.header
        if header.pop("format") != FORMAT:
            raise RefusalError("is not a neurochaos model")
        if (version := header.pop("version")) > VERSION:
            raise RefusalError(
                f"is from a newer neurochaos (format {version}; this release reads up to "
                f"{VERSION}): upgrade neurochaos"
            )
        if header.get("revision") != revision():
            header.pop("cache", None)
        record = version_1.migrate(archive) if version == 1 else archive.decode(header)
        if "schema" in record:
            record["schema"] = _schema(record["schema"])
        if "examples" in record:
            record["examples"] = _examples(record["examples"], record["schema"])
        if "cache" in record:
            record["cache"] = _fitted_state(record)
        return record


def _fitted_state(record: Record) -> Record:
    """The cache, with the landmarks that it only names made again from the examples."""
    blanks = Blanks()
    fitted: Record = from_cache(record["cache"]["fitted"], blanks.make)
    if rows := record["cache"]["rows"]:
        blanks.fill(ExamplePoints(default_model(record | {"cache": fitted}), *rows))
    return fitted


def model_record(model: Classifier) -> Record:
    """What a file keeps of a model."""
    return {"estimator": model.estimator, **_WRITERS[model.estimator](model)}


def _published_record(model: PublishedModel) -> Record:
    state = {"layer": to_state(model.layer), "range": to_state(model.span)}
    state |= sums_state(model.class_sums)
    return {"schema": _schema_state(model.schema), "state": state, "taught": dict(model.taught)}


def _default_record(model: Model) -> Record:
    examples = model.examples
    return {
        "options": asdict(model.options),
        "schema": _schema_state(model.schema),
        "examples": {
            "values": list(examples.values),
            "classes": examples.labels.classes,
            "labels": examples.labels.codes,
            "groups": examples.groups,
            "audited": examples.audited,
            "listed": examples.listed,
        },
        "revision": revision(),
        "cache": _cache(model),
    }


def _cache(model: Model) -> Record:
    names = [field.name for field in fields(model) if field.name not in ("examples", "options")]
    fitted = {name: getattr(model, name) for name in names}
    if points := example_points(model):
        return {"fitted": to_cache(fitted, points.name), "rows": [points.distinct, points.labelled]}
    return {"fitted": to_cache(fitted), "rows": None}


_WRITERS: dict[str, Callable[[Any], Record]] = {
    DEFAULT: _default_record,
    TAGGER: _default_record,
    PAPER: _published_record,
    AUTOCHAOS: _published_record,
}


def default_model(record: Record, changes: Mapping[str, Any] | None = None) -> Model:
    """The record's default model, with `changes` to its options. With no cache it learns again."""
    options = replace(Options(**record["options"]), **changes or {})
    if "cache" in record:
        kind = TagModel if record["estimator"] == TAGGER else Model
        return kind(examples=record["examples"], options=options, **record["cache"])
    return learn(record["examples"], options)


def published_model(record: Record) -> PublishedModel:
    """The paper's classifier of a record, to answer files with."""
    state, schema = record["state"], record.get("schema")
    if schema is None and "feature_names" in state:
        names = tuple(state["feature_names"])
        schema = Schema((Part("number", names, {"units": {}}),), names, complete=True)
    if schema is None:
        raise ValueError(
            "Files cannot be matched to this model: fit it on a data frame with named columns, "
            "or make it with `neurochaos label --save`."
        )
    layer, span = (from_state(key, state[key]) for key in ("layer", "range"))
    kind = AutoChaosModel if record["estimator"] == AUTOCHAOS else PublishedModel
    return kind(schema, layer, span, sums_of(state), record.get("taught", {}))


def _schema_state(schema: Schema) -> Record:
    return {
        "parts": [
            {"kind": part.kind, "columns": list(part.columns), "details": part.details}
            for part in schema.parts
        ],
        "columns": list(schema.columns),
        "label": schema.label,
        "width": schema.width,
        "empty": list(schema.empty),
        "complete": schema.complete,
    }


def _schema(state: Record) -> Schema:
    parts = tuple(Part(p["kind"], tuple(p["columns"]), p["details"]) for p in state["parts"])
    columns, empty = tuple(state["columns"]), tuple(state["empty"])
    return Schema(parts, columns, state["label"], state["width"], empty, state["complete"])


def _examples(state: Record, schema: Schema) -> Dataset:
    labels = (Tags if state["labels"].ndim == 2 else Labels)(state["classes"], state["labels"])
    values, audited = tuple(state["values"]), state["audited"]
    listed = state.get("listed", np.zeros_like(audited))  # older files do not record it
    return Dataset(schema, values, labels, state["groups"], audited, listed)


def to_state(value: Any) -> Any:
    """A fitted stage of an estimator as a dict, or a list of stages as a list of dicts."""
    if isinstance(value, list):
        return list(map(to_state, value))
    for stage, names in STAGES.values():
        if isinstance(value, stage):
            pairs = zip(names, fields(stage), strict=True)
            return {name: to_state(getattr(value, field.name)) for name, field in pairs}
    return value


def from_state(key: str, state: Any) -> Any:
    """What `to_state` was given, from what a file keeps under this key."""
    if isinstance(state, list):
        return [from_state(key, item) for item in state]
    if not isinstance(state, dict):
        return state
    stage, names = STAGES[key]
    return stage(*(from_state(name, state[name]) for name in names))


def sums_state(sums: ClassSums) -> Record:
    return {"classes": sums.classes, "class_sums": sums.sums, "class_count": sums.counts}


def sums_of(state: Record) -> ClassSums:
    return ClassSums(state["classes"], state["class_sums"], state["class_count"])
