"""Lets the engine's card prices settle: it measures the fair ones while bidding by its own, and then takes those.

Each round has twice the games of the last, and the prices are the mean of all rounds, weighted by their games.
"""

import json
import subprocess

import click
import numpy as np

from benchmarks.measure import KIFU
from benchmarks.tuning.training import save
from kifu.core.games.race.powers import POWERS

GAMES = {2: 80, 3: 60, 4: 120}  # for each row of the first round, by seats
FIRST_SEED = 1000  # the study measures on others


def measured(seats: int, games: int, seed: int, jobs: int) -> list[float]:
    command = f"balance --game Urigel --set Seats={seats} -p greedy --prices --json"
    options = f"--games {games} --seed {seed} --jobs {jobs}"
    prices = json.loads(subprocess.check_output([KIFU, *command.split(), *options.split()]))["fair_prices"]
    print(
        f"{seats} seats:",
        *(f"{card} {each['mean']} ±{(each['high'] - each['low']) / 2:.0f}" for card, each in prices.items()),
        flush=True,
    )
    return [prices[card]["mean"] for card in POWERS]


@click.command(help=__doc__)
@click.option("--rounds", default=2)
@click.option("--jobs", default=2)
def main(rounds: int, jobs: int) -> None:
    found, sizes = [], []
    for number in range(rounds):
        sizes.append(2**number)
        found.append([measured(seats, games * sizes[-1], FIRST_SEED + number, jobs) for seats, games in GAMES.items()])
        two, three, four = np.average(found, axis=0, weights=sizes)
        # A chip is a turn of any seat, so a price grows with the seats where it has not been measured.
        table = np.array([two, three, four, four * 5 / 4, four * 6 / 4]).T
        save("prices", dict(zip(POWERS, table.round(1).tolist(), strict=True)))


if __name__ == "__main__":
    main()
