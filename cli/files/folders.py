"""Finds the files that a command line names, searches its folders, and tells formats from file names."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import islice

from kifu.core.messages import N_, _, describe_os_error
from kifu.notation.open.file_types import FileType, parse_sheet_header
from kifu.notation.open.streams import COMPRESSED_SUFFIXES, read_path
from kifu.notation.pipeline import RecordFile, looks_like_a_record

STDIN = "-"
RECORD_SUFFIXES = tuple(f".kifu{suffix}" for suffix in ("", *COMPRESSED_SUFFIXES))
SHEET_SUFFIXES = tuple(sheet + suffix for sheet in (".csv", ".tsv") for suffix in ("", *COMPRESSED_SUFFIXES))
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_ALL_WORKBOOK_SUFFIXES = (*WORKBOOK_SUFFIXES, ".xlsb", ".xls", ".ods", ".fods", ".numbers")
_PAGE_SUFFIXES = (".html", ".htm", ".svg")
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
_OTHER_SUFFIXES = (".kifu", ".jsonl", ".csv", ".tsv", ".html", ".svg", ".pdf", ".docx", ".doc", ".odt", ".zip", ".tar")
_BACKUP_SUFFIXES = ("~", "#", ".bak", ".old", ".orig", ".swp", ".tmp")
LOCK_FILE_PREFIXES = ("._", ".#", "~$", ".~lock.")  # macOS, Emacs, Excel and LibreOffice leave these beside a file
_RESULT_CELL = r"1 ?[-:] ?0|0 ?[-:] ?1|½-½|1/2-1/2|[○●].?[○●]"
# kifu never writes a file in another format than the one that its suffix promises.
_FORMATS = {suffix: suffix[1:] for suffix in (*_OTHER_SUFFIXES, *_IMAGE_SUFFIXES, *_ALL_WORKBOOK_SUFFIXES)}
_FORMATS |= {".pgn": "kifu", ".json": "jsonl", ".htm": "html", ".xhtml": "html"}

_FileIdentity = tuple[int, int] | str


def is_named_for_records(path: str) -> bool:
    return path.lower().endswith(RECORD_SUFFIXES)


def format_promised_by(path: str) -> str | None:
    """Returns the format that a file's name promises, such as `csv`, or None for a name such as `notes.txt`."""
    stem, suffix = os.path.splitext(path.lower())
    return _FORMATS.get(os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix)


def is_named_for(path: str, file_format: str | None) -> bool:
    """Returns whether an uncompressed file in this format may have this name. None stands for plain text."""
    return not path.lower().endswith(COMPRESSED_SUFFIXES) and format_promised_by(path) in (None, file_format)


def unreadable_message(path: str, error: OSError) -> str:
    return _("{path} cannot be read: {reason}", path=path, reason=describe_os_error(error))


class Content(Enum):
    """What a file means for the event in its folder."""

    ROUNDS = auto()
    NO_ROUNDS = auto()  # records of people, none of which has a Round
    BOT_GAMES = auto()
    NO_ROUND_COLUMN = auto()
    UNKNOWN_HEADINGS = auto()
    NO_GAMES = auto()  # such as a list of players, or exported standings


def content_of_sheet(file: RecordFile) -> Content:
    """Tells what a workbook holds, or a CSV file by its first lines. Raises OSError."""
    from kifu.notation.parse.result_sheet import is_export_header
    from kifu.notation.parse.workbook import holds_results

    if file.worksheets is not None:
        return Content.ROUNDS if any(map(holds_results, file.worksheets)) else Content.NO_GAMES
    all_lines = (line for text in file.texts() for line in text.splitlines() if line.strip("\ufeff \t"))
    lines = list(islice(all_lines, 1000))
    headers = list(filter(None, map(parse_sheet_header, lines))) if file.file_type is FileType.RESULTS else []
    if not lines or any("Round" in header for header in headers):  # reading an empty file says that it is empty
        return Content.ROUNDS
    rows = [[cell.strip('\ufeff" ') for cell in re.split("[,;\t]", line)] for line in lines]
    if is_export_header(rows[0]):
        return Content.NO_GAMES
    if headers:
        return Content.NO_ROUND_COLUMN
    return Content.NO_GAMES if _is_list_of_players(rows) else Content.UNKNOWN_HEADINGS


