"""Packed files. The libraries' file objects would drop, unannounced, whatever follows padding or damage."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import Any, NamedTuple

_CHUNK = 1 << 16
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_GZIP_WINDOW = 31


class Packing(NamedTuple):
    name: str
    suffix: str
    signature: bytes  # a regular expression
    packer: Callable[[], Any]
    unpacker: Callable[[], Any]


def _late(module: str, name: str, **arguments: int) -> Callable[[], Any]:
    return lambda: getattr(import_module(module), name)(**arguments)


PACKINGS = (
    Packing(
        "gzip",
        ".gz",
        rb"\x1f\x8b",
        _late("zlib", "compressobj", wbits=_GZIP_WINDOW),
        _late("zlib", "decompressobj", wbits=_GZIP_WINDOW),
    ),
    Packing("bzip2", ".bz2", rb"BZh[1-9][1\x17]", _late("bz2", "BZ2Compressor"), _late("bz2", "BZ2Decompressor")),
    Packing("xz", ".xz", rb"\xfd7zXZ", _late("lzma", "LZMACompressor"), _late("lzma", "LZMADecompressor")),
    Packing(
        "zstd",
        ".zst",
        rb"\(\xb5/\xfd|[P-_]\*M\x18",
        _late(_ZSTD, "ZstdCompressor"),
        _late(_ZSTD, "ZstdDecompressor"),
    ),
)
PACKED_SUFFIXES = tuple(packing.suffix for packing in PACKINGS)


def packing_of(head: bytes) -> Packing | None:
    if head[:1] in b"[{":  # nearly every file, which need not wait for the expressions to be compiled
        return None
    return next((packing for packing in PACKINGS if re.match(packing.signature, head)), None)


def packed(packing: Packing, chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = packing.packer()
    for chunk in chunks:
        yield packer.compress(chunk)
    yield packer.flush()


def unpacked(packing: Packing, chunks: Iterator[bytes]) -> Iterator[bytes]:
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
