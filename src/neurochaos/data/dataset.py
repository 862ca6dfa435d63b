"""Rows that have been read: their values, labels and groups."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.blocks import spaced
from neurochaos.data.cells import distinct, factorise
from neurochaos.data.identity import Values, identities
from neurochaos.data.labels import Labels
from neurochaos.data.schema import Schema
from neurochaos.data.spelling import tidy

__all__ = ["NO_GROUP", "UNREADABLE", "Dataset", "Values"]

NO_GROUP = -1
UNREADABLE = "unreadable"  # among a part's values, marks the rows that its network cannot read


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` has an entry for each part of the schema.

    Rows that share a number in `groups` are replicates. `group_names` names those numbers, so
    that later rows can join a group. Names are often ids of people, so no file ever keeps them.
    An `audited` row was drawn at random before it was labelled, so it tells of the class shares.
    A `listed` row was labelled in a sorted or filtered list, so its label says nothing of them.
    """

    schema: Schema
    values: tuple[Values, ...]
    labels: Labels
    groups: np.ndarray
    audited: np.ndarray
    listed: np.ndarray
    group_names: tuple[str | None, ...] = ()

    @staticmethod
    def unlabelled(schema: Schema, values: tuple[Values, ...], n_rows: int) -> "Dataset":
        groups, (audited, listed) = np.full(n_rows, NO_GROUP), np.zeros((2, n_rows), bool)
        return Dataset(schema, values, Labels.none(n_rows), groups, audited, listed)

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def arrays(self) -> list[np.ndarray]:
        """The arrays of all the parts."""
        return [array for part in self.values for array in part.values()]

    @property
    def unreadable(self) -> np.ndarray:
        """True for the rows that some part's network cannot read."""
        marks = (part[UNREADABLE] for part in self.values if UNREADABLE in part)
        return np.any([np.zeros(len(self), dtype=bool), *marks], axis=0)

    def values_of(self, rows: Any) -> tuple[Values, ...]:
        """The values of some rows."""
        return tuple({name: array[rows] for name, array in part.items()} for part in self.values)

    def select(self, rows: Any) -> "Dataset":
        """Some rows, without the classes that none of them has."""
        return replace(
            self,
            values=self.values_of(rows),
            labels=self.labels.select(rows),
            groups=self.groups[rows],
            audited=self.audited[rows],
            listed=self.listed[rows],
        )

    def with_groups(self, column: np.ndarray) -> "Dataset":
        """The same rows, in the groups that these cells name. An empty cell names none."""
        codes, cells = distinct(column)
        names = tuple(dict.fromkeys(filter(None, map(tidy, cells))))
        numbers = {name: number for number, name in enumerate(names)}
        groups = np.array([numbers.get(tidy(cell), NO_GROUP) for cell in cells], dtype=np.intp)
        return replace(self, groups=groups[codes], group_names=names)

    def join(self, more: "Dataset") -> "Dataset":
        """These rows, then `more`, which have the same schema."""
        values = tuple(
            {
                name: _stack(part.get(name), other.get(name), len(self), len(more))
                for name in part | other
            }
            for part, other in zip(self.values, more.values, strict=True)
        )
        n_nameless = self.groups.max(initial=NO_GROUP) + 1 - len(self.group_names)
        names = [*self.group_names, *[None] * n_nameless]
        known = set(names)
        names += [name for name in dict.fromkeys(more.group_names) if name not in known]
        numbers = {name: number for number, name in enumerate(names)}
        renumbered = np.array([*map(numbers.get, more.group_names), NO_GROUP])[more.groups]
        return Dataset(
            self.schema,
            values,
            self.labels.join(more.labels),
            np.concatenate([self.groups, renumbered]),
            np.concatenate([self.audited, more.audited]),
            np.concatenate([self.listed, more.listed]),
            tuple(names),
        )

    def amend(self, more: "Dataset") -> "Dataset":
        """Like `join`, but a row that is here already only takes its new label."""
        both, n_old = self.join(more), len(self)
        numbers, codes = both.number_rows().tolist(), both.labels.keys()
        old_labels: dict[int, set[Hashable]] = {}
        new_labels: dict[int, set[Hashable]] = {}
        for row, (number, is_given) in enumerate(zip(numbers, both.labels.given, strict=True)):
            labels = (old_labels if row < n_old else new_labels).setdefault(number, set())
            if is_given:
                labels.add(codes[row])
        changed = {n for n, labels in new_labels.items() if labels and labels != old_labels.get(n)}
        # An audit may confirm a label, and the row is then audited from now on.
        audited = np.flatnonzero(both.audited & both.labels.given)
        was_audited = {numbers[row] for row in audited if row < n_old}
        changed |= {numbers[row] for row in audited} - was_audited
        old_stays = [number not in changed for number in numbers[:n_old]]
        new_stays = [number in changed or number not in old_labels for number in numbers[n_old:]]
        return both._link_repeats(numbers, n_old).select(np.array(old_stays + new_stays))

    def _link_repeats(self, numbers: list[int], n_old: int) -> "Dataset":
        """Let a new group be the old one with which it shares a row, as old names may be gone."""
        groups = self.groups.tolist()
        old = {numbers[row]: groups[row] for row in range(n_old) if groups[row] != NO_GROUP}
        new_rows = (row for row in range(n_old, len(self)) if groups[row] != NO_GROUP)
        same = {groups[row]: old[numbers[row]] for row in new_rows if numbers[row] in old}
        return replace(self, groups=np.array([same.get(group, group) for group in groups]))

    def number_rows(self) -> np.ndarray:
        """Number the distinct rows in the order in which they first appear."""
        columns = [keys for part in self.values for keys in identities(part)]
        keys = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
        return factorise(keys or [None] * len(self))[0]

    def worth_keeping(self) -> np.ndarray:
        """The positions of the labelled rows, and of enough of the others for the graph."""
        keep = self.labels.given
        unlabelled = np.flatnonzero(~keep)
        width = sum(map(_values_in_a_row, self.arrays))
        most = min(limits.UNLABELLED_ROWS, limits.UNLABELLED_VALUES // max(width, 1))
        keep[unlabelled[spaced(len(unlabelled), most)]] = True
        return np.flatnonzero(keep)


def _values_in_a_row(array: np.ndarray) -> int:
    if array.dtype == object and array.ndim == 1 and len(array):  # rows may differ in length
        return round(np.mean([np.size(item) for item in array[spaced(len(array), 100)]]))
    return array[:1].size


def _stack(some: Any, others: Any, n_some: int, n_others: int) -> np.ndarray:
    """One array's rows, then another's. Grey pixels join coloured ones as equal channels.

    An array that an older model file did not keep is None, and counts as zeros.
    """
    if some is None:
        some = np.zeros((n_some, *others.shape[1:]), others.dtype)
    if others is None:
        others = np.zeros((n_others, *some.shape[1:]), some.dtype)
    shape = np.broadcast_shapes(some.shape[1:], others.shape[1:])
    return np.concatenate([np.broadcast_to(rows, (len(rows), *shape)) for rows in (some, others)])