_SHEET_PROBLEMS = {
    Content.NO_ROUND_COLUMN: N_(
        "{path} has no Round column, so it is not read. "
        "Add that column, name the file in the command, or move it out of the folder."
    ),
    Content.UNKNOWN_HEADINGS: N_(
        "{path} has no headings that kifu knows, so it is not read. "
        "Give it the headings Round, White, Black and Result, or move it out of the folder."
    ),
}


class FileListing:
    """The files to read, and messages about the files that are skipped.

    The list is made before anything is written, so a file that is empty now is not read back after `tee` has filled it.

    A command that `tallies`, such as standings, reads everything before it writes and counts each file once. For such
    a command it is an error, not a note, to skip a file that may hold results: its table or pairing would be wrong.
    """

    def __init__(self, names: Iterable[str], *, tallies: bool, encoding: str | None = None) -> None:
        self.paths: list[str] = []
        self.notes: list[str] = []
        self.errors: list[str] = []
        self._tallies, self._encoding = tallies, encoding
        self._seen: set[_FileIdentity] = set()
        self._workbook_errors: dict[str, OSError] = {}
        self._contents: dict[str, Content] = {}
        skipped: list[str] = []
        for name in names:
            if name == STDIN:
                self.paths.append(name)
            elif os.path.isdir(name):
                skipped += self._search_folder(name)
            else:
                self._add_file(name, in_folder=False)
        for path in skipped:
            with suppress(OSError):  # a broken link, or a binary file
                self._explain_skipped_file(path)

    def _search_folder(self, top: str) -> list[str]:
        """Adds the records and the sheets of results in a folder and its subfolders. Returns the other files."""
        folders, skipped = [top], []
        while folders:  # os.walk is recursive, and fails on a very deep folder
            folder = folders.pop()
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
                self._seen.add(_identity(folder, os.stat(folder)))
            except OSError as error:
                self.errors.append(unreadable_message(folder, error))
                continue
            subfolders = []
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if not entry.name.startswith("."):
                        subfolders.append(entry.path)
                elif entry.name.startswith(LOCK_FILE_PREFIXES):
                    continue
                elif is_named_for_records(entry.name) or self._may_be_sheet_of_rounds(entry):
                    self._add_file(entry.path, in_folder=True)
                else:
                    skipped.append(entry.path)
            folders += reversed(subfolders)
        return skipped

    def _add_file(self, path: str, *, in_folder: bool) -> None:
        try:
            status = os.stat(path)
        except OSError:
            status = None
        if status is None or (not in_folder and is_emptied_by_shell(path)):
            self.paths.append(path)  # opening it reports the error
            return
        identity = _identity(path, status)
        if descriptors_writing_to(status) and not (self._tallies and status.st_size):
            if status.st_size or not in_folder:
                self.notes.append(_("{path} is where the output goes, so it is not read.", path=path))
        elif in_folder and not stat.S_ISREG(status.st_mode):
            self.notes.append(_("{path} is not an ordinary file, so it is not read.", path=path))
        elif in_folder and not status.st_size:
            self.notes.append(_("{path} is empty.", path=path))
        elif not (self._tallies and identity in self._seen):
            self.paths.append(path)
        self._seen.add(identity)

    def _may_be_sheet_of_rounds(self, entry: os.DirEntry[str]) -> bool:
        name = entry.name.lower()
        if not (name.endswith((*SHEET_SUFFIXES, *WORKBOOK_SUFFIXES)) and entry.is_file()):
            return False
        try:
            file = RecordFile(read_path(entry.path), self._encoding)
            is_misnamed = name.endswith(WORKBOOK_SUFFIXES) and file.worksheets is None
            self._contents[entry.path] = Content.ROUNDS if is_misnamed else content_of_sheet(file)
        except OSError as error:
            self._workbook_errors[entry.path] = error
            return name.endswith(SHEET_SUFFIXES)  # opening it reports the error
        return self._contents[entry.path] is Content.ROUNDS

    def _explain_skipped_file(self, path: str) -> None:
        """Adds a message if the user may have expected this file to be read."""
        status, name = os.stat(path), os.path.basename(path).lower()
        identity = _identity(path, status)
        if identity in self._seen or descriptors_writing_to(status):
            return
        self._seen.add(identity)
        stem = os.path.splitext(path)[0]
        problem = None  # the message for a file that may hold results
        if name.endswith(WORKBOOK_SUFFIXES) and path not in self._workbook_errors:  # it holds no results
            return
        if name.endswith(_ALL_WORKBOOK_SUFFIXES):
            sheets = (other for other in self.paths if other.lower().endswith(SHEET_SUFFIXES))
            if sheet := next((sheet for sheet in sheets if os.path.splitext(sheet)[0] == stem), None):
                self.notes.append(_("{path} is a workbook, and {sheet} is read in its place.", path=path, sheet=sheet))
            elif error := self._workbook_errors.get(path):
                (self.errors if self._tallies else self.notes).append(unreadable_message(path, error))
            else:
                problem = N_(
                    "{path} is a kind of workbook that kifu cannot read. "
                    "Save it as {stem}.xlsx, and move the old file out of the folder."
                )
        elif stat.S_ISDIR(status.st_mode) and not name.startswith("."):
            problem = N_("{path} is a link to a folder, and is not followed. To read it, name it in the command.")
        elif not stat.S_ISREG(status.st_mode) or name.endswith(_PAGE_SUFFIXES):
            return
        elif name.endswith(SHEET_SUFFIXES):
            problem = _SHEET_PROBLEMS.get(self._contents[path])
        elif name.endswith(_BACKUP_SUFFIXES):
            if ".kifu" in name or self._begins_like_records(path):
                self.notes.append(_("{path} looks like a backup. To read it, name it in the command.", path=path))
        elif self._begins_like_records(path):
            problem = N_(
                "{path} looks like records, but is not read because it is not a .kifu file. "
                "Rename it, name it in the command, or move it out of the folder."
            )
        elif ".kifu." in name:
            self.notes.append(_("{path} is not a .kifu file. To read it, name it in the command.", path=path))
        if problem:
            (self.errors if self._tallies else self.notes).append(_(problem, path=path, stem=stem))

    def _begins_like_records(self, path: str) -> bool:
        record_texts = RecordFile(islice(read_path(path), 1), self._encoding).record_texts()
        return any(map(looks_like_a_record, islice(record_texts, 20)))


