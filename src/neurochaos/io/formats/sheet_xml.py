"""Change some cells of an .xlsx file, and copy all the rest of it byte for byte.

Libraries load a workbook and save it anew, which loses the results of formulas, and more.
"""

import html
import io
import posixpath
import re
import shutil
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from neurochaos._utils import limits
from neurochaos.io.layout.grid import Changes

_MOST_COLUMNS, _MOST_ROWS = 16_384, 1_048_576  # Excel's own limits
_CONTENT_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
}
_TYPES_PART = "[Content_Types].xml"
_FILTER_OR_SORT = r"(?s)<((?:\w+:)?(?:filterColumn|sortState))\s[^>]*?(?:/>|>.*?</\1>)"
# A formula of a cell or a chart, a rule that names a cell, or the source of a pivot table.
_REFERS_TO_CELLS = rb'[<:](?:f[ >]|formula\d?>[^<"]*[A-Z]\$?\d|worksheetSource )'
# What XML cannot hold is written as _x000D_, and so is the start of text that looks like that.
_UNWRITABLE = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)")


def column_letters(column: int) -> str:
    """`A` for 0, and `AA` for 26."""
    rest, last = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)


@cache
def _column_of(letters: str) -> int:
    return sum((ord(c) - ord("A") + 1) * 26**power for power, c in enumerate(letters[::-1])) - 1


def _attribute(tag: str, name: str) -> str:
    match = re.search(rf"""\s{name}\s*=\s*["']([^"']*)""", tag)
    return match[1] if match else ""


