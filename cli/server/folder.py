"""The folder that the server shares. Every file name in a request becomes a path here, and nowhere else."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from werkzeug.exceptions import NotFound

from kifu.core.messages import _, quoted
from kifu.notation.open.streams import read_path
from kifu.notation.pipeline import RecordFile, read_games
from kifu.notation.validate.game import ValidatedGame

RECORD_SUFFIXES = (".kifu",)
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

    def read_games(self, name: str, suffixes: tuple[str, ...] = RECORD_SUFFIXES) -> Iterator[ValidatedGame]:
        """Yields the verdict on each record of a file. Raises NotFound or OSError."""
        file = RecordFile(read_path(self.path(name, suffixes)))
        return (validated for text, validated in read_games(file) if text.is_game)
