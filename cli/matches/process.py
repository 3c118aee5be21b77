"""The file of `--log`: what was said to and by the bots.
An outside program on two pipes. Every wait has a deadline, and the program cannot outlive ours.
"""

import contextlib
import os
import re
import select
import signal
import struct
import subprocess
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from io import FileIO
from typing import IO

from kifu.cli.errors import CommandError
from kifu.core.engine.players import Forfeit
from kifu.core.messages import printable

_LOG_LINE = re.compile(rb"^[0-9-]{10}T[0-9:.]{12} \S+ .* [<>] ", re.MULTILINE)


class Log:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self.round = "-"  # of the game under way

    def add(self, name: str, sign: str, line: str) -> None:
        moment = datetime.now().isoformat(timespec="milliseconds")
        self._write(printable(f"{moment} {self.round} {name} {sign} {line}") + "\n")


def open_log(path: str) -> None:
    """Creates the file if it is missing. Raises CommandError if it cannot be written, or holds something else."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            head = file.read(1 << 16)
        if head.strip() and not _LOG_LINE.search(head):
            raise CommandError(f"{path} is not a log of kifu's, so --log will not add to it; name another file")
    append_to(path, "")


def append_to(path: str, text: str) -> None:
    """In one write, so that a crash loses nothing and the lines of several workers do not run into each other."""
    try:
        with open(path, "ab") as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from None


IDLE_SECONDS = 10  # to start or get ready, for a program that is not computing
BUSY_SECONDS = 120  # and for one that is
_LONGEST_LINE = 1 << 16


def failure(reason: str) -> Forfeit:
    return Forfeit("engine failure", reason)


class Silence(Exception):
    """The deadline passed."""


class Process:
    def __init__(self, command: Sequence[str], overhear: Callable[[str, str], None] | None = None) -> None:
        """Raises OSError. `overhear` gets each line, after > if it is ours and < if it is the program's."""
        self._overhear = overhear
        reading, writing = os.pipe()
        # Its end of the pipe is ours too until it first speaks: on macOS, only that end tells what is unread.
        self._its_input, self._input = FileIO(reading), FileIO(writing, "w")
        try:
            self._child = child = subprocess.Popen(
                command, stdin=reading, stdout=subprocess.PIPE, bufsize=0, start_new_session=True
            )
        except OSError:
            self._close_input()
            raise
        # However we die, this pipe closes, and the guard takes the program and its children along.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -9 -{child.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert child.stdout is not None
        self._output = child.stdout
        os.set_blocking(writing, False)
        self._pending = b""
        self._cpu_seconds = 0.0
        self.received = 0  # bytes since the last line was sent

    @property
    def partial_line(self) -> bool:
        return bool(self._pending.strip())

    def settle(self) -> None:
        """Waits until it has finished starting up. Raises Forfeit if it exits unasked."""
        deadline, quiet = time.monotonic() + BUSY_SECONDS, 0
        while quiet < 4 and time.monotonic() < deadline and self._child.poll() is None:
            time.sleep(0.01)
            quiet = 0 if self._is_busy() else quiet + 1
        if self._child.poll() is not None:
            raise self._death()

    def send(self, line: str, seconds: float) -> None:
        self._log(">", line)
        data, deadline, self.received = f"{line}\n".encode(), time.monotonic() + seconds, 0
        while data:
            if not _ready(self._input, select.POLLOUT, deadline - time.monotonic()):
                raise Silence
            try:
                data = data[os.write(self._input.fileno(), data) :]
            except BrokenPipeError:
                raise self._death() from None

    def receive(self, deadline: float) -> str:
        """The next line that is not blank."""
        while True:
            line, newline, rest = self._pending.lstrip().partition(b"\n")
            if len(line) > _LONGEST_LINE or self.received > 16 * _LONGEST_LINE:
                raise failure("it flooded its output")
            if newline:
                self._pending = rest
                text = line.decode(errors="replace").strip()
                self._its_input.close()
                self._log("<", text)
                return text
            if not _ready(self._output, select.POLLIN, deadline - time.monotonic()):
                raise Silence
            if not (chunk := self._output.read(_LONGEST_LINE)):
                raise self._death()
            self._pending, self.received = line + chunk, self.received + len(chunk)

    def patiently(self, done: Callable[[], bool]) -> bool:
        """Waits for something that is off the clock."""
        started = active = time.monotonic()
        while not done():
            now = time.monotonic()
            if now - active > IDLE_SECONDS or now - started > BUSY_SECONDS:
                return False
            if now - active > 1 and self._is_busy():
                active = now
        return True

    def has_read(self) -> bool:
        """Whether it has taken what was sent, or has anything to say. Waits a moment for the latter."""
        import fcntl
        import termios

        if self._its_input.closed:
            return True
        unread = struct.unpack("i", fcntl.ioctl(self._its_input, termios.FIONREAD, b"\0" * 4))[0]
        return not unread or _ready(self._output, select.POLLIN, 0.002)

    def close(self, *, gently: bool) -> None:
        """Gently, it gets a moment to see the end of its input."""
        child = self._child
        self._close_input()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.3 if gently else 0)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        self._guard.kill()
        self._guard.communicate()
        child.wait()
        with self._output:
            if _ready(self._output, select.POLLIN, 0):
                self._pending += self._output.read(_LONGEST_LINE)
        self._log("<", self._pending.decode(errors="replace"))  # what nobody waited for

    def _close_input(self) -> None:
        self._input.close()
        self._its_input.close()

    def _log(self, sign: str, text: str) -> None:
        if self._overhear:
            for line in filter(str.strip, text.split("\n")):
                self._overhear(sign, line)

    def _death(self) -> Forfeit:
        try:
            status = self._child.wait(0.5)
        except subprocess.TimeoutExpired:
            return failure("it closed its input or output")
        return failure(f"it was killed by signal {-status}" if status < 0 else f"it exited with status {status}")

    def _is_busy(self) -> bool:
        """Whether any of its processes has computed since the last look, or is waiting to."""
        import psutil

        try:
            program = psutil.Process(self._child.pid)
            family = [program, *program.children(recursive=True)]
            seconds = sum(sum(each.cpu_times()[:2]) for each in family)
            # Elsewhere a process that sleeps is called running too.
            is_waiting = psutil.LINUX and any(each.status() in ("running", "disk-sleep") for each in family)
        except psutil.Error as error:
            return isinstance(error, psutil.NoSuchProcess) and error.pid != self._child.pid  # a child has just ended
        has_computed, self._cpu_seconds = seconds != self._cpu_seconds, seconds
        return bool(has_computed or is_waiting)


def _ready(pipe: IO[bytes], event: int, seconds: float) -> bool:
    poll = select.poll()
    poll.register(pipe, event)
    return bool(poll.poll(max(0, seconds) * 1000))