class SheetXml:
    """One sheet's XML, and the parts of the workbook that must change with it."""

    def __init__(self, path: Path, content: bytes, title: str) -> None:
        self.path, self.content, self.title = path, content, title
        with self._archive() as archive:
            book = next(iter(_related(archive, "", "officeDocument").values()))
            sheets = ElementTree.fromstring(archive.read(book)).iterfind("{*}sheets/*")
            sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
            key = next(value for name, value in sheet.items() if name.endswith("}id"))
            self.part = _related(archive, book, "worksheet")[key]
            self.tables = list(_related(archive, self.part, "table").values())
            self.chains = list(_related(archive, book, "calcChain").values())
            self.book_part, self.book_links = book, _links_of(book)
            self.book_xml = archive.read(book).decode()
            self.xml = archive.read(self.part).decode()
        self.prefix = re.findall(r"<(\w+:|)sheetData", self.xml[: 1 << 22])[0]

    def _archive(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self.content))

    def _element(self, name: str) -> re.Pattern[str]:
        """Matches a whole element, giving its attributes and its content."""
        tag = self.prefix + name
        return re.compile(rf"<{tag}((?:\s[^>]*?)?)(?:/>|>(.*?)</{tag}>)", re.DOTALL)

    def size(self) -> tuple[int, int]:
        """The rows and columns up to the last cell with a value or a formula, if cells say so."""
        cell = rf'<{self.prefix}c r="%s"[^>/]*+>\s*+<[^/]'
        letters = set(re.findall(cell % r"([A-Z]++)\d++", self.xml))
        last = re.match("(?s:.*)" + cell % r"[A-Z]+(\d+)", self.xml)
        return int(last[1]) if last else 0, max(map(_column_of, letters), default=-1) + 1

    def first_values(self) -> int:
        """How many values the first 30 rows that have cells hold."""
        rows = self.xml.split(f"</{self.prefix}row>", 30)[:30]
        return sum(len(re.findall(rf"<{self.prefix}(?:v|is)>", row)) for row in rows)

    def hidden_columns(self) -> Iterator[int]:
        """The columns that a spreadsheet does not show."""
        for tag, _ in self._element("col").findall(self.xml.partition("sheetData")[0]):
            if _attribute(tag, "hidden") in ("1", "true"):
                yield from range(int(_attribute(tag, "min")) - 1, int(_attribute(tag, "max")))

    def unsaved_formulas(self) -> set[int]:
        """The columns with formulas that a program wrote and no spreadsheet has worked out."""
        f, v, c = (self.prefix + name for name in "fvc")
        cell = rf'<{c} r="([A-Z]+)(?![^>]*t="str")[^>]*+>'
        unsaved = rf"{cell}<{f}\b[^<]*+(?:</{f}>)?(?:<{v} ?/>|<{v}></{v}>)?</{c}>"
        return set(map(_column_of, re.findall(unsaved, self.xml))) if f"<{f}" in self.xml else set()

    def unmerge(self, top: int, left: int) -> None:
        """Split the merged range that starts at this cell."""
        start = f"{column_letters(left)}{top + 1}:"
        self.xml = re.sub(rf'<{self.prefix}mergeCell ref="{start}\w+"\s*/>', "", self.xml)
        tag = f"{self.prefix}mergeCells"
        self.xml = re.sub(rf"<{tag}\b[^>]*>", f"<{tag}>", self.xml)
        self.xml = re.sub(rf"<{tag}>\s*</{tag}>", "", self.xml)

    def insert_row(self, row: int) -> None:
        """Move this row and all below it down by one."""
        with self._archive() as archive:
            names = [name for name in archive.namelist() if name.endswith(".xml")]
            has_formulas = any(re.search(_REFERS_TO_CELLS, archive.read(name)) for name in names)
            if has_formulas or self.tables or _related(archive, self.part, "comments"):
                raise ValueError(
                    f"{self.path} has no header, and formulas or comments refer to its cells: "
                    "insert a row of column names above the data."
                )
        addresses = r'(<[^<>]*?\s(?:r|ref|sqref)=")([^"]*)'
        self.xml = re.sub(addresses, lambda tag: tag[1] + _lowered(tag[2], row), self.xml)
        self.book_xml = _with_names_lowered(self.book_xml, self.title, row)

    def write(self, file: BinaryIO, changes: Changes, ending: str, width: int) -> None:
        """Write the workbook with these changes. `width` is where the data ended before them."""
        last_column = max([width - 1, *(max(cells, default=0) for cells in changes.values())])
        limits.check_limit(last_column + 1, _MOST_COLUMNS, "columns", "use CSV")
        changes = {row: dict(values) for row, values in changes.items()}  # tables add headings
        with self._archive() as old:
            texts = self._changed_parts(old, ending) | {self.book_part: self.book_xml}
            for table in self.tables:
                texts[table] = _with_headings(old.read(table).decode(), changes, width)
        start = self.xml.index(">", self.xml.index(f"<{self.prefix}sheetData")) + 1
        end = self.xml.rindex(f"</{self.prefix}sheetData>")
        rows = self._changed_rows(self.xml[start:end], changes)
        corner = f"{column_letters(last_column)}{max(rows) + 1}"
        above = re.sub(r'(?<=dimension ref=")[^"]*', f"A1:{corner}", self.xml[:start])
        below = _resized(self.xml[end:], width - 1, last_column)
        texts[self.part] = "".join([above, *(rows[row] for row in sorted(rows)), below])
        with self._archive() as old, zipfile.ZipFile(file, "w") as new:
            for member in (
                member for member in old.infolist() if member.filename not in self.chains
            ):
                copy = zipfile.ZipInfo(member.filename, member.date_time)
                copy.compress_type = zipfile.ZIP_DEFLATED
                if member.filename in texts:
                    new.writestr(copy, texts[member.filename], compresslevel=3)
                else:
                    with old.open(member) as source, new.open(copy, "w") as target:
                        shutil.copyfileobj(source, target)

    def _changed_parts(self, archive: zipfile.ZipFile, ending: str) -> dict[str, str]:
        """The parts that state the kind of file, and that mention the order of calculation.

        That order may list a formula that a label has replaced. Excel rebuilds it if it is absent.
        """
        texts = {
            name: re.sub(r"<[^<>]*calcChain[^<>]*/>", "", archive.read(name).decode())
            for name in (_TYPES_PART, self.book_links)
        }
        if ending == ".xlsx" and "vbaProject" in texts[self.book_links]:
            raise ValueError(f"{self.path} has macros, so the output's name must end in .xlsm.")
        for content_type in _CONTENT_TYPES.values():
            wanted = _CONTENT_TYPES.get(ending, content_type)
            texts[_TYPES_PART] = texts[_TYPES_PART].replace(content_type, wanted)
        return texts

    def _changed_rows(self, xml: str, changes: Changes) -> dict[int, str]:
        rows, old, row, tag = {}, {}, -1, self.prefix + "row"
        for match in self._element("row").finditer(xml):
            row = int(_attribute(match[1], "r") or row + 2) - 1
            rows[row], old[row] = match[0], match.groups("")
        for row, values in changes.items():
            attributes, cells = old.get(row, ("", ""))
            attributes = re.sub(r"""\s(r|spans)=["'][^"']*.""", "", attributes)
            cells = self._changed_cells(cells, row, values)
            rows[row] = f'<{tag} r="{row + 1}"{attributes}>{cells}</{tag}>'
        return rows

    def _changed_cells(self, xml: str, row: int, values: dict[int, Any]) -> str:
        last = _attribute(xml.rpartition(f"<{self.prefix}c")[2].partition(">")[0], "r")
        if last and _column_of(last.rstrip("0123456789")) < min(values, default=_MOST_COLUMNS):
            return xml + "".join(self._cell(row, i, values[i], "") for i in sorted(values))
        cells, column = {}, -1
        for match in self._element("c").finditer(xml):
            letters = _attribute(match[1], "r").rstrip("0123456789")
            column = _column_of(letters) if letters else column + 1
            cells[column] = match[0]
        for column, value in values.items():
            cells[column] = self._cell(row, column, value, cells.get(column, ""))
        return "".join(cells[column] for column in sorted(cells))

    def _cell(self, row: int, column: int, value: Any, old: str) -> str:
        """A cell that holds just this value, in the style of the old one."""
        address, x = f"{column_letters(column)}{row + 1}", self.prefix
        if " ref=" in old:
            raise ValueError(
                f"Cell {address} of {self.path} holds a formula that other cells share, and cannot "
                "be changed: paste that column as values."
            )
        style = _attribute(old.partition(">")[0], "s") if old else ""
        start = f'<{x}c r="{address}"' + (f' s="{style}"' if style else "")
        if value is None:
            return f"{start}/>"
        if isinstance(value, str):
            text = f'<{x}t xml:space="preserve">{_escaped(value)}</{x}t>'
            return f'{start} t="inlineStr"><{x}is>{text}</{x}is></{x}c>'
        if isinstance(value, bool):
            return f'{start} t="b"><{x}v>{value:d}</{x}v></{x}c>'
        return f"{start}><{x}v>{str(value).removesuffix('.0')}</{x}v></{x}c>"


