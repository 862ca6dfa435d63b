"""`neurochaos suggest`."""

from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    parser.add_argument("-n", type=options.positive, default=12, help="how many (default: 12)")
    options.add_columns(parser, group=False)
    options.add_networks(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    from neurochaos._utils.wording import counted, listing
    from neurochaos.cli import steps

    with steps.workspace(args, may_be_new=True) as workspace:
        source, target = workspace.source, steps.claim_output(args, workspace)
        if len(workspace.examples.labels.classes) > 1:
            workspace.take_corrections()
        n_unlabelled = int((~workspace.examples.labels.given).sum())
        if not n_unlabelled:
            raise ValueError(
                f"Every {source.noun} has a label in {workspace.reading.label!r}, so there is none "
                "to suggest: for labels of another sort, name a new column with --label."
            )
        picks = workspace.suggest(min(args.n, n_unlabelled))
        problems = workspace.export_picks(target, picks)
    places = listing(map(workspace.place, sorted(picks)), 30)
    notes = [*workspace.reading.notes, *workspace.notes, workspace.describe_labels(), *problems]
    notes += workspace.outputs.notes
    notes.append(f"Picked {counted(len(picks), source.noun)} to label: {places}.")
    if target is not None:
        data = f"{args.data} --labels {target}" if source.label else target
        notes.append(
            f"Wrote {target}, with the picks numbered in its last column. Type their classes in "
            f"{workspace.reading.label!r}, save it, and run: neurochaos label {data}"
        )
    steps.say(*notes)
