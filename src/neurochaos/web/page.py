"""The sections of the report."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from neurochaos import __version__
from neurochaos._utils.atomic import atomic_write
from neurochaos.data.cells import as_text
from neurochaos.data.labels import class_names
from neurochaos.estimators.classifier import NeurochaosClassifier
from neurochaos.io.export import Tally
from neurochaos.model.answers import DOUBTFUL
from neurochaos.plots import results
from neurochaos.web.markup import Html, plot, table, tag, thumbnail
from neurochaos.workspace import Workspace

_LISTED = 12


def write_report(path: Path, workspace: Workspace, tally: Tally, notes: Sequence[str]) -> None:
    """Write the page for the workspace's model; `tally` counts its answers."""
    report, title = _Report(workspace, tally), workspace.source.table.path.resolve().name
    sections = [
        report.headline(),
        report.map(),
        tag("div", report.classes(), report.columns(), class_="pair"),
        report.doubtful(),
        report.mistaken(),
        report.next_labels(),
        _section("What was read", "", tag("ul", *(tag("li", note) for note in notes))),
    ]
    page = Template(files(__package__).joinpath("page.html").read_text("utf-8")).substitute(
        title=tag("title", f"{title}: neurochaos report"),
        body=tag("main", tag("h1", title), *sections),
        version=__version__,
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def _section(heading: str, lead: str, *content: Html) -> Html:
    return tag("section", tag("h2", heading), tag("p", lead) if lead else "", *content)


class _Report:
    def __init__(self, workspace: Workspace, tally: Tally) -> None:
        result: Any = workspace.learn()
        self.workspace, self.examples, self.tally = workspace, workspace.examples, tally
        self.model = NeurochaosClassifier()
        self.model._adopt(result.model)
        self.names, self.noun = class_names(result.model.classes), workspace.source.noun
        self.is_table = self.noun == "row"
        self.y, self.labelled = self.examples.labels.by_row(), self.examples.labels.given
        self.probabilities, self.unfamiliar = (
            result.answers.probabilities,
            result.answers.unfamiliar,
        )
        self.unlabelled = np.flatnonzero(~self.labelled)

    def headline(self) -> Html:
        interval, flags = self.model.accuracy_interval_, self.tally.flags
        accuracy = ("unknown", "accuracy: label a second example of each class")
        if interval is not None:
            span = f"{interval[0]:.0%} to {interval[1]:.0%}"
            accuracy = (span, "expected accuracy, averaged over classes (90% interval)")
        given = int(self.labelled.sum())
        cards = [
            accuracy,
            (f"{self.tally.classes.total():,}", f"{self.noun}s labelled from your {given:,}"),
            (f"{flags['doubtful']:,}", f"doubtful: confidence under {DOUBTFUL}"),
            (f"{flags['unfamiliar']:,}", "unfamiliar: unlike what the model has seen"),
        ]
        return tag(
            "div", *(tag("div", tag("b", a), tag("span", b)) for a, b in cards), class_="cards"
        )

    def map(self) -> Html:
        lead = f"Each dot is one {self.noun}. Those that the model finds alike lie close together."
        draw = partial(results.class_map, self.model, self.examples, self.y)
        return _section("Map", lead, plot(draw, (10, 4.2), f"A map of the {self.noun}s by class"))

    def classes(self) -> Html:
        given = Counter(self.y[self.labelled].tolist())
        counts = np.array([given[name] + self.tally.classes[name] for name in self.names])
        draw = partial(results.count_bars, self.names, counts)
        rows = [(name, f"{given[name]:,}", f"{self.tally.classes[name]:,}") for name in self.names]
        return _section(
            "Classes",
            "Your labels and the model's together.",
            plot(draw, _bar_size(len(counts)), "The size of each class"),
            tag(
                "details", tag("summary", "As a table"), table(["class", "yours", "model's"], rows)
            ),
        )

    def columns(self) -> Html:
        if not self.is_table:
            return Html()
        draw, size = partial(results.importances, self.model), _bar_size(self.model.n_features_in_)
        lead = "Their weight in the model; rough with few labels."
        return _section("Columns that matter most", lead, plot(draw, size, "Each column's weight"))

    def doubtful(self) -> Html:
        confidence = self.probabilities[self.unlabelled].max(axis=1)
        rows = self.unlabelled[np.argsort(confidence, kind="stable")[:_LISTED]]
        lead = "The answers with the least confidence." if len(rows) else "None lacked a label."
        return _section(f"Most doubtful {self.noun}s", lead, self._list(rows))

    def mistaken(self) -> Html:
        rows = self.model.model_.trust.suspects[: 3 * _LISTED]
        lead = "Your other labels speak against these." if len(rows) else "None stands out."
        cells = {
            "your label": self.y[rows],
            "doubt": [f"{doubt:.2f}" for doubt in self.model.label_doubt_[rows]],
        }
        return _section("Labels that look mistaken", lead, self._list(rows, cells))

    def next_labels(self) -> Html:
        count = min(_LISTED, len(self.unlabelled))
        rows = self.workspace.suggest(count) if count else self.unlabelled
        lead = "Label these and run the command again." if count else "Nothing is left."
        return _section("What to label next", lead, self._list(rows))

    def _list(self, rows: np.ndarray, cells: dict[str, Any] | None = None) -> Html:
        """These rows with their picture or their main columns; by default, with their answers."""
        if not len(rows):
            return Html()
        if cells is None:
            ranked = np.argsort(-self.probabilities[rows], axis=1, kind="stable")
            cells = {
                "answer": [self.names[i] for i in ranked[:, 0]],
                "confidence": [f"{p:.2f}" for p in self.probabilities[rows].max(axis=1)],
                "second guess": [self.names[i] for i in ranked[:, 1]],
                "unfamiliar": np.where(self.unfamiliar[rows], "yes", ""),
            }
        places = list(map(self.workspace.place, rows))
        columns: list[tuple[str, Any]] = [("where", places), *cells.items()]
        if self.is_table:
            main = np.argsort(-self.model.feature_importances_, kind="stable")[:4]
            block, source = self.workspace.reading.block, self.workspace.source.table
            for name in (self.examples.schema.columns[i] for i in main):
                columns.append((name, as_text(block.columns[source.column(name)])[rows]))
        elif "pixels" in self.examples.values[0]:
            pixels = self.examples.values[0]["pixels"][rows]
            pictures = pixels if pixels.shape[3] == 3 else pixels.mean(axis=3)
            columns.insert(0, ("", list(map(thumbnail, pictures, places))))
        header, values = zip(*columns, strict=True)
        return table(header, zip(*values, strict=True))


def _bar_size(count: int) -> tuple[float, float]:
    return 4.8, 0.7 + 0.24 * min(count, 20)
