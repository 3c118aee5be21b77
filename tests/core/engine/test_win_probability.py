from itertools import pairwise

import pytest

from kifu.core.engine.searcher import SearchResult
from kifu.core.engine.win_probability import Scale, convert_to_scale
from tests.support.helpers import rules

TABLES = [(name, seats, scale) for name in ("Igel", "Urigel") for seats in (2, 3, 4, 6) for scale in Scale]


def scaled_shares(name, seats, scale, first):
    game = rules(name, {"Seats": seats})
    shares = (first, *[(1 - first) / (seats - 1)] * (seats - 1))
    return convert_to_scale(game, game.start(), SearchResult((), shares, None, False, 1, 1), scale).shares


@pytest.mark.parametrize(("name", "seats", "scale"), TABLES)
def test_a_races_scale_keeps_the_order_of_chances_and_their_ends(name, seats, scale):
    chances = [scaled_shares(name, seats, scale, percent / 100) for percent in range(101)]
    assert all(lower[0] <= higher[0] for lower, higher in pairwise(chances))
    assert all(sum(shares) == pytest.approx(1) for shares in chances)
    assert (chances[0][0], chances[-1][0]) == (0, 1)
    assert scaled_shares(name, seats, scale, 1 / seats)[0] == pytest.approx(1 / seats)


@pytest.mark.parametrize("name", ["Territorial", "Igel"])
def test_a_variant_has_the_scale_of_its_built_in_game_unless_it_has_its_own_evaluation(name):
    def shares(game):
        return convert_to_scale(game, game.start(), SearchResult((), (0.7, 0.3), 3, False, 1, 1), Scale.HUMAN).shares

    built_in = rules(name, {"Seats": 2} if name == "Igel" else {})
    variant = type("Variant", (type(built_in),), {"name": "Variant"})
    with_evaluation = type("Judged", (variant,), {"name": "Judged", "evaluate": lambda game, state: (1, 1)})
    assert shares(variant({}, 2)) == shares(built_in) != (0.7, 0.3)
    assert shares(with_evaluation({}, 2)) == (0.7, 0.3)


@pytest.mark.parametrize("name", ["Igel", "Urigel"])
def test_a_lead_in_a_race_is_less_safe_between_people_than_between_engines(name):
    assert 0.5 < scaled_shares(name, 2, Scale.HUMAN, 0.7)[0] < scaled_shares(name, 2, Scale.ENGINE, 0.7)[0] == 0.7