def _is_list_of_players(rows: Sequence[Sequence[str]]) -> bool:
    """Returns whether a sheet has one column, or a heading over one column of names, and no rounds or results."""
    from kifu.notation.syntax.tags import FAMILY_NAME, NAME, player_columns, result_columns

    if any(re.fullmatch(_RESULT_CELL, cell) for row in rows for cell in row):
        return False
    for row in rows:
        columns = player_columns(row)
        if columns.count(NAME) == 1 or columns.count(FAMILY_NAME) == 1:
            return not {"Round", "Result"} & set(result_columns(row))
    return not any(any(row[1:]) for row in rows)


def _identity(path: str, status: os.stat_result) -> _FileIdentity:
    """Identifies a file by its inode, or by its path on the network and virtual drives where every inode is 0."""
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))


def descriptors_writing_to(file: os.stat_result) -> list[int]:
    """Returns the descriptors of standard output and standard error, where they are redirected to this file."""

    def fingerprint(status: os.stat_result) -> tuple[int, ...]:
        # A stream has no path, so without an inode the size and the time of the last change must do.
        return (status.st_dev, status.st_ino) if status.st_ino else (status.st_dev, status.st_size, status.st_mtime_ns)

    descriptors = []
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            output = os.fstat(stream.fileno())
            if stat.S_ISREG(output.st_mode) and fingerprint(output) == fingerprint(file):
                descriptors.append(stream.fileno())
    return descriptors


def is_emptied_by_shell(path: str) -> bool:
    """Returns whether this input is empty and is also where `>` sends the output, as in `kifu fmt a.kifu > a.kifu`.

    A file that is reached only through its folder is not tested, because it cannot be told from a new one.
    """
    with suppress(OSError):
        status = os.fstat(sys.stdin.fileno()) if path == STDIN else os.stat(path)
        if status.st_size or not (descriptors := descriptors_writing_to(status)):
            return False
        if sys.platform == "win32":
            # There kifu expands wildcards itself, so they also match a new file that the shell has just made.
            return path == STDIN or any(argument.endswith(path) for argument in sys.argv)
        import fcntl

        return any(not fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND for descriptor in descriptors)  # not `>>`
    return False
