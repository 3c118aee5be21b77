"""Reads files and pipes as chunks of bytes, and compresses and decompresses such chunks.

An empty chunk means that a pipe has paused. Every stage passes it on, so that the records so far can be answered.
"""

import contextlib
import os
import re
import select
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import IO, Any, BinaryIO, NamedTuple

from kifu.core.messages import _

_CHUNK_SIZE = 1 << 16  # bytes
_PAUSE_SECONDS = 0.03
_POLL_SECONDS = 0.05
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_GZIP_FORMAT = 31  # zlib's `wbits` for a gzip header and the largest window


def read_path(path: str | os.PathLike[str]) -> Iterator[bytes]:
    """Yields a file's bytes in chunks. Raises OSError."""
    with open(path, "rb", buffering=0) as file:
        yield from read_stream(file)


def read_stream(file: BinaryIO) -> Iterator[bytes]:
    """Yields the bytes of an open file or pipe as they arrive, and an empty chunk at each pause."""
    descriptor = file.fileno()
    may_pause = not stat.S_ISREG(os.fstat(descriptor).st_mode)
    while True:
        # Windows cannot wait on a pipe with a time limit, so there every read may be a pause.
        if may_pause and (os.name == "nt" or not select.select([descriptor], [], [], _PAUSE_SECONDS)[0]):
            yield b""
            wait_for_input(descriptor)
        if not (chunk := os.read(descriptor, _CHUNK_SIZE)):
            return
        yield chunk


def wait_for_input(stream: IO[Any] | int) -> None:
    """Waits until an unbuffered stream can be read, in a way that Ctrl-C always interrupts.

    Python sees a signal only between calls, so a Ctrl-C just before a plain read would be held until the read ends.
    """
    with contextlib.suppress(OSError, ValueError):  # Windows can wait only for sockets, and some streams are no files
        while not select.select([stream], [], [], _POLL_SECONDS)[0]:
            pass


class Compression(NamedTuple):
    name: str
    suffix: str
    signature: bytes  # a regular expression for the first bytes
    make_compressor: Callable[[], Any]
    make_decompressor: Callable[[], Any]


def _lazy(module: str, name: str, **arguments: int) -> Callable[[], Any]:
    """Returns a function that imports a module only when it is called, and then calls `name` in it."""
    return lambda: getattr(import_module(module), name)(**arguments)


COMPRESSIONS = (
    Compression(
        "gzip",
        ".gz",
        rb"\x1f\x8b",
        _lazy("zlib", "compressobj", wbits=_GZIP_FORMAT),
        _lazy("zlib", "decompressobj", wbits=_GZIP_FORMAT),
    ),
    Compression("bzip2", ".bz2", rb"BZh[1-9][1\x17]", _lazy("bz2", "BZ2Compressor"), _lazy("bz2", "BZ2Decompressor")),
    Compression("xz", ".xz", rb"\xfd7zXZ", _lazy("lzma", "LZMACompressor"), _lazy("lzma", "LZMADecompressor")),
    Compression(
        "zstd", ".zst", rb"\(\xb5/\xfd|[P-_]\*M\x18", _lazy(_ZSTD, "ZstdCompressor"), _lazy(_ZSTD, "ZstdDecompressor")
    ),
)
COMPRESSED_SUFFIXES = tuple(compression.suffix for compression in COMPRESSIONS)


def compression_of(head: bytes) -> Compression | None:
    """Returns the compression of a file that begins with these bytes, if it has any."""
    return next((compression for compression in COMPRESSIONS if re.match(compression.signature, head)), None)


def compress_chunks(compression: Compression, chunks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = compression.make_compressor()
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def decompress_chunks(compression: Compression, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yields the content of a compressed file, which may have several members with zeros between them.

    Raises OSError. The libraries' own file objects would silently drop whatever follows padding or damage.
    """
    decompressor = None  # for the current member
    for data in chunks:
        if not data:
            yield b""
        has_more_output = False
        while data or has_more_output:
            if decompressor is None:
                if not (data := data.lstrip(b"\0")):
                    break
                decompressor = compression.make_decompressor()
            try:
                output = decompressor.decompress(data, _CHUNK_SIZE)
            except Exception:  # each library has its own exception class
                raise OSError(_("The {compression} data is damaged.", compression=compression.name)) from None
            if output:
                yield output
            if decompressor.eof:
                data, decompressor, has_more_output = decompressor.unused_data, None, False
            else:  # zlib hands back the input that it has not used yet, and the others keep it
                data, has_more_output = getattr(decompressor, "unconsumed_tail", b""), bool(output)
    if decompressor is not None:
        raise OSError(_("The {compression} data ends too soon.", compression=compression.name))
