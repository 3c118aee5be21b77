"""Files and pipes as chunks of bytes."""

import os
import select
import stat
from collections.abc import Iterator
from typing import BinaryIO

from kifu.notation.read.waiting import wait_for

_CHUNK = 1 << 16
_PAUSE_SECONDS = 0.03


def read_path(path: str | os.PathLike[str]) -> Iterator[bytes]:
    """Raises OSError."""
    with open(path, "rb", buffering=0) as file:
        yield from read_stream(file)


def read_stream(file: BinaryIO) -> Iterator[bytes]:
    """Yields an empty chunk when a pipe has paused, so that what has come can be answered."""
    descriptor = file.fileno()
    may_pause = not stat.S_ISREG(os.fstat(descriptor).st_mode)
    while True:
        # Windows cannot wait on a pipe with a time limit, so there every read may be a pause.
        if may_pause and (os.name == "nt" or not select.select([descriptor], [], [], _PAUSE_SECONDS)[0]):
            yield b""
            wait_for(descriptor)
        if not (chunk := os.read(descriptor, _CHUNK)):
            return
        yield chunk
