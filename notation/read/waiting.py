"""Waiting for input in a way that Ctrl-C always ends."""

import contextlib
import select
from typing import IO, Any

_GLANCE = 0.05  # seconds


def wait_for(stream: IO[Any] | int) -> None:
    """Until a read would not block. The stream must hold nothing back in a buffer.

    Python sees a signal only between calls, so a Ctrl-C just before a plain read would be held until the read ends.
    """
    with contextlib.suppress(OSError, ValueError):  # Windows can wait only for sockets, and some streams are no files
        while not select.select([stream], [], [], _GLANCE)[0]:
            pass
