"""The pieces of the page, as HTML."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.encoders.kinds import KINDS
from neurochaos.model.reasons import Reason
from neurochaos.project.choices import LEAVE_OUT, USE
from neurochaos.web import browsing
from neurochaos.web.class_keys import class_keys, in_any_case, likely_keys
from neurochaos.web.items import Items
from neurochaos.web.learned import Entry, Label
from neurochaos.web.overview import overview
from neurochaos.web.purpose import is_undecided
from neurochaos.web.rendering import render
from neurochaos.web.session import Session

_UPCOMING = 4
_SHOWN_COLUMNS = 200
_CLUSTERS, _TYPICAL = 9, 3


@dataclass(frozen=True)
class Card:
    """A row to label. `neighbours` are the labelled rows nearest to it, with their labels.

    `keys` are for the tags that are likely in this row, if there are too many for a key each.
    """

    entry: Entry
    reason: Reason | None
    neighbours: list[tuple[int, Label]]
    place: list[float] | None
    keys: dict[str, str] | None = None


class Views:
    """The session as it is at one moment."""

    def __init__(self, session: Session) -> None:
        self._session, self._version, self._reading = session, session.version, session.reading
        self._labelling = session.labelling
        self._project, self._follower = self._labelling.project, self._labelling.follower
        self._updates, self._is_behind = self._follower.updates, self._follower.is_behind
        self._learned, self._slots = self._follower.learned, self._labelling.slots

    def question(self) -> str:
        """The page that asks what the work is."""
        project = self._project
        purpose = "find" if project.request.find else "tags" if project.has_tags else "classes"
        return self._render(
            "question",
            title=project.source.table.path.resolve().name,
            purpose=None if is_undecided(project) else purpose,
            n_given=int(project.examples.labels.given.sum()),
            is_table=project.source.label is None,
            entries=[Entry(row) for row in spaced(len(project.examples), _TYPICAL).tolist()],
        )

    def page(self) -> str:
        project, names = self._project, self._project.source.table.names
        kinds = {name: part.kind for part in project.examples.schema.parts for name in part.columns}
        uses = [
            (name, kinds.get(name, LEAVE_OUT), project.reading.left_out.get(name, ""))
            for name in names
            if name not in (project.label, *project.tag_columns)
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
            tag_columns=project.tag_columns,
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
        audit = judged.verdict.result if judged else None
        summary = overview(
            self._slots, labels, self._learned, self._follower.map, self._total, audit
        )
        codebook, none = self._project.codebook, labelling.no_tag or labelling.offered_other
        names = [*self._slots, *filter(None, [none])]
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
            "nGiven": summary.n_given,
            "slots": list(self._slots.values()),
            "descriptions": [codebook.classes.get(name, "") for name in self._slots],
            "other": codebook.other,
            "noTag": labelling.no_tag,
            "probabilityOf": browsing.PROBABILITY_OF,
            "buttons": self._buttons(names, class_keys(self._slots, none or labelling.other)),
            "side": self._render(
                "side",
                failure=self._follower.failure,
                n_uncovered=len(self._follower.uncovered()),
                is_presumed=codebook.other is None,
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
        entries, cards = browsing.entries(self._labelling, rows), []
        learned = None if for_audit else self._learned
        reasons = self._reasons([e.row for e in entries if e.guess]) if learned else {}
        for entry in entries:
            if (guess := entry.guess) is None or learned is None:
                cards.append(Card(Entry(entry.row, entry.label), None, [], None))
                continue
            reason, place = reasons[entry.row], self._follower.map.place(entry.row)
            pairs = zip(reason.nearest, reason.nearest_labels, strict=True)
            neighbours = [(row, label) for row, label in pairs if row != entry.row]
            keys = None
            if self._labelling.has_tags:
                likely = dict.fromkeys([*(entry.label or ()), *guess.chances])
                keys = likely_keys(list(likely), self._slots)
            cards.append(Card(entry, reason, neighbours, place, keys))
        return self._render(
            "tag_cards" if self._labelling.has_tags else "cards",
            cards=cards,
            for_audit=for_audit,
            keys=class_keys(self._slots),
            # It changes when the model has been told something else of what the classes mean.
            edition=hash(str(learned.model.options.descriptions)) if learned else "",
        )

    def clusters(self) -> str:
        uncovered = self._follower.uncovered()
        shown = [
            (number, cluster, cluster.rows[:_TYPICAL].tolist())
            for number, cluster in list(uncovered.items())[:_CLUSTERS]
        ]
        found = self._follower.clusters
        return self._render("clusters", shown=shown, n_uncovered=len(uncovered), found=found)

    def rows(self, rows: list[int]) -> str:
        return self._render("rows", entries=browsing.entries(self._labelling, rows))

    @property
    def _total(self) -> int:
        reading = self._project.reading
        return reading.total - len(reading.problems.lost)

    def _reasons(self, rows: list[int]) -> dict[int, Reason]:
        assert self._learned is not None
        reasons = self._learned.reasons
        if new := [row for row in rows if row not in reasons]:
            found = self._project.learner.explain(self._learned.model, new)
            reasons.update(zip(new, found, strict=True))
        return reasons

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
        shared = {"reading": self._reading, "marks": self._slots, "other": self._labelling.other}
        shared |= {"descriptions": self._project.codebook.classes}
        return render(
            name,
            has_tags=self._labelling.has_tags,
            no_tag=self._labelling.no_tag,
            has_text=any(piece.is_text for piece in items.pieces),
            items=items,
            noun=self._project.source.noun,
            columns=items.input_names(learned.importances if learned else None),
            has_model=learned is not None,
            picture=self._address,
            sound=self._sound_address,
            n_rows=self._total,
            n_examples=len(self._project.examples),
            output=self._project.target,
            **(shared | values),
        )
