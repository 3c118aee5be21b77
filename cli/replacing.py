"""Replacing a file so that it is whole at every moment: the old one, or the new."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from typing import BinaryIO


class Abandon(Exception):
    """Raised inside `replacing` to leave the old file as it is."""


@contextlib.contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """Yields a new file beside `path`, and renames it over `path` if the block ends well. Follows a link."""
    target = os.path.realpath(path)
    exists = os.path.exists(target)
    if exists and not (os.path.isfile(target) and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, "it is not a regular file that may be written", path)
    try:
        descriptor, draft = tempfile.mkstemp(prefix=".kifu-", suffix=".tmp", dir=os.path.dirname(target))
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        _inherit(target, draft) if exists else os.chmod(draft, 0o666 & ~_umask())
        os.replace(draft, target)
    except Abandon:
        pass
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def _inherit(old: str, new: str) -> None:
    shutil.copymode(old, new)
    with contextlib.suppress(PermissionError, AttributeError):
        os.chown(new, os.stat(old).st_uid, os.stat(old).st_gid)


def _umask() -> int:
    mask = os.umask(0)
    os.umask(mask)
    return mask
