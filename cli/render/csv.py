"""CSV that a spreadsheet cannot mistake for formulas."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA_SIGN = "[=+@＝＋－＠-]"
# A spreadsheet that splits on semicolons or tabs does not see our quotes, so for it a cell starts after any of these.
_BREAKS = ";\t\r\n\v\f\x85\u2028\u2029"
_RISKY_START = re.compile(rf"[\t\r]|\s*+{_FORMULA_SIGN}")
_BEFORE_INNER_FORMULA = re.compile(rf'(?<=[{_BREAKS}])(?=(?:[^\S{_BREAKS}]|")*+{_FORMULA_SIGN})')


def csv_row(cells: Iterable[object]) -> str:
    """Returns one line of CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    csv.writer(text).writerow(map(_escape_formula, cells))  # with its own line ending, it quotes both CR and LF
    return text.getvalue().removesuffix("\r\n") + "\n"


def _escape_formula(cell: object) -> object:
    if isinstance(cell, bool):
        return str(cell).lower()
    if not isinstance(cell, str):
        return cell
    text = _BEFORE_INNER_FORMULA.sub("'", cell)
    return f"'{text}" if _RISKY_START.match(cell) else text
