"""Compiles the engine once before the tests start, if any selected test needs it."""

import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
# Folders and files in which no test searches. A test that does still passes there, but compiles for itself.
WITHOUT_ENGINE = [
    "cli/commands/test_filter.py",
    "cli/commands/test_fmt.py",
    "cli/commands/test_pair.py",
    "cli/commands/test_people.py",
    "cli/commands/test_replay.py",
    "cli/commands/test_score.py",
    "cli/commands/test_standings.py",
    "cli/commands/test_stats.py",
    "cli/commands/test_validate.py",
    "cli/files",
    "core/games",
    "core/events",
    "notation",
    "support",
]


def needs_engine(argument, folder):
    """Returns whether a pytest argument, given in that folder, may select a test that searches."""
    path = (folder / argument.partition("::")[0]).resolve()
    return not any(path.is_relative_to(TESTS / area) for area in WITHOUT_ENGINE)


def compile_kernels():
    """Compiles both engines in parallel, into the cache that every worker and subprocess then reads."""
    modules = "territorial.searcher", "race.auctions"
    children = [
        subprocess.Popen([sys.executable, "-c", f"import kifu.core.engine.compiled.{name}"]) for name in modules
    ]
    for child in children:
        child.wait()
