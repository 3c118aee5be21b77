import pytest

from kifu.core.engine.searcher import Clock
from tests.support.helpers import rules


def test_the_increment_comes_after_a_decision():
    assert Clock(1.0, 0.25).after(0.5) == Clock(0.75, 0.25)
    assert Clock(1.0, 0.25).after(3) == Clock(0.25, 0.25)


@pytest.mark.parametrize("name", ["Territorial", "Urigel"])
@pytest.mark.parametrize("clock", [Clock(1, 0.01), Clock(10, 0.1), Clock(1, 5)])
def test_a_player_that_always_runs_a_little_over_keeps_a_reserve(name, clock):
    game = rules(name)
    for _ in range(1000):
        taken = clock.time_for_decision(game) + 0.008
        assert clock.left - taken > 0.35
        clock = clock.after(taken)


def test_most_of_a_clock_is_used():
    game, clock = rules(), Clock(60)
    for _ in range(16):
        clock = clock.after(clock.time_for_decision(game))
    assert 1 < clock.left < 15
    assert Clock(60).time_for_decision(game, 2) == pytest.approx(29.8)
    assert Clock(0.01).time_for_decision(game) == 0.001
