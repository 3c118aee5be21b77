"""Turns a table into a workbook with one sheet. A table of pairings gets cells that are ready for the results."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kifu.cli.render.text.style import display_width
from kifu.core.events.knockout import round_name
from kifu.core.messages import _, pgettext, printable
from kifu.notation.syntax.results import format_result, is_vacant
from kifu.notation.syntax.rounds import read_knockout_round
from kifu.notation.syntax.tags import SEAT_TAGS, SEED_TAGS
from kifu.notation.syntax.typed_results import ResultContext, standard_tags

Table = Sequence[Sequence[object]]  # the headings, and then the rows
TEXT_FORMAT = "@"
_NUMBER_COLUMNS = ("Round", "Board", *SEED_TAGS)
_MIN_WIDTH, _MAX_WIDTH = 6, 50  # characters
_LONGEST_CHOICE = 40
_LONGEST_LIST = 255  # Excel's limit for the choices of a drop-down list together


def is_pairings(table: Table) -> bool:
    return "Round" in table[0] and "Result" in table[0]


def sheet_name(table: Table, default: str) -> str:
    """Returns a name for the sheet, such as "Round 3" for the pairings of one round."""
    if not is_pairings(table):
        return default
    rounds = list(dict.fromkeys(str(row[table[0].index("Round")]).partition(".")[0] for row in table[1:]))
    if len(rounds) == 1 and rounds[0].isdigit():
        return pgettext("name of a sheet", "Round {number}", number=rounds[0])
    if knockout_rounds := list(filter(None, map(read_knockout_round, rounds))):
        return str(round_name(min(knockout_rounds)))  # the final, if the game for third place is beside it
    return pgettext("name of a sheet", "Pairings")


def render_workbook(table: Table, name: str) -> bytes:
    """Returns the workbook. Every string in it is text, whatever it looks like, and never a formula."""
    import openpyxl  # imported late, because it takes long
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook()
    book.properties.creator = "kifu"
    sheet, headings, has_results = book.active, table[0], is_pairings(table)
    sheet.title, sheet.freeze_panes, sheet.sheet_view.tabSelected = name, "A2", True
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
    widths = [_MIN_WIDTH] * max(map(len, table))
    for number, row in enumerate(table, 1):
        for column, value in enumerate(row):
            if has_results and headings[column] in _NUMBER_COLUMNS and re.fullmatch("[1-9][0-9]{,8}", str(value)):
                value = int(str(value))
            cell = sheet.cell(number, column + 1)
            if isinstance(value, int | float):
                cell.value = value
                if has_results:  # A board's number would otherwise touch the name beside it.
                    cell.alignment = Alignment(horizontal="left")
                elif number == 2:
                    sheet.cell(1, column + 1).alignment = Alignment(horizontal="right")
            elif value is not None:
                cell.value = printable(str(value)) or None
                cell.data_type = "s" if cell.value else "n"
                cell.number_format = TEXT_FORMAT
            if number == 1:
                cell.font = Font(name=cell.font.name, size=cell.font.size, bold=True)
            widths[column] = max(widths[column], display_width(str(cell.value or "")) + 3)
    if has_results:
        result_column = headings.index("Result")
        widths[result_column] = max(widths[result_column], _add_drop_downs(sheet, table) + 3)
        # Games that the organiser adds below must not become dates either.
        sheet.column_dimensions[get_column_letter(result_column + 1)].number_format = TEXT_FORMAT
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = min(width, _MAX_WIDTH)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _add_drop_downs(sheet: Any, table: Table) -> int:
    """Gives each empty Result cell a list of choices, which forbids nothing. Returns the width of the widest."""
    from openpyxl.worksheet.datavalidation import DataValidation

    result_column, width = table[0].index("Result"), 0
    for number, row in enumerate(table[1:], 2):
        names = [str(name) for heading, name in zip(table[0], row, strict=True) if heading in SEAT_TAGS and name]
        if row[result_column] or len(names) < 2 or any(map(is_vacant, names)):
            continue
        choices = result_choices(names)
        while len(listed := ",".join(choices)) > _LONGEST_LIST:
            choices.pop()
        drop_down = DataValidation(type="list", formula1=f'"{listed}"', allow_blank=True, showErrorMessage=False)
        drop_down.add(sheet.cell(number, result_column + 1))
        sheet.add_data_validation(drop_down)
        width = max(width, *map(display_width, choices))
    return width


def result_choices(names: Sequence[str]) -> list[str]:
    """Returns the usual results of a game between these players, in words that kifu reads back.

    Where a name would be misread, or cannot stand in a drop-down list, the choice is in the notation instead.
    """
    context = ResultContext(names, ("White", "Black") if len(names) == 2 else ())

    def choice(words: str, result: str) -> str:
        words = " ".join(words.replace(",", " ").split())  # a comma separates the choices
        with suppress(ValueError):
            fits = len(words) <= _LONGEST_CHOICE and words[:1].isalnum() and words.isprintable() and '"' not in words
            if fits and standard_tags(words, context).get("Result") == result:
                return words
        return {"+/-": "1-F", "-/+": "F-1"}.get(result, result)

    wins = [choice(name, format_result([seat], len(names))) for seat, name in enumerate(names)]
    if len(names) > 2:
        return wins
    return [
        *wins,
        choice(pgettext("result in a cell", "draw"), "1/2-1/2"),
        choice(_("{name} by forfeit", name=names[0]), "+/-"),
        choice(_("{name} by forfeit", name=names[1]), "-/+"),
        pgettext("result in a cell", "double forfeit"),
    ]
