"""JSON Lines: an object on each line. A record goes back as it came, with our fields last."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.tag_cells import says_no_tag, written_list
from neurochaos.io.formats import json_text
from neurochaos.io.formats.json_fields import JsonField, Keys, cell_text, is_one_value
from neurochaos.io.formats.text_file import ParsedOnce, TextFile
from neurochaos.io.layout.header import LABEL_WORDS
from neurochaos.io.table import HOLDS_MANY, Added, Block, Hints, Table, spell

_PADDING = " \t\r\n\ufeff"  # files that were joined have a byte order mark inside
_BATCH_LINES = 5000
_decode = json.JSONDecoder(strict=False).raw_decode

# Prodigy puts a question in `label` or `accept`, and the person's verdict on it in `answer`.
_PRODIGY_HASHES = {"_input_hash", "_task_hash"}
_PRODIGY_QUESTIONS: tuple[Keys, ...] = (("accept",), ("label",))
_PRODIGY_VERDICT: Keys = ("answer",)
_PRODIGY_FIELDS = {"accept", "answer", "config", "label", "priority", "score"}


class JsonLinesTable(Table):
    """The `source` of each block is its lines, and whether each is a record.

    Any record may bring a new field, so opening the table reads the whole file.
    """

    kind = "jsonl"
    description = "JSON Lines"
    has_lists = True

    def __init__(self, path: Path, hints: Hints, file: TextFile) -> None:
        super().__init__(path, hints)
        self.file = file
        self.notes += file.notes
        self._batches = ParsedOnce(file, self._parse)
        root, questions = JsonField(), set[str]()
        for _, _, records, _ in self._batches:
            root.see(records)
            if len(questions) < 2:
                questions.update(cell_text(r["label"]) for r in records if r.get("label"))
        if not root.children:
            raise ValueError(f"{path} is empty.")
        self.fields = list(root.columns())
        self._is_prodigy = not _PRODIGY_HASHES.isdisjoint(root.children)
        label, self._shown_prefix = None, None
        if self._is_prodigy:
            label = _prodigy_label(root, len(questions))
            meta = root.children.get("meta", JsonField())
            if meta.types <= {dict} and not (meta.holds_many or meta.has_lists):
                self._shown_prefix = f"{label}_"
        self.fields.sort(key=lambda field: self._is_shown(field.keys))
        self.set_names([".".join(f.keys[self._is_shown(f.keys) :]) for f in self.fields])
        self.declared_label = self.find(label) if label else None
        for position, field in enumerate(self.fields):
            if field.holds_many:
                self.unused[position] = HOLDS_MANY
            elif self._is_bookkeeping(field.keys) and position != self.declared_label:
                self.unused[position] = "bookkeeping"
        self.list_columns = {at for at, field in enumerate(self.fields) if field.lists_names}
        # Labelling tools give `[]` to the records that nobody has seen. It says that no tag applies
        # only where those records are marked in another way.
        saying_none = [
            name
            for name, field in zip(self.names, self.fields, strict=True)
            if field.lists_names
            and ((field.holds_many and field.has_gaps) or name in hints.empty_lists)
        ]
        self.hints = replace(hints, empty_lists=saying_none)
        self._refuse_spans()

    def _is_shown(self, keys: Keys) -> bool:
        """Whether this is the place of one of our answers in `meta`, which Prodigy shows."""
        prefix = self._shown_prefix
        return prefix is not None and keys[:-1] == ("meta",) and keys[1].startswith(prefix)

    def _is_bookkeeping(self, keys: Keys) -> bool:
        if self._is_shown(keys):
            return False
        is_meta = len(keys) > 1 and keys[0] in ("meta", "metadata")
        is_prodigys = self._is_prodigy and keys[0] in _PRODIGY_FIELDS
        return is_meta or is_prodigys or keys[-1].startswith("_")

    def _refuse_spans(self) -> None:
        if self.hints.label:
            named = self.hints.label
            labels = [self.column(named) if named.isdecimal() else self.find(named)]
        elif self.hints.inputs:  # a saved model only answers
            labels = []
        elif self.declared_label is not None:
            labels = [self.declared_label]
        else:
            labels = [i for i, name in enumerate(self.names) if name.casefold() in LABEL_WORDS]
        fields = [self.fields[position] for position in labels if position is not None]
        if not fields or not all(f.holds_many and not f.lists_names for f in fields):
            return
        for _, numbers, records, _ in self._batches:
            for number, value in zip(numbers, fields[0].values(records), strict=True):
                if not is_one_value(value):
                    raise ValueError(
                        f"Line {number} of {self.path} has spans or records in "
                        f"{fields[0].keys[-1]!r}, {cell_text(value)[:60]}, and a label is a name "
                        "or a list of names: name another field with --label."
                    )

    def _parse(self) -> Iterator[tuple[list[str], list[int], list[Any], float]]:
        """Lines, the numbers of those that are records, the records, and the share now read."""
        seen = 0
        for lines, done in self.file.batches(_BATCH_LINES):
            numbers, records = [], []
            for number, line in enumerate(lines, seen + 1):
                if text := line.strip(_PADDING):
                    try:
                        record, end = _decode(text)
                    except (ValueError, RecursionError) as error:
                        raise self._broken(number, getattr(error, "msg", "too large")) from error
                    if end < len(text) or type(record) is not dict:
                        raise self._broken(number, f"it has {text[end % len(text) :][:20]!r}")
                    numbers.append(number)
                    records.append(record)
            seen += len(lines)
            yield lines, numbers, records, done

    def _broken(self, line: int, reason: str) -> ValueError:
        return ValueError(
            f"Line {line} of {self.path} is not one whole JSON object ({reason}): "
            "mend it, and give each record a line of its own, as `jq -c` does."
        )

    def blocks(self) -> Iterator[Block]:
        width, seen = len(self.names), 0
        most = limits.block_rows(width)
        for batch, numbers, parsed, done in self._batches:
            every_place = np.array(numbers, dtype=int)
            for start in range(0, len(batch), most):
                lines = batch[start : start + most]
                rows = slice(*every_place.searchsorted([seen, seen + len(lines)], "right"))
                places, records = every_place[rows], parsed[rows]
                columns = [self._cells(position, records) for position in range(width)]
                is_record = np.zeros(len(lines), dtype=bool)
                is_record[places - seen - 1] = True
                seen += len(lines)
                share = done if start + most >= len(batch) else min(done, 0.999)
                widths = np.full(len(places), width)
                yield Block(columns, places, widths, [], share, (lines, is_record))

    def _cells(self, position: int, records: list[dict[str, Any]]) -> np.ndarray:
        field, name = self.fields[position], self.names[position]
        values = self._values(field, records)
        if name in self.hints.empty_lists:
            values = ["[]" if value == [] else value for value in values]
        return field.cells(values, field.lists_names and name.endswith("_predicted"))

    def _values(self, field: JsonField, records: list[dict[str, Any]]) -> list[Any]:
        values = field.values(records)
        if self._is_prodigy and field.keys == _PRODIGY_VERDICT:
            return [None if value == "ignore" else value for value in values]
        if self._is_prodigy and field.keys in _PRODIGY_QUESTIONS:
            pairs = zip(values, records, strict=True)
            return [None if _is_turned_down(record) else value for value, record in pairs]
        return values

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        self.file.write(target, ("".join(self._lines(*answer, drop)) for answer in answers))

    def _lines(self, block: Block, added: Added, drop: Collection[int]) -> list[str]:
        lines, is_record = list(block.source[0]), block.source[1]
        rows = np.flatnonzero(is_record).tolist()
        comma = ", " if rows and '": ' in lines[rows[0]] else ","
        if drop:
            dropped = [self.fields[position].keys for position in drop]
            for row in rows:
                lines[row] = json_text.without(lines[row], dropped)
        for row, texts in block.edits_by_record(is_record).items():
            for position in (position for position in texts if position not in drop):
                lines[row] = self._edited(lines[row], position, texts[position], comma)

        members = []
        for name, column in added.items():
            if self._is_prodigy and (name,) in _PRODIGY_QUESTIONS and "answer" in self.names:
                raise ValueError(
                    f"Prodigy would take the verdicts in {self.path} to be about a new field "
                    f"{name!r}: give the labels another name with --label."
                )
            labels = self.answered_column(name)
            write = partial(self._json, labels)
            if labels is None or labels in self.list_columns or not self.fields[labels].types:
                is_answer = name.endswith("_predicted")
                write = partial(self._json_or_list, labels, is_answer)
            values = spell(column, write, "null")
            if self._is_shown(("meta", name)):
                for row, value in zip(rows, values.tolist(), strict=True):
                    lines[row] = json_text.with_value(lines[row], ("meta", name), value, comma)
            else:
                members.append(self._json(None, name) + comma.replace(",", ":") + values)
        if members:
            for row, *last in zip(rows, *members, strict=True):
                lines[row] = json_text.appended(lines[row], comma.join(last), comma)
        return lines

    def _edited(self, line: str, position: int, text: str, comma: str) -> str:
        """The record with a new label, in the form of the field's other labels."""
        field = self.fields[position]
        says_none = self.names[position] in self.hints.empty_lists
        if not text:
            value = "[]" if field.has_lists and not says_none else "null"
        elif field.has_lists or not field.types:
            text = "[]" if says_none and says_no_tag(text) else text
            value = self._json_or_list(position, says_none, text)
            value = f"[{value}]" if field.has_lists and value[0] != "[" else value
        else:
            value = self._json(position, text)
        is_question = self._is_prodigy and field.keys in _PRODIGY_QUESTIONS
        if text and is_question and _is_turned_down(_decode(line.strip(_PADDING))[0]):
            line = json_text.with_value(line, _PRODIGY_VERDICT, '"accept"', comma)
        return json_text.with_value(line, field.keys, value, comma)

    def _json_or_list(self, labels: int | None, may_be_empty: bool, value: Any) -> str:
        """As `_json`, but the text of a JSON list becomes a list."""
        is_list = isinstance(value, str) and (value == "[]" or value.startswith('["'))
        if not is_list or (items := written_list(value)) is None:
            return self._json(labels, value)
        items = items if items or may_be_empty else ["none"]
        return f"[{', '.join(self._json(labels, item) for item in items)}]"

    def _json(self, labels: int | None, value: Any) -> str:
        """A value as JSON. A class has the type of the `labels`, if it reads back the same."""
        types = set() if labels is None else self.fields[labels].types
        if isinstance(value, str) and types and str not in types:
            with suppress(ValueError):
                typed = json.loads(value)
                if type(typed) in (int, float, bool) and cell_text(typed) == value:
                    return value
        return json.dumps(value, ensure_ascii=not self.file.encoding.lower().startswith("utf"))


def _is_turned_down(record: dict[str, Any]) -> bool:
    return record.get("answer") in ("reject", "ignore")


def _prodigy_label(root: JsonField, n_questions: int) -> str:
    """The field of the labels. If every record asks about one class, the verdict is the label."""
    if "accept" in root.children:
        return "accept"
    return "answer" if n_questions == 1 and "answer" in root.children else "label"
