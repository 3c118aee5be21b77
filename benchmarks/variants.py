"""Measures how well variants of the built-in games keep their engine.

Name parts on the command line to run only those. The exit status is 1 if a target is missed. The parts `sheltered` and
`thrift` play against the generic search of release 0.2.0, so set KIFU_OLD to that release's kifu program.
"""

import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import kifu
import kifu.plugin
from benchmarks.measure import KIFU, check_target, older_release, prepare, run_parts

SAMPLES = Path(__file__).parents[1] / "samples"
UNCHANGED = """
from kifu.plugin import Territorial

class Unchanged(Territorial):
    name = "Unchanged"

    def objection(self, state, piece, square):
        return None
"""
FIRST_SEATS_SHARE = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}


def balance(game: str, *options: str) -> tuple[float, float]:
    """Returns White's share in per cent in a default balance, and the CPU seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        plugin, games = Path(folder, "unchanged.py"), Path(folder, "games.kifu")
        plugin.write_text(UNCHANGED)
        command = [KIFU, "--plugin", plugin, "balance", "--game", game, "--jobs", "1", "--out", games, *options]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, check=True, capture_output=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        shares = [FIRST_SEATS_SHARE[record.tags["Result"]] for record in kifu.read(games)]
    share = 100 * sum(shares) / len(shares)
    print(f"{' '.join([game, *options])}: White scores {share:.1f}% in {len(shares)} games, {seconds:.1f} CPU seconds")
    return share, seconds


def _compare(*options: str) -> Iterator[bool]:
    balance("Territorial", "--games", "2")  # compiles the engine
    (share, seconds), (variant_share, variant_seconds) = (
        balance(name, *options) for name in ("Territorial", "Unchanged")
    )
    yield check_target("Difference in White's share, in points", abs(variant_share - share), at_most=5)
    yield check_target("Times as long as the built-in game", variant_seconds / seconds, at_most=5)


def unchanged() -> Iterator[bool]:
    return _compare()


def queen_before() -> Iterator[bool]:
    return _compare("--set", "QueenBefore=6")


def score_against_old(sample: str, games: int) -> float:
    """Returns the engine's score in per cent against the older release. Each has its default budget."""
    plugin = str(SAMPLES / sample)
    (game_class,) = kifu.plugin.load(plugin)
    old = shlex.join([older_release(), "--plugin", plugin, "engine", "--protocol", "json"])
    command = [KIFU, "--plugin", plugin, "tournament", "--game", game_class.name, "--games", str(games), "--jobs", "1"]
    command += ["-p", "new=search", "-p", f"old=json:{old}", "--fail-on-forfeit"]
    scores = []
    for record in kifu.parse(subprocess.check_output(command, text=True)):
        share = FIRST_SEATS_SHARE[record.tags["Result"]]
        scores.append(share if record.tags[(game_class.sides or ["Player1"])[0]] == "new" else 1 - share)
    print(f"{game_class.name}: +{scores.count(1)} ={scores.count(0.5)} -{scores.count(0)}")
    return 100 * sum(scores) / len(scores)


def sheltered() -> Iterator[bool]:
    yield check_target("Sheltered, % against the old search", score_against_old("sheltered.py", 40), at_least=85)


def thrift() -> Iterator[bool]:
    yield check_target("UrigelThrift, % against the old search", score_against_old("thrift.py", 40), at_least=60)


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(unchanged, queen_before, sheltered, thrift))
