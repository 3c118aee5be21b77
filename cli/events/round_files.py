"""Saves the blank sheets of a new round: as a sheet of the event's workbook, or as the next numbered file."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import count

from kifu.cli.errors import CommandError
from kifu.cli.events.games import EventGame
from kifu.cli.events.pairing import BlankSheets
from kifu.cli.files.folders import format_promised_by
from kifu.cli.files.safe_write import GuardedFile
from kifu.cli.files.workbook import replace_spreadsheet, with_added_sheet
from kifu.cli.render.csv import csv_row
from kifu.cli.render.workbook import Table, render_workbook, sheet_name
from kifu.core.messages import _, sentences
from kifu.notation.open.streams import read_path
from kifu.notation.split.spreadsheet import SpreadsheetError
from kifu.notation.write.formats import TEXT


def add_sheet(file: GuardedFile, table: Table, default_name: str = "") -> str:
    """Adds a table to a workbook, which is made if it does not exist. Returns the name of the new sheet."""
    name = sheet_name(table, default_name)
    data = render_workbook(table, name)
    if file.exists:
        try:
            data, name = with_added_sheet(b"".join(read_path(file.path)), data)
        except SpreadsheetError as error:
            raise CommandError(sentences(_("{path} is left as it is.", path=file.path), str(error))) from None
    replace_spreadsheet(file, data)
    return name


def write_round_file(file: GuardedFile, sheets: BlankSheets) -> None:
    """Writes the sheets as CSV or as records, as the name of the file promises."""
    if format_promised_by(file.path) == "csv":
        data = "".join(map(csv_row, sheets.as_rows())).encode("utf-8-sig")  # Excel needs the byte order mark
    else:
        data = sheets.as_records(TEXT).encode()
    replace_spreadsheet(file, data)


def next_file_names(games: Sequence[EventGame]) -> Iterator[str]:
    """Yields names for the next round's file, the best first. After round1.csv, these are round2.csv and so on."""
    played = [game for game in games if not game.result.is_bye]
    knockout_rounds = {(game.knockout.depth, game.knockout.replay) for game in played if game.knockout}
    last = max(played, key=lambda game: game.result.round, default=None)
    number = last.result.round if last else 0
    suffix = ".kifu" if last and format_promised_by(last.file) == "kifu" else ".csv"
    before, digits, after = "round-", "", ""
    if last and last.file.lower().endswith(suffix):
        found = re.fullmatch(r"(.*?)([0-9]+)([^0-9]*)", os.path.splitext(last.file)[0])
        if found and int(found[2]) == max(number, 1):
            before, digits, after = found.groups()
    for next_number in count(number + len(knockout_rounds) + 1):
        yield f"{before}{str(next_number).zfill(len(digits))}{after}{suffix}"
