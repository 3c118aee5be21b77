"""Adds a sheet to an organiser's workbook, or sets one of its cells, and keeps everything else.

openpyxl cannot do this: when it saves a workbook, it drops shapes, the stored values of formulas and parts of charts.
So the functions here insert a few elements into the XML and copy every other byte of every part as it is.
"""

import io
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from kifu.cli.errors import CommandError
from kifu.cli.files.safe_write import GuardedFile
from kifu.core.messages import _, quoted
from kifu.notation.split.spreadsheet import SpreadsheetError, column_letters
from kifu.notation.split.workbook import (
    RELATIONSHIPS,
    RELATIONSHIPS_PART,
    WORKBOOK_PART,
    open_archive,
    related_parts,
    worksheet_parts,
)

_CONTENT_TYPES_PART = "[Content_Types].xml"
_WORKSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
_TEXT_FORMAT_ID = 49  # the built-in number format "@"


@contextmanager
def changing_spreadsheet(path: str) -> Iterator[GuardedFile]:
    """Guards a file that a spreadsheet program may have open. Such a program would save its own copy over ours."""
    _require_closed(path)
    with GuardedFile(path) as file:
        yield file


def replace_spreadsheet(file: GuardedFile, data: bytes) -> None:
    """Gives the file its new content. Raises CommandError if it is in use, and then it has not changed."""
    _require_closed(file.path)
    try:
        with file.replacement() as draft:
            draft.write(data)
    except PermissionError:  # on Windows, a file that another program has open cannot be replaced
        message = _(
            "{path} is left as it is, because it is open in another program or may not be written. "
            "Close it, and try again.",
            path=file.path,
        )
        raise CommandError(message) from None


def _require_closed(path: str) -> None:
    folder, name = os.path.split(os.path.realpath(path))
    for program, lock in (("Excel", f"~${name}"), ("LibreOffice", f".~lock.{name}#")):
        if os.path.lexists(os.path.join(folder, lock)):
            message = _(
                "{path} is left as it is, because it is open in {program}. Save and close it, and try again. "
                "If it is not open, delete the hidden file {lock}.",
                path=path,
                program=program,
                lock=lock,
            )
            raise CommandError(message)


def with_added_sheet(data: bytes, addition: bytes) -> tuple[bytes, str]:
    """Returns the workbook with the only sheet of `addition` at its end, and the name that the sheet got.

    `addition` comes from `render_workbook`, so its strings are within the sheet and only numbers have a <v>.
    Raises SpreadsheetError.
    """
    with open_archive(data) as archive, open_archive(addition) as new_archive:
        ((wanted_name, new_path),) = worksheet_parts(new_archive).items()
        book, links = _Part(archive, WORKBOOK_PART), _Part(archive, RELATIONSHIPS_PART)
        if any(lock.attributes.get("lockStructure") in ("1", "true") for lock in book.root.all("workbookProtection")):
            raise SpreadsheetError(_("This workbook is protected against new sheets. Remove the protection first."))
        (sheets,), related = book.root.all("sheets"), related_parts(archive)
        names = {sheet.attributes["name"].casefold() for sheet in sheets.children}
        name = wanted_name if wanted_name.casefold() not in names else _unused(wanted_name + " ({})", names, 2)
        path = _unused("xl/worksheets/sheet{}.xml", {path.casefold() for path in archive.namelist()})
        link_id = _unused("rId{}", {link_id.casefold() for link_id in related})
        sheet_id = 1 + max(int(sheet.attributes["sheetId"]) for sheet in sheets.children)
        book.append(
            sheets, f'<sheet xmlns:r="{RELATIONSHIPS}" name={quoteattr(name)} sheetId="{sheet_id}" r:id="{link_id}"/>'
        )
        links.append(links.root, f'<Relationship Id="{link_id}" Type="{RELATIONSHIPS}/worksheet" Target="{path[3:]}"/>')
        types = _Part(archive, _CONTENT_TYPES_PART)
        types.append(types.root, f'<Override PartName="/{path}" ContentType="{_WORKSHEET_TYPE}"/>')

        styles = _Part(archive, next(path for kind, path in related.values() if kind == "styles"))
        text_style, heading_style, number_style = _add_styles(styles)
        new_sheet = _Part(new_archive, new_path)
        for column in new_sheet.root.all("cols", "col"):
            if "style" in column.attributes:
                new_sheet.set(column, style=text_style)
        for index, row in enumerate(new_sheet.root.all("sheetData", "row")):
            for cell in row.children:
                if cell.all("v"):
                    new_sheet.set(cell, s=number_style)
                elif "s" in cell.attributes:
                    new_sheet.set(cell, s=text_style if index else heading_style)

        # The workbook opens at the new sheet. No other may stay selected, or Excel would type into both at once.
        for view in book.root.all("bookViews", "workbookView"):
            book.set(view, activeTab=len(sheets.children))
        changed = [book, links, types, styles]
        for kind, other_path in related.values():
            if kind in ("worksheet", "chartsheet") and b"tabSelected" in archive.read(other_path):
                changed.append(other := _Part(archive, other_path))
                for view in other.root.all("sheetViews", "sheetView"):
                    if view.attributes.get("tabSelected") in ("1", "true"):
                        other.set(view, tabSelected=0)
        parts = {part.path: part.edited() for part in changed}
        return _repack(archive, parts | {path: new_sheet.edited()}), name


def _unused(pattern: str, taken: set[str], first: int = 1) -> str:
    return next(name for number in count(first) if (name := pattern.format(number)).casefold() not in taken)


