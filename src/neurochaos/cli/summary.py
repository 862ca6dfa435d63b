"""The sentences that commands print about a model and its answers."""

import numpy as np

from neurochaos._utils.wording import counted, listing
from neurochaos.data.catch_all import catch_all
from neurochaos.data.labels import UNLABELLED, class_names
from neurochaos.model.answers import DOUBTFUL
from neurochaos.model.audit_result import percent
from neurochaos.model.classifier import Classifier
from neurochaos.model.model import Model
from neurochaos.model.tag_audit import TagAudit
from neurochaos.model.tag_model import TagModel
from neurochaos.project.answering import Tally
from neurochaos.project.audit import Verdict
from neurochaos.project.project import Project

# A range is wide if it spans this share of the rows, and more rows than this.
_WIDE_SHARE, _WIDE_ROWS = 0.1, 10
_NAMED = 8
_TAGS = 200  # people report the count of every tag


def classes(model: Classifier, heading: str = "") -> str:
    """The model's classes, and how many examples it has of each."""
    heading = heading or f"{'Tags' if isinstance(model, TagModel) else 'Classes'} and examples"
    counts = zip(class_names(model.classes), model.class_count.tolist(), strict=True)
    return f"{heading}: {listing((f'{name} ({n:,.0f})' for name, n in counts), 100)}."


def codebook(model: Classifier) -> list[str]:
    """The descriptions and the catch-all that the model keeps."""
    if not isinstance(model, Model):
        return []
    descriptions = (model.options.descriptions or {}).items()
    texts = [f"  {name}: {text or '(by its name)'}" for name, text in descriptions]
    notes = ["Descriptions:", *texts] if texts else []
    other = None if isinstance(model, TagModel) else catch_all(model.classes, model.options.other)
    return notes if other is None else [*notes, f"Catch-all: {other}"]


def unlearned(project: Project) -> list[str]:
    """The classes or tags that have no example, and whose words tell nothing."""
    model = project.learn().model
    names = class_names(model.classes)
    left_out = [name for name in project.codebook.described if name not in names]
    if isinstance(model, TagModel):
        left_out = [n for n, bar in zip(names, model.trust.thresholds, strict=True) if bar > 1]
    if not left_out or not isinstance(model, Model):
        return []
    return [f"No {project.source.noun} can get {listing(left_out)} yet: label an example of each."]


def accuracy(model: Classifier) -> str:
    """The accuracy to expect."""
    if (trust := model.trust) is None:
        return "The paper's method gives no estimate of its accuracy, and no confidence."
    if not model.class_count.any():
        return "With no labels, the accuracy is unknown until an audit: see `neurochaos audit`."
    if isinstance(model, TagModel):
        return "Only an audit can measure how often tags are right: see `neurochaos audit`."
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
    total = tally.n_rows
    if not total:
        return [f"Every {noun} had a label already."]
    counts = [f"{name} ({n:,})" for name, n in tally.classes.items() if n]
    has_tags = "untagged" in tally.flags
    most = _TAGS if has_tags else 20
    untagged = [f"no tag ({n:,})"] if (n := tally.flags["untagged"]) else []
    notes = [f"Labelled {counted(total, noun)}: {listing(counts + untagged, most)}."]
    if tally.flags:
        notes.append(
            f"Of those, {tally.flags['doubtful']:,} doubtful (confidence under {DOUBTFUL}"
            f"{' that all the tags are right' * has_tags}) and "
            f"{tally.flags['unfamiliar']:,} unfamiliar (unlike what the model has seen)."
        )
    ranges = tally.ranges()
    if len(ranges) > (not has_tags):
        spans = (f"{name} {low:,} to {high:,}" for name, (low, high) in ranges.items())
        notes.append(f"The true counts are probably (90% ranges): {listing(spans, most)}.")
        if any(high - low > max(_WIDE_SHARE * total, _WIDE_ROWS) for low, high in ranges.values()):
            notes[-1] += " An audit will narrow them: see `neurochaos audit`."
        hidden = [c for c, (low, high) in ranges.items() if high and tally.classes[c] <= low / 2]
        if hidden and not has_tags:
            notes.append(
                f"Few {noun}s get {listing(hidden)} as their answer. To find more, give `open` or "
                "`suggest` the option --find CLASS."
            )
    return notes


def suspects(project: Project) -> list[str]:
    """The labels that look mistaken, each with the class that the other labels suggest."""
    model = project.learn().model
    if (trust := model.trust) is None or not model.class_count.any():
        return []
    names = class_names(model.classes)
    if (trust.held_out_codes == UNLABELLED).all():
        return ["No label could be checked against the others, as each class needs a second one."]
    assert isinstance(model, Model)
    given = model.examples.labels.codes

    def doubt(row: int) -> str:
        if isinstance(model, TagModel):
            tag = np.nanargmax(trust.label_doubt[row])
            return f"may {'not ' * bool(given[row, tag])}have the tag {names[tag]}"
        return f"is {names[given[row]]} but looks like {names[trust.held_out_codes[row]]}"

    named = [f"{project.place(row)}, which {doubt(row)}" for row in trust.suspects[:_NAMED]]
    if len(trust.suspects) > _NAMED:
        named.append(f"and {len(trust.suspects) - _NAMED:,} more")
    return [f"Check the labels of {'; '.join(named)}."] if named else []


def audit(verdict: Verdict, accepted: np.ndarray) -> list[str]:
    """What an audit measured, and what it says of the rows with the `accepted` ids."""
    drawn, result = verdict.kept.audit, verdict.result
    has_tags = isinstance(drawn, TagAudit)
    most = _TAGS if has_tags else 20
    n_rows, (low, high) = len(drawn.bands), result.accuracy_interval
    spans = (
        f"{name} {lowest * n_rows:,.0f} to {highest * n_rows:,.0f}"
        for name, (lowest, highest) in result.share_intervals.items()
    )
    by_class = verdict.classes(accepted).items()
    hidden = (f"{name} {own.hidden[0]:,} to {own.hidden[1]:,}" for name, own in by_class)
    right = (
        f"{name} {own.right[0]:,} of {own.accepted:,}" for name, own in by_class if own.accepted
    )
    notes = [
        f"By the {counted(len(drawn.rows), 'row')} that you checked, {result.accuracy:.0%} of the "
        f"{counted(n_rows, 'answer')} are right ({low:.0%} to {high:.0%}, a 90% interval).",
        f"The true counts are probably (90% ranges): {listing(spans, most)}.",
    ]
    if has_tags:
        wrong = (
            f"{name} {own.wrongly_given[0]:,} to {own.wrongly_given[1]:,}" for name, own in by_class
        )
        notes[0] += " An answer is right if it has all the row's tags, and no other."
        notes.append(f"Of those, missed by the answers: {listing(hidden, most)}.")
        notes.append(f"Rows that were wrongly given each tag: {listing(wrong, most)}.")
    else:
        notes.append(f"Of those, hidden under other answers: {listing(hidden, most)}.")
    if not len(accepted):
        return [*notes, f"No row is accepted. {result.shortfall}".strip()]
    assert drawn.precision is not None
    return [
        *notes,
        f"Accepted {counted(len(accepted), 'row')}: with 90% confidence, at least "
        f"{percent(drawn.precision)} of them are right.",
        f"By {'tag' if has_tags else 'class'}, at least these are right: {listing(right, most)}.",
    ]
