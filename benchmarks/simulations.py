"""Do the intervals cover known truths, and does the SPRT keep its error rates? Exits 1 if not."""

import math
import random
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from benchmarks.measure import check_target, run_parts
from kifu.core.events.elo import Ratings
from kifu.core.events.estimates import Difference, Ratio
from kifu.core.events.results import RatedGame, Result
from kifu.core.events.sprt import Sprt
from kifu.core.events.statistics import MAX_GAMES, Shares, is_precise, largest_half_width
from kifu.core.games.registry import Rules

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
            played[tuple(RatedGame(0, order, (seat,)) for order, seat in zip(orders, winners, strict=True))] += 1
        rated = Ratings(played, players).players
        covered += sum(
            rating.low <= true <= rating.high for rating, true in zip(rated, truth - truth.mean(), strict=True)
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


def ratings() -> Iterator[bool]:
    cases = {
        "2 players, 100 pairs, independent": (2, 2, 100, 0, 1500),
        "2 players, 100 pairs, shared dice": (2, 2, 100, 2, 1500),
        "5 players, 20 pairs a table, shared dice": (5, 2, 20, 2, 500),
        "5 players, four seats, 20 rotations a table, shared dice": (5, 4, 20, 2, 500),
        "10 players, one pair a table": (10, 2, 1, 0, 400),
    }
    for name, case in cases.items():
        yield check_target(f"coverage, {name}", coverage(*case), at_least=0.93, at_most=0.97)


def sprt() -> Iterator[bool]:
    # Sampling 1,000 runs, a true rate of 5% shows as up to 6.4%.
    for name, rate_seen in zip(("ELO0", "ELO1"), sprt_errors(0, 40, 1000), strict=True):
        yield check_target(f"SPRT 0,40 rejects a true {name}", rate_seen, at_most=0.064)


class Rows(NamedTuple):
    """Two rows of a balance. Seat 1 wins if its luck, from 0 to 1, is below its chance, and draws if just above."""

    wins: tuple[float, float]
    draws: tuple[float, float]
    shared: float  # how often both games have the same luck
    unfinished: float = 0.0

    def truth(self, row: int) -> float:
        return self.wins[row] + self.draws[row] / 2

    def trials(self, rng: random.Random) -> Iterator[tuple[float | None, float | None]]:
        while True:
            luck = rng.random()
            other = luck if rng.random() < self.shared else rng.random()
            yield self._share(0, luck, rng), self._share(1, other, rng)

    def _share(self, row: int, luck: float, rng: random.Random) -> float | None:
        if rng.random() < self.unfinished:
            return None
        if luck < self.wins[row]:
            return 1.0
        return 0.5 if luck < self.wins[row] + self.draws[row] else 0.0


BALANCES = {
    "unpaired, no true difference": Rows((0.45, 0.45), (0.1, 0.1), 0),
    "half the luck shared": Rows((0.35, 0.45), (0.1, 0.1), 0.5),
    "four seats, most luck shared": Rows((0.25, 0.3), (0, 0), 0.8),
    "same moves, half a point of komi": Rows((0.35, 0.46), (0.11, 0), 1),
    "same moves, two points of komi": Rows((0.35, 0.56), (0.11, 0.1), 1),
    "half the luck shared, a fifth unfinished": Rows((0.35, 0.45), (0.1, 0.1), 0.5, 0.2),
}


def balance_coverage(rows: Rows, games: int, until: float | None, runs: int) -> tuple[float, float]:
    """How often the difference's interval holds the truth, and how often that of the second row's share does."""
    rng, differences, shares = random.Random(1), 0, 0
    for _ in range(runs):
        difference, ratios = Difference(), (Ratio(), Ratio())
        for trial, pair in enumerate(islice(rows.trials(rng), games), 1):
            difference.add_baseline(trial, pair[0])
            difference.add_variant(trial, pair[1])
            for ratio, share in zip(ratios, pair, strict=True):
                if share is not None:
                    ratio.add(share, 1)
            if until:
                intervals = [difference.estimate(), *(ratio.share() for ratio in ratios)]
                if is_precise(trial, largest_half_width(filter(None, intervals)), until):
                    break
        found, second = difference.estimate(), ratios[1].share()
        assert found is not None
        assert second is not None
        differences += found.low <= rows.truth(1) - rows.truth(0) <= found.high
        shares += second.low <= rows.truth(1) <= second.high
    return differences / runs, shares / runs


def paired() -> Iterator[bool]:
    for name, rows in BALANCES.items():
        for games in (100, 200, 1000):
            covered, _ = balance_coverage(rows, games, None, 2000)
            yield check_target(f"difference, {games} games, {name}", covered, at_least=0.93, at_most=0.99)


def until() -> Iterator[bool]:
    for name, rows in BALANCES.items():
        for what, covered in zip(("difference", "share"), balance_coverage(rows, MAX_GAMES, 0.07, 2000), strict=True):
            yield check_target(f"{what}, --until 7%, {name}", covered, at_least=0.93, at_most=0.99)


def small_sample_coverage(games: int, runs: int, lead: int = 3) -> dict[str, float]:
    """Seat 1's margin is a rounded normal variable around `lead`, which is therefore the fair komi too."""
    rng, rules, covered = random.Random(1), Rules("Territorial", (), 2), Counter[str]()
    spread = NormalDist(lead, 6)
    share = 1 - (spread.cdf(0.5) + spread.cdf(-0.5)) / 2
    for _ in range(runs):
        shares = Shares(rules.game())
        for _ in range(games):
            margin = round(rng.gauss(spread.mean, spread.stdev))
            shares.add(Result(rules, (), (0,) if margin > 0 else (1,) if margin < 0 else (0, 1)), margin)
        found = {"share": shares.by_seat()[0], "margin": shares.margin(), "fair komi": shares.fair_komi()}
        for name, estimate in found.items():
            assert estimate is not None
            covered[name] += estimate.low <= (share if name == "share" else lead) <= estimate.high
    return {name: count / runs for name, count in covered.items()}


def small() -> Iterator[bool]:
    for games in (4, 8, 20, 100):
        for name, covered in small_sample_coverage(games, 400).items():
            yield check_target(f"{name}, {games} games", covered, at_least=0.92)  # 400 runs show 95% as 92% to 98%
        least = min(balance_coverage(rows, games, None, 400)[0] for rows in BALANCES.values() if not rows.unfinished)
        yield check_target(f"difference, {games} games, the worst case", least, at_least=0.92)


if __name__ == "__main__":
    sys.exit(not run_parts(ratings, sprt, paired, until, small))
