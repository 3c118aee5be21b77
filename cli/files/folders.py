"""The files that the names on a command line stand for."""

import contextlib
import os
import re
import stat
import sys
from collections.abc import Iterable, Sequence
from itertools import islice

from kifu.notation.open.file_types import FileType, columns_headed_by
from kifu.notation.open.streams import COMPRESSED_SUFFIXES, read_path
from kifu.notation.pipeline import RecordFile, looks_like_a_record

STDIN = "-"
_SUFFIXES = tuple(f".kifu{packed}" for packed in ("", *COMPRESSED_SUFFIXES))
_SHEET_SUFFIXES = tuple(sheet + packed for sheet in (".csv", ".tsv") for packed in ("", *COMPRESSED_SUFFIXES))
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".fods", ".numbers")
_PAGE_SUFFIXES = (".html", ".htm", ".svg")
_BACKUP_SUFFIXES = ("~", "#", ".bak", ".old", ".orig", ".swp", ".tmp")
_HELPER_PREFIXES = ("._", ".#", "~$", ".~lock.")  # what macOS, Emacs, Excel and LibreOffice leave beside a file
# Headings that show a file to be the CSV of score, of standings, or of stats and balance.
_EXPORT_HEADINGS = ({"file", "record", "game"}, {"rank", "player", "points"}, {"game", "options", "seats"})
_RESULT_CELL = r"1 ?[-:] ?0|0 ?[-:] ?1|½-½|1/2-1/2|[○●].?[○●]"
# The format that each suffix promises. kifu never writes a file in another format than its name promises.
_FORMATS = {".kifu": "kifu", ".pgn": "kifu", ".json": "jsonl", ".htm": "html", ".xhtml": "html"}
for _suffix in (".jsonl", ".csv", ".tsv", ".html", ".svg", ".pdf", ".docx", ".doc", ".odt", ".zip", ".tar"):
    _FORMATS[_suffix] = _suffix[1:]
