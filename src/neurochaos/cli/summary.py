"""The sentences that commands print about a model and its answers."""

from neurochaos._utils.wording import counted, listing
from neurochaos.data.labels import class_names
from neurochaos.io.export import Tally
from neurochaos.model.answers import DOUBTFUL
from neurochaos.model.model import Model
from neurochaos.model.published import PublishedModel
from neurochaos.workspace import Workspace


def classes(model: Model | PublishedModel, heading: str = "Classes and examples") -> str:
    """The model's classes, and how many examples it has of each."""
    counts = zip(class_names(model.classes), model.class_count.tolist(), strict=True)
    return f"{heading}: {listing((f'{name} ({n:,.0f})' for name, n in counts), 100)}."


def accuracy(model: Model | PublishedModel) -> str:
    """The accuracy to expect."""
    if isinstance(model, PublishedModel):
        return "The paper's method gives no estimate of its accuracy, and no confidence."
    if model.trust.accuracy_interval is None:
        return "The accuracy cannot be estimated yet: label a second example of each class."
    low, high = model.trust.accuracy_interval
    return f"Expect {low:.0%} to {high:.0%} right, averaged over the classes (a 90% interval)."


def answers(tally: Tally, noun: str) -> list[str]:
    """How many rows got each class, and how many of them are worth a look."""
    if not tally.classes.total():
        return [f"Every {noun} had a label already."]
    counts = listing((f"{name} ({n:,})" for name, n in tally.classes.items() if n), 20)
    notes = [f"Labelled {counted(tally.classes.total(), noun)}: {counts}."]
    if tally.flags:
        notes.append(
            f"Of those, {tally.flags['doubtful']:,} doubtful (confidence under {DOUBTFUL}) and "
            f"{tally.flags['unfamiliar']:,} unfamiliar (unlike what the model has seen)."
        )
    return notes


def suspects(workspace: Workspace) -> list[str]:
    """The labels that look mistaken."""
    model = workspace.learn().model
    if isinstance(model, PublishedModel) or not len(model.trust.suspects):
        return []
    places = listing(map(workspace.place, model.trust.suspects))
    return [f"Check the labels of {places}, which the other labels contradict."]
