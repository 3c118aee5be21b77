"""The file of `--out`. It only grows, and it is all that a run needs to resume."""

import contextlib
import os
import re
import stat
from collections.abc import Iterator

from kifu.cli.status import Trouble
from kifu.notation.reading import is_json, parse, read_pieces
from kifu.notation.referee import Checked
from kifu.notation.summary import tag

_RUN = re.compile(rb'^\[Run "([^"\n]*)"\]', re.MULTILINE)


class Journal:
    def __init__(self, path: str, run: str) -> None:
        """Raises OSError if the file cannot be written."""
        self.path, self.run = path, run
        if path.lower().endswith((".gz", ".jsonl")) or path == "-":
            raise Trouble(
                f"--out appends plain records to a file, so it cannot be {path}; pipe them to kifu fmt or gzip"
            )
        self._file = open(path, "ab", buffering=0)  # noqa: SIM115  # closed by __exit__
        self._regular = stat.S_ISREG(os.fstat(self._file.fileno()).st_mode)

    def __enter__(self) -> "Journal":
        if os.name != "nt" and self._regular:
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self._file.close()
                raise Trouble(f"another run is writing to {self.path}") from None
            except OSError:
                pass  # this file system has no locks
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def begin(self) -> None:
        """For a new run, which goes after whatever the file holds."""
        for start, block in self._blocks():
            if not start and (block.startswith((b"\x1f\x8b", b"\xff\xfe", b"\xfe\xff")) or is_json(_text(block))):
                raise Trouble(f"{self.path} is not a plain UTF-8 file of records, so nothing can be added to it")
            if self._run_of(block) == self.run:
                raise Trouble(f"{self.path} already has games of this run; add --resume, or take another --seed")
        self._end_with_blank_line()

    def resume(self) -> Iterator[Checked]:
        """This run's whole records. Once they have all been taken, a torn one at the end is dropped."""
        torn: int | None = None
        last_run, line, torn_line = None, 1, 0
        for start, block in self._blocks():
            if torn is not None:
                raise Trouble(f"{self.path}:{torn_line}: this game of the run is damaged; mend or delete it")
            run = self._run_of(block)
            if run == self.run and (checked := _whole(block)):
                yield checked
            elif run == self.run or (run is None and last_run in (self.run, None) and _is_cut_header(block)):
                torn, torn_line, run = start, line, self.run
            last_run, line = run or "", line + block.count(b"\n")
        if last_run not in (None, self.run):
            raise Trouble(
                f"{self.path} ends with a game of another run ({last_run or 'no Run tag'}, and this is {self.run}); "
                "--resume needs the same players, rules, games, budget and seed"
            )
        if torn is not None:
            self._file.truncate(torn)
        self._end_with_blank_line()

    def append(self, text: str) -> None:
        """All of it, or nothing."""
        data, size = text.encode(), os.fstat(self._file.fileno()).st_size
        try:
            while data:
                data = data[self._file.write(data) :]
        except BaseException as error:
            with contextlib.suppress(OSError):
                self._file.truncate(size)
            if isinstance(error, OSError):
                raise Trouble(
                    f"cannot write {self.path}: {error.strerror}; --resume goes on from what it holds"
                ) from None
            raise

    def _blocks(self) -> Iterator[tuple[int, bytes]]:
        """Each record's offset and bytes. One of ours starts with a bracket after a blank line."""
        if not self._regular:
            return
        with open(self.path, "rb") as file:
            start, lines = 0, list[bytes]()
            for line in file:
                if line.startswith((b"[", b"\0")) and lines and not lines[-1].strip():
                    yield start, b"".join(lines)
                    start, lines = start + sum(map(len, lines)), []
                lines.append(line)
            if b"".join(lines).strip():
                yield start, b"".join(lines)

    @staticmethod
    def _run_of(block: bytes) -> str | None:
        found = _RUN.search(block)
        return _text(found[1]) if found else None

    def _end_with_blank_line(self) -> None:
        if self._regular and (size := os.path.getsize(self.path)):
            with open(self.path, "rb") as file:
                file.seek(max(0, size - 2))
                end = file.read()
            self.append("\n" * (2 - len(end) + len(end.rstrip(b"\n"))))


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _whole(block: bytes) -> Checked | None:
    pieces = list(read_pieces([block])) if block.endswith(b"\n") else []
    checked = Checked(parse(pieces[0])) if len(pieces) == 1 else None
    return checked if checked and checked.valid and checked.record.closing and tag(checked, "Round") else None


def _is_cut_header(block: bytes) -> bool:
    """Tags that break off before the Run tag. A power cut may leave zeros too."""
    block = block.rstrip(b"\0")
    return (
        b'[Game "'.startswith(block[:7])
        and b"\n\n" not in block
        and all(re.fullmatch(rb'\[\w+ ".*"\]', line) for line in block.split(b"\n")[:-1])
        and not re.search(rb'"\].', block.rpartition(b"\n")[2])
    )
