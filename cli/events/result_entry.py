"""Enters the result of one game in the file that holds it: a workbook, a CSV file or a .kifu file.

Only the result changes, or who goes on, or the finishing order. The new content is read back first, and it is stored
only if that game is valid and every other game is as it was.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.files.safe_write import TextStorage
from kifu.cli.files.workbook import changing_spreadsheet, replace_spreadsheet, with_cell_text
from kifu.cli.render.csv import csv_row
from kifu.core.messages import N_, _, quoted, render, sentences
from kifu.notation.open.file_types import FileType
from kifu.notation.open.streams import read_path
from kifu.notation.parse.result_sheet import is_result_header
from kifu.notation.pipeline import RecordFile, read_games
from kifu.notation.player_names import name_key
from kifu.notation.record import Record, Tag
from kifu.notation.split.positions import PositionText
from kifu.notation.split.spreadsheet import Row, SpreadsheetError, read_csv, sheet_path
from kifu.notation.syntax.results import UNFINISHED
from kifu.notation.syntax.tags import ADVANCES, FINISHING_ORDER, canonical_tag_name, result_columns
from kifu.notation.syntax.typed_results import NO_RESULT, ResultContext, read_players
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.summary import tag_value

GAME_HAS_CHANGED = N_("{place} is no longer the game that was shown, because the file has changed. Look at it again.")
_TAGS_ABOUT_THE_RESULT = ("Score", "Termination", "Forfeit")


class _Game(NamedTuple):
    file: str  # with the name of the sheet, in a workbook
    offset: int  # of its text in the file
    validated: ValidatedGame


def enter_result(file: str, line: int, result: str, *, players: Sequence[str | None] | None = None) -> None:
    """Enters or corrects a result. An empty result takes the old one back.

    `file` and `line` are the game's place as the readers report it, such as "cup.xlsx[Round 1]" and 3. `result` is
    anything that a person may type there. For CSV, prefer the winner's name: Excel would make a date of 1-0. Give the
    `players` that were shown, so that nothing is entered for the wrong game if the file has been sorted since.

    A correction also takes back who goes on and the finishing order, because these belonged to the old result.
    If this raises CommandError or OSError, the file has not changed.
    """
    result = " ".join(result.split())

    def change(game: ValidatedGame) -> tuple[dict[str, str], ValidatedGame]:
        outcome = _check_result(game, result, f"{file}:{line}")
        values = {"Result": result}
        if game.decided and _summary(outcome) != _summary(game):
            values |= {tag: "" for tag in (ADVANCES, FINISHING_ORDER) if tag_value(game, tag) not in NO_RESULT}
        return values, outcome

    _change_game(file, line, change, players)


def enter_players(file: str, line: int, tag: str, seats: Sequence[int], *, players: Sequence[str | None]) -> None:
    """Like `enter_result`, but writes the players in these seats under Advances or FinishingOrder."""

    def change(game: ValidatedGame) -> tuple[dict[str, str], ValidatedGame]:
        names = game.header.players
        value = ", ".join(names[seat] or "" for seat in seats)
        table = ResultContext(names, game.game.sides if game.game else ())
        for text in (value, ", ".join((names[seat] or "").replace(",", "") for seat in seats)):
            with suppress(ValueError):
                if not seats or read_players(text, table) == list(seats):
                    return {tag: text}, game
        raise _refusal(value, f"{file}:{line}")

    _change_game(file, line, change, players)


def _change_game(
    file: str,
    line: int,
    change: Callable[[ValidatedGame], tuple[dict[str, str], ValidatedGame]],
    players: Sequence[str | None] | None,
) -> None:
    """`change` returns the new values of the game's tags, and the game as it should read afterwards."""
    path = file if os.path.exists(file) or not file.endswith("]") else file.rpartition("[")[0]
    place = f"{file}:{line}"
    with changing_spreadsheet(path) as guarded:
        data = b"".join(read_path(path))
        record_file = RecordFile([data])
        if record_file.file_type not in (FileType.RECORDS, FileType.RESULTS):
            message = _(
                "A result can be entered only in a workbook, a CSV file or a .kifu file, and {path} is none of them.",
                path=path,
            )
            raise CommandError(message)
        games = _read(path, record_file)
        index = _find_game(games, file, line, players)
        game = games[index].validated
        values, outcome = change(game)
        row = game.record.source
        cells = _cells_for(values, row, RecordFile([data]), place) if isinstance(row, Row) else {}
        if isinstance(row, Row) and row.sheet:
            try:
                for column, value in cells.items():
                    data = with_cell_text(data, row.sheet, row.number, column, value)
            except SpreadsheetError as error:
                raise CommandError(sentences(_("{path} is left as it is.", path=path), str(error))) from None
        else:
            storage = TextStorage.of(record_file, keeps_bytes=True)
            storage.require_round_trip(path, None)
            text, start = "".join(RecordFile([data]).texts()), games[index].offset
            edited = _edit_row(row, cells) if isinstance(row, Row) else _edit_record(game.record, values, outcome)
            try:
                data = b"".join(storage.to_bytes([text[:start], edited, text[start + len(row.text) :]]))
            except UnicodeError:
                raise _refusal(next(iter(values.values())), place) from None
        after = _read(path, RecordFile([data]))
        expected = [_summary(other.validated) for other in games]
        expected[index] = _summary(outcome)
        if [_summary(other.validated) for other in after] != expected:
            message = _(
                "{path} is left as it is, because it would not read as expected afterwards. "
                "Enter the result in the file itself.",
                path=path,
            )
            raise CommandError(message)
        replace_spreadsheet(guarded, data)


