"""`neurochaos label`."""

from argparse import ArgumentParser, Namespace
from functools import partial

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    options.add_columns(parser)
    options.add_output(parser)
    parser.add_argument("--save", type=options.path, metavar="MODEL", help="save the model too")
    parser.add_argument(
        "--report", type=options.path, metavar="PAGE.html", help="write a page about the result"
    )
    parser.add_argument(
        "--model",
        choices=["default", "paper"],
        default="default",
        help="paper: the 2019 method as published, which is less accurate",
    )


def run(args: Namespace) -> None:
    from neurochaos._utils.wording import listing
    from neurochaos.cli import steps
    from neurochaos.io.answers import Tally, class_names, mistaken_labels

    is_paper = args.model == "paper"
    if is_paper and (args.report or args.group):
        raise ValueError("--report and --group need the default model, which estimates its errors.")
    data = steps.open_data(args)
    target = steps.plan_output(args, data, args.save, args.report)
    examples = data.examples(steps.choices(args, complete=is_paper))
    steps.require_classes(examples, data.noun)
    X, y, labelled, recipe = examples.X, examples.y, examples.labelled, examples.recipe

    model: object
    if is_paper:
        from neurochaos import ChaosNetClassifier

        model = ChaosNetClassifier().fit(X[labelled], y[labelled])
        recipe.taught = dict(zip(examples.digests(), y[labelled], strict=True)) if args.save else {}
    else:
        from neurochaos import NeurochaosClassifier

        model = NeurochaosClassifier().fit(X, y, groups=examples.groups)

    tally = Tally(examples.rows[labelled])
    problems = data.write(target, recipe, partial(tally.answer, model), class_names(model))
    read = [*examples.notes, steps.describe_labels(examples, data.noun), *problems]
    results = [steps.describe_accuracy(model), *tally.notes(data.noun)]
    if len(suspects := mistaken_labels(model)):
        places = listing(examples.places[row] for row in suspects)
        results.append(f"Check the labels of {places}, which the other labels contradict.")
    written = [f"Wrote {target}."] if target else []
    if args.save:
        from neurochaos.io.models import write_model

        write_model(model, args.save, recipe.to_about())
        written.append(f"Saved {args.save}. {steps.describe_contents(model, recipe)}")
    if args.report:
        from neurochaos.web import write_report

        write_report(args.report, args.data.resolve().name, model, examples, tally, read)
        written.append(f"Wrote {args.report}.")
    steps.say(*read, *results, *written)
