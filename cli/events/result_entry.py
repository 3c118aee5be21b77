"""Enters the result of one game in the file that holds it: a workbook, a CSV file or a .kifu file.

Only the result changes. The new content is read back first, and it is stored only if that game is valid and every
other game is as it was.
"""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from kifu.cli.errors import CommandError
from kifu.cli.files.safe_write import TextStorage
from kifu.cli.files.workbook import changing_spreadsheet, replace_spreadsheet, with_cell_text
from kifu.cli.render.csv import csv_row
from kifu.core.messages import _, quoted, render, sentences
from kifu.notation.open.file_types import FileType
from kifu.notation.open.streams import read_path
from kifu.notation.pipeline import RecordFile, read_games
from kifu.notation.player_names import name_key
from kifu.notation.record import Record, Tag
from kifu.notation.split.positions import PositionText
from kifu.notation.split.spreadsheet import Row, SpreadsheetError, sheet_path
from kifu.notation.syntax.results import UNFINISHED
from kifu.notation.syntax.tags import canonical_tag_name
from kifu.notation.validate.game import NO_DEFAULTS, ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules

_TAGS_ABOUT_THE_RESULT = ("Score", "Termination", "Forfeit")


class _Game(NamedTuple):
    file: str  # with the name of the sheet, in a workbook
    offset: int  # of its text in the file
    validated: ValidatedGame


def enter_result(
    file: str,
    line: int,
    result: str,
    *,
    players: Sequence[str | None] | None = None,
    defaults: DefaultRules = NO_DEFAULTS,
    encoding: str | None = None,
) -> ValidatedGame:
    """Enters or corrects a result, and returns the game as it now reads. An empty result takes the old one back.

    `file` and `line` are the game's place as the readers report it, such as "cup.xlsx[Round 1]" and 3. `result` is
    anything that a person may type there. For CSV, prefer the winner's name: Excel would make a date of 1-0. Give the
    `players` that were shown, so that nothing is entered for the wrong game if the file has been sorted since.

    If this raises CommandError or OSError, the file has not changed.
    """
    path = file if os.path.exists(file) or not file.endswith("]") else file.rpartition("[")[0]
    place, result = f"{file}:{line}", " ".join(result.split())
    with changing_spreadsheet(path) as guarded:
        data = b"".join(read_path(path))
        record_file = RecordFile([data], encoding)
        if record_file.file_type not in (FileType.RECORDS, FileType.RESULTS):
            message = _(
                "A result can be entered only in a workbook, a CSV file or a .kifu file, and {path} is none of them.",
                path=path,
            )
            raise CommandError(message)
        games = _read(path, record_file, defaults)
        index = _find_game(games, file, line, players)
        game = games[index].validated
        outcome = _check_result(game, result, defaults, place)
        row = game.record.source
        if isinstance(row, Row) and row.sheet and row.result_column is not None:
            try:
                data = with_cell_text(data, row.sheet, row.number, row.result_column, result)
            except SpreadsheetError as error:
                raise CommandError(sentences(_("{path} is left as it is.", path=path), str(error))) from None
        else:
            storage = TextStorage.of(record_file, keeps_bytes=True)
            storage.require_round_trip(path, encoding)
            text, start = "".join(RecordFile([data], encoding).texts()), games[index].offset
            edited = _edit_row(row, result) if isinstance(row, Row) else _edit_record(game.record, result, outcome)
            try:
                data = b"".join(storage.to_bytes([text[:start], edited, text[start + len(row.text) :]]))
            except UnicodeError:
                raise CommandError(
                    _("{value} cannot be entered at {place}.", value=quoted(result), place=place)
                ) from None
        after = _read(path, RecordFile([data], encoding), defaults)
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
    return after[index].validated


def _read(path: str, file: RecordFile, defaults: DefaultRules) -> list[_Game]:
    return [
        _Game(sheet_path(path, text.source.sheet if isinstance(text.source, Row) else None), text.offset, validated)
        for text, validated in read_games(file, defaults)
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
        message = _(
            "{place} is no longer the game that was shown, because the file has changed. Look at it again.",
            place=f"{file}:{line}",
        )
        raise CommandError(message)
    return found[0]


def _check_result(game: ValidatedGame, result: str, defaults: DefaultRules, place: str) -> ValidatedGame:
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
        ),
        defaults,
    )
    if not (outcome.valid and tags and result.isprintable()):
        errors = [finding.message for finding in outcome.findings if finding.severity == "error"]
        reason = render(errors[0], outcome.header.players) if errors else None
        raise CommandError(
            sentences(_("{value} cannot be entered at {place}.", value=quoted(result), place=place), reason)
        )
    return outcome


def _summary(game: ValidatedGame) -> object:
    return game.valid and (game.header.players, game.result, game.forfeits, game.replay.actions)


def _edit_row(row: Row, result: str) -> str:
    """Returns the text of a CSV row with a new result. The other cells keep their quotes and spaces."""
    assert row.result_column is not None
    text, separator = row.text.rstrip("\r\n"), row.separator
    cells = re.findall(f'(\ufeff? *"(?:[^"]|"")*"|[^{separator}]*){separator}', text + separator)
    cells += [""] * (row.result_column + 1 - len(cells))
    cell = csv_row([result]).removesuffix("\n") if result else ""
    cells[row.result_column] = f'"{cell}"' if separator in cell and not cell.startswith('"') else cell
    return separator.join(cells) + row.text[len(text) :]


def _edit_record(record: Record, result: str, outcome: ValidatedGame) -> str:
    """Returns the text of a record with a new Result tag and a new closing result."""
    text = record.source.text
    if closing := record.closing:
        text = text[: closing.at] + outcome.result + text[closing.at + len(closing.text) :]
    # A plain result would not say that the game was forfeited, or what the scores were.
    value = result if outcome.forfeits or "Score" in outcome.header.tags else outcome.result
    new_tag = '[Result "{}"]'.format(re.sub(r'["\\]', r"\\\g<0>", value))
    for tag in record.tags:
        if canonical_tag_name(tag.name) == "Result":
            return text[: tag.at] + new_tag + text[tag.at + tag.width :]
    end = record.tags[-1].at + record.tags[-1].width
    return text[:end] + ("\r\n" if "\r\n" in text else "\n") + new_tag + text[end:]
