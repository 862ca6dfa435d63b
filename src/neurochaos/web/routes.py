"""What the page can ask for, and what it can change."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import chain
from typing import Any

import numpy as np
from flask import Blueprint, Response, abort, request

from neurochaos.project.codebook import CLASSES, TAGS
from neurochaos.web.browsing import ListQuery, matching_rows
from neurochaos.web.labelling import Labelling, Typed
from neurochaos.web.purpose import is_undecided
from neurochaos.web.search_views import SearchViews
from neurochaos.web.searching import Searching
from neurochaos.web.session import Session
from neurochaos.web.views import Views

_POLL_SECONDS = 10
_LARGEST_PICTURE = 1600
_QUERY = ("text", "class", "show", "order")


def routes(session: Session) -> Blueprint:
    """A row's number holds for one reading of the source, so addresses start with the reading."""
    page = Blueprint("page", __name__)
    answered: dict[str, Any] = {}  # by the id of a change, as one may be sent twice

    def check(reading: int) -> None:
        if reading != session.reading:
            abort(409, "The data has been read again.")

    def checked_rows(text: str) -> list[int]:
        rows = [int(word) for word in text.split(",") if word]
        if not all(0 <= row < len(session.labelling.project.examples) for row in rows):
            abort(404)
        return rows

    @page.url_value_preprocessor
    def check_reading(endpoint: str | None, values: dict[str, Any] | None) -> None:
        if values and endpoint != "page.change" and "reading" in values:
            check(values.pop("reading"))

    @page.get("/")
    def index() -> str:
        with session.lock:
            is_asked = "ask" in request.args or is_undecided(session.project)
            return _views(session).question() if is_asked else _views(session).page()

    @page.get("/<int:reading>/state")
    def state() -> dict[str, Any]:
        """Waits until the version is no longer the one that the page has."""
        reading = session.reading
        session.wait(request.args.get("version", -1, type=int), _POLL_SECONDS)
        check(reading)
        return _views(session).state()

    @page.get("/<int:reading>/cards")
    def cards() -> str:
        current, handled = (checked_rows(request.args.get(n, "")) for n in ("current", "handled"))
        return _views(session).cards(current, handled, request.args.get("mode") == "audit")

    @page.get("/<int:reading>/picture/<int:row>/<int:part>/<int:side>")
    def picture(row: int, part: int, side: int) -> Response:
        items, side = session.labelling.follower.items, min(max(side, 16), _LARGEST_PICTURE)
        if not items.has(row, part, ("picture", "sound")):
            abort(404)
        return Response(items.picture(row, part, side), mimetype="image/webp")

    @page.get("/<int:reading>/sound/<int:row>/<int:part>")
    def sound(row: int, part: int) -> Any:
        items = session.labelling.follower.items
        if not items.has(row, part, ("sound",)):
            abort(404)
        response = Response(items.sound(row, part), mimetype="audio/wav")
        return response.make_conditional(request, True, response.content_length)

    @page.post("/<int:reading>/<action>")
    def change(reading: int, action: str) -> dict[str, Any]:
        body = request.get_json()
        with session.lock:
            if body["id"] not in answered:
                check(reading)
                act = _actions(session, body).get(action) or abort(404)
                answered[body["id"]] = act()
                session.follow_labels()
            return {"result": answered[body["id"]]}

    def labelling() -> Labelling:
        """A search has no list of answers, no clusters and no map."""
        return abort(404) if isinstance(session.labelling, Searching) else session.labelling

    def among() -> np.ndarray | None:
        follower = labelling().follower
        if (number := request.args.get("cluster", type=int)) is not None:
            return (dict(enumerate(follower.clusters or ())).get(number) or abort(404)).rows
        area = request.args.get("area")
        return follower.map.within(list(map(float, area.split()))) if area else None

    @page.get("/<int:reading>/matches")
    def matches() -> list[int]:
        text, name, show, order = (request.args.get(name, "") for name in _QUERY)
        return matching_rows(labelling(), ListQuery(text, name, show, order, among()))

    @page.get("/<int:reading>/clusters")
    def clusters() -> str:
        labelling()
        return Views(session).clusters()

    @page.get("/<int:reading>/rows")
    def rows() -> str:
        labelling()
        return Views(session).rows(checked_rows(request.args["rows"]))

    @page.get("/<int:reading>/nearest")
    def nearest() -> list[int]:
        across, down = float(request.args["across"]), float(request.args["down"])
        return [labelling().follower.map.nearest(across, down)]

    return page


def _views(session: Session) -> Views:
    return SearchViews(session) if isinstance(session.labelling, Searching) else Views(session)


def _typed(label: Any) -> Typed:
    return tuple(map(str, label)) if isinstance(label, list) else str(label)


def _actions(session: Session, body: dict[str, Any]) -> dict[str, Callable[[], Any]]:
    labelling = session.labelling
    labels = {int(row): _typed(label) for row, label in body.get("labels", [])}

    def label() -> None:
        # Only a name that was typed may make a class. A search has its two from the start.
        if body.get("isKnown") and not isinstance(labelling, Searching):
            lists = ([names] if isinstance(names, str) else names for names in labels.values())
            may_be_new = {"", labelling.offered_other, *body.get("typed", ())}
            labelling.check_classes([name for name in chain(*lists) if name not in may_be_new])
        labelling.label(labels, bool(body.get("isFromList")))

    shared: dict[str, Callable[[], Any]] = {
        "label": label,
        "skip": lambda: labelling.skip(int(body["row"])),
        "undo": lambda: asdict(labelling.undo()),
        "write": lambda: session.write(bool(body["report"]), bool(body["model"])),
        "classes": lambda: session.choose_labels(CLASSES),
        "tags": lambda: session.choose_labels(TAGS),
        "find": lambda: session.choose_search(str(body["name"]), str(body.get("like", ""))),
    }
    if isinstance(labelling, Searching):
        return shared
    return shared | {
        "take-back": lambda: labelling.take_back(labels),
        "add-class": lambda: labelling.add_class(str(body["name"]), str(body.get("text", ""))),
        "describe-class": lambda: labelling.describe_class(body["name"], str(body["text"])),
        "choose-other": lambda: labelling.choose_other(body["other"]),
        "rename-class": lambda: labelling.rename_class(body["old"], str(body["new"])),
        "start-audit": lambda: labelling.start_audit(
            int(body["n"]), float(body["precision"]), bool(body.get("commonest"))
        ),
        "accept-commonest": labelling.accept_commonest,
        "end-audit": labelling.end_audit,
        "columns": lambda: session.choose_columns(
            body["label"], body["group"], body["roles"], bool(body.get("move"))
        ),
    }
