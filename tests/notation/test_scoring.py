from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.notation.scoring import ScoredPosition, rescore
from tests.support.helpers import walk


class SmallerTerritoryWins(Territorial):
    def outcome(self, state):
        usual = super().outcome(state)
        return usual and usual._replace(winners=tuple(1 - seat for seat in reversed(usual.winners)))


def test_the_rules_decide_who_wins_under_changed_options():
    for game, winners in ((Territorial({}, 2), (1,)), (SmallerTerritoryWins({}, 2), (0,))):
        *_, (state, _legal, _action) = walk(game, 1)
        scored = ScoredPosition(game, state, True, game.outcome(state).winners, game.scores(state))
        assert rescore(scored, {"Komi": "64"}).winners == winners
