from kifu.core.engine.review import Comparison, DecisionReview
from kifu.core.engine.searcher import SearchResult
from kifu.core.engine.turning_points import find_turning_points
from tests.support.helpers import rules, walk

GAME = rules()
STATES = [state for state, _legal, _action in walk(GAME, 0)]


def chosen(decisions, seats=(0, 1)):
    """Each decision is its index, the mover's chances before and after it, the better action and the reply."""
    reviews, comparisons = [None] * 32, [None] * 32
    for index, before, after, better, reply in decisions:
        best, played = (
            SearchResult(tuple(map(GAME.parse, line)), (share, 1 - share)[:: -1 if index % 2 else 1], None, False, 1, 1)
            for share, line in ((before, [better]), (after, ["P@a1", reply]))
        )
        reviews[index], comparisons[index] = DecisionReview(index % 2, best, played, False), Comparison(best, played, 0)
    return [point.index_in_game for point in find_turning_points(GAME, STATES, reviews, comparisons, seats)]


def test_a_drop_in_an_open_game_beats_a_larger_one_in_a_decided_game():
    decisions = [(2, 0.99, 0.81, "b2", "b3"), (4, 0.6, 0.48, "c2", "c3"), (6, 0.5, 0.37, "d2", "d3")]
    assert chosen([*decisions, (8, 0.19, 0.01, "e2", "e3"), (10, 0.5, 0.39, "f2", "f3")]) == [4, 6, 10]


def test_one_oversight_counts_once():
    oversight = [(2, 0.7, 0.3, "Ne4", "b3"), (4, 0.7, 0.2, "Be4", "c3"), (6, 0.7, 0.3, "d2", "e4")]
    assert chosen([*oversight, (8, 0.5, 0.44, "g2", "g3"), (24, 0.7, 0.3, "Ne4", "h3")]) == [4, 8, 24]


def test_only_marked_decisions_of_the_given_seats_count():
    decisions = [(2, 0.5, 0.4, "b2", "b3"), (3, 0.9, 0.1, "c2", "c3"), (4, 0.5, 0.48, "d2", "d3")]
    assert (chosen(decisions, [0]), chosen(decisions)) == ([2], [2, 3])
