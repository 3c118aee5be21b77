"""Only distinct games are evidence in a tournament."""

from kifu.cli.commands.tournament_scoreboard import Scoreboard
from kifu.cli.matches.games import GameReport
from kifu.core.events.results import Result
from tests.core.events.tables import RULES


def after_wins(moves_of):
    """The first player wins every game, until the scoreboard stops the run."""
    board = Scoreboard(["new", "old"], (0, 50), prints_records=False)
    for pair in range(1000):
        for seat, players in enumerate([("new", "old"), ("old", "new")]):
            board.add(GameReport(0, pair, Result(RULES, players, (seat,), pair), moves_of(pair), None, None))
        if board.is_settled():
            break
    return board


def test_distinct_wins_settle_the_test():
    board = after_wins(lambda pair: str(pair).encode())
    assert board.sprt.accepted == 1
    assert board.standings.ranked()[0].rating.low > 0


def test_one_pair_played_again_and_again_proves_nothing():
    board = after_wins(lambda _: b"the same")
    assert (board.sprt.accepted, sum(board.sprt.pairs), board.games) == (None, 1, 402)
    assert board.standings.ranked()[0].rating.low < 0
    assert "400 of 402 games repeated" in board.format_summary()
