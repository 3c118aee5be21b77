import pytest

from kifu.core.events.estimates import Measures
from kifu.core.events.results import Result
from kifu.core.games.registry import Rules

RULES = Rules("Territorial", (), 2)


def test_the_games_of_a_rotation_are_one_observation():
    def width(paired):
        measures = Measures()
        for number in range(400):
            measures.add(Result(RULES, (), (), number // 2 if paired else None), {"won": (number // 2 % 2, 1)})
        share = measures["won"].share()
        return share.high - share.low

    assert width(True) / width(False) == pytest.approx(2**0.5, abs=0.02)
