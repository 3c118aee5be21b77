import pytest

from kifu.core.actions import PASS
from kifu.core.events.results import Result
from kifu.core.events.statistics import Shares, summarise_game
from kifu.core.game import Outcome, Turn
from kifu.core.games.registry import Rules, find_game, make_game


class Scripted:
    """A state is a number of turns, and the script has the scores after each."""

    seats = 2

    def __init__(self, script):
        self.script = script

    def turn(self, state):
        return Turn(state % 2, state // 2 + 1, state % 2, True, "move")

    def legal(self, state):
        return [PASS]

    def scores(self, state):
        return self.script[state]

    def outcome(self, state):
        return Outcome((0,), "the script is over")


@pytest.mark.parametrize(
    ("script", "changes"),
    [
        ([(0, 0), (1, 0), (1, 2), (3, 2), (3, 4)], 0),  # within a round, the first seat is only a move ahead
        ([(0, 0), (2, 0), (2, 1), (2, 1), (2, 2), (3, 2), (3, 2)], 0),
        ([(0, 0), (2, 0), (2, 1), (2, 1), (2, 2), (2, 2), (2, 3), (4, 3)], 2),
        ([None, None, None], None),
    ],
)
def test_the_lead_is_judged_between_rounds_and_at_the_end(script, changes):
    outline = summarise_game(Scripted(script), range(len(script)), [PASS] * (len(script) - 1))
    assert outline.lead_changes == changes


def test_the_luckiest_of_several_seats_is_not_called_favoured():
    def shares_of(*wins):
        game = make_game(find_game("Igel"), {}, 4)
        shares = Shares(game)
        for seat, count in enumerate(wins):
            for _ in range(count):
                shares.add(Result(Rules.of(game), (), (seat,)), None)
        return shares

    lucky = shares_of(22, 35, 22, 21)
    assert (lucky.by_seat()[1].low > 0.25, lucky.uneven_seats()) == (True, ([], []))
    assert shares_of(25, 40, 25, 10).uneven_seats() == ([1], [3])
