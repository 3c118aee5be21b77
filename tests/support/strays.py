"""The guard against processes that outlive their test."""

import contextlib
import os
import time
import uuid

import psutil
import pytest


@contextlib.contextmanager
def no_strays(seconds_to_leave=10):
    """Kills whatever was started in the block and is still running, and then fails.

    An orphan has no parent to be known by, so everything that the block starts inherits a mark in its environment.
    """
    mark, before = f"KIFU_TEST_{uuid.uuid4().hex}", set(psutil.pids())
    os.environ[mark] = "1"
    try:
        yield
    finally:
        os.environ.pop(mark, None)
        deadline = time.monotonic() + seconds_to_leave
        while (strays := _marked(mark, before)) and time.monotonic() < deadline:
            time.sleep(0.02)
        for stray in strays:
            with contextlib.suppress(psutil.NoSuchProcess):
                stray.kill()
    if strays:
        pytest.fail(f"left running: {', '.join(strays.values())}")


def _marked(mark, before):
    found = {}
    for pid in set(psutil.pids()) - before:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            # multiprocessing keeps one tracker for as long as its parent lives.
            if mark in process.environ() and "resource_tracker" not in (command := " ".join(process.cmdline())):
                found[process] = command
    return found
