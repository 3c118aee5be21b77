import pytest

from kifu.core.events.estimates import Difference
from kifu.core.events.statistics import is_precise


def estimate(baseline, rival):
    difference = Difference()
    for trial, share in enumerate(rival):
        difference.add_variant(trial, share)
    for trial, share in enumerate(baseline):
        difference.add_baseline(trial, share)
    return difference.estimate()


def test_shared_dice_in_a_trial_narrow_the_interval():
    baseline = [0, 1] * 200
    paired = estimate(baseline, [1] * 40 + baseline[40:])
    unrelated = estimate(baseline, [1] * 40 + [0, 0, 1, 1] * 90)
    assert (paired.mean, unrelated.mean) == pytest.approx((0.05, 0.05))
    assert paired.high - paired.mean == pytest.approx(1.96 * (0.05 * 0.95 / 400) ** 0.5, rel=0.06)
    assert unrelated.high - unrelated.mean == pytest.approx(1.96 * (0.5 / 400) ** 0.5, rel=0.02)


def test_a_few_changes_or_none_prove_nothing():
    assert estimate([0, 1] * 50, [0, 1] * 50) == pytest.approx((0, -0.028, 0.028), abs=0.001)
    assert estimate([0] * 100, [1] * 4 + [0] * 96).low < 0 < estimate([0] * 100, [1] * 6 + [0] * 94).low
    assert [estimate([0] * games, [1] * games).low > 0 for games in range(2, 8)] == [False] * 4 + [True] * 2
    assert estimate([0], [1]) == (1, -1, 1)


def test_each_side_has_all_its_games_that_count():
    assert estimate([1, None, 0, 0, 0], [None, 1, 0.5]).mean == 0.75 - 0.25
    assert estimate([None], [1]) is None


def test_a_narrow_interval_on_few_games_is_not_trusted():
    assert [is_precise(99, 0.01, 0.1), is_precise(100, 0.11, 0.1), is_precise(100, 0.1, 0.1)] == [False, False, True]
