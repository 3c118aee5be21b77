"""Files and pipes as chunks of bytes."""

import os
import select
import stat
from collections.abc import Iterator
from typing import BinaryIO

from kifu.notation.waiting import wait_for

_CHUNK = 1 << 16
_PAUSE_SECONDS = 0.03


def read_path(path: str | os.PathLike[str]) -> Iterator[bytes]:
    """Raises OSError, also for a damaged .gz file."""
    with open(path, "rb", buffering=0) as file:
        yield from read_stream(file)


def read_stream(file: BinaryIO) -> Iterator[bytes]:
    """Unpacks gzip. Yields an empty chunk when a pipe has paused, so that what has come can be answered."""
    chunks = _chunks(file.fileno())
    head = next(filter(None, chunks), b"")
    if head.startswith(b"\x1f\x8b"):
        yield from _unpacked(head, chunks)
    else:
        yield head
        yield from chunks


def _chunks(descriptor: int) -> Iterator[bytes]:
    may_pause = not stat.S_ISREG(os.fstat(descriptor).st_mode)
    while True:
        # Windows cannot wait on a pipe with a time limit, so there every read may be a pause.
        if may_pause and (os.name == "nt" or not select.select([descriptor], [], [], _PAUSE_SECONDS)[0]):
            yield b""
            wait_for(descriptor)
        if not (chunk := os.read(descriptor, _CHUNK)):
            return
        yield chunk


def _unpacked(data: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The gzip module would hold back what it had unpacked before a fault, and cannot tell a pause."""
    import zlib

    while data.strip(b"\0"):
        member = zlib.decompressobj(wbits=31)
        while not member.eof:
            try:
                text = member.decompress(data, _CHUNK)
            except zlib.error as error:
                raise OSError(f"the gzip data is damaged ({error})") from None
            data = member.unconsumed_tail
            if text:
                yield text
            elif not data and not member.eof:
                if (chunk := next(chunks, None)) is None:
                    raise OSError("the gzip data ends too soon")
                if not (data := chunk):
                    yield b""
        data = member.unused_data or next(filter(None, chunks), b"")