for _suffix in (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", *_WORKBOOK_SUFFIXES):
    _FORMATS[_suffix] = _suffix[1:]

_Identity = tuple[int, int] | str


def is_named_for_records(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def format_promised_by(path: str) -> str | None:
    """The format that a file's name promises, such as `csv`, or None for a name such as `notes.txt`."""
    stem, suffix = os.path.splitext(path.lower())
    return _FORMATS.get(os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix)


def is_named_for(path: str, form: str | None) -> bool:
    """Whether an uncompressed file in this format may have this name. None stands for plain text."""
    return not path.lower().endswith(COMPRESSED_SUFFIXES) and format_promised_by(path) in (None, form)


def is_emptied_by_shell(path: str) -> bool:
    """Whether this input is empty and is also where `>` sends the output, as in `kifu fmt a.kifu > a.kifu`."""
    with contextlib.suppress(OSError):
        status = os.fstat(sys.stdin.fileno()) if path == STDIN else os.stat(path)
        if not status.st_size:
            return any(not _may_be_new(path, descriptor) for descriptor in _outputs_to(status))
    return False


class Listing:
    """Made before anything is written, so a file that is empty now is not read back once `tee` has filled it.

    A command that `tallies` writes only after it has read everything, and counts each file once. For such a command,
    a file that may hold results and is not read is a fault, since the table or the pairing would be wrong without it.
    """

    def __init__(self, names: Iterable[str], *, tallies: bool, encoding: str | None = None) -> None:
        self.paths: list[str] = []
        self.remarks: list[str] = []
        self.faults: list[str] = []
        self._tallies, self._encoding = tallies, encoding
        self._unread = self.faults if tallies else self.remarks
        self._seen: set[_Identity] = set()
        passed_over: list[str] = []
        for name in names:
            if name == STDIN:
                self.paths.append(name)
            elif os.path.isdir(name):
                passed_over += self._walk(name)
            else:
                self._take(name, in_folder=False)
        for path in passed_over:
            with contextlib.suppress(OSError):  # a broken link, or a binary file
                self._point_out(path)

    def _walk(self, top: str) -> list[str]:
        """Returns what it passes over. `os.walk` recurses, and so fails on a very deep folder."""
        folders, passed_over = [top], []
        while folders:
            folder = folders.pop()
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
                self._seen.add(_identity(folder, os.stat(folder)))
            except OSError as error:
                self.faults.append(f"cannot read {folder}: {error.strerror}")
                continue
            below = []
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if not entry.name.startswith("."):
                        below.append(entry.path)
                elif entry.name.startswith(_HELPER_PREFIXES):
                    continue
                elif is_named_for_records(entry.name) or self._may_be_sheet_of_rounds(entry):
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
        identity, is_regular = _identity(path, status), stat.S_ISREG(status.st_mode)
        if not in_folder and is_emptied_by_shell(path):
            self.paths.append(path)  # likewise
        elif _outputs_to(status) and not (self._tallies and status.st_size):
            if status.st_size or not in_folder:
                self.remarks.append(f"{path} is where the output goes, and is not read")
        elif in_folder and not (is_regular and status.st_size):
            self.remarks.append(f"{path} is empty" if is_regular else f"{path} is no ordinary file, and is not read")
        elif not (self._tallies and identity in self._seen):
            self.paths.append(path)
        self._seen.add(identity)

    def _may_be_sheet_of_rounds(self, entry: os.DirEntry[str]) -> bool:
        if not (entry.name.lower().endswith(_SHEET_SUFFIXES) and entry.is_file()):
            return False
        try:
            kind, lines = self._beginning(entry.path)
        except OSError:
            return True  # reading it will say what is wrong
        return not lines or (kind is FileType.RESULTS and any("Round" in columns_headed_by(line) for line in lines))

    def _point_out(self, path: str) -> None:
        status, name = os.stat(path), os.path.basename(path).lower()
        identity = _identity(path, status)
        if identity in self._seen or _outputs_to(status):
            return
        self._seen.add(identity)
        if name.endswith(_WORKBOOK_SUFFIXES):
            self._point_out_workbook(path)
        elif stat.S_ISDIR(status.st_mode) and not name.startswith("."):
            self._unread.append(f"{path} is a link to a folder, and is not followed; name it to read it")
        elif not stat.S_ISREG(status.st_mode) or name.endswith(_PAGE_SUFFIXES):
            return
        elif name.endswith(_SHEET_SUFFIXES):
            self._point_out_sheet(path)
        elif name.endswith(_BACKUP_SUFFIXES):
            if ".kifu" in name or self._begins_like_records(path):
                self.remarks.append(f"{path} looks like a backup, and is not read; name it to read it")
        elif self._begins_like_records(path):
            self._unread.append(
                f"{path} looks like records, but is no .kifu file; rename it or name it to read it, "
                "or move it out of the folder"
            )
        elif ".kifu." in name:
            self.remarks.append(f"{path} is no .kifu file, and is not read; name it to read it")

    def _point_out_workbook(self, path: str) -> None:
        stem = os.path.splitext(path)[0]
        sheets = (each for each in self.paths if each.lower().endswith(_SHEET_SUFFIXES))
        if sheet := next((each for each in sheets if os.path.splitext(each)[0] == stem), None):
            self.remarks.append(f"{path} is a workbook, and {sheet} is read in its place")
        else:
            self._unread.append(
                f"{path} is a workbook, which kifu cannot read; save its results as {stem}.csv, "
                "or move it out of the folder"
            )

    def _point_out_sheet(self, path: str) -> None:
        kind, lines = self._beginning(path)
        rows = [[cell.strip('\ufeff" ') for cell in re.split("[,;\t]", line)] for line in lines]
        if any(headings <= set(rows[0]) for headings in _EXPORT_HEADINGS):
            return
        if kind is FileType.RESULTS and any(map(columns_headed_by, lines)):
            self._unread.append(
                f"{path} has no Round column, and is not read; add that column or name the file to read it, "
                "or move it out of the folder"
            )
        elif not _is_list_of_players(rows):
            self._unread.append(
                f"{path} has no headings that kifu knows, and is not read; head its columns Round, White, Black "
                "and Result, or move it out of the folder"
            )

    def _beginning(self, path: str) -> tuple[FileType, list[str]]:
        """What the file holds, and its first lines that are not blank. Raises OSError."""
        reading = RecordFile(read_path(path), self._encoding)
        lines = (line for text in reading.texts() for line in text.splitlines() if line.strip("\ufeff \t"))
        return reading.file_type, list(islice(lines, 1000))

    def _begins_like_records(self, path: str) -> bool:
        record_texts = RecordFile(islice(read_path(path), 1), self._encoding).record_texts()
        return any(map(looks_like_a_record, islice(record_texts, 20)))


def _is_list_of_players(rows: Sequence[Sequence[str]]) -> bool:
    """It has one column, or a heading over one column of names, and nothing that belongs to a game."""
    from kifu.notation.syntax.tags import FAMILY_NAME, NAME, player_columns, result_columns

    if any(re.fullmatch(_RESULT_CELL, cell) for row in rows for cell in row):
        return False
    for row in rows:
        meanings = player_columns(row)
        if meanings.count(NAME) == 1 or meanings.count(FAMILY_NAME) == 1:
            return not {"Round", "Result"} & set(result_columns(row))
    return not any(any(row[1:]) for row in rows)


def _identity(path: str, status: os.stat_result) -> _Identity:
    """Some network and virtual drives give every file the number 0."""
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))


def _outputs_to(file: os.stat_result) -> list[int]:
    """The descriptors of the standard streams that write to this file."""
    descriptors = []
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            output = os.fstat(stream.fileno())
            if stat.S_ISREG(output.st_mode) and _fingerprint(output) == _fingerprint(file):
                descriptors.append(stream.fileno())
    return descriptors


def _fingerprint(status: os.stat_result) -> tuple[int, ...]:
    """An open stream has no path, so a file without a number is known by its size and the time of its last change."""
    return (status.st_dev, status.st_ino) if status.st_ino else (status.st_dev, status.st_size, status.st_mtime_ns)


def _may_be_new(path: str, descriptor: int) -> bool:
    """Whether an empty output file may have held nothing before the command."""
    if sys.platform == "win32":
        # There kifu expands wildcards itself, so they match the file that the shell has just made.
        return path != STDIN and not any(argument.endswith(path) for argument in sys.argv)
    import fcntl

    return bool(fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND)  # `>>` empties nothing
