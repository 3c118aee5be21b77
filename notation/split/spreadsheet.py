"""Spreadsheets as rows of cells that know their addresses.

The readers of results and of players work on `Row` objects, wherever those come from. `read_csv` makes rows from CSV
text, and `workbook.py` from a workbook. The functions after `read_csv` recognise what spreadsheet programs do to the
values that people type.
"""

import csv
import io
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, tee
from types import MappingProxyType

from kifu.core.messages import N_, Message, Text, _, quoted
from kifu.notation.findings import Finding, IllegalMoveContext, Source
from kifu.notation.split.boundaries import is_fence
from kifu.notation.syntax.normalization import normalize_symbols, normalize_text

HeaderTest = Callable[[Sequence[str]], bool]
SEPARATORS = "\t,;"
_IN_CELL = N_("In cell {cell}: {message}")
_IN_ROW = N_("In row {row}: {message}")
_FORMULA_ESCAPE = re.compile("(?:^|(?<=;))'(?=\\s*[=+@＝＋－＠-])")  # the apostrophe that marks "=1+1" as text
_ERROR_VALUE = re.compile(r"#(?:N/A|NV|[A-Z/0]+[!?]|#+)|Err:[0-9]+")
_DATE_OR_TIME = re.compile(
    r"(?=.*[0-9]{2})[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ T][0-9:]+)?"  # 2000-01-01
    r"|[0-9]{1,2}(?::[0-9]{2})+(?: ?[ap]m)?"  # 1:00
    r"|[0-9]{5}|[0-9]{2}[./][0-9]{2}\.?|[0-9年]+月[0-9日]*"  # a serial number such as 36526, 01.02. or 1月2日
    r"|(?=.*[0-9])[-0-9 ./]*(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*[-0-9 ./,]*",
    re.IGNORECASE,
)


class SpreadsheetError(OSError, ValueError):
    """None of a spreadsheet's rows can be read, because its headings are missing or ambiguous."""


class Row(Source):
    """A row of a spreadsheet. Its `number` counts from 1, and its columns count from 0.

    `text` is the row as findings quote it, and it begins at `line` and `offset` in its file. A row that could not be
    split into cells has an `error` instead.
    """

    separator = ","
    result_column: int | None = None  # once the row has been read as a game
    # Only the rows of a workbook have the following. Their `line` is their number.
    sheet: str | None = None
    merged_from_above: Collection[int] = ()
    merged_across: Mapping[int, int] = MappingProxyType({})  # the last column of each merged cell, by its first
    uncalculated: Collection[int] = ()  # the columns with a formula that has no stored value
    dates: Collection[int] = ()  # the columns that hold a date or a time

    def __init__(
        self, number: int, cells: Sequence[str], text: str, line: int, offset: int = 0, error: str | None = None
    ) -> None:
        super().__init__(text, normalize_symbols(text), line)
        self.number = number
        self.cells = [_FORMULA_ESCAPE.sub("", cell.replace("\ufeff", "").strip()) for cell in cells]
        self.offset = offset
        self.error = error
        self._cell_starts = list(_find_cell_starts(text, cells))

    @property
    def filled_cells(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, column: int | None) -> str:
        """Returns the text of a cell, which is empty if the row has no such column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def address(self, column: int) -> str:
        """Returns a cell's address, such as B3."""
        return f"{column_letters(column)}{self.number}"

    def span(self, column: int) -> tuple[int, int]:
        """Returns the offset and the width of a cell in `text`."""
        start = self._cell_starts[column] if column < len(self.cells) else len(self.text.rstrip("\r\n"))
        return start, max(1, len(self.cell(column)))

    def require_value(self, column: int, *, may_be_date: bool = False) -> None:
        """Raises ValueError if a workbook does not have the value that was typed or calculated in a cell."""
        if column in self.uncalculated:
            raise ValueError(
                _("This formula has no stored value. Open the workbook in Excel or LibreOffice, and save it again.")
            )
        if column in self.dates and not may_be_date:
            message = N_("{value} has become a date or a time. Format the cell as text, and type it again.")
            raise ValueError(_(message, value=quoted(self.cell(column))))

    def is_title_across(self, header: "Row") -> bool:
        """Returns whether the row's only text is merged across several of the headings."""
        return len(self.filled_cells) == 1 and any(
            self.cell(first) and sum(map(bool, header.cells[first : last + 1])) > 1
            for first, last in self.merged_across.items()
        )

    def finding(
        self, code: str, offset: int, message: Text, width: int = 1, context: IllegalMoveContext | None = None
    ) -> Finding:
        """Returns a finding that names the cell at this offset."""
        cell = self.address(max(0, bisect_right(self._cell_starts, offset) - 1))
        return super().finding(code, offset, Message(_IN_CELL, cell=cell, message=message), width, context)

    def cell_finding(self, column: int, message: Text, code: str = "bad-cell") -> Finding:
        start, width = self.span(column)
        return super().finding(code, start, Message(_IN_CELL, cell=self.address(column), message=message), width)

    def row_finding(self, message: Text) -> Finding:
        width = max(1, len(self.text.rstrip()))
        return super().finding("bad-cell", 0, Message(_IN_ROW, row=self.number, message=message), width)

    def layout_errors(self, header: "Row") -> list[Finding]:
        """Returns the error, if there is one, that keeps the cells from being matched with the headings."""
        if self.error:
            return [self.row_finding(self.error)]
        for column in range(len(header.cells), len(self.cells)):
            if self.cells[column]:
                message = _(
                    "{value} has no heading. Give it one, or put quotes around a cell that contains the separator.",
                    value=quoted(self.cells[column]),
                )
                return [self.cell_finding(column, message)]
        return []


