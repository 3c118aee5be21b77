"""Fits the engine's card prices. It measures the fair prices while bidding by the current ones, and adds a markup.

Each round has twice the games of the last, and the prices are the mean of all rounds, weighted by their games.
Afterwards benchmarks/auctions.py shows whether a seat would gain by bidding higher or lower.
"""

import json
import subprocess

import click
import numpy as np

from benchmarks.measure import KIFU
from benchmarks.tuning.training import save
from kifu.core.games.race.powers import POWERS

GAMES = {2: 160, 3: 300, 4: 350}  # for each row of the first round, by seats
# With three seats or more, a fair price falls with the bids. Without a markup both sink, round by round, to where one
# seat that bids higher wins most games.
MARKUP = {2: 1.0, 3: 1.5, 4: 1.5}
FIRST_SEED = 1000  # the balance study uses other seeds


def measure_prices(seats: int, games: int, seed: int, jobs: int) -> list[float]:
    command = f"balance --game Urigel --set Seats={seats} -p greedy --prices --json"
    options = f"--games {games} --seed {seed} --jobs {jobs}"
    prices = json.loads(subprocess.check_output([KIFU, *command.split(), *options.split()]))["fair_prices"]
    print(
        f"{seats} seats:",
        *(f"{card} {price['mean']} ±{(price['high'] - price['low']) / 2:.0f}" for card, price in prices.items()),
        flush=True,
    )
    return [MARKUP[seats] * prices[card]["mean"] for card in POWERS]


@click.command(help=__doc__)
@click.option("--rounds", default=2)
@click.option("--jobs", default=2)
def main(rounds: int, jobs: int) -> None:
    prices_by_round, sizes = [], []
    for number in range(rounds):
        sizes.append(2**number)
        prices_by_round.append(
            [measure_prices(seats, games * sizes[-1], FIRST_SEED + number, jobs) for seats, games in GAMES.items()]
        )
        two, three, four = np.average(prices_by_round, axis=0, weights=sizes)
        # A chip is a turn of any seat, so a price grows with the seats where it has not been measured.
        table = np.array([two, three, four, four * 5 / 4, four * 6 / 4]).T
        save("prices", dict(zip(POWERS, table.round(1).tolist(), strict=True)))


if __name__ == "__main__":
    main()
