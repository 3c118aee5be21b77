"""The file that `--out` appends a run's records to. It is all that `--resume` needs.

A crash, a full disk or Ctrl-C may leave a torn record: one that breaks off at the end of the file. Resuming drops it
only if it is certainly the run's own, and nobody has edited it. Nothing else is ever removed from the file.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple, Self

from kifu.cli.errors import CommandError
from kifu.cli.files.folders import is_named_for, unreadable_message
from kifu.cli.files.safe_write import GuardedFile
from kifu.core.messages import _, describe_os_error
from kifu.notation.open.file_types import FileType, UnsupportedFile
from kifu.notation.open.streams import read_path
from kifu.notation.pipeline import RecordFile, looks_like_a_record, parse_record
from kifu.notation.split.text import split_records
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.summary import tag_value
from kifu.notation.write.annotations import DECISION_COMMENT

_FIRST_BYTES = b'[Game "'
_RUN_TAG = re.compile(rb'^\[Run "([^"\n]*)"\]', re.MULTILINE)
# What a crash can leave after the Run tag: more of our own tags, the moves, and the start of a comment.
_TORN_REST = (
    r'(?:\[(?:Engine|TimeControl|FEN|Result|Termination|Forfeit|Score) ".*"\]\n)*'
    r'(?:\[[A-Za-z]*(?: (?:"[^"\n]*"?)?)?\]?|\n(?P<moves>[^\[\]{};]*)(?:\{[^}\n]*\}?)?)?'
)


class _Block(NamedTuple):
    """A part of the file that starts with a bracket after a blank line, as each record of a run does."""

    start: int
    line: int
    data: bytes

    @property
    def run(self) -> str | None:
        match = _RUN_TAG.search(self.data)
        return match[1].decode(errors="replace") if match else None


class RunFile:
    def __init__(self, path: str, run: str) -> None:
        self.path, self.run = path, run
        if not is_named_for(path, "kifu") or path == "-":
            raise CommandError(
                _(
                    "--out appends plain records to a file, so it cannot be {path}. Use a name such as games.kifu.",
                    path=path,
                )
            )
        self._file = GuardedFile(path)
        self._device: BinaryIO | None = None  # a pipe or a device, which cannot be read back
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        """Raises OSError if the file cannot be written."""
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            self._device = self._stack.enter_context(open(self.path, "ab"))
        else:
            self._stack.enter_context(self._file).append(b"")
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stack.close()

    def begin(self) -> None:
        """Prepares for a new run, which goes after the records that the file holds."""
        last = None
        for last in self._blocks():
            if not _is_utf8(last.data):
                raise self._not_records_error()
            if last.run == self.run:
                raise CommandError(
                    _(
                        "{path} already has games of this run. Either add --resume, or take another --seed.",
                        path=self.path,
                    )
                )
        if last and _would_absorb_next_record(last):
            raise CommandError(
                f"{self.path}:{last.line}: " + _("This record would run into the new ones. Close it with * first.")
            )
        self._end_with_blank_line()

    def resume(self, next_header: Callable[[], str]) -> Iterator[ValidatedGame]:
        """Yields this run's complete records, and then drops a torn one from the end of the file."""
        last, last_is_complete, run_before_last = None, False, None
        for block in self._blocks():
            if last and last.run == self.run and not last_is_complete:
                raise self._damaged_error(last)
            run_before_last = last.run if last else None
            last, last_is_complete = block, False
            if block.run == self.run and (validated := _parse_complete_record(block.data)):
                last_is_complete = True
                yield validated
        if last and not last_is_complete:
            if last.run is None and run_before_last not in (None, self.run):
                raise self._other_run_error(run_before_last)
            self._drop_torn(last, next_header())
        self._end_with_blank_line()

    def append(self, text: str) -> None:
        try:
            if self._device:
                self._device.write(text.encode())
                self._device.flush()
            else:
                self._file.append(text.encode())
        except OSError as error:
            raise CommandError(
                _(
                    "Cannot write {path}: {error}. Use --resume to go on from the games that it holds.",
                    path=self.path,
                    error=describe_os_error(error),
                )
            ) from None

    def _drop_torn(self, block: _Block, header: str) -> None:
        data = block.data.rstrip(b"\0")  # A power cut may leave zeros.
        if block.run == self.run and not _is_torn(data):
            raise self._damaged_error(block)
        if block.run != self.run and not header.encode().startswith(data.rstrip()):
            raise self._other_run_error(block.run)
        self._file.truncate(block.start)

    def _other_run_error(self, run: str | None) -> CommandError:
        return CommandError(
            _(
                "{path} ends with a game of another run. Its Run tag is {theirs}, and this run's is {ours}. "
                "--resume needs the same players, rules, games, budget and seed, and a run "
                "begun by kifu 0.2.0 or later.",
                path=self.path,
                theirs=run or "?",
                ours=self.run,
            )
        )

    def _not_records_error(self) -> CommandError:
        return CommandError(
            _(
                "{path} is not a plain UTF-8 file of records, so kifu cannot add to it. Name another file.",
                path=self.path,
            )
        )

    def _damaged_error(self, block: _Block) -> CommandError:
        return CommandError(
            f"{self.path}:{block.line}: " + _("This game of the run is damaged or edited. Repair or delete it.")
        )

    def _blocks(self) -> Iterator[_Block]:
        if self._device:
            return
        self._require_plain_records()
        with open(self.path, "rb") as file:
            start, number, lines = 0, 1, list[bytes]()
            for line in file:
                if line.startswith((b"[", b"\0")) and lines and not lines[-1].strip():
                    yield _Block(start, number, b"".join(lines))
                    start, number, lines = start + sum(map(len, lines)), number + len(lines), []
                lines.append(line)
            if b"".join(lines).strip():
                yield _Block(start, number, b"".join(lines))

    def _require_plain_records(self) -> None:
        try:
            # A power cut may leave zeros, which do not make the file binary.
            file = RecordFile(chunk.rstrip(b"\0") for chunk in read_path(self.path))
            is_plain = not file.compression and file.file_type is FileType.RECORDS
            is_plain = is_plain and (
                self._is_blank_or_starts_a_record() or any(map(looks_like_a_record, file.record_texts()))
            )
        except UnsupportedFile:
            is_plain = False
        except OSError as error:
            raise CommandError(unreadable_message(self.path, error)) from None
        if not is_plain:
            raise self._not_records_error()

    def _is_blank_or_starts_a_record(self) -> bool:
        """Returns whether the file is blank, or starts like a record whose first tag a crash may have cut off."""
        with open(self.path, "rb") as file:
            head = file.read(1 << 16).rstrip(b"\0").strip()
        return _FIRST_BYTES.startswith(head[: len(_FIRST_BYTES)])

    def _end_with_blank_line(self) -> None:
        if not self._device and (size := os.path.getsize(self.path)):
            with open(self.path, "rb") as file:
                file.seek(max(0, size - 2))
                end = file.read()
            if end != b"\n\n":
                self.append("\n" if end.endswith(b"\n") else "\n\n")


