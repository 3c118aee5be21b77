"""Who meets whom when people play. Players are numbers, a table is a list of them in seat order."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

Round = list[list[int]]
_ATTEMPTS = 200_000
_TIMES_IN_GF4 = ((0, 0, 0, 0), (0, 1, 2, 3), (0, 2, 3, 1), (0, 3, 1, 2))


class Pairing(NamedTuple):
    """A table with its names, or one player who has none in this round."""

    round: int
    board: int | None
    players: Sequence[str]
    termination: str = ""  # why there is no game


def round_robin(players: int, seats: int, rounds: int | None, seed: int) -> list[Round]:
    """By default, as many rounds as it takes for every two to meet once."""
    if seats == 2:
        return [_circle(players, number) for number in range(rounds or players - 1 + players % 2)]
    rounds, rng = rounds or math.ceil((players - 1) / (seats - 1)), random.Random(seed)
    if players == seats**2 and seats < 6:
        plan = [_plane(seats, number % (seats + 1)) for number in range(rounds)]
    else:
        plan = [split(rng.sample(range(players), players), seats) for _ in range(rounds)]
        mix(plan, [[0.0] * players for _ in range(players)], rng)
    share_seats([table for tables in plan for table in tables], Counter())
    return plan


def split(order: Sequence[int], seats: int) -> Round:
    """Where the numbers do not work out, some tables are smaller, so that nobody sits out."""
    count = math.ceil(len(order) / seats)
    ends = [math.ceil(len(order) * table / count) for table in range(count + 1)]
    return [list(order[start:end]) for start, end in pairwise(ends)]


def mix(plan: list[Round], costs: list[list[float]], rng: random.Random) -> None:
    """Swaps players within rounds, by annealing. A pair pays `costs` to meet, and 1 more for each earlier meeting."""
    pairs = [pair for tables in plan for table in tables for pair in combinations(table, 2)]
    total = 0.0
    for one, other in pairs:
        total += _meet(costs, one, [other], 1)
    times, extra = divmod(len(pairs), math.comb(len(costs), 2))
    ideal = math.comb(len(costs), 2) * math.comb(times, 2) + extra * times
    best, kept = total, _copy(plan)
    for attempt in range(_ATTEMPTS if len(plan[0]) > 1 else 0):
        if best <= ideal:
            break
        here, there = rng.sample(rng.choice(plan), 2)
        one, other = here.pop(rng.randrange(len(here))), there.pop(rng.randrange(len(there)))
        change = sum(costs[other][each] - costs[one][each] + 1 for each in here)
        change += sum(costs[one][each] - costs[other][each] + 1 for each in there)
        if change <= -0.25 * (1.01 - attempt / _ATTEMPTS) * math.log(1 - rng.random()):
            total += change
            for player, old, new in ((one, here, there), (other, there, here)):
                _meet(costs, player, old, -1)
                _meet(costs, player, new, 1)
            one, other = other, one
        here.append(one)
        there.append(other)
        if total < best - 1e-9:
            best, kept = total, _copy(plan)
    plan[:] = kept


def share_seats(tables: Sequence[list[int]], taken: Counter[tuple[int, int]]) -> None:
    """Orders each table so that everyone gets each seat about equally often. `taken` counts (player, seat)."""
    for again in (False, True, True):
        for table in tables:
            taken.subtract((player, seat) for seat, player in enumerate(table) if again)
            table[:] = min(permutations(table), key=lambda order: sum(taken[p, s] for s, p in enumerate(order)))
            taken.update((player, seat) for seat, player in enumerate(table))


def _meet(costs: list[list[float]], player: int, others: Sequence[int], times: int) -> float:
    paid = sum(costs[player][other] for other in others)
    for other in others:
        costs[player][other] += times
        costs[other][player] += times
    return paid


def _copy(plan: list[Round]) -> list[Round]:
    return [[list(table) for table in tables] for tables in plan]


def _circle(players: int, number: int) -> Round:
    """With an odd number one sits out. Each further cycle has the colours reversed."""
    size = players - 1 + players % 2
    cycle, turn = divmod(number, size)
    if size < players and cycle % 2:
        # A reversed cycle plays its first round last, or somebody would have one colour three times running.
        turn = (turn + 1) % size
    tables = [_seated((turn + step) % size, (turn - step) % size, step) for step in range(1, size // 2 + 1)]
    if size < players:
        tables.insert(0, _seated(turn, size, turn))
    return [_seated(one, other, cycle) for one, other in tables]


def _seated(one: int, other: int, swaps: int) -> list[int]:
    return [other, one] if swaps % 2 else [one, other]


def _plane(order: int, slope: int) -> Round:
    """The parallel lines of an affine plane, in which every two points share exactly one line."""
    line = range(order)
    if slope == order:
        return [[x * order + y for y in line] for x in line]
    if order == 4:
        return [[x * 4 + (_TIMES_IN_GF4[slope][x] ^ height) for x in line] for height in line]
    return [[x * order + (slope * x + height) % order for x in line] for height in line]
