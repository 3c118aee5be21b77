import re

import pytest

from kifu.core.actions import PASS, Bid
from kifu.core.engine.players import RandomPlayer, SearchPlayer, play_match
from kifu.core.engine.portable.search import PortableSearch
from kifu.core.engine.registry import new_searcher
from kifu.core.engine.searcher import Budget, Limits
from kifu.notation.validate.moves import play_words
from kifu.plugin import Dice, Game, Outcome, Turn, Word
from tests.support.helpers import rules
from tests.support.plugins import forgetting_plugins, kind_of

GREEDY, ENDLESS = Budget(depth=1), Budget()


@pytest.fixture(autouse=True)
def _plugins():
    with forgetting_plugins():
        yield


class Tree(Game, Dice):
    """A game written out in full. A state is a list of winners, or a seat (None for a fair die) and its branches."""

    name = "Tree"

    def __init__(self, root, seats=2):
        super().__init__({}, seats)
        self.root = root

    def at(self, path):
        node = self.root
        for word in path:
            node = node[1][word.text]
        return node

    def start(self):
        return ()

    def turn(self, state):
        if self.outcome(state):
            return Turn(None, 1, 0, True, "nothing")
        seat = self.at(state)[0]
        return Turn(seat or 0, 1, seat or 0, True, "word", seat is None)

    def legal(self, state):
        return [] if self.outcome(state) else [Word(text) for text in self.at(state)[1]]

    def play(self, state, action):
        return (*state, action)

    def outcome(self, state):
        return Outcome(tuple(self.at(state)), "so") if isinstance(self.at(state), list) else None

    def odds(self, state):
        return [(roll, 1 / len(self.legal(state))) for roll in self.legal(state)]

    def roll(self, state, throw):
        raise NotImplementedError


class Heap(Game):
    """Take one to three; whoever takes the last wins."""

    name = "Heap"

    def start(self):
        return 9, 0

    def turn(self, state):
        return Turn(state[1] if state[0] else None, 1, state[1], True, "take")

    def legal(self, state):
        return [Word("i" * count) for count in range(1, min(3, state[0]) + 1)]

    def play(self, state, action):
        return state[0] - len(action.text), 1 - state[1]

    def outcome(self, state):
        return None if state[0] else Outcome((1 - state[1],), "none is left")


class Marathon(Game):
    """The seats say letters, and draw after 150 of them. A seat wins if the first letters match its pattern."""

    name = "Marathon"
    letters = tuple(Word(letter) for letter in "abcdefgh")

    def __init__(self, winner, pattern):
        super().__init__({}, 2)
        self.winner, self.pattern = winner, re.compile(pattern)

    def start(self):
        return ""

    def turn(self, state):
        return Turn(None if self.outcome(state) else len(state) % 2, 1, len(state) % 2, True, "letter")

    def legal(self, state):
        return [] if self.outcome(state) else self.letters

    def play(self, state, action):
        return state + action.text

    def outcome(self, state):
        if self.pattern.match(state):
            return Outcome((self.winner,), "matched")
        return Outcome((0, 1), "tired") if len(state) == 150 else None


def search(game, state, budget=ENDLESS, seed=0, only=None):
    return list(new_searcher(game).deepen(state, Limits(budget), seed, only))[-1]


def plugin_game(name, options=None):
    return rules(kind_of(name).name, options)


@pytest.mark.parametrize("heap", range(1, 11))
def test_wins_and_losses_are_proven(heap):
    result = search(Heap({}, 2), (heap, 0))
    assert (result.exact, result.shares) == (True, (1, 0) if heap % 4 else (0, 1))
    assert heap % 4 in (0, len(result.line[0].text))


def test_only_one_action_is_searched_if_asked():
    result = search(Heap({}, 2), (6, 0), only=Word("i"))
    assert (result.line[0], result.shares, result.exact) == (Word("i"), (0, 1), True)


