"""Reads the files that a command line names as one stream of records, and reports what is wrong with them."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import click

from kifu.cli import terminal
from kifu.cli.errors import ERROR, INVALID, OK, CommandError
from kifu.cli.files.folders import STDIN, FileListing, is_emptied_by_shell, unreadable_message
from kifu.cli.render.text.findings import format_finding
from kifu.cli.render.text.style import Styler
from kifu.core.messages import Text, _
from kifu.notation.findings import ALWAYS_SHOWN, Finding, Source
from kifu.notation.open.file_types import FileType
from kifu.notation.open.streams import read_path, read_stream
from kifu.notation.parse.syntax_errors import find_undecodable_byte
from kifu.notation.pipeline import RecordFile, SplitText, parse_record, read_games
from kifu.notation.split.text import BulkText, BulkValidate, RowText
from kifu.notation.syntax.normalization import normalize_symbols
from kifu.notation.validate.bulk_threshold import BulkThreshold
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules

if TYPE_CHECKING:
    from kifu.notation.parse.player_list import Entrant

T = TypeVar("T")
# The key in click's `Context.meta` of the paths that name a workbook which the command is about to start.
NEW_WORKBOOK = "kifu.new_workbook"


class Entry(NamedTuple):
    """The text of one record, and where it was found."""

    file: str  # in a workbook, with the name of the sheet
    number: int  # within its file, from 1; 0 for text that belongs to no record
    record_text: SplitText


def display_path(path: str) -> str:
    """Returns what messages call an input."""
    return "<stdin>" if path == STDIN else path


def override_notes(file: str, validated: ValidatedGame) -> list[tuple[str, str]]:
    """Returns a note for each --game or --set that the record's tags override, paired with the tag's name."""
    notes = []
    for tag in validated.header.overridden_defaults:
        text = _("The record's own tags win over {option}.", option="--game" if tag == "Game" else f"--set {tag}")
        notes.append((tag, f"{file}:{validated.line}: " + _("note: {message}", message=text)))
    return notes


class Inputs:
    """A command's input files and its exit status. An error in one file or record does not stop the others."""

    def __init__(self, files: tuple[str, ...], defaults: DefaultRules, encoding: str | None = None) -> None:
        self.files = files
        self.defaults = defaults
        self.encoding = encoding
        self.status = OK
        # A command may set these before it reads.
        self.quiet = False
        self.takes_positions = False
        self.uses_bulk_validator = False  # on a large input, one entry may then hold many records
        self.counts_results = False  # see `FileListing`
        self._noted_topics: set[str] = set()

    @property
    def at_terminal(self) -> bool:
        """Whether no file was named and nothing is being piped in."""
        return not self.files and (sys.stdin is None or sys.stdin.isatty())

    def paths(self) -> list[str]:
        """Returns the files to read, with each folder replaced by its contents."""
        if self.at_terminal:
            raise click.UsageError(_("Name a file or a folder, or pipe records in."))
        context = click.get_current_context(silent=True)
        not_yet_made = context.meta.get(NEW_WORKBOOK, ()) if context else ()
        names = [name for name in self.files or [STDIN] if name not in not_yet_made]
        listing = FileListing(names, tallies=self.counts_results, encoding=self.encoding)
        for error in listing.errors:
            self.fail(ERROR, error)
        for note in listing.notes:
            self.report_note(note)
        return listing.paths

    def open(self, path: str) -> RecordFile | None:
        """Opens a file. If it cannot be read, this reports why and returns None."""
        if is_emptied_by_shell(path):
            message = _(
                "{path} is both input and output, so the shell emptied it before kifu could read it. "
                "Restore it from a copy, and send the output to another file.",
                path=display_path(path),
            )
            self.fail(ERROR, message)
            return None
        with self._reporting_read_errors(path):
            return RecordFile(read_stream(sys.stdin.buffer) if path == STDIN else read_path(path), self.encoding)
        return None

    def text_of(self, path: str, file: RecordFile) -> str:
        """Returns the whole of a file that holds no records, such as a list of names, or "" if it cannot be read."""
        text = ""
        with self._reporting_read_errors(path):
            text = "".join(file.texts())
        source = Source(text, normalize_symbols(text))
        findings = find_undecodable_byte(source, 0, len(text))
        if text and file.decoder.guessed_at is not None:
            findings.append(source.finding("encoding", file.decoder.guessed_at, file.decoder.warning))
        self.report_findings(display_path(path), source, findings, [])
        return text.replace("\ufeff", "")

    def entries(self) -> Iterator[Entry]:
        """Yields the text of every record, and also any text that belongs to no record."""
        for path, file, bulk_validate in self._open_all():
            yield from self.entries_in(path, file, bulk_validate)

    def entries_in(self, path: str, file: RecordFile, bulk_validate: BulkValidate | None = None) -> Iterator[Entry]:
        """Like `entries`, for one file that is already open."""
        texts = ((text, None) for text in file.record_texts(bulk_validate))
        return (entry for entry, _nothing in self._number_records(path, file, texts))

    def game_entries(self, only: int | None = None) -> Iterator[Entry]:
        """Yields the text of every record, or only of the one with this number, counted across all the files."""
        count = 0
        for entry in self.entries():
            if not entry.record_text.is_game:
                self.report_findings(entry.file, entry.record_text.source, parse_record(entry.record_text).findings, [])
                continue
            count += 1
            if only in (None, count):
                yield entry
                if only:
                    return
        if only:
            self.fail(ERROR, _("There is no record {number}: the input has {count}.", number=only, count=count))

    def games(self, only: int | None = None) -> Iterator[tuple[Entry, ValidatedGame]]:
        """Like `game_entries`, but validates each record. An invalid one is reported, and is yielded too."""
        if only:
            yield from ((entry, self.validate(entry)) for entry in self.game_entries(only))
            return
        for path, file, bulk_validate in self._open_all():
            for entry, validated in self._number_records(path, file, read_games(file, self.defaults, bulk_validate)):
                if entry.record_text.is_game:
                    self._report_findings(entry, validated)
                    yield entry, validated
                else:
                    self.report_findings(entry.file, validated.record.source, validated.record.findings, [])

    def validate(self, entry: Entry) -> ValidatedGame:
        """Parses and validates one record, and reports what is wrong with it."""
        validated = validate_record(parse_record(entry.record_text), self.defaults)
        self._report_findings(entry, validated)
        return validated

    def fail(self, status: int, message: Text | None = None) -> None:
        """Raises the exit status to at least `status`, and reports the message. The command goes on."""
        self.status = max(self.status, status)
        if message:
            terminal.report(message)

    def report_findings(
        self, file: str, source: Source, findings: Iterable[Finding], players: Sequence[str | None]
    ) -> None:
        """Writes findings to standard error. An error among them makes the exit status INVALID."""
        for finding in findings:
            terminal.write_err(format_finding(file, source, finding, players, Styler(sys.stderr)))
            if finding.severity == "error":
                self.fail(INVALID)

    def note_once(self, notes: list[tuple[str, str]]) -> None:
        """Takes pairs of a topic and a line, and writes only the first line that it is given on each topic."""
        for topic, line in notes:
            if topic not in self._noted_topics:
                self._noted_topics.add(topic)
                terminal.say(line)

    def report_note(self, text: Text) -> None:
        """Writes a note, unless the command is quiet."""
        if not self.quiet:
            terminal.report_note(text)

    def _open_all(self) -> Iterator[tuple[str, RecordFile, BulkValidate | None]]:
        paths = self.paths()
        threshold = BulkThreshold(self.defaults, sum(map(_known_size, paths))) if self.uses_bulk_validator else None
        for path in paths:
            if file := self.open(path):
                if threshold and file.file_type is FileType.RECORDS:
                    file.watch(threshold.watch)
                yield path, file, threshold.validate if threshold else None

    def _number_records(
        self, path: str, file: RecordFile, items: Iterable[tuple[SplitText, T]]
    ) -> Iterator[tuple[Entry, T]]:
        """Numbers the records of one file. If reading fails halfway, that is reported and the records so far count."""
        name, count, is_blank = display_path(path), 0, True
        if file.file_type is FileType.POSITIONS and not self.takes_positions:
            message = _("{path} holds positions, not records. Use score, moves, replay, analyse or play.", path=name)
            self.fail(INVALID, None if self.quiet else message)
            return
        with self._reporting_read_errors(path):
            for text, value in items:
                yield Entry(_with_sheet(name, text), count + 1 if text.is_game else 0, text), value
                count += len(text.verdicts) if isinstance(text, BulkText) else text.is_game
                is_blank = False
            if not count and file.worksheets is not None:
                self.report_note(_("{path} has no results yet.", path=name))
            elif not count and not is_blank:
                self.report_note(_("{path} holds no records.", path=name))
            elif not count and path != STDIN:  # an empty pipe is normal, as after a filter with no match
                self.report_note(_("{path} is empty.", path=name))

    def _report_findings(self, entry: Entry, validated: ValidatedGame) -> None:
        if validated.header.overridden_defaults:
            self.note_once(override_notes(entry.file, validated))
        if findings := validated.findings:
            shown = [finding for finding in findings if finding.severity == "error" or finding.code in ALWAYS_SHOWN]
            self.report_findings(entry.file, validated.record.source, shown, validated.header.players)

    @contextmanager
    def _reporting_read_errors(self, path: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.fail(ERROR, unreadable_message(display_path(path), error))


def read_entrants(path: str, encoding: str | None) -> "Sequence[Entrant]":
    """Reads a list of players from text, CSV or a workbook. If it has errors, they end the command."""
    from kifu.notation.parse.player_list import read_player_list
    from kifu.notation.split.spreadsheet import SpreadsheetError, sheet_path

    inputs, name = Inputs((path,), DefaultRules(), encoding), display_path(path)
    file = inputs.open(path)
    text = inputs.text_of(path, file) if file else ""
    if not file or inputs.status:
        raise click.exceptions.Exit(inputs.status)
    try:
        if file.worksheets is None:
            player_list = read_player_list(text)
        else:
            from kifu.notation.parse.workbook import read_player_sheet

            sheet, player_list = read_player_sheet(file.worksheets)
            name = sheet_path(name, sheet)
    except SpreadsheetError as error:
        raise CommandError(f"{name}: {error}") from None
    for row, finding in player_list.errors:
        inputs.report_findings(name, row, [finding], [])
    if player_list.errors:
        raise click.exceptions.Exit(ERROR)
    for note in player_list.notes:
        inputs.report_note(f"{name}: {note}")
    return player_list.entrants


def _with_sheet(name: str, text: SplitText) -> str:
    if not isinstance(text, RowText):
        return name
    from kifu.notation.split.spreadsheet import Row, sheet_path

    return sheet_path(name, text.source.sheet if isinstance(text.source, Row) else None)


def _known_size(path: str) -> int:
    with suppress(OSError):
        return os.stat(sys.stdin.fileno() if path == STDIN else path).st_size
    return 0
