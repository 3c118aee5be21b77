"""The files of a command line, as a stream of records."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import click

from kifu.cli import terminal
from kifu.cli.errors import ERROR, INVALID, OK
from kifu.cli.files.folders import STDIN, Listing, is_emptied_by_shell
from kifu.cli.render.text.findings import format_finding
from kifu.cli.render.text.style import Styler
from kifu.core.messages import printable
from kifu.notation.findings import Finding, Source
from kifu.notation.open.file_types import FileType
from kifu.notation.open.streams import read_path, read_stream
from kifu.notation.parse.syntax_errors import undecodable
from kifu.notation.pipeline import RecordFile, SplitText, parse_record, read_games
from kifu.notation.split.text import BulkText, BulkValidate
from kifu.notation.syntax.normalization import normalize_symbols
from kifu.notation.validate.bulk_threshold import BulkThreshold
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules

T = TypeVar("T")

# These may mean that a record was not read as its author meant, so every command passes them on.
_LOUD_WARNINGS = (
    "encoding",
    "misspelt-tag",
    "stray-text",
    "stray-actions",
    "contradiction",
    "no-opponent",
    "early-result",
)


class Entry(NamedTuple):
    file: str
    number: int  # within its file, from 1; 0 for text that belongs to no record
    record_text: SplitText


def _known_size(path: str) -> int:
    with suppress(OSError):
        return os.stat(sys.stdin.fileno() if path == STDIN else path).st_size
    return 0


def shown_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def override_notes(file: str, checked: ValidatedGame) -> list[tuple[str, str]]:
    """For each default that the record's tags contradict: its name, and what to say."""
    flags = {name: "--game" if name == "Game" else f"--set {name}" for name in checked.header.overridden_defaults}
    return [
        (name, f"{file}:{checked.line}: note: the record's own tags win over {flag}") for name, flag in flags.items()
    ]


