"""Helpers for all benchmarks: they time whole processes side by side, and print a figure against its target."""

import compileall
import os
import platform
import random
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import kifu
from kifu import cli, core, notation

KIFU = str(Path(sys.executable).with_name("kifu"))
# A forked child's peak memory includes its parent's, so a minimal Python process starts the command.
_RUNNER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def prepare() -> None:
    """Byte-compiles kifu, as an installation does, and prints what machine this is."""
    for package in (cli, core, notation):
        compileall.compile_dir(package.__path__[0], quiet=1)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")


def older_release() -> str:
    if not (program := os.environ.get("KIFU_OLD")):
        raise SystemExit("set KIFU_OLD to the kifu program of an older release")
    return program


def run(command: Sequence[str], status: int = 0) -> Usage:
    """Runs a command that must exit with this status, and returns its time and peak memory."""
    output = subprocess.check_output([sys.executable, "-S", "-c", _RUNNER, *command], text=True)
    code, wall, cpu, kilobytes = map(float, output.split())
    if code != status:
        raise SystemExit(f"{' '.join(command)} exited with {code:.0f}")
    return Usage(wall, cpu, kilobytes / 1024)


def side_by_side(commands: Mapping[str, Sequence[str]], rounds: int) -> dict[str, Usage]:
    """Returns each command's median usage. The commands take turns, so that other load affects all equally."""
    runs = [{name: run(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: Usage(*map(median, zip(*(one_round[name] for one_round in runs), strict=True))) for name in commands}


def check_target(what: str, value: float, *, at_least: float | None = None, at_most: float | None = None) -> bool:
    """Prints a figure beside its target, and returns whether the target is met."""
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    target = " and ".join(f"{sign} {bound}" for sign, bound in ((">=", at_least), ("<=", at_most)) if bound is not None)
    print(f"{'met   ' if met else 'MISSED'} {what}: {value:.3g} (target {target})", flush=True)
    return met


def run_parts(*parts: Callable[[], Iterable[bool]]) -> bool:
    """Runs the parts that the command line names, or all of them. Returns whether every target was met."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - by_name.keys():
        raise SystemExit(f"there is no part {unknown.pop()}; choose from {', '.join(by_name)}")
    results = [met for name in sys.argv[1:] or by_name for met in by_name[name]()]
    return all(results)


def random_game(name: str, rng: random.Random) -> kifu.Game:
    game = kifu.Game(name)
    while legal := game.legal():
        game.play(rng.choice(legal))
    return game
