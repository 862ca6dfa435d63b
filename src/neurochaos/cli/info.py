"""`neurochaos info`."""

import sys
from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)


def run(args: Namespace) -> None:
    from neurochaos._utils.wording import listing
    from neurochaos.cli import steps

    model, recipe = steps.load_model(args.model_file)
    lines = [f"Model: {type(model).__name__}", f"Label column: {recipe.label}"]
    if recipe.image_size:
        width, height = recipe.image_size
        shade = "colour" if recipe.colour else "grey"
        lines.append(f"Inputs: images, read in {shade} at {width} by {height} pixels")
    else:
        categories = set(recipe.categories)
        names = [name + " (categories)" * (name in categories) for name in recipe.inputs]
        lines.append(f"Inputs: {listing(names, 100)}")
    lines += [steps.describe_classes(model), steps.describe_accuracy(model)]
    steps.say(*lines, steps.describe_contents(model, recipe), file=sys.stdout)
