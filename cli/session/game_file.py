"""The file that a game in progress is read from and saved to."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext, suppress
from itertools import count, islice
from typing import Self

from kifu.cli.errors import CommandError
from kifu.cli.files.folders import unreadable_message
from kifu.cli.files.safe_write import GuardedFile, TextStorage, require_lossless_rewrite
from kifu.core.messages import _
from kifu.notation.open.file_types import FileType
from kifu.notation.open.streams import COMPRESSED_SUFFIXES
from kifu.notation.pipeline import RecordFile, parse_record
from kifu.notation.record import Record
from kifu.notation.validate.game import NO_DEFAULTS, ValidatedGame, validate_record
from kifu.notation.validate.header import DefaultRules
from kifu.notation.write.canonical import canonical
from kifu.notation.write.formats import JSONL, TEXT, format_of, write_record


class GameFile:
    """A file for one game, which need not exist yet. No other kifu can write to it until it is closed.

    The methods raise OSError if the system refuses, and CommandError if going on would lose something in the file.
    """

    path: str
    _file: GuardedFile | None
    _known_bytes: bytes | None  # what the file held when it was opened or last saved
    _saved_text: str | None  # the game that it holds, as `save` would write it

    def __init__(self, path: str) -> None:
        self.holds_position = False  # `read` has found a diagram, and not a record
        self._lock = ExitStack()
        self._open(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets others write to the file. A later `save` locks it only while it writes."""
        self._lock.close()
        self._file = None

    def read(self, defaults: DefaultRules = NO_DEFAULTS, encoding: str | None = None) -> ValidatedGame | None:
        """Returns the file's record or position, which may be invalid, or None if the file is missing or empty."""
        if not self._known_bytes:
            return None
        try:
            file = RecordFile([self._known_bytes], encoding)
            self.holds_position = file.file_type is FileType.POSITIONS
            texts = list(islice((text for text in file.record_texts() if text.is_game or not self.holds_position), 2))
        except OSError as error:
            raise CommandError(unreadable_message(self.path, error)) from None
        if len(texts) != 1 or not texts[0].is_game:
            raise CommandError(
                _(
                    "{path} is left as it is, because it does not hold exactly one record or position. "
                    "Name another file.",
                    path=self.path,
                )
            )
        validated = validate_record(parse_record(texts[0]), defaults)
        if validated.valid and not self.holds_position:
            self._format, self._storage = format_of(validated.record), TextStorage.of(file)
            require_lossless_rewrite(self.path, validated.record)
            self._storage.require_round_trip(self.path, encoding)
            # The file keeps its own layout until the game changes.
            self._saved_text = write_record(canonical(validated), self._format)
        return validated

    def has_changed(self) -> bool:
        """Returns whether something else has changed or removed the file since it was opened or last saved."""
        return _read_bytes(self.path, len(self._known_bytes or b"") + 1) != self._known_bytes

    def save(self, record: Record) -> None:
        """Replaces the file with this record in one step, unless something else has changed the file."""
        text = write_record(record, self._format)
        if text == self._saved_text:
            return
        try:
            data = b"".join(self._storage.to_bytes([text]))
        except UnicodeError:
            raise CommandError(_("The encoding of {path} lacks a character of the game.", path=self.path)) from None
        with nullcontext(self._file) if self._file else GuardedFile(self.path) as file:
            if not self._file and self.has_changed():
                raise CommandError(_("{path} is left as it is, because it has changed meanwhile.", path=self.path))
            with file.replacement() as replacement:
                replacement.write(data)
        self._saved_text, self._known_bytes = text, data

    def move_to(self, path: str) -> None:
        """Makes later saves go to a new file, or to a new name in a folder. It never takes an existing file."""
        if os.path.isdir(path):
            path = new_game_path(path)
        if path == self.path:
            return
        if os.path.lexists(path):
            raise CommandError(_("{path} exists already. Choose another name.", path=path))
        if path.lower().endswith(COMPRESSED_SUFFIXES):
            raise CommandError(_("{path} is the name of a compressed file. Choose another name.", path=path))
        self._open(path)

    def _open(self, path: str) -> None:
        self.close()
        self._file = self._lock.enter_context(GuardedFile(path))
        self.path = path
        self._known_bytes = _read_bytes(path)
        self._format, self._storage = JSONL if path.endswith(".jsonl") else TEXT, TextStorage()
        self._saved_text = None


def new_game_path(folder: str = "") -> str:
    """Returns an unused path in a folder, named after the date and the time."""
    stem = os.path.join(folder, time.strftime("game-%Y%m%d-%H%M%S"))
    paths = (f"{stem}-{number}.kifu" if number else f"{stem}.kifu" for number in count())
    return next(path for path in paths if not os.path.lexists(path))


def fallback_paths() -> Iterator[str]:
    """Yields places for a game whose own file cannot be written: in the current, home and temporary folders."""
    yield new_game_path()
    yield new_game_path(os.path.expanduser("~"))
    with suppress(OSError):
        yield new_game_path(tempfile.gettempdir())


def _read_bytes(path: str, at_most: int = -1) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read(at_most)
    except (FileNotFoundError, NotADirectoryError):
        return None
