"""The file that `play` goes on from, and saves to."""

import os
import shlex
import time
from contextlib import ExitStack
from itertools import count, islice
from typing import Self

import click

from kifu.cli.arguments.inputs import Inputs
from kifu.cli.files.guarded import GuardedFile
from kifu.cli.files.storage import Storage, require_all_read
from kifu.cli.status import Trouble
from kifu.notation.read.kinds import Kind
from kifu.notation.record import Record
from kifu.notation.referee.checked import Checked
from kifu.notation.write.canonical import canonical
from kifu.notation.write.forms import JSONL, TEXT, form_of, written


class GameFile:
    def __init__(self, path: str | None) -> None:
        self.path = path or _new_name()
        self.is_position = False
        self._form = JSONL if self.path.endswith(".jsonl") else TEXT
        self._storage = Storage()
        self._saved_text: str | None = None
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._file = self._stack.enter_context(GuardedFile(self.path))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def read(self, inputs: Inputs) -> Checked | None:
        """The game so far, or None for a new one. A position stays as it is, and its game gets a new file."""
        if not (self._file.exists and os.path.getsize(self.path)):
            return None
        inputs.takes_positions = True
        reading = inputs.open(self.path)
        entries = inputs.entries_in(self.path, reading) if reading else iter(())
        self.is_position = reading is not None and reading.kind is Kind.POSITIONS
        if self.is_position:
            entries = (entry for entry in entries if entry.record_text.is_game)
        found = list(islice(entries, 2))
        checked = inputs.check(found[0]) if len(found) == 1 and found[0].record_text.is_game else None
        if inputs.status:
            raise click.exceptions.Exit(inputs.status)
        if not (reading and checked):
            advice = "it is left as it is, so name another file"
            raise Trouble(f"{self.path} must hold exactly one record or position to go on from; {advice}")
        if self.is_position:
            self._move_to_new_file()
        else:
            self._form, self._storage = form_of(checked.record), Storage.of(reading)
            require_all_read(self.path, checked.record)
            self._storage.require_round_trip(self.path, inputs.encoding)
            self._saved_text = written(canonical(checked), self._form)
        return checked

    def save(self, record: Record) -> None:
        """If its own file cannot take the game, a new one does before Trouble is raised."""
        try:
            self._write(record)
        except (Trouble, UnicodeError) as refusal:
            fault = str(refusal) if isinstance(refusal, Trouble) else f"the encoding of {self.path} lacks a character"
            self._move_to_new_file()
            self._write(record)
            raise Trouble(f"{fault}. Your game is safe; to go on: kifu play {shlex.quote(self.path)}") from None

    def _write(self, record: Record) -> None:
        if (text := written(record, self._form)) != self._saved_text:
            with self._file.draft() as draft:
                draft.writelines(self._storage.stored([text]))
            self._saved_text = text

    def _move_to_new_file(self) -> None:
        self._stack.close()
        self.path, self._form, self._storage, self._saved_text = _new_name(), TEXT, Storage(), None
        self._file = self._stack.enter_context(GuardedFile(self.path))


def _new_name() -> str:
    stem = time.strftime("game-%Y%m%d-%H%M%S")
    names = (f"{stem}-{number}.kifu" if number else f"{stem}.kifu" for number in count())
    return next(name for name in names if not os.path.lexists(name))
