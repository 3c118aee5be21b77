"""Exchanges lines with a bot's process, and logs them for `--log`.

Every wait has a deadline, and the process cannot outlive kifu. The bot's standard error is kifu's own. A thread serves
each pipe, because Windows cannot wait for a pipe with a time limit.
"""

import contextlib
import os
import queue
import re
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from io import FileIO
from typing import IO, TypeVar

from kifu.cli.errors import CommandError
from kifu.cli.matches.process_tree import ProcessTree
from kifu.core.engine.players import Forfeit
from kifu.core.messages import N_, Message, Text, _, describe_os_error, printable

T = TypeVar("T")

# Start-up and the handshake are off the clock. During them a bot may be idle, or compute, for this long.
IDLE_SECONDS = 10
BUSY_SECONDS = 120
_MAX_LINE_BYTES = 1 << 16
_MAX_REPLY_BYTES = 1 << 20
_MAX_WAITING_CHUNKS = 16  # Beyond this, a bot that floods its output has to wait.
_MIN_SEND_SECONDS = 1  # Even a bot with no time left is not blamed for a delay in kifu's own thread.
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
        raise CommandError(
            Message(N_("Cannot write {path}: {error}."), path=path, error=describe_os_error(error))
        ) from None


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
        # On POSIX the bot's end of its input stays open here until it first answers, for `has_read_input`. On macOS
        # only that end of a pipe tells how much is unread.
        self._input_read_end = FileIO(read_end)
        try:
            self._tree = ProcessTree(command, stdin=read_end)
        except OSError:
            self._input_read_end.close()
            os.close(write_end)
            raise
        if sys.platform == "win32":
            self._input_read_end.close()
        self._child = self._tree.root
        self._unsent: queue.Queue[bytes] = queue.Queue()  # Empty bytes close the bot's input.
        self._send_results: queue.Queue[bool] = queue.Queue()
        self._chunks: queue.Queue[bytes] = queue.Queue(_MAX_WAITING_CHUNKS)  # Empty bytes are the end of its output.
        self._has_answered = self._has_output_ended = False
        self._first_line_is_read = threading.Event()  # only on Windows
        threading.Thread(target=self._write_input, args=[FileIO(write_end, "w")], daemon=True).start()
        threading.Thread(target=self._read_output, args=[self._child.stdout], daemon=True).start()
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
        self._unsent.put(f"{line}\n".encode())
        if not _take(self._send_results, time.monotonic() + max(timeout, _MIN_SEND_SECONDS)):
            raise self._disconnected()

    def receive(self, deadline: float) -> str:
        """Returns the next line that is not blank. The deadline is a value of `time.monotonic`."""
        while True:
            line, newline, rest = self._buffer.lstrip().partition(b"\n")
            if len(line) > _MAX_LINE_BYTES or self._reply_bytes > _MAX_REPLY_BYTES:
                raise engine_failure(Message(N_("The bot flooded its output.")))
            if newline:
                self._buffer = rest
                if not self._has_answered:
                    self._has_answered = True
                    self._input_read_end.close()
                    self._tree.remember_children()
                text = line.decode("utf-8-sig", errors="replace").strip()
                self._log_lines("<", text)
                return text
            if not (chunk := self._next_chunk(deadline)):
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
        """Returns whether the bot has read the first line that was sent, or writes something within a moment."""
        if self._has_answered or not self._has_unread_input():
            return True
        time.sleep(0.002)
        return not self._chunks.empty()

    def close(self, *, gracefully: bool) -> None:
        """Kills the bot and its children. With `gracefully`, it first gets a moment to exit by itself."""
        self._tree.remember_children()
        self._unsent.put(b"")
        self._input_read_end.close()
        self._tree.kill(after_seconds=0.3 if gracefully else 0)
        # The output ends at once, unless a child has escaped and holds the pipe.
        deadline = time.monotonic() + 0.3
        with contextlib.suppress(BotTimeout):
            while time.monotonic() < deadline and (chunk := self._next_chunk(deadline)):
                self._buffer += chunk if len(self._buffer) < _MAX_LINE_BYTES else b""
        self._log_lines("<", self._buffer.decode(errors="replace"))

    def _write_input(self, pipe: FileIO) -> None:
        with pipe:
            while data := self._unsent.get():
                try:
                    while data:
                        data = data[os.write(pipe.fileno(), data) :]
                except OSError:  # A closed pipe is EPIPE on POSIX, and EINVAL on Windows.
                    pass
                self._send_results.put(not data)
                if sys.platform == "win32" and not self._first_line_is_read.is_set():
                    with contextlib.suppress(OSError):
                        os.fsync(pipe.fileno())  # This is FlushFileBuffers, which waits until the pipe is empty.
                    self._first_line_is_read.set()

    def _read_output(self, pipe: IO[bytes]) -> None:
        with pipe, contextlib.suppress(OSError):
            while chunk := pipe.read(_MAX_LINE_BYTES):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def _next_chunk(self, deadline: float) -> bytes:
        chunk = b"" if self._has_output_ended else _take(self._chunks, deadline)
        self._has_output_ended = not chunk
        return chunk

    def _has_unread_input(self) -> bool:
        if sys.platform == "win32":
            return not self._first_line_is_read.is_set()
        import fcntl
        import termios

        return struct.unpack("i", fcntl.ioctl(self._input_read_end, termios.FIONREAD, bytes(4))) != (0,)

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


def _take(items: queue.Queue[T], deadline: float) -> T:
    """Returns the next item, or raises BotTimeout. It waits in short steps, since on Windows Ctrl-C ends no wait."""
    while True:
        seconds_left = max(0, deadline - time.monotonic())
        try:
            return items.get(timeout=min(seconds_left, 0.1))
        except queue.Empty:
            if not seconds_left:
                raise BotTimeout from None
