"""What the summary says of a project's classes or tags, and of its codebook."""

from neurochaos._utils.wording import counted, listing
from neurochaos.data.catch_all import catch_all
from neurochaos.data.labels import UNLABELLED, Labels, class_names
from neurochaos.data.misspellings import misspellings
from neurochaos.data.tag_cells import says_no_tag
from neurochaos.data.tags import YES, Tags
from neurochaos.project.codebook import Codebook

_MOST_CHECKED = 20  # each is compared with every class


def count_labels(labels: Labels, where: str) -> str:
    """How many labels each class or tag has, as a sentence."""
    counts = [f"{name} ({n:,})" for name, n in zip(labels.classes, labels.counts, strict=True)]
    found = f"Found {counted(int(labels.given.sum()), 'label')}{where}"
    if not labels.given.any():
        return f"{found}."
    if not isinstance(labels, Tags):
        return f"{found}: {listing(counts, 20)}."
    codes = labels.codes[labels.given]
    is_partial = (codes == UNLABELLED).any(axis=1)
    parts = [f"with the tags {listing(counts, 20)}"] if counts else []
    if n_bare := int((~(codes == YES).any(axis=1) & ~is_partial).sum()):
        parts.append(f"{n_bare:,} with no tag")
    if is_partial.any():
        parts.append(f"{is_partial.sum():,} with some tags not known")
    return f"{found}, {'; '.join(parts)}."


def _slip_notes(labels: Labels) -> list[str]:
    """Classes of one label that are spelled nearly as another is, where most classes have more."""
    names = class_names(labels.classes)
    lone = [name for name, n in zip(names, labels.counts, strict=True) if n == 1]
    if 2 * len(lone) > len(names):
        return []
    pairs = {
        tuple(sorted((name, other)))
        for name in lone[:_MOST_CHECKED]
        for other in misspellings(name, names)
        if other != name
    }
    return [
        f"{one!r} and {other!r} are taken as different: if one is a slip, correct it."
        for one, other in sorted(pairs)[:3]
    ]


def codebook_notes(codebook: Codebook, labels: Labels) -> list[str]:
    """The codebook in use, the labels that it lacks, and a catch-all that nobody named."""
    notes, has_tags = [], isinstance(labels, Tags)
    names = class_names(labels.classes)
    if described := [n for n in codebook.described if not has_tags or not says_no_tag(n)]:
        count = counted(len(described), "tag" if has_tags else "class")
        notes.append(f"The codebook {'has' if codebook.is_given else 'describes'} {count}: ")
        notes[-1] += f"{listing(described, 20)}."
    known = [*codebook.classes, codebook.other]
    if codebook.is_given and (strays := [name for name in names if name not in known]):
        shown = []
        for name in strays[:9]:
            alike = misspellings(name, list(codebook.classes))
            shown.append(f"{name!r} (is it {alike[0]!r}?)" if alike else repr(name))
        notes.append(f"Not in the codebook, but used too: {listing(shown + strays[9:])}.")
    elif not codebook.is_given:
        notes += _slip_notes(labels)
    if not has_tags and codebook.other is not False:
        classes = labels.with_classes(described).classes
        if (other := catch_all(classes, codebook.other)) is not None:
            cure = "; if it is an ordinary class, add --no-other" * (codebook.other is None)
            notes.append(f"{other!r} is the catch-all, for whatever is of no other class{cure}.")
    return notes
