"""CSV as spreadsheets save it, to rows of cells that know their places."""

import csv
import io
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from kifu.core.messages import Text, quoted
from kifu.notation.findings import Finding, IllegalMoveContext, Source
from kifu.notation.split.boundaries import is_fence
from kifu.notation.syntax.normalization import normalize_symbols, normalize_text

HeaderTest = Callable[[Sequence[str]], bool]
_SEPARATORS = "\t,;"
_GUARD = re.compile("(?:^|(?<=;))'(?=\\s*[=+@＝＋－＠-])")  # what keeps a spreadsheet from seeing a formula
_ERROR_VALUE = re.compile(r"#(?:N/A|NV|[A-Z/0]+[!?]|#+)|Err:[0-9]+")
_DATE = re.compile(
    r"(?=.*[0-9]{2})[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ T][0-9:]+)?|[0-9]{1,2}(?::[0-9]{2})+(?: ?[ap]m)?"
    r"|[0-9]{5}|[0-9]{2}[./][0-9]{2}\.?|[0-9年]+月[0-9日]*"
    r"|(?=.*[0-9])[-0-9 ./]*(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*[-0-9 ./,]*",
    re.IGNORECASE,
)


class SpreadsheetError(OSError, ValueError):
    """A spreadsheet whose headings leave all of its rows in doubt."""


class Row(Source):
    """A finding in a row names its cell as the spreadsheet does."""

    __slots__ = ("cells", "fault", "number", "offset", "starts")

    def __init__(self, text: str, cells: Sequence[str], line: int, number: int, offset: int) -> None:
        super().__init__(text, normalize_symbols(text), line)
        self.cells = [_GUARD.sub("", cell.replace("\ufeff", "").strip()) for cell in cells]
        self.number = number
        self.offset = offset  # of its first character, in the whole text
        self.fault: str | None = None  # why it has no cells
        self.starts = list(_starts(text, cells))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def address(self, column: int) -> str:
        return f"{_letters(column)}{self.number}"

    def start(self, column: int) -> int:
        return self.starts[column] if column < len(self.starts) else len(self.text.rstrip("\r\n"))

    def finding(
        self, code: str, offset: int, message: Text, width: int = 1, scene: IllegalMoveContext | None = None
    ) -> Finding:
        place = f"cell {self.address(max(0, bisect_right(self.starts, offset) - 1))}"
        return super().finding(code, offset, f"{place}: {message}", width, scene)

    def finding_in(self, column: int, message: str, code: str = "bad-cell") -> Finding:
        message = f"cell {self.address(column)}: {message}"
        return super().finding(code, self.start(column), message, max(1, len(self.cell(column))))

    def finding_on_row(self, message: str, code: str = "bad-cell") -> Finding:
        return super().finding(code, 0, f"row {self.number}: {message}", max(1, len(self.text.rstrip())))

    def misfits(self, header: "Row") -> list[Finding]:
        """What keeps its cells from being matched with the headings."""
        if self.fault:
            return [self.finding_on_row(self.fault)]
        beyond = [column for column in range(len(header.cells), len(self.cells)) if self.cells[column]]
        advice = "has no heading; give it one, or put quotes around a cell that holds the separator"
        return [self.finding_in(column, f"{quoted(self.cells[column])} {advice}") for column in beyond[:1]]


def as_header(line: str, is_header: HeaderTest) -> tuple[str, list[str]]:
    """The separator that makes a header of the line, and its cells. Both are empty if none does."""
    best: tuple[str, list[str]] = "", []
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            cells = next(csv.reader([line.lstrip("\ufeff")], delimiter=separator, skipinitialspace=True), [])
            if len(cells) > len(best[1]) and is_header(cells):
                best = separator, cells
    return best


def rows_of(texts: Iterable[str], is_header: HeaderTest, above: list[Row] | None = None) -> Iterator[Row]:
    """The header, and the rows under it that hold anything. Another header may follow, as after `cat`.

    Each line before the first header is added to `above`, as a row of one cell.
    """
    lines = (line for text in texts for line in io.StringIO(text, newline=""))
    line_number, offset, separator = 1, 0, ""
    for number, line in enumerate(lines, 1):
        separator = as_header(line, is_header)[0] or separator
        if separator:
            row = _row(chain([line], lines), separator, line_number, number, offset)
            if (any(row.cells) or row.fault) and not is_fence(line.strip()):
                yield row
            line = row.text
        elif above is not None and line.strip(f"{_SEPARATORS} \r\n\ufeff") and not line.startswith("sep="):
            above.append(Row(line, [line], line_number, number, offset))
        line_number += normalize_symbols(line).count("\n")
        offset += len(line)


def cells_in(line: str) -> list[str]:
    """The cells of a line that has no header, by the separator that gives the most."""
    return [cell.strip() for cell in as_header(line, lambda _: True)[1]]


def require_one_each(header: Row, meanings: Sequence[str | None]) -> None:
    """Raises SpreadsheetError."""
    first: dict[str, int] = {}
    for column, meaning in enumerate(meanings):
        if meaning and first.setdefault(meaning, column) != column:
            both = " and ".join(heading_at(header, at) for at in (first[meaning], column))
            raise SpreadsheetError(f"the headings {both} could each be the column for {meaning}; rename one of them")


def heading_at(header: Row, column: int) -> str:
    return f"{quoted(header.cells[column])} in {header.address(column)}"


def is_error_value(cell: str) -> bool:
    return bool(_ERROR_VALUE.fullmatch(cell))


def name_fault(cell: str) -> str | None:
    if is_error_value(cell):
        return f"{quoted(cell)} is a spreadsheet's error, and no name"
    if any(unicodedata.category(sign) == "Cc" for sign in cell):
        return "this name has a line break, a tab or another control character in it"
    return None


def date_fault(cell: str, meant: str) -> str | None:
    if len(cell) > 40 or not _DATE.fullmatch(normalize_text(cell)):
        return None
    cause = f"{quoted(cell)} looks like a date or a time, which a spreadsheet makes of {meant}"
    return f"{cause}; format the column as text and type it again"


def whole_number_in(cell: str) -> int | None:
    """A spreadsheet may show 3 as 3.0 or 3.00E+00."""
    if not re.fullmatch(r"[0-9]{1,8}(?:[.,]0+)?|[0-9](?:[.,][0-9]{1,9})?[eE]\+?0?[0-7]", normalize_text(cell)):
        return None
    value = float(normalize_text(cell).replace(",", "."))
    return int(value) if value.is_integer() else None


def _row(lines: Iterator[str], separator: str, line: int, number: int, offset: int) -> Row:
    """It takes as many lines as its quotes span."""
    taken: list[str] = []

    def take() -> Iterator[str]:
        for text in lines:
            taken.append(text)
            yield text.lstrip("\ufeff")

    try:
        cells = next(csv.reader(take(), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        row = Row("".join(taken), [], line, number, offset)
        row.fault = f"this is not CSV ({error}); look for a quote that is missing or out of place"
        return row
    return Row("".join(taken), cells, line, number, offset)


def _starts(text: str, cells: Sequence[str]) -> Iterator[int]:
    at = 0
    for cell in cells:
        written = cell.replace('"', '""') if text.startswith('"', at) else cell
        at = max(at, text.find(written, at))
        yield min(at, len(text) - 1)
        at += len(written)
        at += len(re.split(f"[{_SEPARATORS}]", text[at : at + 9])[0]) + 1


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
