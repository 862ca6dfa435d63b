"""`neurochaos suggest`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    parser.add_argument("-n", type=options.positive, default=12, help="how many (default: 12)")
    options.add_columns(parser, group=False)
    options.add_output(parser)


def run(args: Namespace) -> None:
    import numpy as np
    import pandas as pd

    from neurochaos import suggest
    from neurochaos._utils.wording import counted, listing
    from neurochaos.cli import steps
    from neurochaos.io.added import SUGGESTED

    data = steps.open_data(args)
    target = steps.plan_output(args, data)
    examples = data.examples(steps.choices(args, may_be_new=True))
    labelled, label = examples.labelled, examples.recipe.label
    if labelled.all():
        raise ValueError(f"Every {data.noun} has a label already, so there is none to suggest.")
    count = min(args.n, int(np.sum(~labelled)))
    picks = np.asarray(suggest(examples.X, examples.y if labelled.any() else None, n=count))
    ranks = pd.Series(np.arange(1, len(picks) + 1), examples.rows[picks], dtype="Int64")

    def mark(X: Any, rows: np.ndarray) -> dict[str, Any]:
        return {SUGGESTED: ranks.reindex(rows).array}

    problems = data.write(target, examples.recipe, mark, kinds=[SUGGESTED])
    places = listing((examples.places[row] for row in np.sort(picks)), 30)
    notes = [*examples.notes, steps.describe_labels(examples, data.noun), *problems]
    notes.append(f"Picked {counted(len(picks), data.noun)} to label: {places}.")
    if target is not None:
        source = target if data.noun == "row" else f"{args.data} --labels {target}"
        notes.append(
            f"Wrote {target}, with the picks numbered in its last column. Type their classes in "
            f"{label!r}, save it, and run: neurochaos label {source}"
        )
    steps.say(*notes)
