"""Counts the engine's losses on time in 200 games at a fast time control with no grace."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.measure import KIFU, check_target, prepare, run_parts

TIME_CONTROL, INCREMENT = "1s+10ms", 0.01
UGI = f"ugi:{shlex.quote(KIFU)} engine"
JSON = f"json:{shlex.quote(KIFU)} engine --protocol json"


def has_no_forfeits(game: str, players: tuple[str, str], games: int) -> bool:
    player_options = [word for name, spec in zip("ab", players, strict=True) for word in ("-p", f"{name}={spec}")]
    options = ["--game", game, "--games", str(games), "--tc", TIME_CONTROL, "--grace", "0s", "--move-notes"]
    text = subprocess.run(
        [KIFU, "tournament", *player_options, *options], capture_output=True, text=True, check=True
    ).stdout
    if (played := text.count("[Result ")) != games:
        raise SystemExit(f"{played} of {games} games were played")
    left = [float(seconds) - INCREMENT for seconds in re.findall(r"\[%clk 0:00:([0-9.]+)\]", text)]
    kinds = " against ".join(spec.partition(":")[0] for spec in players)
    print(f"{game}, {kinds}: {len(left):,} decisions, least left {min(left):.3f} s, load {os.getloadavg()[0]:.1f}")
    return check_target(f"forfeits in {games} games at {TIME_CONTROL}", text.count("[Forfeit "), at_most=0)


def territorial() -> Iterator[bool]:
    yield has_no_forfeits("Territorial", ("search", "search"), 40)
    yield has_no_forfeits("Territorial", (UGI, JSON), 80)


def races() -> Iterator[bool]:
    yield has_no_forfeits("Igel", ("search", JSON), 40)
    yield has_no_forfeits("Urigel", ("search", JSON), 40)


if __name__ == "__main__":
    prepare()
    sys.exit(not run_parts(territorial, races))
