"""`neurochaos teach`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from neurochaos.cli import options

if TYPE_CHECKING:
    from neurochaos.io.recipe import Examples


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_data(parser, optional=True)
    options.add_columns(parser, inputs=False)
    parser.add_argument(
        "--forget", action="append", default=[], metavar="CLASS", help="remove a class"
    )
    options.add_output(parser, "save the model here, and leave MODEL as it is")


def run(args: Namespace) -> None:
    from neurochaos.cli import steps
    from neurochaos.io.answers import class_names
    from neurochaos.io.models import write_model
    from neurochaos.io.outputs import check_targets

    if args.data is None and not args.forget:
        raise ValueError("Name the DATA to learn from, or a class to --forget.")
    model, recipe = steps.load_model(args.model_file)
    steps.check_files(args.output)
    check_targets([args.output], [args.data, args.labels], args.force)
    before, notes = steps.describe_classes(model, "Examples before"), []
    if args.data is not None:
        data = steps.open_data(args)
        steps.check_kind(data, recipe, args.model_file)
        examples = data.examples(steps.choices(args, known=class_names(model)), recipe)
        notes = [*examples.notes, steps.describe_labels(examples, data.noun), *examples.problems]
        if not examples.labelled.any():
            raise ValueError(f"{args.data} has no labels, so there is nothing to learn from it.")
        _learn(model, examples)
    for name in args.forget:  # last, so that a model of two classes can swap one for another
        label = _find_class(model, name)
        model.forget(label)
        recipe.taught = {row: kept for row, kept in recipe.taught.items() if kept != str(label)}
    target = args.output or args.model_file
    write_model(model, target, recipe.to_about())
    changes = [before, steps.describe_classes(model, "Examples now")]
    steps.say(*notes, *changes, steps.describe_accuracy(model), f"Saved {target}.")


def _learn(model: Any, examples: "Examples") -> None:
    import numpy as np

    rows = np.flatnonzero(examples.labelled)
    is_paper = not hasattr(model, "assess")
    if is_paper:  # it keeps no rows, so their digests tell which it has had
        taught, new = examples.recipe.taught, []
        known = taught.copy()
        for row, digest in zip(rows, examples.digests(), strict=True):
            if digest not in known:
                taught[digest] = examples.y[row]
                new.append(row)
            elif known[digest] != examples.y[row]:
                raise ValueError(
                    f"The model learned {examples.places[row]} as {known[digest]!r}, and the "
                    "paper's method cannot unlearn one row: run `neurochaos label` again."
                )
        rows = np.array(new, dtype=int)
    X, y = examples.X.take(rows, axis=0), _like_classes(examples.y[rows], model.classes_)
    if not is_paper:
        groups = None if examples.groups is None else examples.groups[rows]
        model.partial_fit(X, y, groups=groups, relabel=True)
    elif len(rows):
        model.partial_fit(X, y)


def _like_classes(names: Any, classes: Any) -> Any:
    """Labels in the type of the classes, which a model saved from Python may have as numbers."""
    import numpy as np

    if isinstance(classes.tolist()[0], str):
        return names
    known = {str(label): label for label in classes.tolist()}
    try:
        return np.array([known[name] if name in known else int(name) for name in names])
    except ValueError as error:
        raise ValueError("This model's classes are numbers, so new ones must be too.") from error


def _find_class(model: Any, name: str) -> Any:
    from neurochaos._utils.wording import listing
    from neurochaos.data.cells import spelling_key, tidy
    from neurochaos.io.answers import class_names

    classes = dict(zip(class_names(model), model.classes_.tolist(), strict=True))
    loosely = {spelling_key(text): label for text, label in classes.items()}
    label = classes.get(name, loosely.get(spelling_key(tidy(name))))
    if label is None:
        raise ValueError(f"The model has no class {name!r}, only {listing(classes, 20)}.")
    return label
