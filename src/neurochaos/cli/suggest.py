"""`neurochaos suggest`."""

from argparse import ArgumentParser, Namespace

from neurochaos.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    parser.add_argument("-n", type=options.positive, default=12, help="how many (default: 12)")
    options.add_search(parser)
    options.add_columns(parser, group=False)
    options.add_codebook(parser)
    options.add_networks(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    from neurochaos._utils.wording import counted, listing
    from neurochaos.cli import steps
    from neurochaos.project.export import export_picks

    if options.search_of(args)["find"]:
        from neurochaos.cli.search_round import run_round

        run_round(args)
        return
    with steps.project(args, may_be_new=True) as project:
        source, target = project.source, project.target
        n_unlabelled = int((~project.examples.labels.given).sum())
        if not n_unlabelled:
            raise ValueError(
                f"Every {source.noun} has a label in {project.label!r}, so there is none "
                "to suggest: for labels of another sort, name a new column with --label."
            )
        picks = project.suggest(min(args.n, n_unlabelled)).tolist()
        problems = export_picks(project, picks)
        notes = [*project.reading.notes, *project.label_notes(), *problems, *project.outputs.notes]
    places = listing(map(project.place, sorted(picks)), 30)
    notes.append(f"Picked {counted(len(picks), source.noun)} of {args.data} to label: {places}.")
    if target is not None:
        data = f"{args.data} --labels {target}" if source.label else target
        notes.append(
            f"Wrote {target}, with the picks numbered in '{project.label}_suggested'. Type their "
            f"{steps.how_to_label(project)}, save it, and run: neurochaos label {data}"
        )
    steps.say(*notes)
