"""The file of `--out`. It only grows, and it is all that a run needs to resume."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple, Self

from kifu.cli.errors import CommandError
from kifu.cli.files.folders import is_named_for
from kifu.cli.files.safe_write import GuardedFile
from kifu.notation.open.file_types import FileType, UnsupportedFile
from kifu.notation.open.streams import read_path
from kifu.notation.pipeline import RecordFile, looks_like_a_record, parse_record
from kifu.notation.split.text import split_records
from kifu.notation.validate.game import ValidatedGame, validate_record
from kifu.notation.validate.summary import tag_value
from kifu.notation.write.annotations import DECISION_COMMENT

_FIRST_BYTES = b'[Game "'
_RUN = re.compile(rb'^\[Run "([^"\n]*)"\]', re.MULTILINE)
# What a crash can leave after the Run tag: more of our own tags, the moves, and the start of a comment.
_TORN_REST = (
    r'(?:\[(?:Engine|TimeControl|FEN|Result|Termination|Forfeit|Score) ".*"\]\n)*'
    r'(?:\[[A-Za-z]*(?: (?:"[^"\n]*"?)?)?\]?|\n(?P<moves>[^\[\]{};]*)(?:\{[^}\n]*\}?)?)?'
)


class _Block(NamedTuple):
    """A stretch of the file that starts with a bracket after a blank line, as each of our records does."""

    start: int
    line: int
    data: bytes

    @property
    def run(self) -> str | None:
        found = _RUN.search(self.data)
        return found[1].decode(errors="replace") if found else None


class RunFile:
    def __init__(self, path: str, run: str) -> None:
        self.path, self.run = path, run
        if not is_named_for(path, "kifu") or path == "-":
            raise CommandError(
                f"--out appends plain records to a file, so it cannot be {path}; use a name such as games.kifu"
            )
        self._file = GuardedFile(path)
        self._device: BinaryIO | None = None  # a pipe or the like, which has nothing to lose
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        """Raises OSError if the file cannot be written."""
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            self._device = self._stack.enter_context(open(self.path, "ab"))
        else:
            self._stack.enter_context(self._file).append(b"")
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def begin(self) -> None:
        """For a new run, which goes after whatever the file holds."""
        last = None
        for last in self._blocks():
            if not _is_utf8(last.data):
                raise self._not_plain_records()
            if last.run == self.run:
                raise CommandError(f"{self.path} already has games of this run; add --resume, or take another --seed")
        if last and _swallows_the_next(last):
            raise CommandError(
                f"{self.path}:{last.line}: this record would run into the new ones; close it with * first"
            )
        self._end_with_blank_line()

    def resume(self, next_first_lines: Callable[[], str]) -> Iterator[ValidatedGame]:
        """This run's whole records. Once they have all been taken, a torn one at the end is dropped."""
        last, last_is_whole, run_before_last = None, False, None
        for block in self._blocks():
            if last and last.run == self.run and not last_is_whole:
                raise self._damaged(last)
            run_before_last = last.run if last else None
            last, last_is_whole = block, False
            if block.run == self.run and (checked := _whole(block.data)):
                last_is_whole = True
                yield checked
        if last and not last_is_whole:
            if last.run is None and run_before_last not in (None, self.run):
                raise self._of_another_run(run_before_last)
            self._drop_torn(last, next_first_lines())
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
                f"cannot write {self.path}: {error.strerror}; --resume goes on from what it holds"
            ) from None

    def _drop_torn(self, block: _Block, first_lines: str) -> None:
        data = block.data.rstrip(b"\0")  # a power cut may leave zeros
        if block.run == self.run and not _is_torn(data):
            raise self._damaged(block)
        if block.run != self.run and not first_lines.encode().startswith(data.rstrip()):
            raise self._of_another_run(block.run)
        self._file.truncate(block.start)

    def _of_another_run(self, run: str | None) -> CommandError:
        return CommandError(
            f"{self.path} ends with a game of another run ({run or 'no Run tag'}, and this is {self.run}); "
            "--resume needs the same players, rules, games, budget and seed, and a run begun by kifu 0.2.0 or later"
        )

    def _not_plain_records(self) -> CommandError:
        return CommandError(
            f"{self.path} is not a plain UTF-8 file of records, so nothing can be added to it; name another file"
        )

    def _damaged(self, block: _Block) -> CommandError:
        return CommandError(f"{self.path}:{block.line}: this game of the run is damaged or edited; mend or delete it")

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
            reading = RecordFile(chunk.rstrip(b"\0") for chunk in read_path(self.path))
            is_plain = not reading.packing and reading.kind is FileType.RECORDS
            is_plain = is_plain and (self._is_blank_or_begun() or any(map(looks_like_a_record, reading.record_texts())))
        except UnsupportedFile as foreign:
            raise CommandError(
                f"{self.path} is {foreign.what}, so nothing can be added to it; name another file"
            ) from None
        except OSError as error:
            raise CommandError(f"cannot read {self.path}: {error.strerror or error}") from None
        if not is_plain:
            raise self._not_plain_records()

    def _is_blank_or_begun(self) -> bool:
        """A crash may have cut the file off before its first tag was complete."""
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
    """UTF-16 without a byte-order mark would decode too, but it has zeros."""
    try:
        return "\0" not in data.rstrip(b"\0").decode()
    except UnicodeDecodeError:
        return False


def _only_record(text: str) -> ValidatedGame | None:
    record_texts = list(split_records([text]))
    return validate_record(parse_record(record_texts[0])) if len(record_texts) == 1 else None


def _whole(data: bytes) -> ValidatedGame | None:
    if not data.endswith(b"\n") and _is_torn(data.rstrip(b"\0")):
        return None
    checked = _only_record(data.decode(errors="replace"))
    return checked if checked and checked.valid and checked.record.closing and tag_value(checked, "Round") else None


def _is_torn(data: bytes) -> bool:
    """Whether a record with our Run tag just breaks off, with nothing in it that a person has added."""
    text = re.sub(rf"\s\{{{DECISION_COMMENT}\}}", "", data.decode(errors="replace"))
    header = re.match(r'(?:\[\w+ ".*"\]\n)*?\[Run "\w+"\]\n?', text)
    rest = re.fullmatch(_TORN_REST, text[header.end() :]) if header else None
    if not (header and rest):
        return False
    if not rest["moves"]:
        return True
    if "\n\n" in rest["moves"].rstrip():
        return False
    # All but the word that the cut may have hit must be plain, legal play.
    whole_words = re.sub(r"\S*\s*\Z", "", rest["moves"])
    checked = _only_record(text[: header.end() + rest.start("moves")] + whole_words)
    if not checked or any(move.has_notes for move in checked.record.main.moves):
        return False
    is_closed = checked.record.closing or re.search(r"(?:\s[0-9/]+(?:-[0-9/]+)+|\*)\s*\n\Z", text)
    return not is_closed and all(error.code in ("truncated", "wrong-score") for error in checked.errors)


def _swallows_the_next(block: _Block) -> bool:
    """As bare tags do, with neither a Game tag nor a closing result."""
    probe = '[Game "Territorial"]\n\n*\n'
    *_, last = split_records([f"{block.data.decode(errors='replace')}\n\n{probe}"])
    return len(parse_record(last).tags) != 1
