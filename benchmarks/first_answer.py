"""Compares the time of the first `annotate`, which compiles the engine, with that of an older release.

Run `KIFU_OLD=path/to/older/kifu python -m benchmarks.first_answer [territorial] [igel] [urigel]`.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.measure import KIFU, Usage, check_target, older_release, prepare, run, run_parts

SAMPLES = Path(__file__).parents[1] / "samples"
ROUNDS = 3
NODES = 1000  # for each action; the default budget is a fixed time, which would hide the difference


def _first_run(program: str, sample: str) -> Usage:
    """Annotates a sample with empty caches, and returns the time and memory used."""
    with tempfile.TemporaryDirectory() as empty:
        caches = f"NUMBA_CACHE_DIR={empty}", f"XDG_CACHE_HOME={empty}"
        annotate = program, "annotate", "--nodes", str(NODES), str(SAMPLES / f"{sample}.kifu")
        return run([shutil.which("env") or "env", *caches, *annotate])


def _compare(sample: str) -> Iterator[bool]:
    rounds = [(_first_run(KIFU, sample), _first_run(older_release(), sample)) for _ in range(ROUNDS)]
    for name, runs in zip(("this release", "the older one"), zip(*rounds, strict=True), strict=True):
        wall, cpu, megabytes = map(median, zip(*runs, strict=True))
        print(f"{sample}, {name}: {cpu:.1f} s of CPU, {wall:.1f} s in all, {megabytes:.0f} MB")
    ratio = median(now.cpu / before.cpu for now, before in rounds)
    yield check_target(f"{sample}: CPU time of the first annotate, relative to the older release's", ratio, at_most=1)


def territorial() -> Iterator[bool]:
    return _compare("territorial")


def igel() -> Iterator[bool]:
    return _compare("igel")


def urigel() -> Iterator[bool]:
    return _compare("urigel")


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(territorial, igel, urigel))
