"""Decides which sheets of a workbook hold results and which one lists the players, and has those read.

An organiser keeps other things in the same workbook, such as standings and notes, and they are passed over. A sheet
that looks like results but cannot be read is an error, so that no round is dropped silently.
"""

import re
from collections.abc import Iterator, Sequence

from kifu.core.messages import ListOf, _, quoted
from kifu.notation.parse.player_list import EntryList, is_player_header, read_player_rows
from kifu.notation.parse.result_sheet import is_export_header, is_result_header, read_result_rows, round_in_title
from kifu.notation.split.spreadsheet import Row, SpreadsheetError
from kifu.notation.split.text import RowText
from kifu.notation.split.workbook import Worksheet
from kifu.notation.syntax.normalization import normalize_text
from kifu.notation.syntax.tags import result_columns

_ROWS_TO_SAMPLE = 20
_STANDINGS_HEADING = r"rank|place|pos|points?|pts|punkte|platz|順位|勝ち?点|勝数"
_PLAYERS_TITLE = r"player|entr(?:y|ies|ants)|participant|roster|teilnehmer|joueur|参加|選手|名簿|出場|エントリ"
_PLAIN_RESULT = r"1 ?[-:] ?0|0 ?[-:] ?1|½-½|1/2-1/2|[○●].?[○●]|draw|引き分け"


def holds_results(sheet: Worksheet) -> bool:
    """Returns whether a sheet is meant to be results, whether or not it can be read."""
    if not sheet.rows or is_export_header(sheet.rows[0].cells):
        return False
    # Standings may count each player's games under White and Black.
    if any(
        is_result_header(row.cells) and ("Result" in result_columns(row.cells) or not is_player_header(row.cells))
        for row in sheet.rows
    ):
        return True
    if _is_standings(sheet):
        return False
    if (round_in_title(sheet.name) or "").isdigit() and not sheet.name.isdigit():  # as in "Round 2"
        return True
    top = sheet.rows[:_ROWS_TO_SAMPLE]
    if any(_has_names_and_result(row) or {"Round", "Result"} <= set(result_columns(row.cells)) for row in top):
        return True
    return any(map(_names_winner, top)) and not _has_player_header(sheet)  # "Mira, yes, yes" may be a player


def _is_standings(sheet: Worksheet) -> bool:
    return any(
        re.fullmatch(_STANDINGS_HEADING, normalize_text(cell).lower().rstrip("."))
        for row in sheet.rows[:_ROWS_TO_SAMPLE]
        if is_player_header(row.cells)
        for cell in row.cells
    )


def _has_names_and_result(row: Row) -> bool:
    results = [cell for cell in row.cells if re.fullmatch(_PLAIN_RESULT, normalize_text(cell).lower())]
    return len(results) == 1 and len({*_words_in(row)} - {*results}) > 1


def _names_winner(row: Row) -> bool:
    """Returns whether a row has two names, and then one of them again."""
    names = _words_in(row)
    return len(names) == 3 and names[0] != names[1] and names[2] in names[:2]


def _words_in(row: Row) -> list[str]:
    return [cell for cell in row.cells if len(cell) > 1 and any(map(str.isalpha, cell))]


def read_result_sheets(sheets: Sequence[Worksheet]) -> Iterator[RowText]:
    """Yields the games of every sheet. Afterwards, it raises SpreadsheetError if some sheet could not be read."""
    errors = []
    for sheet in filter(holds_results, sheets):
        try:
            yield from read_result_rows(sheet.rows, round_in_title(sheet.name))
        except SpreadsheetError as error:
            errors.append(_in_sheet(sheet, error))
    if errors:
        raise errors[0]


def read_player_sheet(sheets: Sequence[Worksheet]) -> tuple[str, EntryList]:
    """Returns the name of the sheet that lists the players, and its list. Raises SpreadsheetError."""
    candidates = [
        sheet
        for sheet in sheets
        if sheet.rows and not holds_results(sheet) and not is_export_header(sheet.rows[0].cells)
    ]
    if not candidates:
        raise SpreadsheetError(_("This workbook has no sheet of players. Put Name or 氏名 above their names."))
    # Each test narrows the choice, unless no sheet passes it.
    for test in (_is_visible, _is_named_for_players, _has_player_header, lambda sheet: not _is_standings(sheet)):
        candidates = list(filter(test, candidates)) or candidates
    if len(candidates) > 1:
        message = _(
            "The sheets {sheets} could each be the list of players. Name only the right one Players or 参加者.",
            sheets=ListOf([quoted(sheet.name) for sheet in candidates]),
        )
        raise SpreadsheetError(message)
    try:
        return candidates[0].name, read_player_rows(candidates[0].rows)
    except SpreadsheetError as error:
        raise _in_sheet(candidates[0], error) from None


def awaits_first_round(sheets: Sequence[Worksheet]) -> bool:
    """Returns whether a workbook plainly lists players, and has no results yet."""
    lists_players = any(_is_named_for_players(sheet) or _has_player_header(sheet) for sheet in sheets)
    return lists_players and not any(map(holds_results, sheets))


def _is_visible(sheet: Worksheet) -> bool:
    return not sheet.is_hidden


def _is_named_for_players(sheet: Worksheet) -> bool:
    return bool(re.search(_PLAYERS_TITLE, normalize_text(sheet.name).lower()))


def _has_player_header(sheet: Worksheet) -> bool:
    return any(is_player_header(row.cells) for row in sheet.rows)


def _in_sheet(sheet: Worksheet, error: SpreadsheetError) -> SpreadsheetError:
    return SpreadsheetError(_("In the sheet {sheet}: {message}", sheet=quoted(sheet.name), message=error))