class Inputs:
    """Also keeps the exit status, since a fault in one file or record does not stop the others."""

    def __init__(self, files: tuple[str, ...], defaults: DefaultRules, encoding: str | None = None) -> None:
        self.files = files
        self.defaults = defaults
        self.encoding = encoding
        self.status = OK
        self.quiet = False
        self.takes_positions = False
        self.uses_bulk_validator = False  # use the bulk validator on large inputs, so one entry may hold many records
        self.tallies = False  # it reads everything before it writes, and a file reached twice must count once
        self._noted: set[str] = set()

    @property
    def at_terminal(self) -> bool:
        """No input was given, and none is being piped in."""
        return not self.files and (sys.stdin is None or sys.stdin.isatty())

    def fail(self, status: int, message: str | None = None) -> None:
        self.status = max(self.status, status)
        if message:
            terminal.report(message)

    def paths(self) -> Iterator[str]:
        if self.at_terminal:
            raise click.UsageError("name a file or a folder, or pipe records in")
        listing = Listing(self.files or [STDIN], tallies=self.tallies, encoding=self.encoding)
        for fault in listing.faults:
            self.fail(ERROR, fault)
        for remark in listing.remarks:
            self.remark(remark)
        return iter(listing.paths)

    def open(self, path: str) -> RecordFile | None:
        """None, once that is reported, if it cannot be read."""
        if is_emptied_by_shell(path):
            self.fail(
                ERROR,
                f"{shown_name(path)} is both input and output, so the shell emptied it before kifu could read it; "
                "restore it from a copy, and send the output to another file",
            )
            return None
        try:
            return RecordFile(read_stream(sys.stdin.buffer) if path == STDIN else read_path(path), self.encoding)
        except OSError as error:
            self._cannot_read(path, error)
            return None

    def text(self, path: str) -> str:
        """The whole of a file that holds no records, such as a list of names."""
        if not (reading := self.open(path)):
            return ""
        try:
            text = "".join(reading.texts())
        except OSError as error:
            self._cannot_read(path, error)
            return ""
        source = Source(text, normalize_symbols(text))
        findings = undecodable(source, 0, len(text))
        if reading.decoder.guessed_at is not None:
            findings.append(source.finding("encoding", reading.decoder.guessed_at, reading.decoder.warning))
        self.report(shown_name(path), source, findings, [])
        return text.replace("\ufeff", "")

    def entries(self) -> Iterator[Entry]:
        """Yields the text of every record, and also any text that belongs to no record."""
        for path, file, bulk_validate in self._open_all():
            yield from self.entries_in(path, file, bulk_validate)

    def entries_in(self, path: str, file: RecordFile, bulk_validate: BulkValidate | None = None) -> Iterator[Entry]:
        texts = ((text, None) for text in file.record_texts(bulk_validate))
        return (entry for entry, _nothing in self._numbered(path, file, texts))

    def _open_all(self) -> Iterator[tuple[str, RecordFile, BulkValidate | None]]:
        paths = list(self.paths())
        threshold = BulkThreshold(self.defaults, sum(map(_known_size, paths))) if self.uses_bulk_validator else None
        for path in paths:
            if file := self.open(path):
                if threshold and file.file_type is FileType.RECORDS:
                    file.watch(threshold.watch)
                yield path, file, threshold.validate if threshold else None

    def _numbered(self, path: str, file: RecordFile, items: Iterable[tuple[SplitText, T]]) -> Iterator[tuple[Entry, T]]:
        """Numbers the records of one file. If reading fails halfway, that is reported and the records so far count."""
        name, count, is_blank = shown_name(path), 0, True
        if file.file_type is FileType.POSITIONS and not self.takes_positions:
            fault = f"{name} holds positions, not records; score, moves, replay, analyse and play take them"
            self.fail(INVALID, None if self.quiet else fault)
            return
        try:
            for text, value in items:
                yield Entry(name, count + 1 if text.is_game else 0, text), value
                count += len(text.verdicts) if isinstance(text, BulkText) else text.is_game
                is_blank = False
        except OSError as error:
            self._cannot_read(path, error)
            return
        if not count and not (is_blank and path == STDIN):  # a filter upstream may well pass nothing
            self.remark(f"{name} is empty" if is_blank else f"{name} holds no records")

    def game_entries(self, only: int | None = None) -> Iterator[Entry]:
        """Every record, or just the `only`th of all the input."""
        count = 0
        for entry in self.entries():
            if not entry.record_text.is_game:
                self.report(entry.file, entry.record_text.source, parse_record(entry.record_text).findings, [])
                continue
            count += 1
            if only in (None, count):
                yield entry
                if only:
                    return
        if only:
            self.fail(ERROR, f"there is no record {only}: the input has {count}")

    def games(self, only: int | None = None) -> Iterator[tuple[Entry, ValidatedGame]]:
        """Invalid ones are reported, and passed on too."""
        if only:
            yield from ((entry, self.check(entry)) for entry in self.game_entries(only))
            return
        for path, file, bulk_validate in self._open_all():
            for entry, validated in self._numbered(path, file, read_games(file, self.defaults, bulk_validate)):
                if not entry.record_text.is_game:
                    self.report(entry.file, validated.record.source, validated.record.findings, [])
                    continue
                if validated.findings or validated.header.overridden_defaults:
                    self._report_findings(entry, validated)
                yield entry, validated

    def check(self, entry: Entry) -> ValidatedGame:
        """Parses and validates one record, and reports what is wrong with it."""
        validated = validate_record(parse_record(entry.record_text), self.defaults)
        self._report_findings(entry, validated)
        return validated

    def _report_findings(self, entry: Entry, checked: ValidatedGame) -> None:
        self.note(override_notes(entry.file, checked))
        loud = [each for each in checked.findings if each.severity == "error" or each.code in _LOUD_WARNINGS]
        self.report(entry.file, checked.record.source, loud, checked.header.players)

    def report(self, file: str, source: Source, findings: Iterable[Finding], players: Sequence[str | None]) -> None:
        for finding in findings:
            terminal.write_err(format_finding(file, source, finding, players, Styler(sys.stderr)))
            if finding.severity == "error":
                self.fail(INVALID)

    def note(self, notes: list[tuple[str, str]]) -> None:
        """Says each kind of thing once."""
        for topic, text in notes:
            if topic not in self._noted:
                self._noted.add(topic)
                terminal.write_err(printable(text) + "\n")

    def remark(self, text: str) -> None:
        if not self.quiet:
            terminal.report(f"note: {text}")

    def _cannot_read(self, path: str, error: OSError) -> None:
        self.fail(ERROR, f"cannot read {shown_name(path)}: {error.strerror or error}")