@pytest.mark.parametrize(
    ("tree", "best", "shares", "exact"),
    [
        ((0, {"draw": [0, 1], "trap": (1, {"slip": [0], "win": [1]})}), "draw", (0.5, 0.5), True),
        ((0, {"draw": [0, 1], "bet": (None, {"a": [0], "b": [0], "c": [0], "d": [1]})}), "bet", (0.75, 0.25), True),
        ((0, {"draw": [0, 1], "bet": (None, {"a": [0], "b": [0]})}), "bet", (1, 0), True),
        ((0, {"lose": [2], "ask": (1, {"share": [0, 1], "lose": [2]})}), "ask", (0.5, 0.5, 0), True),
        ((0, {"lose": [2], "ask": (1, {"crown": [0], "spurn": [2]})}), "ask", (0.5, 0, 0.5), False),
    ],
    ids=["a draw", "dice", "dice that change nothing", "a third seat's interest", "a kingmaker"],
)
def test_only_what_is_certain_is_exact(tree, best, shares, exact):
    result = search(Tree(tree, len(shares)), ())
    assert (result.line[0], result.exact) == (Word(best), exact)
    assert result.shares == pytest.approx(shares, abs=0.01)


def test_a_few_playouts_stay_near_even():
    game = rules("ChessNim")
    assert 0.4 < search(game, game.start(), Budget(nodes=2_000)).shares[0] < 0.6


def test_the_seed_and_the_nodes_decide_the_search():
    game = rules("ChessNim")
    result = [search(game, game.start(), Budget(nodes=600), seed) for seed in (0, 1, 0)]
    assert result[0] == result[2] != result[1]


def test_greedy_sees_a_win_later_in_its_turn():
    game, opening = plugin_game("PacoSako"), "b1-c3 d7-d5 c3-d5 h7-h6 d5-f6 a7-a6 e2-e4 a6-a5 e4-e5 a5-a4"
    state = play_words(game, opening.split()).state
    result = search(game, state, GREEDY)
    assert (result.exact, [str(action) for action in result.line]) == (True, ["e5-f6", "f6-e8"])


@pytest.mark.parametrize(("winner", "pattern"), [(0, "c.f"), (1, "[^c]b.f")], ids=["found", "avoided"])
def test_a_win_in_two_turns_is_seen_in_a_long_game(winner, pattern):
    game = Marathon(winner, pattern)
    assert {search(game, "", Budget(nodes=2_000), seed).line[0] for seed in range(3)} == {Word("c")}


def test_a_search_that_is_stopped_before_it_starts_still_answers():
    game, limits = plugin_game("PacoSako"), Limits(Budget())
    limits.stop()
    (result,) = PortableSearch(game).deepen(game.start(), limits, 0)
    assert (result.line[0] in game.legal(game.start()), result.shares, result.nodes < 50) == (True, (0.5, 0.5), True)


@pytest.mark.parametrize("name", ["Sheltered", "UrigelThrift"])
def test_greedy_beats_random_in_a_variant(name):
    game = plugin_game(name)
    players = [RandomPlayer(game, 0), SearchPlayer(game, new_searcher(game), GREEDY, 0)]
    assert play_match(game, game.start(), [], players, 0, 1000).winners == (1,)


def test_in_a_variant_a_good_card_is_bid_for_up_to_a_point():
    game, opening = plugin_game("UrigelThrift"), "a1 a2 a3 a4 a5 a1 a2 a3 6: auction=Urhedgehog"

    def answer(bid):
        return search(game, play_words(game, f"{opening} bid={bid}".split()).state, GREEDY).line[0]

    assert (answer(2), answer(200)) == (Bid(3), PASS)


def test_win_probability_does_not_depend_on_the_unit_of_a_plugins_points():
    class Inflated(kind_of("Pig")):
        name = "Inflated"

        def scores(self, state):
            return tuple(100 * score for score in super().scores(state))

    games, words = (plugin_game("Pig"), Inflated({}, 3)), ["die6", "hold"]
    usual, inflated = (new_searcher(game).static_evaluation(play_words(game, words).state) for game in games)
    assert 1 / 3 < inflated[0] == pytest.approx(usual[0])
