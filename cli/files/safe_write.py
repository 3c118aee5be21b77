"""Changes a user's file without risk of losing it.

Open a `GuardedFile` first, then read the file, and change it only if all of it was understood. `TextStorage` stores
the new text with the compression and the encoding of the old.
"""

import codecs
import contextlib
import errno
import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple, Self

from kifu.cli.errors import CommandError
from kifu.core.messages import _, quoted
from kifu.core.user_locale import cache_folder
from kifu.notation.open.decoding import UTF8
from kifu.notation.open.streams import Compression, compress_chunks, decompress_chunks, read_path
from kifu.notation.pipeline import RecordFile
from kifu.notation.record import Record

_REPLACE_ATTEMPTS = 10  # on Windows, where a virus scanner or the search index may hold a new file for a moment


class GuardedFile:
    """A file that no other kifu can write while it is open. Changes by other programs meanwhile are never overwritten.

    Symbolic links are followed. The methods raise CommandError if they refuse, and OSError if they fail.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self._target = os.path.realpath(path)
        self._locks = contextlib.ExitStack()
        self._status: os.stat_result | None = None  # of the file that is locked
        self._digest: bytes | None = None

    def __enter__(self) -> Self:
        if os.path.exists(self._target):
            if not (os.path.isfile(self._target) and os.access(self._target, os.W_OK)):
                raise OSError(errno.EACCES, _("This is not a regular file that may be written."), self.path)
            self._take_lock(self._target)
            self._digest = _file_digest(self._target)
        return self

    def __exit__(self, *_exception: object) -> None:
        self._locks.close()

    @property
    def exists(self) -> bool:
        return self._digest is not None

    @contextlib.contextmanager
    def replacement(self) -> Iterator[BinaryIO]:
        """Yields a temporary file. It replaces the file atomically if the block writes to it and raises nothing."""
        with self._naming_errors():
            temporary = os.path.join(os.path.dirname(self._target), f".kifu-{os.urandom(8).hex()}.tmp")
            mode = 0o600 if self.exists else 0o666  # an existing file may be private, and its mode is copied later
            try:
                with open(temporary, "xb", opener=partial(os.open, mode=mode)) as file:
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                if os.path.getsize(temporary):
                    self._replace_with(temporary)
            finally:
                with contextlib.suppress(OSError):  # it has been renamed, or could not be made
                    os.unlink(temporary)

    def append(self, data: bytes) -> None:
        """Appends all of the data, or none of it if writing fails."""
        with self._naming_errors(), open(self._target, "ab", buffering=0) as file:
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

    def _replace_with(self, temporary: str) -> None:
        new_digest = _file_digest(temporary)
        self._require_same_bytes()
        if self.exists:
            shutil.copymode(self._target, temporary)
            if sys.platform != "win32":
                with contextlib.suppress(PermissionError):
                    os.chown(temporary, os.stat(self._target).st_uid, os.stat(self._target).st_gid)
        if sys.platform == "win32":
            if not self._status:  # The lock belongs to the name, so it also covers the new file.
                self._take_lock(temporary)
            _replace_on_windows(temporary, self._target)
            self._status = os.stat(self._target)
        else:
            with self._locks.pop_all():
                self._take_lock(temporary)
                os.replace(temporary, self._target)
        self._digest = new_digest

    def _take_lock(self, path: str) -> None:
        """Locks the target, or the temporary file that is about to become it. No lock file lies beside it."""
        with contextlib.ExitStack() as locks:
            if not self._try_lock(path, locks):
                message = _("Another kifu is writing to {path}. Try again when it has finished.", path=self.path)
                raise CommandError(message)
            self._status, self._locks = os.stat(path), locks.pop_all()

    def _try_lock(self, path: str, locks: contextlib.ExitStack) -> bool:
        """Returns False if another kifu holds the lock."""
        if sys.platform == "win32":
            return self._lock_name(path, locks)
        import fcntl

        lock = locks.enter_context(open(path, "rb"))  # noqa: SIM115
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return os.path.samestat(os.fstat(lock.fileno()), os.stat(path))  # or else another kifu just replaced it
        except OSError as error:
            return not isinstance(error, BlockingIOError)  # any other error means a file system without locks

    def _lock_name(self, path: str, locks: contextlib.ExitStack) -> bool:
        """Locks a file in the cache that stands for the target. Returns False if another kifu holds it.

        Windows cannot replace a file that is open, so there the target itself cannot hold the lock.
        """
        import filelock

        keys, status = [os.path.normcase(self._target)], os.stat(path)
        if status.st_nlink > 1:  # Hard links have nothing in common but the file's number.
            keys.append(f"{status.st_dev}:{status.st_ino}")
        for key in keys:
            name = hashlib.sha256(os.fsencode(key)).hexdigest()[:32] + ".lock"
            try:
                locks.enter_context(
                    filelock.FileLock(
                        os.path.join(cache_folder() or tempfile.gettempdir(), name), timeout=0, thread_local=False
                    )
                )
            except filelock.Timeout:
                return False
        return True

    def _require_same_file(self) -> None:
        if self._status and not os.path.samestat(self._status, os.stat(self._target)):
            raise CommandError(_("Another program has replaced {path}. Check it, and try again.", path=self.path))

    def _require_same_bytes(self) -> None:
        if _file_digest(self._target) != self._digest:
            raise CommandError(
                _(
                    "{path} is left as it is, because another program changed it meanwhile. Check it, and try again.",
                    path=self.path,
                )
            )

    @contextlib.contextmanager
    def _naming_errors(self) -> Iterator[None]:
        """Makes an OSError name the user's file instead of the temporary one."""
        try:
            yield
        except OSError as error:
            raise OSError(error.errno, error.strerror or str(error), self.path) from None


