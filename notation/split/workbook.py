"""Reads the sheets of an Excel workbook (.xlsx) as rows, like those of a CSV file.

A workbook is a zip archive of XML parts. openpyxl reads the values in its streaming mode, because its other mode makes
an object for every cell of a merged range, however large. That mode does not report merged cells or formulas without
a stored value, so `_Layout` finds those first, together with the true size of the sheet.
"""

import datetime
import io
import posixpath
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.etree import ElementTree

from kifu.core.messages import _, quoted
from kifu.notation.split.spreadsheet import Row, SpreadsheetError

MAX_UNPACKED_MIB = 50
MAX_CELLS = 2_000_000  # in all sheets together, each counted from A1 to its last filled row and column
WORKBOOK_PART = "xl/workbook.xml"
RELATIONSHIPS_PART = "xl/_rels/workbook.xml.rels"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_DATES_AND_TIMES = (datetime.date, datetime.time, datetime.timedelta)


class Worksheet(NamedTuple):
    name: str
    rows: list[Row]  # those that are not empty
    is_hidden: bool


def workbook_bytes(chunks: Iterable[bytes]) -> bytes:
    """Joins the chunks of a file, and stops as soon as it is too large. Raises SpreadsheetError."""
    data = bytearray()
    for chunk in chunks:
        data += chunk
        _require_size(len(data))
    return bytes(data)


def _require_size(size: int) -> None:
    if size > MAX_UNPACKED_MIB << 20:
        message = _(
            "This workbook is larger than the limit of {limit} MiB when unpacked. "
            "Copy the sheets that kifu needs into a new workbook.",
            limit=MAX_UNPACKED_MIB,
        )
        raise SpreadsheetError(message)


@contextmanager
def open_archive(data: bytes) -> Iterator[zipfile.ZipFile]:
    """Opens a workbook's archive. Any failure to understand it, also within the block, becomes a SpreadsheetError."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _require_size(sum(part.file_size for part in archive.infolist()))  # zipfile never unpacks more than this
            if WORKBOOK_PART not in archive.namelist():
                raise SpreadsheetError(_("This is an office document. Save it as plain text, CSV or .xlsx."))
            yield archive
    except SpreadsheetError:
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl raise many kinds
        message = _("This workbook is damaged or in an unusual format. Open it, and save it again as .xlsx.")
        raise SpreadsheetError(message) from error


def related_parts(archive: zipfile.ZipFile) -> dict[str, tuple[str, str]]:
    """Returns the kind, such as "worksheet", and the path of each part that the workbook refers to, by its id."""
    return {
        link.attrib["Id"]: (
            posixpath.basename(link.attrib["Type"]),
            posixpath.normpath(posixpath.join("/xl", link.attrib["Target"])).lstrip("/"),
        )
        for link in ElementTree.fromstring(archive.read(RELATIONSHIPS_PART))
    }


def worksheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Returns the path of each worksheet's part, by the name of the sheet."""
    parts, (sheets,) = related_parts(archive), ElementTree.XML(archive.read(WORKBOOK_PART)).findall(f"{_MAIN}sheets")
    by_name = {sheet.attrib["name"]: parts[sheet.attrib[f"{{{RELATIONSHIPS}}}id"]] for sheet in sheets}
    return {name: path for name, (kind, path) in by_name.items() if kind == "worksheet"}


def read_workbook(data: bytes) -> list[Worksheet]:
    """Returns all the worksheets, hidden ones too. Raises SpreadsheetError."""
    with open_archive(data) as archive, warnings.catch_warnings():
        import openpyxl  # imported late, because it takes long

        warnings.simplefilter("ignore")  # openpyxl warns of features that it would not save
        layouts: dict[str, _Layout] = {}
        cells_left = MAX_CELLS
        for name, path in worksheet_parts(archive).items():
            layouts[name] = layout = _Layout(name, archive.read(path), cells_left)
            cells_left -= layout.height * layout.width
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        return [
            Worksheet(name, list(_read_rows(book[name], layout)), book[name].sheet_state != "visible")
            for name, layout in layouts.items()
        ]


class _Layout:
    """The size of a sheet, its merged ranges and its formulas that have no value. Rows and columns count from 1.

    The size that a sheet states is often wrong, and cells that are only formatted do not count.
    """

    def __init__(self, name: str, xml: bytes, max_cells: int) -> None:
        from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries

        self.height = self.width = 0
        self.merged: list[tuple[int, int, int, int]] = []  # left, top, right, bottom
        self.uncalculated: dict[tuple[int, int], str] = {}
        row = 0
        for _event, element in ElementTree.iterparse(io.BytesIO(xml)):
            if element.tag == f"{_MAIN}mergeCell":
                self.merged.append(range_boundaries(element.attrib["ref"]))
            if element.tag != f"{_MAIN}row":
                continue
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                column = coordinate_to_tuple(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                if len(cell):
                    self.height, self.width = max(self.height, row), max(self.width, column)
                    formula, value = cell.findtext(f"{_MAIN}f"), cell.findtext(f"{_MAIN}v")
                    if formula is not None and not value and (value is None or cell.get("t") != "str"):
                        self.uncalculated[row, column] = f"={formula}"
            element.clear()
            if self.height * self.width > max_cells:
                message = _(
                    "The sheet {sheet} reaches to {cell}, which takes the workbook over the limit of {limit:,} cells. "
                    "Delete the rows and columns that are not needed.",
                    sheet=quoted(name),
                    cell=f"{get_column_letter(self.width)}{self.height}",
                    limit=MAX_CELLS,
                )
                raise SpreadsheetError(message)


def _read_rows(sheet: Any, layout: _Layout) -> Iterator[Row]:
    """A cell that is merged downwards, as a round often is, is repeated in each row that it covers."""
    if not layout.height:
        return
    starting: dict[int, list[tuple[int, int, int]]] = {}
    for left, top, right, bottom in layout.merged:
        if left <= layout.width:
            starting.setdefault(top, []).append((left - 1, right - 1, bottom))
    from_above: dict[int, tuple[Any, int]] = {}  # the value and the last row, by column
    for number, own in enumerate(sheet.iter_rows(1, layout.height, 1, layout.width, values_only=True), 1):
        values = [layout.uncalculated.get((number, column), value) for column, value in enumerate(own, 1)]
        if all(value is None for value in values):
            continue
        from_above = {column: merged for column, merged in from_above.items() if number <= merged[1]}
        for column, (value, _bottom) in from_above.items():
            values[column] = value
        cells = [_cell_text(value) for value in values]
        row = Row(number, cells, " ".join(",".join(cells).splitlines()) + "\n", number)
        row.sheet = sheet.title
        row.merged_from_above = frozenset(from_above)
        row.merged_across = {left: right for left, right, _bottom in starting.get(number, ())}
        row.uncalculated = {column for column in range(layout.width) if (number, column + 1) in layout.uncalculated}
        row.dates = {column for column, value in enumerate(values) if isinstance(value, _DATES_AND_TIMES)}
        from_above |= {left: (values[left], bottom) for left, _right, bottom in starting.get(number, ())}
        if any(row.cells):
            yield row


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # the precision that Excel shows
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):  # what becomes of the scores 41:38
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)
