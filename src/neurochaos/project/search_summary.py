"""How a search stands, in the sentences that the command line, the page and the report share."""

from dataclasses import dataclass

import numpy as np

from neurochaos import __version__
from neurochaos._utils.wording import counted
from neurochaos.project.search import ProjectSearch, Standing
from neurochaos.search.bound import CONFIDENCE, ONE_IN, RecallBound
from neurochaos.search.log import WAYS
from neurochaos.search.marks import UNREAD


@dataclass(frozen=True)
class SearchSummary:
    """`methods` is a paragraph for a paper. The other three are for the person who reads."""

    counts: str
    left: str
    advice: str
    methods: str


def summarise(search: ProjectSearch, standing: Standing) -> SearchSummary:
    bound, noun = standing.bound, search.project.source.noun
    counts = (
        f"Found {bound.found:,} {search.sought.find!r} in {bound.read:,} read, "
        f"of {counted(standing.log.n_rows, noun)}."
    )
    advice = "You can stop." if bound.can_stop else "You cannot stop yet."
    return SearchSummary(counts, _left(standing, noun), advice, _methods(search, standing))


def recall_percent(bound: RecallBound) -> int:
    """The bound on recall, rounded down so that it stays a bound."""
    return 100 * bound.found // (bound.found + bound.left) if bound.left else 100


def _left(standing: Standing, noun: str) -> str:
    bound, unread = standing.bound, counted(standing.n_unread, f"unread {noun}")
    if not standing.n_unread:
        return f"Every {noun} has been read."
    if bound.random_read:
        sentence = f"With {CONFIDENCE:.0%} confidence, {_at_most(bound)}."
        goal = f" The search is done at {1 - 1 / ONE_IN:.0%}."
        return sentence + goal * (not bound.can_stop)
    if bound.can_stop:
        return f"With only {unread}, at least {recall_percent(bound)}% have been found."
    return (
        f"There is no evidence yet of how many are left among the {unread}. It comes from "
        f"random {noun}s, which are offered once the likely ones run dry."
    )


def _at_most(bound: RecallBound) -> str:
    if not bound.left:
        return "none is left"
    left = f"at most {bound.left:,} {'is' if bound.left == 1 else 'are'} left"
    return f"{left}, so at least {recall_percent(bound)}% have been found" if bound.found else left


def _methods(search: ProjectSearch, standing: Standing) -> str:
    log, bound, sought = standing.log, standing.bound, search.sought
    noun, lost = search.project.source.noun, search.project.reading.problems.lost
    is_read = log.marks_in_order(standing.marks) != UNREAD
    given, ranked, random = np.bincount(log.ways[is_read], minlength=len(WAYS)).tolist()
    start = f", with the description {sought.like!r} as one more example" if sought.like else ""
    ways = (
        (
            ranked,
            f"came from active learning (kernel ridge regression on the labels so far{start})",
        ),
        (random, "came from random draws among the rest"),
        (given, "had a label beforehand or out of turn"),
    )
    sentences = [
        f"We read {bound.read:,} of {counted(log.n_rows, noun)} and labelled {bound.found:,} "
        f"{sought.find!r}, using neurochaos {__version__}.",
    ]
    if bound.read:
        sentences.append(f"Of those read, {'; '.join(f'{n:,} {way}' for n, way in ways if n)}.")
    if lost:
        sentences.append(f"Another {counted(len(lost), noun)} could not be opened.")
    if not standing.n_unread:
        sentences.append("None was left unread.")
    elif bound.random_read:
        since = " since the data last changed" * (bound.random_read < random)
        sentences.append(
            f"By a {CONFIDENCE:.0%} confidence sequence on the "
            f"{counted(bound.random_read, 'random draw')}{since}, which holds whenever one stops, "
            f"{_at_most(bound)}."
        )
    else:
        sentences.append(
            f"No random draw is evidence yet, so all {standing.n_unread:,} that are unread may be "
            f"{sought.find!r}."
        )
    return " ".join(sentences)