def _is_utf8(data: bytes) -> bool:
    """Returns whether the data is UTF-8 without zeros, which would be a sign of UTF-16."""
    try:
        return "\0" not in data.rstrip(b"\0").decode()
    except UnicodeDecodeError:
        return False


def _parse_single_record(text: str) -> ValidatedGame | None:
    record_texts = list(split_records([text]))
    return validate_record(parse_record(record_texts[0])) if len(record_texts) == 1 else None


def _parse_complete_record(data: bytes) -> ValidatedGame | None:
    if not data.endswith(b"\n") and _is_torn(data.rstrip(b"\0")):
        return None
    validated = _parse_single_record(data.decode(errors="replace"))
    return (
        validated
        if validated and validated.valid and validated.record.closing and tag_value(validated, "Round")
        else None
    )


def _is_torn(data: bytes) -> bool:
    """Returns whether a record with a Run tag merely breaks off, and holds nothing that a person has added."""
    text = re.sub(rf"\s\{{{DECISION_COMMENT}\}}", "", data.decode(errors="replace"))
    header = re.match(r'(?:\[\w+ ".*"\]\n)*?\[Run "\w+"\]\n?', text)
    rest = re.fullmatch(_TORN_REST, text[header.end() :]) if header else None
    if not (header and rest):
        return False
    if not rest["moves"]:
        return True
    if "\n\n" in rest["moves"].rstrip():
        return False
    # The last word may be cut. All the others must be legal moves without comments.
    whole_words = re.sub(r"\S*\s*\Z", "", rest["moves"])
    validated = _parse_single_record(text[: header.end() + rest.start("moves")] + whole_words)
    if not validated or any(move.has_notes for move in validated.record.main.moves):
        return False
    is_closed = validated.record.closing or re.search(r"(?:\s[0-9/]+(?:-[0-9/]+)+|\*)\s*\n\Z", text)
    return not is_closed and all(error.code in ("truncated", "wrong-score") for error in validated.errors)


def _would_absorb_next_record(block: _Block) -> bool:
    """Returns whether an appended record would be read as part of this one, as it would after bare tags."""
    probe = '[Game "Territorial"]\n\n*\n'
    *_earlier, last = split_records([f"{block.data.decode(errors='replace')}\n\n{probe}"])
    return len(parse_record(last).tags) != 1
