"""`neurochaos teach`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_data(parser, optional=True)
    options.add_columns(parser, inputs=False)
    parser.add_argument(
        "--forget", action="append", default=[], metavar="CLASS", help="remove a class or a tag"
    )
    options.add_codebook(parser, tags=False)
    options.add_networks(parser, optional=False)
    options.add_anyway(parser)
    options.add_output(parser, "save the model here, and leave MODEL as it is")


def run(args: Namespace) -> None:
    from neurochaos.cli import steps, summary
    from neurochaos.io.outputs import Outputs
    from neurochaos.project.export import keep_other_examples
    from neurochaos.project.opening import open_project
    from neurochaos.project.teach import describe, forget, teach

    stated = steps.stated_codebook(args)
    is_described = stated.classes or stated.other is not None
    if args.data is None and not (args.forget or is_described):
        raise ValueError("Name the DATA to learn from, or a class to --forget.")
    target = args.output or args.model_file
    steps.check_files(args.output)
    with Outputs(steps.inputs(args), args.force) as outputs:
        # The model is opened under the lock, so that of two commands each builds on the other.
        outputs.claim(target, wait=True)
        outputs.allow_replacing(target, args.output is None)
        saved = steps.saved_model(args)
        outputs.keep_private(args.model_file)
        before, notes = summary.classes(saved.model, "Examples before"), saved.notes
        if is_described:
            saved = replace(saved, model=describe(saved.model, stated))
        if args.data is not None:
            request = steps.request(
                args, saved, None, may_be_new=not (args.label or args.tag_columns)
            )
            project = open_project(request, outputs)
            notes += [*project.reading.notes, *project.label_notes()]
            notes += project.reading.problems.notes(project.source)
            saved = replace(saved, model=teach(project, args.anyway))
        for name in args.forget:  # last, so that a model of two classes can swap one for another
            saved = replace(saved, model=forget(saved.model, name))
        if target.resolve() != args.model_file.resolve():
            keep_other_examples(outputs, getattr(saved.model, "examples", None), target)
        saved.save(target)
        outputs.restrict(target)
    changes = [before, summary.classes(saved.model, "Examples now")]
    steps.say(*notes, *changes, summary.accuracy(saved.model), *outputs.notes, f"Saved {target}.")
