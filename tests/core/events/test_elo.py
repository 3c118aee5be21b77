import itertools
import math

import pytest

from benchmarks.simulations import coverage
from tests.core.events.tables import ranked


def test_three_wins_in_four_are_191_elo():
    table = ranked(["A B 1-0", "B A 0-1"] * 300 + ["A B 0-1", "B A 1-0"] * 100)
    first, second = table["A"].rating, table["B"].rating
    assert first.value - second.value == pytest.approx(400 * math.log10(3), abs=1)
    assert first.high - first.value == pytest.approx(1.96 * 173.7 / math.sqrt(800 * 3 / 16) / 2, abs=0.5)


def test_a_perfect_score_is_finite():
    rating = ranked(["A B 1-0", "B A 0-1"] * 20)["A"].rating
    assert 0 < rating.low < rating.value < rating.high < 1500


def test_the_seat_is_not_mistaken_for_strength():
    rating = ranked(["A B 0-1"] * 40 + ["B A 0-1"] * 10)["A"].rating
    assert rating.low < 0 < rating.high


def test_intervals_cover_the_truth_with_paired_games():
    assert 0.9 <= coverage(players=3, seats=2, rotations=40, luck=1.5, trials=100) <= 0.99


def test_single_precision_gives_the_same_intervals(monkeypatch):
    games = [f"P{number} P{number * step % 150} 1-0" for number in range(1, 150) for step in (2, 8)]
    exact = ranked(games)
    monkeypatch.setattr("kifu.core.events.elo._MAX_DOUBLE_PRECISION_SIZE", 0)
    for name, entrant in ranked(games).items():
        assert entrant.rating == pytest.approx(exact[name].rating, abs=0.01)


@pytest.mark.parametrize("games", [2, 4, 6, 8])
def test_a_few_games_seldom_tell_equal_players_apart(games):
    """Exactly, over every outcome of so many tosses of a coin."""
    half, wrong = games // 2, 0.0
    for as_white, as_black in itertools.product(range(half + 1), repeat=2):
        lines = ["A B 1-0"] * as_white + ["A B 0-1"] * (half - as_white)
        rating = ranked(lines + ["B A 0-1"] * as_black + ["B A 1-0"] * (half - as_black))["A"].rating
        if not rating.low < 0 < rating.high:
            wrong += math.comb(half, as_white) * math.comb(half, as_black) / 2**games
    assert wrong <= 0.05