def _find_cell_starts(text: str, cells: Sequence[str]) -> Iterator[int]:
    offset = 0
    for cell in cells:
        written = cell.replace('"', '""') if text.startswith('"', offset) else cell
        offset = max(offset, text.find(written, offset))
        yield min(offset, len(text) - 1)
        offset += len(written)
        offset += len(re.split(f"[{SEPARATORS}]", text[offset : offset + 9])[0]) + 1  # past a quote and the separator


def column_letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def read_csv(chunks: Iterable[str], is_header: HeaderTest) -> Iterator[Row]:
    """Yields the rows of CSV text that are not empty. Raises SpreadsheetError.

    A header decides the separator of the rows below it, and files that were joined with `cat` have several headers.
    Each line above the first header is split on its own, so a stray quote in a title does no harm.
    """
    lines: Iterator[str] = (line for chunk in chunks for line in io.StringIO(chunk, newline=""))
    line_number, offset, separator = 1, 0, ""
    for number, text in enumerate(lines, 1):
        header_separator = split_header(text, is_header)[0]
        separator = header_separator or separator
        cells, text, error = (
            _read_csv_row(chain([text], lines), separator) if separator else (split_line(text), text, None)
        )
        if error and header_separator:
            raise SpreadsheetError(_(_IN_ROW, row=number, message=error))
        row = Row(number, cells, text, line_number, offset, error)
        row.separator = separator
        if (any(row.cells) or error) and not is_fence(text.strip()) and not text.startswith("sep="):
            yield row
        line_number += row.normalized.count("\n")
        offset += len(text)


def _read_csv_row(lines: Iterator[str], separator: str) -> tuple[list[str], str, str | None]:
    """Returns a row's cells, its text and its error. The row takes as many lines as its quotes span."""
    to_parse, to_keep = tee(lines)
    without_marks = (line.lstrip("\ufeff") for line in to_parse)
    reader = csv.reader(without_marks, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells, error = next(reader), None
    except csv.Error:
        cells, error = [], _("This is not valid CSV. Look for a quote that is missing or out of place.")
    return cells, "".join(islice(to_keep, reader.line_num)), error


def split_header(line: str, is_header: HeaderTest, *, strict: bool = False) -> tuple[str, list[str]]:
    """Returns the separator that makes the widest header of a line, and the cells. Both are empty if none does."""
    best: tuple[str, list[str]] = "", []
    for separator in SEPARATORS:
        with suppress(csv.Error):
            cells = next(csv.reader([line.lstrip("\ufeff")], delimiter=separator, skipinitialspace=True, strict=strict))
            if len(cells) > len(best[1]) and is_header(cells):
                best = separator, cells
    return best


def split_line(line: str) -> list[str]:
    """Splits a line that has no header at the separator that gives the most cells."""
    cells = [cell.strip() for cell in split_header(line, bool, strict=True)[1]]
    return cells or [line.strip()]


def require_distinct_columns(header: Row, meanings: Sequence[str | None]) -> None:
    """Raises SpreadsheetError if two headings have the same meaning."""
    for column, meaning in enumerate(meanings):
        if meaning and (first := meanings.index(meaning)) != column:
            message = _(
                "The headings {first} in {first_cell} and {second} in {second_cell} mean the same. Rename one of them.",
                first=quoted(header.cells[first]),
                first_cell=header.address(first),
                second=quoted(header.cells[column]),
                second_cell=header.address(column),
            )
            raise SpreadsheetError(message)


def sheet_path(path: str, sheet: str | None) -> str:
    """Returns what messages call a sheet of a workbook, as in cup.xlsx[Round 1]. A sheet's name has no brackets."""
    return f"{path}[{sheet}]" if sheet else path


def is_error_value(cell: str) -> bool:
    """Returns whether a cell shows a formula's error, such as #N/A."""
    return bool(_ERROR_VALUE.fullmatch(cell))


def check_name(cell: str) -> None:
    """Raises ValueError if a cell cannot be a player's name."""
    if is_error_value(cell):
        raise ValueError(_("{value} is a spreadsheet's error value, not a name.", value=quoted(cell)))
    if any(unicodedata.category(character) == "Cc" for character in cell):
        raise ValueError(_("This name contains a line break, a tab or another control character."))


def looks_like_date(cell: str) -> bool:
    """Returns whether a cell is a date or a time. Spreadsheets turn 1-0, 1:0 and 1-2 into those without asking."""
    return len(cell) <= 40 and bool(_DATE_OR_TIME.fullmatch(normalize_text(cell)))


def parse_whole_number(cell: str) -> int | None:
    """Returns the whole number that a cell holds, if any. A spreadsheet may show 3 as 3.0."""
    number = re.fullmatch(r"([0-9]{1,8})(?:[.,]0+)?", normalize_text(cell))
    return int(number[1]) if number else None
