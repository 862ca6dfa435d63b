"""Claim each kind of output, and decide whether the file that is there may be replaced."""

import html
from functools import partial
from itertools import takewhile
from pathlib import Path

from neurochaos.data.dataset import Dataset
from neurochaos.io.outputs import Outputs, is_untouched, names_beside
from neurochaos.io.source import Source
from neurochaos.model.published import digests
from neurochaos.persistence import model_file
from neurochaos.project.earlier import Earlier, compare_output


def claim_table(
    outputs: Outputs, source: Source, target: Path | None, label: str | None
) -> tuple[Path, Earlier | None]:
    """The target, by default a new name, and what a person has typed into the last output."""

    def is_newer(path: Path) -> bool:
        return _time_saved(path) >= max(map(_time_saved, outputs.inputs))

    if target is None:
        names = partial(names_beside, source.default_output(), "labelled")
        others = (p for p in takewhile(Path.exists, names()) if not outputs.is_input(p))
        edited = [path for path in others if not is_untouched(path) and is_newer(path)]
        last = max(edited, key=_time_saved, default=None)
        typed = compare_output(source, last, label, is_newer=True) if last else None
        return outputs.claim_new(names()), typed
    source.check_output(target)
    outputs.claim(target)
    if not (target.is_file() or target.is_dir()) or (outputs.force and is_untouched(target)):
        return target, None
    earlier = compare_output(source, target, label, is_newer(target))
    outputs.allow_replacing(target, earlier.is_output, earlier.has_other_work)
    return target, earlier


def claim_report(outputs: Outputs, source: Source, target: Path) -> None:
    """A report may replace an earlier one on the same source."""
    outputs.claim(target)
    start = b""
    if target.is_file():
        with target.open("rb") as file:
            start = file.read(2000)
    name = html.escape(source.table.path.resolve().name).encode(errors="replace")
    outputs.allow_replacing(target, b"<title>" + name in start and b"neurochaos" in start)


def claim_model(outputs: Outputs, examples: Dataset, target: Path) -> None:
    """A model may replace one that has no labelled examples but these."""
    outputs.claim(target)
    try:
        record = model_file.read_record(target) if target.is_file() else None
    except ValueError:
        record = None
    if record is None:
        outputs.allow_replacing(target)
        return
    # What `label` saved has no labels of its own, so there the newer label of a row is right.
    is_remakeable = is_untouched(target)
    is_covered = _covers(examples.select(examples.labels.given), record, is_remakeable)
    outputs.allow_replacing(target, is_covered, is_precious=not (is_covered or is_remakeable))


def _covers(labelled: Dataset, record: model_file.Record, any_label: bool) -> bool:
    """Whether these rows include every labelled one that a saved model learned from."""
    if "examples" not in record:
        taught = record.get("taught")
        return bool(taught and labelled.schema.complete and not taught.items() - digests(labelled))
    old = record["examples"].select(record["examples"].labels.given)
    if old.schema.parts != labelled.schema.parts:
        return False
    bare = [Dataset.unlabelled(rows.schema, rows.values, len(rows)) for rows in (old, labelled)]
    numbers = bare[0].join(bare[1]).number_rows().tolist()
    names = [*old.labels.by_row(), *labelled.labels.by_row()]
    keys = numbers if any_label else list(zip(numbers, map(str, names), strict=True))
    return set(keys[: len(old)]) <= set(keys[len(old) :])


def _time_saved(path: Path) -> int:
    return path.stat().st_mtime_ns
