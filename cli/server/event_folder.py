"""Finds the events in the server's folder, and reads one of them.

A workbook with results is one event. All the CSV and .kifu files that have rounds between people are another. Games
without a Round, such as those played in the browser, belong to no event.
"""

import hashlib
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from kifu.cli.events.notices import Notice
from kifu.cli.files.folders import format_promised_by, unreadable_message
from kifu.cli.server.folder import FileEntry, Folder
from kifu.core.messages import _, render
from kifu.notation.findings import ALWAYS_SHOWN
from kifu.notation.open.file_types import FileType, parse_sheet_header
from kifu.notation.open.streams import COMPRESSED_SUFFIXES, read_path
from kifu.notation.parse.result_sheet import is_export_header
from kifu.notation.parse.workbook import holds_results
from kifu.notation.pipeline import RecordFile, parse_record, read_games
from kifu.notation.split.spreadsheet import Row, sheet_path, split_line
from kifu.notation.syntax.tags import canonical_tag_name
from kifu.notation.syntax.typed_results import NO_RESULT
from kifu.notation.validate.game import ValidatedGame

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
SUFFIXES = (
    *WORKBOOK_SUFFIXES,
    *(suffix + packed for suffix in (".kifu", ".csv", ".tsv") for packed in ("", *COMPRESSED_SUFFIXES)),
)
TEXT_FILES, ALL_FILES = "files", "all"  # The key of any other event is the name of its workbook.


class _Content(Enum):
    ROUNDS = 1
    GAMES_WITHOUT_ROUNDS = 2
    UNKNOWN_TABLE = 3
    NO_GAMES = 4  # such as a list of players, or exported standings


class FolderEvents(NamedTuple):
    files: dict[str, list[str]]  # the names of each event's files, by its key
    without_rounds: list[str]
    warnings: list[Notice]  # about files that may hold results, but are not read


class Record(NamedTuple):
    name: str  # of the file
    file: str  # in a workbook, with the name of the sheet
    validated: ValidatedGame


class Event(NamedTuple):
    """An event's files as they were at one moment."""

    key: str
    records: list[Record]
    problems: list[Notice]
    revision: str

    def games(self) -> Iterator[tuple[str, ValidatedGame]]:
        return ((record.file, record.validated) for record in self.records)


def folder_stamp(folder: Folder) -> str:
    """Returns a text that changes when any file that could belong to an event does. No file is read for it."""
    return hashlib.sha256(ascii(sorted(folder.files(SUFFIXES))).encode()).hexdigest()


def find_events(folder: Folder) -> FolderEvents:
    found, text_files = FolderEvents({}, [], []), []
    for entry in sorted(folder.files(SUFFIXES)):
        name = entry.name
        if name.startswith("~$") or not entry.size:  # Excel keeps such a file beside an open workbook
            continue
        try:
            content = _content_of(folder.path(name, SUFFIXES), entry)
        except OSError as error:
            found.warnings.append(Notice("warning", unreadable_message(name, error)))
            continue
        if content is _Content.ROUNDS and name.lower().endswith(WORKBOOK_SUFFIXES):
            found.files[name] = [name]
        elif content is _Content.ROUNDS:
            text_files.append(name)
        elif content is _Content.GAMES_WITHOUT_ROUNDS:
            found.without_rounds.append(name)
        elif content is _Content.UNKNOWN_TABLE:
            text = _("{path} is not counted. Results need the headings Round, White, Black and Result.", path=name)
            found.warnings.append(Notice("warning", text))
    if text_files:
        found.files[TEXT_FILES] = text_files
    if len(found.files) > 1:
        found.files[ALL_FILES] = sorted(name for names in found.files.values() for name in names)
    return found


@lru_cache(maxsize=4096)
def _content_of(path: str, _entry: FileEntry) -> _Content:
    """The entry's time and size make the cache forget a file that has changed. Raises OSError."""
    file = RecordFile(read_path(path))
    if file.worksheets is not None:
        return _Content.ROUNDS if any(map(holds_results, file.worksheets)) else _Content.NO_GAMES
    if format_promised_by(path) != "kifu":
        lines = [line for line in "".join(file.texts()).splitlines() if line.strip("\ufeff \t")]
        if file.file_type is not FileType.RESULTS or is_export_header(split_line(lines[0].lstrip("\ufeff"))):
            return _Content.NO_GAMES
        return _Content.ROUNDS if any("Round" in parse_sheet_header(line) for line in lines) else _Content.UNKNOWN_TABLE
    for text in file.record_texts():
        tags = {canonical_tag_name(tag.name) for tag in parse_record(text).tags if tag.value.strip() not in NO_RESULT}
        if "Run" in tags:  # a match between bots
            return _Content.NO_GAMES
        if "Round" in tags:
            return _Content.ROUNDS
    return _Content.GAMES_WITHOUT_ROUNDS


def read_event(folder: Folder, key: str, names: list[str]) -> Event:
    """Reads the files of an event. Whatever cannot be read becomes one of its problems."""
    problems: list[Notice] = []
    records, digest = [], hashlib.sha256()
    for name in names:
        try:
            data = b"".join(read_path(folder.path(name, SUFFIXES)))
            digest.update(hashlib.sha256(data).digest())
            for text, validated in read_games(RecordFile([data])):
                source = validated.record.source
                file = sheet_path(name, source.sheet if isinstance(source, Row) else None)
                problems += _problems_in(file, validated, is_game=text.is_game)
                if text.is_game:
                    records.append(Record(name, file, validated))
        except OSError as error:
            problems.append(Notice("error", unreadable_message(name, error)))
    return Event(key, records, problems, digest.hexdigest())


def _problems_in(file: str, validated: ValidatedGame, *, is_game: bool) -> Iterator[Notice]:
    for finding in validated.findings if is_game else validated.record.findings:
        text, place = render(finding.message, validated.header.players), f"{file}:{finding.line}"
        if finding.severity == "error":
            yield Notice("error", text, place)
        elif finding.code in ALWAYS_SHOWN:
            yield Notice("warning", text, place)
