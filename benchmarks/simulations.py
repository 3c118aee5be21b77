"""Do the ratings' intervals cover known strengths, and does the SPRT keep its error rates? Exits 1 if not."""

import math
import sys
from collections import Counter
from itertools import combinations

import numpy as np

from benchmarks.measure import judge
from kifu.core.stats.ratings import rate
from kifu.core.stats.results import Rated
from kifu.core.stats.sprt import Sprt

ELO = 400 / math.log(10)


def winner(strengths: np.ndarray, shared: np.ndarray, luck: float, rng: np.random.Generator) -> int:
    """With some chance the rotation's shared dice decide. Either way a seat wins in proportion to exp(strength)."""
    noise = shared if rng.random() < luck / (1 + luck) else rng.gumbel(size=len(strengths))
    return int(np.argmax(strengths + noise))


def coverage(players: int, seats: int, rotations: int, luck: float, trials: int) -> float:
    rng, covered = np.random.default_rng(1), 0
    for _ in range(trials):
        truth, seat_effects, played = rng.normal(0, 100, players), rng.normal(0, 60, seats), Counter()
        for table in list(combinations(range(players), seats)) * rotations:
            shared, orders = rng.gumbel(size=seats), [table[shift:] + table[:shift] for shift in range(seats)]
            winners = [winner((truth[list(order)] + seat_effects) / ELO, shared, luck, rng) for order in orders]
            played[tuple(Rated(0, order, (seat,)) for order, seat in zip(orders, winners, strict=True))] += 1
        ratings = rate(played, players)
        covered += sum(
            rating.low <= true <= rating.high for rating, true in zip(ratings, truth - truth.mean(), strict=True)
        )
    return covered / trials / players


def sprt_errors(elo0: float, elo1: float, trials: int, luck: float = 1) -> list[float]:
    """How often each hypothesis is rejected when it is true."""
    rng, errors = np.random.default_rng(1), [0, 0]
    for true, elo in [(0, elo0), (1, elo1)] * trials:
        test, strengths = Sprt(elo0, elo1), np.array([elo / ELO, 0])
        while test.accepted is None:
            shared = rng.gumbel(size=2)
            test.add((winner(strengths, shared, luck, rng) == 0) + (winner(strengths[::-1], shared, luck, rng) == 1))
        errors[true] += test.accepted != true
    return [count / trials for count in errors]


def main() -> bool:
    cases = {
        "2 players, 100 pairs, independent": (2, 2, 100, 0, 1500),
        "2 players, 100 pairs, shared dice": (2, 2, 100, 2, 1500),
        "5 players, 20 pairs a table, shared dice": (5, 2, 20, 2, 500),
        "5 players, four seats, 20 rotations a table, shared dice": (5, 4, 20, 2, 500),
        "10 players, one pair a table": (10, 2, 1, 0, 400),
    }
    results = [judge(f"coverage, {name}", coverage(*case), at_least=0.93, at_most=0.97) for name, case in cases.items()]
    # Sampling 1,000 runs, a true rate of 5% shows as up to 6.4%.
    for name, rate_seen in zip(("ELO0", "ELO1"), sprt_errors(0, 40, 1000), strict=True):
        results.append(judge(f"SPRT 0,40 rejects a true {name}", rate_seen, at_most=0.064))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
