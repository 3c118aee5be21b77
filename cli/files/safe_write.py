"""The one way to change a file. Open it here first, then read it, and change it only if it is understood.
How the text of a file is stored, so that new text can be stored alike.
"""

import codecs
import contextlib
import errno
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple, Self

from kifu.cli.errors import CommandError
from kifu.core.messages import quoted
from kifu.notation.open.decoding import UTF8
from kifu.notation.open.streams import Compression, compressed, decompressed, read_path
from kifu.notation.pipeline import RecordFile
from kifu.notation.record import Record


class GuardedFile:
    """While it is open no other kifu writes the file, and it takes away no bytes that came after the opening.

    It follows a link. Its methods raise Trouble for a refusal, and OSError.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self._target = os.path.realpath(path)
        self._lock: BinaryIO | None = None
        self._digest: bytes | None = None

    def __enter__(self) -> Self:
        if os.path.exists(self._target):
            if not (os.path.isfile(self._target) and os.access(self._target, os.W_OK)):
                raise OSError(errno.EACCES, "it is not a regular file that may be written", self.path)
            self._take_lock(self._target)
            self._digest = _digest(self._target)
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock:
            self._lock.close()

    @property
    def exists(self) -> bool:
        return self._digest is not None

    @contextlib.contextmanager
    def draft(self) -> Iterator[BinaryIO]:
        """A new file, which takes the old one's place in one step if the block ends well and has written to it."""
        with self._named():
            descriptor, draft = tempfile.mkstemp(prefix=".kifu-", suffix=".tmp", dir=os.path.dirname(self._target))
        try:
            with self._named(), os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            if os.path.getsize(draft):
                with self._named():
                    self._put_in_place(draft)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(draft)

    def append(self, data: bytes) -> None:
        """All of it, or nothing."""
        with self._named(), open(self._target, "ab", buffering=0) as file:
            if not self.exists:
                self._take_lock(self._target)
                self._digest = b""
            self._require_same_file()
            size = os.fstat(file.fileno()).st_size
            try:
                while data:
                    data = data[file.write(data) :]
            except BaseException:
                with contextlib.suppress(OSError):
                    file.truncate(size)
                raise

    def truncate(self, size: int) -> None:
        self._require_same_bytes()
        os.truncate(self._target, size)

    def _put_in_place(self, draft: str) -> None:
        digest = _digest(draft)
        self._require_same_bytes()
        if self.exists:
            _inherit(self._target, draft)
        else:
            os.chmod(draft, 0o666 & ~_umask())
        with self._lock or contextlib.nullcontext():
            self._take_lock(draft)
            os.replace(draft, self._target)
        self._digest = digest

    def _take_lock(self, path: str) -> None:
        """On the file itself, since a lock file would litter the user's folder."""
        if sys.platform == "win32":
            return
        import fcntl

        lock = open(path, "rb")  # noqa: SIM115  # closed by __exit__
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_busy = not os.path.samestat(os.fstat(lock.fileno()), os.stat(path))  # just replaced by its holder
        except OSError as error:
            is_busy = isinstance(error, BlockingIOError)  # else this file system has no locks
        if is_busy:
            lock.close()
            raise CommandError(f"another kifu is writing to {self.path}; try again when it has finished")
        self._lock = lock

    def _require_same_file(self) -> None:
        if self._lock and not os.path.samestat(os.fstat(self._lock.fileno()), os.stat(self._target)):
            raise CommandError(f"something else replaced {self.path} meanwhile; look at it, and try again")

    def _require_same_bytes(self) -> None:
        if _digest(self._target) != self._digest:
            raise CommandError(
                f"{self.path} is left as it is: something else changed it meanwhile; look at it, and try again"
            )

    @contextlib.contextmanager
    def _named(self) -> Iterator[None]:
        """So that an error names the user's file, and not the draft."""
        try:
            yield
        except OSError as error:
            raise OSError(error.errno, error.strerror, self.path) from None


def _digest(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except FileNotFoundError:
        return None


def _inherit(old: str, new: str) -> None:
    shutil.copymode(old, new)
    with contextlib.suppress(PermissionError, AttributeError):
        os.chown(new, os.stat(old).st_uid, os.stat(old).st_gid)


def _umask() -> int:
    mask = os.umask(0)
    os.umask(mask)
    return mask


class Storage(NamedTuple):
    compression: Compression | None = None
    encoding: str = UTF8

    @classmethod
    def of(cls, reading: RecordFile, *, keeps_bytes: bool = False) -> "Storage":
        """UTF-8, unless some bytes must stay or the encoding is a guess: converting by a wrong one garbles for good."""
        decoder = reading.decoder
        return cls(reading.compression, decoder.encoding if keeps_bytes or decoder.guessed_at is not None else UTF8)

    def require_round_trip(self, path: str, stated: str | None) -> None:
        """Raises CommandError unless the file's own text would be stored as the bytes that it has."""
        if self.encoding == UTF8:
            return
        old = decompressed(self.compression, read_path(path)) if self.compression else read_path(path)
        try:
            is_same = digest(self._encoded(RecordFile(read_path(path), stated).texts())) == digest(old)
        except UnicodeError:
            is_same = False
        if not is_same:
            advice = "save it as UTF-8 first, or mend its invalid records and give fmt its --encoding"
            raise CommandError(f"{path} is left as it is: its text cannot be written back byte for byte; {advice}")

    def stored(self, texts: Iterable[str]) -> Iterator[bytes]:
        """Raises UnicodeError for a character that the encoding lacks."""
        chunks = self._encoded(self.marked(iter(texts)))
        return compressed(self.compression, chunks) if self.compression else chunks

    def marked(self, texts: Iterator[str]) -> Iterator[str]:
        """With a byte-order mark, if the encoding needs one."""
        first = next(texts, "")
        is_wide = codecs.lookup(self.encoding).name.endswith(("-le", "-be"))
        yield "\ufeff" + first.removeprefix("\ufeff") if is_wide else first
        yield from texts

    def _encoded(self, texts: Iterable[str]) -> Iterator[bytes]:
        return iter(codecs.iterencode(texts, self.encoding, "surrogateescape"))


def require_all_read(path: str, record: Record) -> None:
    """Raises CommandError if writing the record again would lose some of it."""
    if record.is_row:
        raise CommandError(f"{path} is left as it is: it is a spreadsheet, and has no place for moves")
    for key in record.unread_keys:
        fault = f"line {record.source.line} has the key {quoted(key)}, which kifu would lose"
        raise CommandError(f"{path} is left as it is: {fault}; make it a tag, or format into a new file")


def digest(chunks: Iterable[bytes]) -> bytes:
    whole = hashlib.sha256()
    for chunk in chunks:
        whole.update(chunk)
    return whole.digest()
