"""Starts a program in such a way that neither it nor its children can outlive kifu.

A watchdog process waits for the end of its input, which comes even if kifu is killed, and then kills them all. POSIX
has process groups for that, which also hold orphans. On Windows psutil finds the children, and the watchdog is this
file, run as a script.
"""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any


class ProcessTree:
    """A program and its children. Ctrl-C at the terminal does not reach them."""

    def __init__(self, command: Sequence[str], stdin: int) -> None:
        """Starts the program with its output on a pipe, or raises OSError."""
        self.root = _start_in_own_group(command, stdin=stdin, stdout=subprocess.PIPE, bufsize=0)
        if sys.platform == "win32":
            watchdog = [sys.executable, "-P", __file__, str(self.root.pid)]
        else:
            watchdog = ["/bin/sh", "-c", f"read _; kill -9 -{self.root.pid}"]
        self._watchdog = _start_in_own_group(
            watchdog, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self._known_children: list[Any] = []

    def remember_children(self) -> None:
        """Notes the program's children for `kill`. On Windows they cannot be found once it has exited."""
        if sys.platform == "win32":
            import psutil

            with contextlib.suppress(psutil.Error):
                self._known_children += psutil.Process(self.root.pid).children(recursive=True)

    def kill(self, after_seconds: float) -> None:
        """Kills all the processes, as soon as the program has exited or the time has passed."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.root.wait(after_seconds)
        if sys.platform == "win32":
            _kill_with_children(self._known_children)
            self.root.kill()
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.root.pid, signal.SIGKILL)
        self._watchdog.kill()
        self._watchdog.communicate()
        self.root.wait()


def _start_in_own_group(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    if sys.platform == "win32":
        return subprocess.Popen(command, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP, **options)
    return subprocess.Popen(command, start_new_session=True, **options)


def _kill_with_children(processes: list[Any]) -> None:
    """Takes psutil's processes, which never mistake a new process with a reused ID for themselves."""
    import psutil

    for parent in processes:
        with contextlib.suppress(psutil.Error):
            for process in [parent, *parent.children(recursive=True)]:
                with contextlib.suppress(psutil.Error):
                    process.kill()


def _watch(pid: int) -> None:
    import psutil

    program = psutil.Process(pid)
    sys.stdin.buffer.read()
    _kill_with_children([program])


if __name__ == "__main__":
    _watch(int(sys.argv[1]))
