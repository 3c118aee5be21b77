"""Pairs a round robin: by the circle method for two seats, and by an affine plane or annealing for more.

Players are numbers, and a table is a list of them in seat order.
"""

import math
import random
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

from kifu.core.events.results import KnockoutRound

Round = list[list[int]]
_ANNEALING_STEPS = 200_000
# Multiplication in the field of four elements. Integers modulo 4 are no field, unlike those modulo 3 or 5.
_GF4_PRODUCTS = ((0, 0, 0, 0), (0, 1, 2, 3), (0, 2, 3, 1), (0, 3, 1, 2))


class Pairing(NamedTuple):
    """A table with its names, or one player who has none in this round."""

    round: int | KnockoutRound
    board: int | None
    players: Sequence[str]
    termination: str = ""  # why there is no game
    qualifiers: int = 1  # how many of the table go on in a knockout


def round_robin(players: int, seats: int, rounds: int | None, seed: int) -> list[Round]:
    """Returns the rounds. By default there are as many as it takes for every two players to meet once."""
    if seats == 2:
        return [_circle_method_round(players, number) for number in range(rounds or players - 1 + players % 2)]
    rounds, rng = rounds or math.ceil((players - 1) / (seats - 1)), random.Random(seed)
    if players == seats**2 and seats < 6:
        plan = [_affine_plane_round(seats, number % (seats + 1)) for number in range(rounds)]
    else:
        plan = [split_into_tables(rng.sample(range(players), players), seats) for _ in range(rounds)]
        anneal_tables(plan, [[0.0] * players for _ in range(players)], rng)
    balance_seats([table for tables in plan for table in tables], Counter())
    return plan


def split_into_tables(order: Sequence[int], seats: int) -> Round:
    """Splits the players in order. If the numbers do not divide, some tables are smaller, so that nobody sits out."""
    count = math.ceil(len(order) / seats)
    ends = [math.ceil(len(order) * table / count) for table in range(count + 1)]
    return [list(order[start:end]) for start, end in pairwise(ends)]


def anneal_tables(plan: list[Round], costs: list[list[float]], rng: random.Random) -> None:
    """Swaps players within rounds, by annealing. A pair pays `costs` to meet, and 1 more for each earlier meeting."""
    pairs = [pair for tables in plan for table in tables for pair in combinations(table, 2)]
    total = 0.0
    for one, other in pairs:
        total += _count_meetings(costs, one, [other], 1)
    # No plan costs less than one that spreads the meetings evenly over all pairs.
    times, extra = divmod(len(pairs), math.comb(len(costs), 2))
    lower_bound = math.comb(len(costs), 2) * math.comb(times, 2) + extra * times
    best, best_plan = total, _copy_plan(plan)
    for step in range(_ANNEALING_STEPS if len(plan[0]) > 1 else 0):
        if best <= lower_bound:
            break
        table, other_table = rng.sample(rng.choice(plan), 2)
        one, other = table.pop(rng.randrange(len(table))), other_table.pop(rng.randrange(len(other_table)))
        change = sum(costs[other][neighbour] - costs[one][neighbour] + 1 for neighbour in table)
        change += sum(costs[one][neighbour] - costs[other][neighbour] + 1 for neighbour in other_table)
        temperature = 0.25 * (1.01 - step / _ANNEALING_STEPS)
        if change <= -temperature * math.log(1 - rng.random()):
            total += change
            for player, old, new in ((one, table, other_table), (other, other_table, table)):
                _count_meetings(costs, player, old, -1)
                _count_meetings(costs, player, new, 1)
            one, other = other, one
        table.append(one)
        other_table.append(other)
        if total < best - 1e-9:
            best, best_plan = total, _copy_plan(plan)
    plan[:] = best_plan


def balance_seats(tables: Sequence[list[int]], taken: Counter[tuple[int, int]]) -> None:
    """Orders each table so that everyone gets each seat about equally often. `taken` counts (player, seat)."""

    def repeats(order: Sequence[int]) -> int:
        return sum(taken[player, seat] for seat, player in enumerate(order))

    for is_counted in (False, True, True):  # the later passes revise the first one's choices
        for table in tables:
            taken.subtract((player, seat) for seat, player in enumerate(table) if is_counted)
            table[:] = min(permutations(table), key=repeats)
            taken.update((player, seat) for seat, player in enumerate(table))


def _count_meetings(costs: list[list[float]], player: int, others: Sequence[int], times: int) -> float:
    """Adds `times` meetings of the player with each of the others, and returns what these cost before."""
    cost = sum(costs[player][other] for other in others)
    for other in others:
        costs[player][other] += times
        costs[other][player] += times
    return cost


def _copy_plan(plan: list[Round]) -> list[Round]:
    return [[list(table) for table in tables] for tables in plan]


def _circle_method_round(players: int, number: int) -> Round:
    """Returns one round. In an odd field one player sits out. Each further cycle reverses the colours."""
    size = players - 1 + players % 2
    cycle, turn = divmod(number, size)
    if size < players and cycle % 2:
        # A reversed cycle plays its first round last, or somebody would have one colour three times running.
        turn = (turn + 1) % size
    tables = [_swap_if_odd((turn + step) % size, (turn - step) % size, step) for step in range(1, size // 2 + 1)]
    if size < players:
        tables.insert(0, _swap_if_odd(turn, size, turn))
    return [_swap_if_odd(one, other, cycle) for one, other in tables]


def _swap_if_odd(one: int, other: int, swaps: int) -> list[int]:
    return [other, one] if swaps % 2 else [one, other]


def _affine_plane_round(order: int, slope: int) -> Round:
    """Returns as tables the parallel lines of an affine plane, in which every two points share exactly one line."""
    line = range(order)
    if slope == order:
        return [[x * order + y for y in line] for x in line]
    if order == 4:
        return [[x * 4 + (_GF4_PRODUCTS[slope][x] ^ height) for x in line] for height in line]
    return [[x * order + (slope * x + height) % order for x in line] for height in line]
