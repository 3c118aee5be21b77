"""The folder that the server shares. Every file name in a request becomes a path here, and nowhere else."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from werkzeug.exceptions import NotFound

from kifu.core.messages import N_, _, quoted
from kifu.notation.open.streams import read_path
from kifu.notation.pipeline import RecordFile, SplitText, parse_record
from kifu.notation.validate.game import ValidatedGame, validate_record

RECORD_SUFFIXES = (".kifu",)
MAX_FILE_MEGABYTES = 2  # about 5,000 games; a page must not keep the browser waiting
# A name has no folder, drive or stream in it, and is not hidden. The Windows rules apply on every system.
_PLAIN_NAME = re.compile(r'(?!\.)[^\x00-\x1f\ud800-\udfff/\\:*?"<>|]{1,255}')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


class FileEntry(NamedTuple):
    name: str
    modified: float
    size: int


class Folder:
    """The ordinary files directly inside one folder."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(os.path.realpath(root))

    def path(self, name: str, suffixes: tuple[str, ...] = RECORD_SUFFIXES, *, must_exist: bool = True) -> str:
        """Returns the path of a file in the folder. Raises NotFound for any name that could lead somewhere else."""
        if _PLAIN_NAME.fullmatch(name) and not _WINDOWS_DEVICE.match(name) and name.lower().endswith(suffixes):
            path = self.root / name
            with suppress(OSError):
                if not must_exist and not os.path.lexists(path):
                    return str(path)
                if Path(os.path.realpath(path)).is_relative_to(self.root) and stat.S_ISREG(path.stat().st_mode):
                    return str(path)
        raise NotFound(_("The folder has no file {name} that kifu can open.", name=quoted(name)))

    def files(self, suffixes: tuple[str, ...] = RECORD_SUFFIXES) -> list[FileEntry]:
        """Returns the files that `path` accepts, the newest first."""
        entries = []
        for name in os.listdir(self.root):
            with suppress(NotFound, OSError):
                status = os.stat(self.path(name, suffixes))
                entries.append(FileEntry(name, status.st_mtime, status.st_size))
        return sorted(entries, key=lambda entry: entry.modified, reverse=True)

    def require_small(self, name: str) -> None:
        """Raises OSError if a file of records is over the limit, whether on disk or when it is unpacked."""
        require_size(os.path.getsize(self.path(name)))
        for _text in open_limited(read_path(self.path(name))).texts():
            pass

    def game_texts(self, name: str) -> Iterator[SplitText]:
        """Yields the text of each record in a file. Raises NotFound or OSError."""
        require_size(os.path.getsize(self.path(name)))
        return (text for text in open_limited(read_path(self.path(name))).record_texts() if text.is_game)


def validate_text(text: SplitText) -> ValidatedGame:
    return validate_record(parse_record(text))


def open_limited(chunks: Iterable[bytes]) -> RecordFile:
    """Opens a file whose text raises OSError once more than the limit has been read. A workbook has its own limits."""
    file, size = RecordFile(chunks), 0

    def count(text: str) -> None:
        nonlocal size
        size += len(text)
        require_size(size)

    file.watch(count)
    return file


def require_size(size: int) -> None:
    if size > MAX_FILE_MEGABYTES * 1_000_000:
        text = N_("It is larger than {limit} MB, which is the limit in the browser. Use kifu on the command line.")
        raise OSError(_(text, limit=MAX_FILE_MEGABYTES))
