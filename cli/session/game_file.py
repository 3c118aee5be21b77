"""The file that `play` goes on from, and saves to."""

import os
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import count, islice
from typing import Self

import click

from kifu.cli import terminal
from kifu.cli.arguments.inputs import Inputs
from kifu.cli.errors import CommandError
from kifu.cli.files.folders import is_emptied_by_shell
from kifu.cli.files.safe_write import GuardedFile, Storage, require_all_read
from kifu.core.messages import printable
from kifu.notation.open.file_types import FileType
from kifu.notation.open.streams import COMPRESSED_SUFFIXES
from kifu.notation.record import Record
from kifu.notation.validate.game import ValidatedGame
from kifu.notation.write.canonical import canonical
from kifu.notation.write.formats import JSONL, TEXT, format_of, write_record

_ANOTHER_PLACE = "Type a file or a folder to save the game in, or press Enter to let kifu choose> "


class GameFile:
    def __init__(self, path: str | None) -> None:
        self.path = path or _new_name()
        self.is_position = False
        self._form = _form_for(self.path)
        self._storage = Storage()
        self._saved_text: str | None = None
        self._has_begun = False
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._file = self._stack.enter_context(GuardedFile(self.path))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def read(self, inputs: Inputs) -> ValidatedGame | None:
        """The game so far, or None for a new one. A position stays as it is, and its game gets a new file."""
        if not (self._file.exists and (os.path.getsize(self.path) or is_emptied_by_shell(self.path))):
            return None
        inputs.takes_positions = True
        reading = inputs.open(self.path)
        entries = inputs.entries_in(self.path, reading) if reading else iter(())
        self.is_position = reading is not None and reading.file_type is FileType.POSITIONS
        if self.is_position:
            entries = (entry for entry in entries if entry.record_text.is_game)
        found = list(islice(entries, 2))
        checked = inputs.check(found[0]) if len(found) == 1 and found[0].record_text.is_game else None
        if inputs.status:
            raise click.exceptions.Exit(inputs.status)
        if not (reading and checked):
            advice = "it is left as it is, so name another file"
            raise CommandError(f"{self.path} must hold exactly one record or position to go on from; {advice}")
        if self.is_position:
            self._move_to(_new_name())
        else:
            self._form, self._storage = format_of(checked.record), Storage.of(reading)
            require_all_read(self.path, checked.record)
            self._storage.require_round_trip(self.path, inputs.encoding)
            self._saved_text = write_record(canonical(checked), self._form)
        return checked

    def save(self, record: Record) -> None:
        """If its own file cannot take the game, another one does. Trouble and OSError end the game."""
        try:
            self._write(record)
        except OSError as error:
            if not self._has_begun:
                raise  # there is no move to lose yet
            self._offer_another_place(record, error)
        except (CommandError, UnicodeError) as refusal:
            fault = (
                str(refusal) if isinstance(refusal, CommandError) else f"the encoding of {self.path} lacks a character"
            )
            terminal.report(fault)
            self._save_anywhere(record)
            raise CommandError(f"Your game is safe; to go on: kifu play {shlex.quote(self.path)}") from None
        self._has_begun = True

    def _offer_another_place(self, record: Record, error: OSError) -> None:
        """Only a person is asked: the next line of a pipe is a move, and not the name of a file."""
        terminal.report(f"cannot save the game to {self.path}: {error.strerror or error}")
        try:
            while sys.stdin.isatty() and (typed := terminal.ask(_ANOTHER_PLACE, terminal.write_out)):
                if self._save_as(record, os.path.expanduser(typed.strip("\"'"))):
                    return
        except KeyboardInterrupt:
            self._save_anywhere(record)
            raise
        self._save_anywhere(record)

    def _save_anywhere(self, record: Record) -> None:
        """If no folder takes the game, it is shown, and Trouble is raised."""
        if not any(self._save_as(record, _new_name(folder)) for folder in _spare_folders()):
            terminal.write_data("\n" + write_record(record, TEXT))
            raise CommandError("the game could not be saved anywhere; to keep it, copy the record above into a file")

    def _save_as(self, record: Record, path: str) -> bool:
        """Says how it went. The present file may be named to try it again; no other file is replaced."""
        try:
            if os.path.isdir(path):
                path = _new_name(path)
            if path != self.path:
                if os.path.lexists(path) or path.lower().endswith(COMPRESSED_SUFFIXES):
                    raise CommandError(f"{path} exists already or names a packed file; choose another name")
                self._move_to(path)
            self._write(record)
        except OSError as error:
            terminal.report(f"cannot save the game to {path}: {error.strerror or error}")
        except CommandError as refusal:
            terminal.report(str(refusal))
        else:
            terminal.write_err(printable(f"The game is now saved in {path}.\n"))
            return True
        return False

    def _write(self, record: Record) -> None:
        if (text := write_record(record, self._form)) != self._saved_text:
            with self._file.draft() as draft:
                draft.writelines(self._storage.stored([text]))
            self._saved_text = text

    def _move_to(self, path: str) -> None:
        file = GuardedFile(path)
        self._stack.close()
        self._file = self._stack.enter_context(file)
        self.path, self._form, self._storage, self._saved_text = path, _form_for(path), Storage(), None


def _form_for(path: str) -> str:
    return JSONL if path.endswith(".jsonl") else TEXT


def _spare_folders() -> Iterator[str]:
    yield ""  # the current one
    yield os.path.expanduser("~")
    with suppress(OSError):
        yield tempfile.gettempdir()


def _new_name(folder: str = "") -> str:
    stem = os.path.join(folder, time.strftime("game-%Y%m%d-%H%M%S"))
    names = (f"{stem}-{number}.kifu" if number else f"{stem}.kifu" for number in count())
    return next(name for name in names if not os.path.lexists(name))
