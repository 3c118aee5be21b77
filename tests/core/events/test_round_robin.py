from collections import Counter
from itertools import permutations

import pytest

from kifu.core.events.round_robin import round_robin
from tests.core.events.meetings import meetings


@pytest.mark.parametrize("players", range(2, 13))
def test_a_round_robin_has_even_colours(players):
    plan = round_robin(players, 2, None, 0)
    assert list(meetings(plan).values()) == [1] * (players * (players - 1) // 2)
    whites = Counter(table[0] for tables in plan for table in tables)
    assert all(abs(2 * whites[player] - (players - 1)) <= 1 for player in range(players))


@pytest.mark.parametrize("players", range(2, 41))
def test_nobody_has_one_colour_three_times_running_in_any_cycle(players):
    cycle = players - 1 + players % 2
    plan = round_robin(players, 2, 5 * cycle, 0)
    for player in range(players):
        colours = "".join("wb"[table.index(player)] for tables in plan for table in tables if player in table)
        assert "www" not in colours
        assert "bbb" not in colours
    for start in range(0, 4 * cycle, cycle):
        games = [tuple(table) for tables in plan[start : start + 2 * cycle] for table in tables]
        assert sorted(games) == list(permutations(range(players), 2))


@pytest.mark.parametrize(("players", "seats", "rounds"), [(16, 4, 5), (12, 3, 4), (10, 3, 3), (20, 4, 4)])
def test_larger_tables_have_no_needless_repeat(players, seats, rounds):
    plan = round_robin(players, seats, rounds, 1)
    assert all(sorted(player for table in tables for player in table) == list(range(players)) for tables in plan)
    assert max(meetings(plan).values()) == 1
