"""Finds the events in the server's folder, and reads one of them.

A workbook with results is one event. All the CSV and .kifu files that have rounds between people are another. Games
without a Round, such as those played in the browser, count only if the organiser asks for every game. Bots' games and
those in subfolders never do.
"""

import hashlib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kifu.cli.events.notices import Notice
from kifu.cli.files.folders import (
    LOCK_FILE_PREFIXES,
    RECORD_SUFFIXES,
    SHEET_SUFFIXES,
    WORKBOOK_SUFFIXES,
    Content,
    content_of_sheet,
    format_promised_by,
    unreadable_message,
)
from kifu.cli.server.folder import FileEntry, Folder, open_limited, require_size
from kifu.core.messages import _, render
from kifu.notation.findings import ALWAYS_SHOWN
from kifu.notation.open.streams import read_path
from kifu.notation.pipeline import parse_record, read_games
from kifu.notation.split.spreadsheet import Row, sheet_path
from kifu.notation.syntax.tags import canonical_tag_name
from kifu.notation.syntax.typed_results import NO_RESULT
from kifu.notation.validate.game import ValidatedGame

SUFFIXES = (*WORKBOOK_SUFFIXES, *RECORD_SUFFIXES, *SHEET_SUFFIXES)
# The keys of the events that are made of several files. The key of any other event is the name of its workbook.
SEVERAL_FILES = TEXT_FILES, ALL_ROUNDS, ALL_GAMES = "files", "all", "games"


class FolderEvents(NamedTuple):
    files: dict[str, list[str]]  # the names of each event's files, by its key
    other_games: list[str]  # the files and subfolders whose games are of no event
    warnings: list[Notice]  # about files that may hold results, but are not read

    def outside(self, key: str) -> list[str]:
        """Returns the files and subfolders with games that this event does not count."""
        return sorted(set(self.other_games).union(*self.files.values()) - set(self.files[key]))

    @property
    def only_event(self) -> str:
        """The key of the event that opens without a choice, or an empty text."""
        keys = [key for key in self.files if key != ALL_GAMES]
        return keys[0] if len(keys) == 1 else ""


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
    found, text_files, without_rounds = FolderEvents({}, [], []), [], []
    for entry in sorted(folder.files(SUFFIXES)):
        name = entry.name
        if name.startswith(LOCK_FILE_PREFIXES) or not entry.size:
            continue
        try:
            content = _content_of(folder.path(name, SUFFIXES), entry)
        except OSError as error:
            found.warnings.append(Notice("warning", unreadable_message(name, error)))
            continue
        if content is Content.ROUNDS and name.lower().endswith(WORKBOOK_SUFFIXES):
            found.files[name] = [name]
        elif content is Content.ROUNDS:
            text_files.append(name)
        elif content is Content.NO_ROUNDS:
            without_rounds.append(name)
        elif content is Content.BOT_GAMES:
            found.other_games.append(name)
        elif content is not Content.NO_GAMES:
            text = _("{path} is not counted. Results need the headings Round, White, Black and Result.", path=name)
            found.warnings.append(Notice("warning", text))
    subfolders = {path.parent.name for path in folder.root.glob("[!.]*/*") if path.name.lower().endswith(SUFFIXES)}
    found.other_games.extend(f"{name}/" for name in subfolders)
    if text_files:
        found.files[TEXT_FILES] = text_files
    with_rounds = sorted(name for names in found.files.values() for name in names)
    if len(found.files) > 1:
        found.files[ALL_ROUNDS] = with_rounds
    if without_rounds:
        found.files[ALL_GAMES] = sorted([*with_rounds, *without_rounds])
    return found


@lru_cache(maxsize=4096)
def _content_of(path: str, entry: FileEntry) -> Content:
    """The entry's time and size make the cache forget a file that has changed. Raises OSError."""
    file = open_limited(read_path(path))
    if format_promised_by(path) != "kifu":
        content = content_of_sheet(file)
        if content is Content.ROUNDS and file.worksheets is None:
            require_size(entry.size)
        return content
    for text in file.record_texts():
        tags = {canonical_tag_name(tag.name) for tag in parse_record(text).tags if tag.value.strip() not in NO_RESULT}
        if "Run" in tags:
            return Content.BOT_GAMES
        require_size(entry.size)
        if "Round" in tags:
            return Content.ROUNDS
    return Content.NO_ROUNDS


def read_event(folder: Folder, key: str, names: list[str]) -> Event:
    """Reads the files of an event. Whatever cannot be read becomes one of its problems."""
    problems: list[Notice] = []
    records, digest = [], hashlib.sha256()

    def hashed(chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            digest.update(chunk)
            yield chunk

    for name in names:
        try:
            for text, validated in read_games(open_limited(hashed(read_path(folder.path(name, SUFFIXES))))):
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