def _escaped(text: str) -> str:
    return escape(_UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text), {'"': "&quot;"})


def _resized(xml: str, old_last: int, new_last: int) -> str:
    """Let a filter or a table take in the new columns, or sorting would leave them behind."""
    edge = rf'([<:](?:autoFilter|table)\s[^>]*?\bref="\w+:){column_letters(old_last)}(?=\d)'
    return re.sub(edge, rf"\g<1>{column_letters(new_last)}", xml)


def _with_headings(table: str, changes: Changes, width: int) -> str:
    """An Excel table whose columns are those that its header row has after the changes.

    Excel wants every column named, as its heading is. So emptied ones at the end leave the table,
    and any other is given a heading in `changes`: the name under which we read an unnamed column.
    """
    area = re.search(r'\sref="([A-Z]+)(\d+):([A-Z]+)\d', table)
    listed = re.search(r"<(\w+:|)tableColumns\b[^>]*>(.*)</\1tableColumns>", table, re.DOTALL)
    if not (area and listed) or 'headerRowCount="0"' in table:
        return table
    first, old_last, tag = _column_of(area[1]), _column_of(area[3]), f"{listed[1]}tableColumn"
    header = changes.get(int(area[2]) - 1, {})
    elements = re.findall(rf"<{tag}\s[^>]*?(?:/>|>.*?</{tag}>)", listed[2], re.DOTALL)
    columns = dict(enumerate(elements, first))
    last = max([old_last, *header]) if old_last == width - 1 else old_last
    while last > first and header.get(last, "") is None:
        last -= 1
    ids = count(max(int(_attribute(element, "id")) for element in elements) + 1)
    for column in range(first, last + 1):
        if column in header or column not in columns:
            header[column] = header.get(column) or f"column_{column + 1}"
            name = f' name="{_escaped(str(header[column]))}"'
            element = columns.get(column) or f'<{tag} id="{next(ids)}" name=""/>'
            columns[column] = name.join(re.split(r'\sname="[^"]*"', element, maxsplit=1))
    inside = "".join(columns[column] for column in range(first, last + 1))
    table = table.replace(listed[0], f'<{tag}s count="{last + 1 - first}">{inside}</{tag}s>')
    if last < old_last:  # a filter or a sort order may be on a column that has left

        def if_staying(element: re.Match[str]) -> str:
            offset = _attribute(element[0], "colId")
            return element[0] if offset and first + int(offset) <= last else ""

        table = re.sub(_FILTER_OR_SORT, if_staying, table)
    return _resized(table, old_last, last)


def _lowered(addresses: str, row: int) -> str:
    """Addresses of cells, after this row and all below it have moved down by one."""

    def lower(number: re.Match[str]) -> str:
        return str(min(int(number[0]) + (int(number[0]) > row), _MOST_ROWS))

    return re.sub(r"\d+", lower, addresses)


def _with_names_lowered(book: str, title: str, row: int) -> str:
    """The workbook's part, with the defined names following their cells on this sheet."""
    reference = r"('(?:[^']|'')+'|[\w.]+)!([$A-Z\d:]+)(?![\w.(])"

    def lower(match: re.Match[str]) -> str:
        sheet = match[1][1:-1].replace("''", "'") if match[1].startswith("'") else match[1]
        return f"{match[1]}!{_lowered(match[2], row)}" if sheet == title else match[0]

    def lower_all(name: re.Match[str]) -> str:
        return name[1] + escape(re.sub(reference, lower, html.unescape(name[2])))

    return re.sub(r"(<(?:\w+:)?definedName\s[^>]*>)([^<]*)", lower_all, book)


def _links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _related(archive: zipfile.ZipFile, part: str, relation: str) -> dict[str, str]:
    """The parts to which a part has this relation, by the id of the link."""
    if _links_of(part) not in archive.namelist():
        return {}
    folder = "/" + posixpath.dirname(part)
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))[1:]
        for link in ElementTree.fromstring(archive.read(_links_of(part)))
        if link.attrib["Type"].endswith("/" + relation)
    }
