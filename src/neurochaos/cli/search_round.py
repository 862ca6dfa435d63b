"""`neurochaos suggest --find`: one round of a search. This module is heavy, as `steps` is."""

import shlex
from argparse import Namespace

from neurochaos._utils.wording import counted
from neurochaos.cli import options, steps
from neurochaos.project.search import ProjectSearch
from neurochaos.project.search_export import export_search
from neurochaos.project.search_summary import summarise


def run_round(args: Namespace) -> None:
    with steps.project(args, may_be_new=True, **options.search_of(args)) as project:
        search = ProjectSearch(project)
        ranking, n_waiting = search.rank(), len(search.waiting())
        picks = search.next_round(ranking, args.n)
        problems = export_search(search, ranking, picks)
        notes = [*project.reading.notes, *project.label_notes(), *problems, *project.outputs.notes]
    standing, target, label = search.standing(), project.target, project.label
    summary = summarise(search, standing)
    notes += [*search.notes(), f"{summary.counts} {summary.left} {summary.advice}"]
    if standing.bound.read:
        notes.append(f"For a methods section: {summary.methods}")
    if n_waiting:
        notes.append(
            f"No label yet for {counted(n_waiting, project.source.noun)} offered before. Those "
            "come first, and hold the bound back until they have one."
        )
    picked = f"{counted(len(picks), project.source.noun)} to read numbered in '{label}_suggested'"
    if target is None:
        notes.append(
            f"Wrote the table with {picked}. Standard output is not kept, so none of them is drawn "
            "at random, and this round adds no evidence: name a file to learn when you can stop."
        )
    elif not len(picks):
        notes.append(f"Wrote {target}.")
    else:
        # With the output named, every round goes to the one file.
        named = [] if args.output else [f"--output={target}"]
        lead = "To go on anyway, type" if standing.bound.can_stop else "Type"
        notes.append(
            f"Wrote {target}, with {picked}. {lead} {search.sought.find!r} or "
            f"{search.sought.other!r} for each in {label!r}, save it, and run: "
            + shlex.join(["neurochaos", *args.words, *named])
        )
    steps.say(*notes)