def _replace_on_windows(source: str, target: str) -> None:
    """Windows refuses to replace a file that any program has open."""
    for _attempt in range(_REPLACE_ATTEMPTS):
        with contextlib.suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(0.05)
    message = _(
        "The file is unchanged, because it cannot be replaced. "
        "If it is open in Excel or another program, close it and try again."
    )
    raise OSError(errno.EACCES, message)


def _file_digest(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except FileNotFoundError:
        return None


class TextStorage(NamedTuple):
    """How text is stored in a file."""

    compression: Compression | None = None
    encoding: str = UTF8

    @classmethod
    def of(cls, file: RecordFile, *, keeps_bytes: bool = False) -> "TextStorage":
        """Returns the storage for rewriting a file. The new text is UTF-8, with two exceptions.

        The old encoding stays if it was guessed, because converting from a wrong guess would garble the text for good.
        It also stays if the caller `keeps_bytes`, as it must for an invalid record.
        """
        decoder = file.decoder
        return cls(file.compression, decoder.encoding if keeps_bytes or decoder.guessed_at is not None else UTF8)

    def require_round_trip(self, path: str, stated_encoding: str | None) -> None:
        """Raises CommandError unless the file's own text would be stored as the bytes that it has."""
        if self.encoding == UTF8:
            return
        old = decompress_chunks(self.compression, read_path(path)) if self.compression else read_path(path)
        try:
            is_same = digest(self._encode(RecordFile(read_path(path), stated_encoding).texts())) == digest(old)
        except UnicodeError:
            is_same = False
        if not is_same:
            message = _(
                "{path} is left as it is, because its text cannot be written back byte for byte. "
                "Save it as UTF-8 first, or correct its invalid records and run fmt with --encoding.",
                path=path,
            )
            raise CommandError(message)

    def to_bytes(self, texts: Iterable[str]) -> Iterator[bytes]:
        """Yields the bytes to write. Raises UnicodeError for a character that the encoding lacks."""
        chunks = self._encode(self.with_bom(iter(texts)))
        return compress_chunks(self.compression, chunks) if self.compression else chunks

    def with_bom(self, texts: Iterator[str]) -> Iterator[str]:
        """Yields the texts, beginning with a byte order mark if the encoding needs one."""
        first = next(texts, "")
        needs_bom = codecs.lookup(self.encoding).name.endswith(("-le", "-be"))
        yield "\ufeff" + first.removeprefix("\ufeff") if needs_bom else first
        yield from texts

    def _encode(self, texts: Iterable[str]) -> Iterator[bytes]:
        return iter(codecs.iterencode(texts, self.encoding, "surrogateescape"))


def require_lossless_rewrite(path: str, record: Record) -> None:
    """Raises CommandError if writing the record again would lose some of it."""
    if record.is_row:
        raise CommandError(_("{path} is left as it is, because a spreadsheet has no place for moves.", path=path))
    for key in record.unread_keys:
        message = _(
            "{path} is left as it is, because kifu would lose the key {key} on line {line}. "
            "Make it a tag, or format into a new file.",
            path=path,
            key=quoted(key),
            line=record.source.line,
        )
        raise CommandError(message)


def digest(chunks: Iterable[bytes]) -> bytes:
    sha256_hash = hashlib.sha256()
    for chunk in chunks:
        sha256_hash.update(chunk)
    return sha256_hash.digest()
