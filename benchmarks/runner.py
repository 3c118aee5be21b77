"""Measures the tournament runner's overhead, scaling and memory, and the speed of `balance` and a large page."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import KIFU, check_target, prepare, run, run_parts, side_by_side

RANDOM = [KIFU, "tournament", "-p", "random", "-p", "random"]
# This script plays and writes the same games as the tournament, without the runner.
BARE = """
import sys
from kifu.core.games.registry import Rules
from kifu.core.engine.players import RandomPlayer
from kifu.core.seeds import derive_seed
from kifu.notation.write.canonical import canonical, record_of
from kifu.notation.validate.game import validate_record
from kifu.notation.write.formats import write_text

game = Rules("Territorial", (), 2).game()
for number in range(int(sys.argv[1])):
    name = f"{number // 2 + 1}.{number % 2 + 1}"
    players = [RandomPlayer(game, derive_seed(1, "player", name, seat)) for seat in (0, 1)]
    state, actions = game.start(), []
    while (seat := game.turn(state).seat) is not None:
        actions.append(players[seat].choose(state, actions))
        state = game.play(state, actions[-1])
    sys.stdout.write(write_text(canonical(validate_record(record_of(game, actions, {"Round": name})))))
"""


def overhead() -> Iterator[bool]:
    usage = side_by_side({"runner": [*RANDOM, "--games", "3000"], "bare": [sys.executable, "-c", BARE, "3000"]}, 2)
    yield check_target(
        "CPU time of 3,000 random games, against bare", usage["runner"].cpu / usage["bare"].cpu, at_most=1.3
    )


def scaling() -> Iterator[bool]:
    command = [KIFU, "tournament", "-p", "search", "-p", "search", "--games", "160", "--jobs"]
    run([*command[:-2], "2"])  # compiles, if need be
    usage = side_by_side({jobs: [*command, jobs] for jobs in "12"}, 1)
    yield check_target("games a second, two jobs against one", usage["1"].wall / usage["2"].wall, at_least=1.7)


def memory() -> Iterator[bool]:
    """Memory could grow with the number of games but not with their length, so games of two placements will do."""
    command = [*RANDOM, "--game", "ChessNim", "--set", "Pieces=N", "--games"]
    with tempfile.TemporaryDirectory() as folder:
        for what in ("played", "resumed"):
            small, large = (
                run([*command, games, "--out", f"{folder}/{games}.kifu", "--resume"]).megabytes
                for games in ("10000", "100000")
            )
            yield check_target(
                f"megabytes for 100,000 games {what} ({large:.0f}) against 10,000", large / small, at_most=1.1
            )


def balance() -> Iterator[bool]:
    for game in ("Territorial", "Urigel"):
        yield check_target(
            f"seconds for a default balance of {game}", run([KIFU, "balance", "--game", game]).wall, at_most=60
        )


def page() -> Iterator[bool]:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for game in ("Territorial", "Urigel"):
            path, tab = Path(folder, f"{game}.html"), browser.new_page()
            records = subprocess.run(
                [*RANDOM, "--game", game, "--games", "100"], capture_output=True, check=True
            ).stdout
            subprocess.run([KIFU, "replay", "--html", path], input=records * 10, check=True)
            started = time.perf_counter()
            tab.goto(path.as_uri())
            tab.wait_for_selector("#board use")
            what = f"seconds to open 1,000 games of {game} ({path.stat().st_size / 1e6:.1f} MB)"
            yield check_target(what, time.perf_counter() - started, at_most=2)


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(overhead, scaling, memory, balance, page))
