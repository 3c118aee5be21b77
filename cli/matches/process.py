"""Exchanges lines with a bot's process, and logs them for `--log`.

Every wait has a deadline, and the process cannot outlive kifu. The bot's standard error is kifu's own. This module
needs POSIX pipes and process groups, so outside players do not run on Windows.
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
from kifu.core.messages import N_, Message, Text, _, printable

# Start-up and the handshake are off the clock. During them a bot may be idle, or compute, for this long.
IDLE_SECONDS = 10
BUSY_SECONDS = 120
_MAX_LINE_BYTES = 1 << 16
_MAX_REPLY_BYTES = 1 << 20
_LOG_LINE = re.compile(rb"^[0-9-]{10}T[0-9:.]{12} \S+ .* [<>] ", re.MULTILINE)


class BotLog:
    """Writes each line after the time, the game's round, the bot's name, and > (to the bot) or < (from it)."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self.round = "-"

    def add(self, bot_name: str, direction: str, line: str) -> None:
        now = datetime.now().isoformat(timespec="milliseconds")
        self._write(printable(f"{now} {self.round} {bot_name} {direction} {line}") + "\n")


def prepare_log_file(path: str) -> None:
    """Creates the file if it is missing. Raises CommandError if it cannot be written or is not a log."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            head = file.read(1 << 16)
        if head.strip() and not _LOG_LINE.search(head):
            raise CommandError(_("{path} is not a log that kifu wrote. Name another file for --log.", path=path))
    append_to_log(path, "")


def append_to_log(path: str, text: str) -> None:
    """Appends in a single write, so that a crash loses nothing and the lines of several workers do not mix."""
    try:
        with open(path, "ab") as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise CommandError(Message(N_("Cannot write {path}: {error}."), path=path, error=error.strerror)) from None


def engine_failure(reason: Text) -> Forfeit:
    return Forfeit("engine failure", reason)


class BotTimeout(Exception):
    """The bot did not read or write before the deadline."""


class BotProcess:
    """A running bot. Its methods raise BotTimeout if it is late, and Forfeit if it exits or floods its output."""

    def __init__(self, command: Sequence[str], log: Callable[[str, str], None] | None = None) -> None:
        """Starts the program, or raises OSError. `log` is called with the direction and the text of each line."""
        self._log = log
        read_end, write_end = os.pipe()
        # The bot's end of its input stays open here until it first answers, for `has_read_input`. On macOS only that
        # end of a pipe tells how much is unread.
        self._input_read_end, self._input = FileIO(read_end), FileIO(write_end, "w")
        try:
            self._child = subprocess.Popen(
                command, stdin=read_end, stdout=subprocess.PIPE, bufsize=0, start_new_session=True
            )
        except OSError:
            self._close_input()
            raise
        # Even if kifu is killed, the watchdog's input closes. It then kills the bot and the bot's children.
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -9 -{self._child.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self._child.stdout is not None
        self._output = self._child.stdout
        os.set_blocking(write_end, False)
        self._buffer = b""
        self._reply_bytes = 0  # received since the last line was sent
        self._cpu_seconds = 0.0

    @property
    def has_partial_line(self) -> bool:
        return bool(self._buffer.strip())

    def wait_for_start_up(self) -> None:
        """Waits until the process has been idle four times in a row, which is taken to mean that it has started."""
        deadline, idle_count = time.monotonic() + BUSY_SECONDS, 0
        while idle_count < 4 and time.monotonic() < deadline and self._child.poll() is None:
            time.sleep(0.01)
            idle_count = 0 if self._is_busy() else idle_count + 1
        if self._child.poll() is not None:
            raise self._disconnected()

    def send(self, line: str, timeout: float) -> None:
        self._log_lines(">", line)
        self._reply_bytes = 0
        data, deadline = f"{line}\n".encode(), time.monotonic() + timeout
        while data:
            if not _poll(self._input, select.POLLOUT, deadline - time.monotonic()):
                raise BotTimeout
            try:
                data = data[os.write(self._input.fileno(), data) :]
            except BrokenPipeError:
                raise self._disconnected() from None

    def receive(self, deadline: float) -> str:
        """Returns the next line that is not blank. The deadline is a value of `time.monotonic`."""
        while True:
            line, newline, rest = self._buffer.lstrip().partition(b"\n")
            if len(line) > _MAX_LINE_BYTES or self._reply_bytes > _MAX_REPLY_BYTES:
                raise engine_failure(Message(N_("The bot flooded its output.")))
            if newline:
                self._buffer = rest
                self._input_read_end.close()
                text = line.decode(errors="replace").strip()
                self._log_lines("<", text)
                return text
            if not _poll(self._output, select.POLLIN, deadline - time.monotonic()):
                raise BotTimeout
            if not (chunk := self._output.read(_MAX_LINE_BYTES)):
                raise self._disconnected()
            self._buffer = line + chunk
            self._reply_bytes += len(chunk)

    def wait_until(self, is_done: Callable[[], bool]) -> bool:
        """Waits off the clock, for longer if the bot is computing. Returns False if `is_done` never became true."""
        started = last_busy = time.monotonic()
        while not is_done():
            now = time.monotonic()
            if now - last_busy > IDLE_SECONDS or now - started > BUSY_SECONDS:
                return False
            if now - last_busy > 1 and self._is_busy():
                last_busy = now
        return True

    def has_read_input(self) -> bool:
        """Returns whether the bot has read all that was sent, or writes something within a moment."""
        import fcntl  # imported late, because Windows has neither module
        import termios

        if self._input_read_end.closed:
            return True
        (unread,) = struct.unpack("i", fcntl.ioctl(self._input_read_end, termios.FIONREAD, bytes(4)))
        return not unread or _poll(self._output, select.POLLIN, 0.002)

    def close(self, *, gracefully: bool) -> None:
        """Kills the bot and its children. With `gracefully`, it first gets a moment to exit by itself."""
        self._close_input()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(0.3 if gracefully else 0)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._watchdog.kill()
        self._watchdog.communicate()
        self._child.wait()
        with self._output:
            if _poll(self._output, select.POLLIN, 0):
                self._buffer += self._output.read(_MAX_LINE_BYTES)
        self._log_lines("<", self._buffer.decode(errors="replace"))

    def _close_input(self) -> None:
        self._input.close()
        self._input_read_end.close()

    def _log_lines(self, direction: str, text: str) -> None:
        if self._log:
            for line in filter(str.strip, text.split("\n")):
                self._log(direction, line)

    def _disconnected(self) -> Forfeit:
        try:
            status = self._child.wait(0.5)
        except subprocess.TimeoutExpired:
            return engine_failure(Message(N_("The bot closed its input or output.")))
        if status < 0:
            return engine_failure(Message(N_("The bot was killed by signal {signal}."), signal=-status))
        return engine_failure(Message(N_("The bot exited with status {status}."), status=status))

    def _is_busy(self) -> bool:
        """Returns whether the bot or a child of it has used the CPU since the last call, or is waiting for it."""
        import psutil

        try:
            bot = psutil.Process(self._child.pid)
            processes = [bot, *bot.children(recursive=True)]
            cpu_seconds = sum(sum(process.cpu_times()[:2]) for process in processes)
            # Other systems report a sleeping process as running too.
            is_runnable = psutil.LINUX and any(process.status() in ("running", "disk-sleep") for process in processes)
        except psutil.Error as error:
            # If one of the bot's children has just ended, the bot is still at work.
            return isinstance(error, psutil.NoSuchProcess) and error.pid != self._child.pid
        has_computed, self._cpu_seconds = cpu_seconds != self._cpu_seconds, cpu_seconds
        return bool(has_computed or is_runnable)


def _poll(pipe: IO[bytes], event: int, timeout: float) -> bool:
    poll = select.poll()
    poll.register(pipe, event)
    return bool(poll.poll(max(0, timeout) * 1000))
