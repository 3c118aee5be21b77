"""The lines that a runner sends."""

import sys
from collections.abc import Iterator

_LONGEST = 8 << 20


def input_lines() -> Iterator[str]:
    """An endless line is cut short, so that it is refused and not stored."""
    while line := sys.stdin.buffer.readline(_LONGEST):
        rest = line
        while len(rest) == _LONGEST and not rest.endswith(b"\n"):
            rest, line = sys.stdin.buffer.readline(_LONGEST), line[:100] + b"...?"
        if text := line.decode(errors="replace").strip("\ufeff \t\r\n"):
            yield text
