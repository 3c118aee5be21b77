"""Walking through a game with the keyboard."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from kifu.cli.console import terminal
from kifu.cli.views.text.frames import Frames
from kifu.notation.read.waiting import wait_for

_HELP = "← → action   ↑ ↓ turn   Home End   q quit"
_KEYS = {
    "forward": ("\x1b[C", "\x1bOC", "\xe0M", "l", " ", "\r", "\n"),
    "back": ("\x1b[D", "\x1bOD", "\xe0K", "h", "\x7f"),
    "next turn": ("\x1b[B", "\x1bOB", "\xe0P", "j"),
    "last turn": ("\x1b[A", "\x1bOA", "\xe0H", "k"),
    "start": ("\x1b[H", "\x1bOH", "\x1b[1~", "\xe0G", "g"),
    "end": ("\x1b[F", "\x1bOF", "\x1b[4~", "\xe0O", "G"),
    "quit": ("q", "Q", "\x1b", "\x04"),
}
_MEANINGS = {key: meaning for meaning, keys in _KEYS.items() for key in keys}


def step_through(frames: Frames, start: int) -> None:
    if not sys.stdout.isatty():
        raise click.UsageError("--step needs a terminal; without one, use --at N")
    turn_ends = [0, *(span.stop for span in frames.turns())]
    at = start
    with _full_screen() as read_keys:
        while True:
            terminal.show(f"\x1b[H\x1b[2J{frames.at(at)}\n{at}/{frames.last}   {_HELP}\n")
            # A held key delivers several presses in one read.
            for key in re.findall("\x1b[\\[O][0-9]*.|\xe0.|.", read_keys() or "q", re.DOTALL):
                if _MEANINGS.get(key) == "quit":
                    return
                at = {
                    "forward": min(at + 1, frames.last),
                    "back": max(at - 1, 0),
                    "next turn": next((end for end in turn_ends if end > at), at),
                    "last turn": next((end for end in reversed(turn_ends) if end < at), at),
                    "start": 0,
                    "end": frames.last,
                }.get(_MEANINGS.get(key, ""), at)


@contextmanager
def _full_screen() -> Iterator[Callable[[], str]]:
    terminal.show("\x1b[?1049h\x1b[?25l")  # the alternate screen, without a cursor
    try:
        if sys.platform == "win32":
            yield click.getchar
            return
        import termios
        import tty

        # click.getchar would drop the keys that are pressed while a frame is drawn.
        with open("/dev/tty", "rb", buffering=0) as keyboard:
            usual = termios.tcgetattr(keyboard)

            def read_keys() -> str:
                wait_for(keyboard)
                return os.read(keyboard.fileno(), 256).decode(errors="ignore")

            try:
                tty.setcbreak(keyboard.fileno())
                yield read_keys
            finally:
                termios.tcsetattr(keyboard, termios.TCSADRAIN, usual)
    finally:
        terminal.show("\x1b[?25h\x1b[?1049l")
