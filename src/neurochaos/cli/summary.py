"""The sentences that commands print about a model and its answers."""

import numpy as np

from neurochaos._utils.wording import counted, listing
from neurochaos.data.labels import UNLABELLED, class_names
from neurochaos.model.answers import DOUBTFUL
from neurochaos.model.audit_result import percent
from neurochaos.model.classifier import Classifier
from neurochaos.project.answering import Tally
from neurochaos.project.audit import Verdict
from neurochaos.project.project import Project

# A range is wide if it spans this share of the rows, and more rows than this.
_WIDE_SHARE, _WIDE_ROWS = 0.1, 10
_NAMED = 8


def classes(model: Classifier, heading: str = "Classes and examples") -> str:
    """The model's classes, and how many examples it has of each."""
    counts = zip(class_names(model.classes), model.class_count.tolist(), strict=True)
    return f"{heading}: {listing((f'{name} ({n:,.0f})' for name, n in counts), 100)}."


def accuracy(model: Classifier) -> str:
    """The accuracy to expect."""
    if (trust := model.trust) is None:
        return "The paper's method gives no estimate of its accuracy, and no confidence."
    if len(model.classes) == 1:
        return "The model has one class, so it gives that to every row: teach it another."
    if trust.accuracy_interval is None:
        return "The accuracy cannot be estimated yet: label a second example of each class."
    low, high = trust.accuracy_interval
    sentences = [
        f"Expect {low:.0%} to {high:.0%} right, averaged over the classes (a 90% interval)."
    ]
    if trust.may_be_guessing:
        chance = 1 / len(model.classes)
        sentences.append(f"The model may be no better than guessing, which gets {chance:.0%}.")
    if len(untested := model.classes[trust.untested]):
        sentences.append(f"It could not be tested on {listing(untested)}: label more of each.")
    return " ".join(sentences)


def answers(tally: Tally, noun: str) -> list[str]:
    """How many rows got each class, how many truly have it, and how many are worth a look."""
    total = tally.classes.total()
    if not total:
        return [f"Every {noun} had a label already."]
    counts = listing((f"{name} ({n:,})" for name, n in tally.classes.items() if n), 20)
    notes = [f"Labelled {counted(total, noun)}: {counts}."]
    if tally.flags:
        notes.append(
            f"Of those, {tally.flags['doubtful']:,} doubtful (confidence under {DOUBTFUL}) and "
            f"{tally.flags['unfamiliar']:,} unfamiliar (unlike what the model has seen)."
        )
    ranges = tally.ranges()
    if len(ranges) > 1:
        spans = (f"{name} {low:,} to {high:,}" for name, (low, high) in ranges.items())
        notes.append(f"The true counts are probably (90% ranges): {listing(spans, 20)}.")
        if any(high - low > max(_WIDE_SHARE * total, _WIDE_ROWS) for low, high in ranges.values()):
            notes[-1] += " An audit will narrow them: see `neurochaos audit`."
        if hidden := [name for name, (low, _) in ranges.items() if tally.classes[name] <= low / 2]:
            notes.append(
                f"Few {noun}s get {listing(hidden)} as their answer. To find more, give `open` or "
                "`suggest` the option --find CLASS."
            )
    return notes


def suspects(project: Project) -> list[str]:
    """The labels that look mistaken, each with the class that the other labels suggest."""
    model = project.learn().model
    if (trust := model.trust) is None:
        return []
    names = class_names(model.classes)
    if (trust.held_out_codes == UNLABELLED).all():
        return ["No label could be checked against the others, as each class needs a second one."]
    given = project.examples.labels.codes
    named = [
        f"{project.place(row)}, which is {names[given[row]]} but looks like "
        f"{names[trust.held_out_codes[row]]}"
        for row in trust.suspects[:_NAMED]
    ]
    if len(trust.suspects) > _NAMED:
        named.append(f"and {len(trust.suspects) - _NAMED:,} more")
    return [f"Check the labels of {'; '.join(named)}."] if named else []


def audit(verdict: Verdict, accepted: np.ndarray) -> list[str]:
    """What an audit measured, and what it says of the rows with the `accepted` ids."""
    drawn, result = verdict.kept.audit, verdict.result
    n_rows, (low, high) = len(drawn.bands), result.accuracy_interval
    spans = (
        f"{name} {least * n_rows:,.0f} to {most * n_rows:,.0f}"
        for name, (least, most) in result.share_intervals.items()
    )
    by_class = verdict.classes(accepted).items()
    hidden = (f"{name} {own.hidden[0]:,} to {own.hidden[1]:,}" for name, own in by_class)
    right = (
        f"{name} {own.right[0]:,} of {own.accepted:,}" for name, own in by_class if own.accepted
    )
    notes = [
        f"By the {counted(len(drawn.rows), 'row')} that you checked, {result.accuracy:.0%} of the "
        f"{counted(n_rows, 'answer')} are right ({low:.0%} to {high:.0%}, a 90% interval).",
        f"The true counts are probably (90% ranges): {listing(spans, 20)}.",
        f"Of those, hidden under other answers: {listing(hidden, 20)}.",
    ]
    if not len(accepted):
        return [*notes, f"No row is accepted. {result.shortfall}".strip()]
    assert drawn.precision is not None
    return [
        *notes,
        f"Accepted {counted(len(accepted), 'row')}: with 90% confidence, at least "
        f"{percent(drawn.precision)} of them are right.",
        f"By class, at least these are right: {listing(right, 20)}.",
    ]
