"""The files of a command line, as a stream of records."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import click

from kifu.cli import terminal
from kifu.cli.report import describe
from kifu.cli.status import INVALID, OK, TROUBLE
from kifu.notation.decoding import Decoder
from kifu.notation.findings import Finding, Source
from kifu.notation.header import Defaults
from kifu.notation.reading import parse, read_pieces
from kifu.notation.referee import Checked
from kifu.notation.sources import read_path, read_stream
from kifu.notation.splitting import Piece

STDIN = "-"
# These may mean that a record was not read as its author meant, so every command passes them on.
_LOUD_WARNINGS = ("encoding", "misspelt-tag")


class Entry(NamedTuple):
    file: str
    number: int  # within its file, from 1; 0 for text that belongs to no record
    piece: Piece


def shown_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def override_notes(file: str, checked: Checked) -> list[tuple[str, str]]:
    """For each default that the record's tags contradict: its name, and what to say."""
    flags = {name: "--game" if name == "Game" else f"--set {name}" for name in checked.header.overridden}
    return [
        (name, f"{file}:{checked.line}: note: the record's own tags win over {flag}") for name, flag in flags.items()
    ]


class Inputs:
    """Also keeps the exit status, since a fault in one file or record does not stop the others."""

    def __init__(self, files: tuple[str, ...], defaults: Defaults, encoding: str | None = None) -> None:
        self.files = files
        self.defaults = defaults
        self.encoding = encoding
        self.status = OK
        self._noted: set[str] = set()

    @property
    def at_terminal(self) -> bool:
        """No input was given, and none is being piped in."""
        return not self.files and (sys.stdin is None or sys.stdin.isatty())

    def fail(self, status: int, message: str | None = None) -> None:
        self.status = max(self.status, status)
        if message:
            terminal.complain(message)

    def paths(self) -> Iterator[str]:
        if self.at_terminal:
            raise click.UsageError("name a file or a folder, or pipe records in")
        for path in self.files or [STDIN]:
            if path != STDIN and os.path.isdir(path):
                yield from self._below(path)
            else:
                yield path

    def chunks(self, path: str) -> Iterator[bytes]:
        """A file that fails is reported, and what came before the failure still counts."""
        try:
            yield from read_stream(sys.stdin.buffer) if path == STDIN else read_path(path)
        except OSError as error:
            self.fail(TROUBLE, f"cannot read {shown_name(path)}: {error.strerror or error}")

    def entries(self) -> Iterator[Entry]:
        for path in self.paths():
            yield from numbered(path, read_pieces(self.chunks(path), Decoder(self.encoding)))

    def games(self, only: int | None = None) -> Iterator[tuple[Entry, Checked]]:
        """Every record, or just the `only`th of all the input. Invalid ones are reported, and passed on too."""
        count = 0
        for entry in self.entries():
            count += entry.piece.is_game
            if entry.piece.is_game and only in (None, count):
                yield entry, self.check(entry)
                if only:
                    return
        if only:
            self.fail(TROUBLE, f"there is no record {only}: the input has {count}")

    def check(self, entry: Entry) -> Checked:
        checked = Checked(parse(entry.piece), self.defaults)
        self.note(override_notes(entry.file, checked))
        loud = [each for each in checked.findings if each.severity == "error" or each.code in _LOUD_WARNINGS]
        self.report(entry.file, checked.record.source, loud, checked.header.players if loud else [])
        return checked

    def report(self, file: str, source: Source, findings: Iterable[Finding], players: list[str | None]) -> None:
        for finding in findings:
            terminal.tell(describe(file, source, finding, players, terminal.Paint(sys.stderr)))
            if finding.severity == "error":
                self.fail(INVALID)

    def note(self, notes: list[tuple[str, str]]) -> None:
        """Says each kind of thing once."""
        for topic, text in notes:
            if topic not in self._noted:
                self._noted.add(topic)
                terminal.tell(terminal.safe(text) + "\n")

    def _below(self, folder: str) -> Iterator[str]:
        def unreadable(error: OSError) -> None:
            self.fail(TROUBLE, f"cannot read {error.filename}: {error.strerror}")

        for parent, folders, names in os.walk(folder, onerror=unreadable):
            folders.sort()
            yield from (
                os.path.join(parent, name) for name in sorted(names) if name.lower().endswith((".kifu", ".kifu.gz"))
            )


def numbered(path: str, pieces: Iterable[Piece]) -> Iterator[Entry]:
    name, count = shown_name(path), 0
    for piece in pieces:
        count += piece.is_game
        yield Entry(name, count if piece.is_game else 0, piece)
