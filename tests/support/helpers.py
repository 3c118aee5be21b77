import contextlib
import json
import os
import random
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import kifu
from kifu.core.games.registry import find_game
from kifu.notation.validate.header import DefaultRules, game_with_rules

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "samples"
KIFU = [sys.executable, "-m", "kifu.cli.main"]
IS_WINDOWS = sys.platform == "win32"
PATIENCE = 60  # seconds before a wait counts as a hang; nothing here measures speed

TRIAL_AUCTIONS = {"Sixes": 2, "Naming": "drawn", "Bidding": "open", "ChipReturn": 2}
# Every game, and every option away from its default at least once.
RULE_SETS = [
    ("Territorial", {}),
    ("Territorial", {"Adjacency": "all", "Link": "pieces", "KingRule": "free", "QueenRule": "both", "Komi": "-2.5"}),
    ("Territorial", {"KingRule": "corner", "QueenRule": "white", "QueenBefore": 8, "Doubling": "queen"}),
    ("ChessNim", {}),
    ("ChessNim", {"Pieces": "K*Q"}),
    ("CheGo", {}),
    ("CheGo", {"Control": "sole", "Pieces": "RN*"}),
    ("Igel", {}),
    ("Igel", {"Seats": 3, "Rules": "all", "Lanes": 4, "Columns": 6, "Pits": "c2"}),
    ("Urigel", {"MaxBid": 6}),
    (
        "Urigel",
        {"Seats": 4, "Lanes": 3, "Columns": 5, "MaxBid": 4, "Deal": "2:Memory+3", "Cards": "Turbo Memory Fizzy"},
    ),
    ("Urigel", {"Seats": 3, "Columns": 5, "MaxBid": 4, "HedgehogsHome": 2, **TRIAL_AUCTIONS}),
]


def rules(name="Territorial", options=None):
    return game_with_rules(DefaultRules(find_game(name), {key: str(value) for key, value in (options or {}).items()}))


def walk(game, seed):
    """Each state of a random game, with its legal actions and the one taken."""
    rng, state = random.Random(seed), game.start()
    while True:
        legal = game.legal(state)
        action = rng.choice(legal) if legal else None
        yield state, legal, action
        if action is None:
            return
        state = game.play(state, action)


def random_game(name="Territorial", options=None, seed=0, limit=3000):
    game, rng = kifu.Game(name, options), random.Random(seed)
    for _ in range(limit):
        if not (legal := game.legal()):
            break
        game.play(rng.choice(legal))
    return game


def random_text(*arguments, tags=None, to="kifu", **options):
    return kifu.write([random_game(*arguments, **options).record(tags)], to=to)


def verdict(text):
    (record,) = kifu.parse(text)
    return kifu.check(record)


def codes(text):
    return [finding.code for finding in verdict(text).findings]


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def kill_group(leader):
    with contextlib.suppress(ProcessLookupError, psutil.NoSuchProcess):
        if IS_WINDOWS:
            for member in [*psutil.Process(leader.pid).children(recursive=True), leader]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
        else:
            os.killpg(leader.pid, signal.SIGKILL)


@contextlib.contextmanager
def running(command, **options):
    """A program in a process group of its own, all of which ends with the block."""
    with subprocess.Popen(command, start_new_session=True, **options) as child:
        try:
            yield child
        finally:
            kill_group(child)


def finished(command, input="", timeout=PATIENCE, **options):
    """Like subprocess.run, but a hang ends the program's children too."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes | options) as child:
        try:
            output, errors = child.communicate(input, timeout)
        except BaseException:
            kill_group(child)
            raise
    return subprocess.CompletedProcess(command, child.returncode, output, errors)


def process(*arguments, **options):
    return finished([*KIFU, *map(str, arguments)], **options)


def hear_ctrl_c():
    """A shell's background job ignores it, and would pass that on."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def started(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "bufsize": 1}
    return running([*KIFU, *map(str, arguments)], preexec_fn=None if IS_WINDOWS else hear_ctrl_c, **pipes | options)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


class Screen:
    """kifu on a pseudo-terminal."""

    def __init__(self, *arguments, program=KIFU, **environment):
        if IS_WINDOWS:
            pytest.skip("Windows has no pseudo-terminals")
        import fcntl
        import termios

        self.master, slave = os.openpty()
        self.unread = ""
        self.child = subprocess.Popen(
            [*program, *map(str, arguments)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"} | environment,
            start_new_session=True,
            preexec_fn=lambda: (hear_ctrl_c(), fcntl.ioctl(0, termios.TIOCSCTTY, 0)),
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        kill_group(self.child)
        self.child.wait()
        os.close(self.master)

    def expect(self, pattern):
        """What was shown up to the end of the next match."""
        while not (found := re.search(pattern, self.unread)):
            assert select.select([self.master], [], [], PATIENCE)[0], f"no {pattern!r} in {self.unread!r}"
            try:
                self.unread += os.read(self.master, 1 << 16).decode(errors="replace")
            except OSError:
                raise AssertionError(f"no {pattern!r} in {self.unread!r}") from None
        shown, self.unread = self.unread[: found.end()], self.unread[found.end() :]
        return shown

    def type(self, text):
        os.write(self.master, text.encode())

    def status(self):
        return self.child.wait(PATIENCE)
