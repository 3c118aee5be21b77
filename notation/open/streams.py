"""Waiting for input in a way that Ctrl-C always ends.
Files and pipes as chunks of bytes.
Packed files. The libraries' file objects would drop, unannounced, whatever follows padding or damage.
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

_GLANCE = 0.05  # seconds


def wait_for_input(stream: IO[Any] | int) -> None:
    """Until a read would not block. The stream must hold nothing back in a buffer.

    Python sees a signal only between calls, so a Ctrl-C just before a plain read would be held until the read ends.
    """
    with contextlib.suppress(OSError, ValueError):  # Windows can wait only for sockets, and some streams are no files
        while not select.select([stream], [], [], _GLANCE)[0]:
            pass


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
            wait_for_input(descriptor)
        if not (chunk := os.read(descriptor, _CHUNK)):
            return
        yield chunk


_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_GZIP_WINDOW = 31


class Compression(NamedTuple):
    name: str
    suffix: str
    signature: bytes  # a regular expression
    packer: Callable[[], Any]
    unpacker: Callable[[], Any]


def _late(module: str, name: str, **arguments: int) -> Callable[[], Any]:
    return lambda: getattr(import_module(module), name)(**arguments)


COMPRESSIONS = (
    Compression(
        "gzip",
        ".gz",
        rb"\x1f\x8b",
        _late("zlib", "compressobj", wbits=_GZIP_WINDOW),
        _late("zlib", "decompressobj", wbits=_GZIP_WINDOW),
    ),
    Compression("bzip2", ".bz2", rb"BZh[1-9][1\x17]", _late("bz2", "BZ2Compressor"), _late("bz2", "BZ2Decompressor")),
    Compression("xz", ".xz", rb"\xfd7zXZ", _late("lzma", "LZMACompressor"), _late("lzma", "LZMADecompressor")),
    Compression(
        "zstd",
        ".zst",
        rb"\(\xb5/\xfd|[P-_]\*M\x18",
        _late(_ZSTD, "ZstdCompressor"),
        _late(_ZSTD, "ZstdDecompressor"),
    ),
)
COMPRESSED_SUFFIXES = tuple(packing.suffix for packing in COMPRESSIONS)


def compression_of(head: bytes) -> Compression | None:
    if head[:1] in b"[{":  # nearly every file, which need not wait for the expressions to be compiled
        return None
    return next((packing for packing in COMPRESSIONS if re.match(packing.signature, head)), None)


def compressed(packing: Compression, chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = packing.packer()
    for chunk in chunks:
        yield packer.compress(chunk)
    yield packer.flush()


def decompressed(packing: Compression, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Every member, with any zeros between them. Raises OSError. An empty chunk, in and out, is a pause."""
    member = None
    for data in chunks:
        if not data:
            yield b""
        has_more = False
        while data or has_more:
            if member is None:
                data = data.lstrip(b"\0")
                if not data:
                    break
                member = packing.unpacker()
            try:
                text = member.decompress(data, _CHUNK)
            except Exception as error:  # each library has its own
                raise OSError(f"the {packing.name} data is damaged ({error})") from None
            if text:
                yield text
            if member.eof:
                data, member, has_more = member.unused_data, None, False
            else:
                data, has_more = getattr(member, "unconsumed_tail", b""), bool(text)
    if member is not None:
        raise OSError(f"the {packing.name} data ends too soon")
