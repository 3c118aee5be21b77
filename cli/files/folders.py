"""The files that the names on a command line stand for."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterable
from itertools import islice

from kifu.notation.read.kinds import Kind, columns_headed_by
from kifu.notation.read.packing import PACKED_SUFFIXES
from kifu.notation.read.reading import Reading, is_like_a_record
from kifu.notation.read.streams import read_path

STDIN = "-"
_SUFFIXES = tuple(f".kifu{packed}" for packed in ("", *PACKED_SUFFIXES))
_SHEET_SUFFIXES = (".csv", ".tsv")
_SHADOWS = ("._", ".#")  # what macOS and Emacs leave beside a file


def is_named_for_records(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


class Listing:
    """Made before anything is written, so a file that is empty now is not read back once `tee` has filled it.

    A command that `tallies` writes only after it has read everything, and counts each file once.
    """

    def __init__(self, names: Iterable[str], *, tallies: bool) -> None:
        self.paths: list[str] = []
        self.remarks: list[str] = []
        self.faults: list[str] = []
        self._tallies = tallies
        self._taken: set[tuple[int, int]] = set()
        self._outputs = _standard_outputs()
        passed_over: list[str] = []
        for name in names:
            if name == STDIN:
                self.paths.append(name)
            elif os.path.isdir(name):
                passed_over += self._walk(name)
            else:
                self._take(name, in_folder=False)
        for path in passed_over:
            self._point_out(path)

    def _walk(self, top: str) -> list[str]:
        """Returns what it passes over. `os.walk` recurses, and so fails on a very deep folder."""
        folders, passed_over = [top], []
        while folders:
            folder = folders.pop()
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            except OSError as error:
                self.faults.append(f"cannot read {folder}: {error.strerror}")
                continue
            below = []
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if not entry.name.startswith("."):
                        below.append(entry.path)
                elif entry.name.startswith(_SHADOWS):
                    continue
                elif is_named_for_records(entry.name) or _is_sheet_of_rounds(entry):
                    self._take(entry.path, in_folder=True)
                else:
                    passed_over.append(entry.path)
            folders += reversed(below)
        return passed_over

    def _take(self, path: str, *, in_folder: bool) -> None:
        try:
            status = os.stat(path)
        except OSError:
            self.paths.append(path)  # reading it will say what is wrong
            return
        identity, is_regular = (status.st_dev, status.st_ino), stat.S_ISREG(status.st_mode)
        if identity in self._outputs and not (self._tallies and status.st_size):
            if status.st_size or not in_folder:
                self.remarks.append(f"{path} is where the output goes, and is not read")
        elif in_folder and not (is_regular and status.st_size):
            self.remarks.append(f"{path} is empty" if is_regular else f"{path} is no ordinary file, and is not read")
        elif not (self._tallies and identity in self._taken):
            self.paths.append(path)
        self._taken.add(identity)

    def _point_out(self, path: str) -> None:
        with contextlib.suppress(OSError):
            status, name = os.stat(path), os.path.basename(path)
            identity = status.st_dev, status.st_ino
            if identity in self._taken or identity in self._outputs:
                return
            if stat.S_ISDIR(status.st_mode) and not name.startswith("."):
                self.remarks.append(f"{path} is a link to a folder, and is not followed; name it to read it")
            elif stat.S_ISREG(status.st_mode) and (".kifu." in name.lower() or _begins_like_records(path)):
                self.remarks.append(f"{path} looks like records, but is no .kifu file; name it to read it")


def _is_sheet_of_rounds(entry: os.DirEntry[str]) -> bool:
    """Without a Round column it may be an export of the records beside it, as from `score --csv`."""
    with contextlib.suppress(OSError):
        if entry.name.lower().endswith(_SHEET_SUFFIXES) and entry.is_file():
            reading = Reading(islice(read_path(entry.path), 1))
            lines = "".join(reading.texts()).splitlines() if reading.kind is Kind.RESULTS else []
            return any("Round" in columns_headed_by(line) for line in lines)
    return False


def _begins_like_records(path: str) -> bool:
    record_texts = Reading(islice(read_path(path), 1)).record_texts()
    return any(map(is_like_a_record, islice(record_texts, 20)))


def _standard_outputs() -> set[tuple[int, int]]:
    """Those that are files."""
    outputs = set()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            status = os.fstat(stream.fileno())
            if stat.S_ISREG(status.st_mode):
                outputs.add((status.st_dev, status.st_ino))
    return outputs