def _add_styles(styles: "_Part") -> range:
    """Adds styles for text, headings and numbers, in the workbook's own font. Returns their indices."""
    (fonts,), (formats,) = styles.root.all("fonts"), styles.root.all("cellXfs")
    face = "".join(
        f"<{element.name} val={quoteattr(element.attributes['val'])}/>"
        for name in ("sz", "name")
        for element in fonts.children[0].all(name)
    )
    styles.append(fonts, f"<font><b/>{face}</font>")
    styles.set(fonts, count=len(fonts.children) + 1)
    for font in (0, len(fonts.children)):
        attributes = f'numFmtId="{_TEXT_FORMAT_ID}" fontId="{font}" fillId="0" borderId="0" xfId="0"'
        styles.append(formats, f'<xf {attributes} applyNumberFormat="1" applyFont="1"/>')
    attributes = 'numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"'
    styles.append(formats, f'<xf {attributes} applyAlignment="1"><alignment horizontal="left"/></xf>')
    indices = range(len(formats.children), len(formats.children) + 3)
    styles.set(formats, count=indices.stop)
    return indices


def with_cell_text(data: bytes, sheet_name: str, row_number: int, column: int, text: str) -> bytes:
    """Returns the workbook with this text in one cell of a row that exists. Raises SpreadsheetError."""
    with open_archive(data) as archive:
        sheet, book = _Part(archive, worksheet_parts(archive)[sheet_name]), _Part(archive, WORKBOOK_PART)
        (row,) = (row for row in sheet.root.all("sheetData", "row") if int(row.attributes["r"]) == row_number)
        address = f"{column_letters(column)}{row_number}"
        cells = {cell.attributes["r"]: cell for cell in row.all("c")}
        # Within a row, a shorter address comes before a longer one.
        cell = next((cells[other] for other in cells if (len(other), other) >= (len(address), address)), None)
        old = cells.get(address)
        if old and old.all("f"):
            message = _(
                "Cell {cell} of the sheet {sheet} holds a formula, which kifu does not replace.",
                cell=address,
                sheet=quoted(sheet_name),
            )
            raise SpreadsheetError(message)
        style = f' s="{int(old.attributes["s"])}"' if old and "s" in old.attributes else ""
        xml = f'<c r="{address}"{style} t="inlineStr"><is><t>{escape(text)}</t></is></c>'
        start = cell.start if cell else row.content_end
        sheet.replace(start, old.end if old else start, row.with_prefix(xml))
        for calculation in book.root.all("calcPr"):  # formulas may depend on the cell
            book.set(calculation, fullCalcOnLoad=1)
        return _repack(archive, {part.path: part.edited() for part in (sheet, book)})


def _repack(archive: zipfile.ZipFile, parts: Mapping[str, bytes]) -> bytes:
    if any(path.startswith("_xmlsignatures/") for path in archive.namelist()):
        raise SpreadsheetError(_("This workbook has a digital signature, which any change would make invalid."))
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new_archive:
        new_archive.comment = archive.comment
        for path in dict.fromkeys([*archive.namelist(), *parts]):
            new_archive.writestr(path, parts[path] if path in parts else archive.read(path))
    return file.getvalue()


@dataclass
class _Element:
    """An XML element, with the offsets of its bytes."""

    prefix: str  # with its colon
    name: str
    attributes: dict[str, str]
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    children: list["_Element"] = field(default_factory=list)

    def all(self, name: str, *deeper: str) -> list["_Element"]:
        """Returns the elements at this path below it."""
        found = [child for child in self.children if child.name == name]
        return [element for child in found for element in child.all(*deeper)] if deeper else found

    def with_prefix(self, xml: str) -> str:
        """Puts new elements into the namespace of this one."""
        return re.sub("</?", lambda opening: opening[0] + self.prefix, xml)


class _Part:
    """An XML part of a workbook, and the edits to it.

    ElementTree would rename the namespace prefixes when it writes the part, and Excel refuses such a file.
    """

    def __init__(self, archive: zipfile.ZipFile, path: str) -> None:
        self.path = path
        self._xml = xml = archive.read(path)
        self._edits: list[tuple[int, int, str]] = []
        stack = [_Element("", "", {}, 0, 0)]
        parser = expat.ParserCreate("utf-8")

        def end_of_tag(start: int) -> int:
            tag = _START_TAG.match(xml, start)
            assert tag, "expat has found a tag here"
            return tag.end()

        def begin(name: str, attributes: dict[str, str]) -> None:
            prefix, colon, name = name.rpartition(":")
            start = parser.CurrentByteIndex
            stack[-1].children.append(element := _Element(prefix + colon, name, attributes, start, end_of_tag(start)))
            stack.append(element)

        def finish(_name: str) -> None:
            element = stack.pop()
            if xml.endswith(b"/>", 0, element.content_start):
                element.content_end = element.end = element.content_start
            else:
                element.content_end, element.end = parser.CurrentByteIndex, end_of_tag(parser.CurrentByteIndex)

        parser.StartElementHandler, parser.EndElementHandler = begin, finish
        parser.Parse(xml, True)
        (self.root,) = stack[0].children

    def replace(self, start: int, end: int, xml: str) -> None:
        self._edits.append((start, end, xml))

    def append(self, parent: _Element, xml: str) -> None:
        """Adds a last child to an element that has children already."""
        end = parent.children[-1].end
        self.replace(end, end, parent.with_prefix(xml))

    def set(self, element: _Element, **values: int) -> None:
        attributes = element.attributes | {name: str(value) for name, value in values.items()}
        written = "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())
        closing = "/>" if element.end == element.content_start else ">"
        self.replace(element.start, element.content_start, f"<{element.prefix}{element.name}{written}{closing}")

    def edited(self) -> bytes:
        pieces, done = [], 0
        for start, end, xml in sorted(self._edits, key=lambda edit: edit[0]):
            pieces += [self._xml[done:start], xml.encode()]
            done = end
        return b"".join([*pieces, self._xml[done:]])