def _read(path: str, file: RecordFile) -> list[_Game]:
    return [
        _Game(sheet_path(path, text.source.sheet if isinstance(text.source, Row) else None), text.offset, validated)
        for text, validated in read_games(file)
        if text.is_game and not isinstance(text, PositionText)
    ]


def _find_game(games: Sequence[_Game], file: str, line: int, players: Sequence[str | None] | None) -> int:
    def keys(names: Sequence[str | None]) -> list[str]:
        return [name_key(name or "") for name in names]

    found = [
        index
        for index, game in enumerate(games)
        if (game.file, game.validated.line) == (file, line)
        and (players is None or keys(players) == keys(game.validated.header.players))
    ]
    if len(found) != 1:
        raise CommandError(_(GAME_HAS_CHANGED, place=f"{file}:{line}"))
    return found[0]


def _check_result(game: ValidatedGame, result: str, place: str) -> ValidatedGame:
    """Returns the game as it would be with this result. Raises CommandError unless that is valid."""
    record = game.record
    if game.header.bye:
        raise CommandError(_("{place} is a bye, which has no result to enter.", place=place))
    tags = [tag for tag in record.tags if canonical_tag_name(tag.name) != "Result"]
    for tag in tags:
        if game.decided and canonical_tag_name(tag.name) in _TAGS_ABOUT_THE_RESULT:
            message = _(
                "The result at {place} has a {tag} tag too. Correct both in the file itself.", place=place, tag=tag.name
            )
            raise CommandError(message)
    # A row's old findings may be about the old result. Any others come back when the new content is read.
    findings = () if record.is_row and tags else record.findings
    outcome = validate_record(
        record._replace(
            tags=(*tags, Tag("Result", result or UNFINISHED)), closing=None, findings=findings, is_known_whole=True
        )
    )
    if not (outcome.valid and tags and result.isprintable()):
        reason = render(outcome.errors[0].message, outcome.header.players) if outcome.errors else None
        raise _refusal(result, place, reason)
    return outcome


def _refusal(value: str, place: str, reason: str | None = None) -> CommandError:
    return CommandError(sentences(_("{value} cannot be entered at {place}.", value=quoted(value), place=place), reason))


def _summary(game: ValidatedGame) -> object:
    return game.valid and (game.header.players, game.result, game.forfeits, game.replay.actions)


def _cells_for(values: Mapping[str, str], row: Row, file: RecordFile, place: str) -> dict[int, str]:
    """Returns the values by the columns that their tags have in the headings above a row."""
    if file.worksheets is None:
        rows: Sequence[Row] = list(read_csv(file.texts(), is_result_header))
    else:
        rows = next(sheet.rows for sheet in file.worksheets if sheet.name == row.sheet)
    headers = [other for other in rows if other.number < row.number and is_result_header(other.cells)]
    columns = result_columns(headers[-1].cells) if headers else []
    for tag in values:
        if tag not in columns:
            raise CommandError(_("The sheet at {place} has no column {tag}. Add it in the file.", place=place, tag=tag))
    return {columns.index(tag): value for tag, value in values.items()}


def _edit_row(row: Row, values: Mapping[int, str]) -> str:
    """Returns the text of a CSV row with new values in some columns. The other cells keep their quotes and spaces."""
    text, separator = row.text.rstrip("\r\n"), row.separator
    cells = re.findall(f'(\ufeff? *"(?:[^"]|"")*"|[^{separator}]*){separator}', text + separator)
    cells += [""] * (max(values) + 1 - len(cells))
    for column, value in values.items():
        cell = csv_row([value]).removesuffix("\n") if value else ""
        cells[column] = f'"{cell}"' if separator in cell and not cell.startswith('"') else cell
    return separator.join(cells) + row.text[len(text) :]


def _edit_record(record: Record, values: Mapping[str, str], outcome: ValidatedGame) -> str:
    """Returns the text of a record with new tags. A new result also replaces the one that closes the moves."""
    text, values = record.source.text, {name: value or "?" for name, value in values.items()}
    if "Result" in values:
        if closing := record.closing:
            text = text[: closing.at] + outcome.result + text[closing.at + len(closing.text) :]
        # A plain result would not say that the game was forfeited, or what the scores were.
        if values["Result"] == "?" or not (outcome.forfeits or "Score" in outcome.header.tags):
            values["Result"] = outcome.result
    old_tags = {canonical_tag_name(tag.name): tag for tag in reversed(record.tags)}
    end, newline = record.tags[-1].at + record.tags[-1].width, "\r\n" if "\r\n" in text else "\n"
    edits = []
    for name, value in values.items():
        new_tag, old = '[{} "{}"]'.format(name, re.sub(r'["\\]', r"\\\g<0>", value)), old_tags.get(name)
        edits.append((old.at, old.at + old.width, new_tag) if old else (end, end, newline + new_tag))
    for start, stop, new_text in sorted(edits, reverse=True):
        text = text[:start] + new_text + text[stop:]
    return text
