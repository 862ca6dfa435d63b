"""The pieces of the page, as HTML."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neurochaos.encoders.kinds import KINDS
from neurochaos.model.reasons import Reason
from neurochaos.project.choices import LEAVE_OUT, USE
from neurochaos.web import browsing
from neurochaos.web.class_keys import class_keys, in_any_case
from neurochaos.web.items import Items
from neurochaos.web.learned import Entry
from neurochaos.web.overview import overview
from neurochaos.web.rendering import render
from neurochaos.web.session import Session

_UPCOMING = 4
_SHOWN_COLUMNS = 200


@dataclass(frozen=True)
class Card:
    """A row to label. `neighbours` are the labelled rows nearest to it, with their labels."""

    entry: Entry
    reason: Reason | None
    neighbours: list[tuple[int, str]]
    place: list[float] | None


class Views:
    """The session as it is at one moment."""

    def __init__(self, session: Session) -> None:
        self._session, self._version, self._reading = session, session.version, session.reading
        self._labelling = session.labelling
        self._project, self._follower = self._labelling.project, self._labelling.follower
        self._updates, self._is_behind = self._follower.updates, self._follower.is_behind
        self._learned, self._slots = self._follower.learned, self._labelling.slots

    def page(self) -> str:
        project, names = self._project, self._project.source.table.names
        kinds = {name: part.kind for part in project.examples.schema.parts for name in part.columns}
        uses = [
            (name, kinds.get(name, LEAVE_OUT), project.reading.left_out.get(name, ""))
            for name in names
            if name != project.label
        ]
        with self._session.lock:
            notes = [*self._session.notes(), *project.reading.problems.notes(project.source)]
            kept = [c for c in project.ledger.setting("label columns") if project.changed_cells(c)]
        return self._render(
            "page",
            title=project.source.table.path.resolve().name,
            reading=self._reading,
            session=self._session,
            notes=notes,
            label=project.label,
            group=project.choices.group,
            is_table=project.source.label is None,
            names=names,
            label_names=list(dict.fromkeys([*names, *kept, project.label])),
            uses=uses[:_SHOWN_COLUMNS],
            n_uses=len(uses),
            kinds={kind: encoder.shown_as for kind, encoder in KINDS.items()},
            LEAVE_OUT=LEAVE_OUT,
            USE=USE,
            command=self._session.command(),
        )

    def state(self) -> dict[str, Any]:
        """All that follows a change, but for the cards and the list."""
        labelling, labels = self._labelling, self._project.examples.labels
        judged = labelling.open_rows(self._learned)
        summary = overview(self._slots, labels, self._learned, self._follower.map, self._total)
        shared: dict[str, Any] = {"overview": summary, "judged": judged}
        shared["audit"] = self._project.audit.latest
        shared |= {"waiting": labelling.waiting(), "n_open": int(np.sum(~labels.given))}
        return {
            "version": self._version,
            "updates": self._updates,
            "isLearning": self._is_behind,
            "nLearned": int(self._learned.model.examples.labels.given.sum())
            if self._learned
            else 0,
            "isAuditing": bool(shared["waiting"]),
            "canUndo": labelling.can_undo,
            "classes": list(self._slots),
            "counts": [count.given for count in summary.classes],
            "probabilityOf": browsing.PROBABILITY_OF,
            "buttons": self._buttons(list(self._slots), class_keys(self._slots)),
            "side": self._render(
                "side",
                failure=self._follower.failure,
                n_suspects=len(labelling.suspects(self._learned)),
                **shared,
            ),
            "audit": self._render(
                "audit", repeat_size=labelling.repeat_size(self._learned), **shared
            ),
        }

    def cards(self, current: list[int], handled: list[int], for_audit: bool) -> str:
        """The card of the `current` row, if any, then those of the next rows to label."""
        waiting = self._labelling.waiting()
        unwanted = {*current, *handled, *([] if for_audit else waiting)}
        order = waiting if for_audit else self._follower.upcoming()
        rows = current + [row for row in order if row not in unwanted][:_UPCOMING]
        cards = []
        for entry in browsing.entries(self._labelling, rows):
            if for_audit or entry.guess is None or self._learned is None:
                cards.append(Card(Entry(entry.row, entry.label), None, [], None))
                continue
            reason = self._reason(entry.row)
            pairs = zip(reason.nearest, reason.nearest_labels, strict=True)
            neighbours = [(row, label) for row, label in pairs if row != entry.row]
            cards.append(Card(entry, reason, neighbours, self._follower.map.place(entry.row)))
        return self._render("cards", cards=cards, for_audit=for_audit, waiting=waiting)

    def rows(self, rows: list[int]) -> str:
        return self._render("rows", entries=browsing.entries(self._labelling, rows))

    @property
    def _total(self) -> int:
        reading = self._project.reading
        return reading.total - len(reading.problems.lost)

    def _reason(self, row: int) -> Reason:
        assert self._learned is not None
        reasons = self._learned.reasons
        if row not in reasons:
            (reasons[row],) = self._project.learner.explain(self._learned.model, [row])
        return reasons[row]

    def _address(self, items: Items, row: int, part: int, side: int) -> str:
        return f"{self._reading}/picture/{row}/{part}/{side}"

    def _sound_address(self, items: Items, row: int, part: int) -> str:
        return f"{self._reading}/sound/{row}/{part}"

    def _buttons(self, names: list[str], keys: dict[str, str], **values: Any) -> str:
        return self._render(
            "buttons", names=names, keys=keys, any_case=in_any_case(names), **values
        )

    def _render(self, name: str, **values: Any) -> str:
        items, learned = self._follower.items, self._learned
        return render(
            name,
            items=items,
            noun=self._project.source.noun,
            columns=items.input_names(learned.importances if learned else None),
            has_model=learned is not None,
            picture=self._address,
            sound=self._sound_address,
            n_rows=self._total,
            n_examples=len(self._project.examples),
            output=self._project.target,
            **{"reading": self._reading, "marks": self._slots, **values},
        )
