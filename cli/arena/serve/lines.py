"""The lines that a runner sends."""

import io
import sys
from collections.abc import Iterator
from typing import cast

from kifu.notation.read.waiting import wait_for

_LONGEST = 8 << 20


def input_lines() -> Iterator[str]:
    """An endless line is cut short, so that it is refused and not stored."""
    line = bytearray()
    for part in _parts():
        if len(line) < _LONGEST:
            line += part
        if part.endswith(b"\n"):
            kept = line if len(line) < _LONGEST else line[:100] + b"...?"
            if text := kept.decode(errors="replace").strip("\ufeff \t\r\n"):
                yield text
            line.clear()


def _parts() -> Iterator[bytes]:
    """The input as it comes, cut after each newline, and with one at the end."""
    stream = cast(io.BufferedReader, sys.stdin.buffer)
    while True:
        wait_for(stream)
        if not (chunk := stream.read1(1 << 16)):
            break
        yield from io.BytesIO(chunk)
    yield b"\n"
