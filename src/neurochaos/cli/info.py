"""`neurochaos info`."""

import sys
from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)


def run(args: Namespace) -> None:
    from neurochaos.cli import steps, summary
    from neurochaos.project.choices import describe_parts

    saved = steps.saved_model(args)
    model = saved.model
    if saved.notes:
        steps.say(*saved.notes)
    steps.say(
        f"Model: {model.estimator}",
        f"Label column: {model.schema.label}",
        f"Inputs: {describe_parts(model.schema.parts, 100)}",
        summary.classes(model),
        *summary.codebook(model),
        summary.accuracy(model),
        model.describe_contents(),
        file=sys.stdout,
    )
