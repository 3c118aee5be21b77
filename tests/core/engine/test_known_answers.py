"""The portable search at its default budget, on games whose answers are known."""

import random
from functools import reduce
from operator import xor

import pytest

from kifu.core.engine.analysis import analyse_position
from kifu.core.engine.players import SearchPlayer, play_match
from kifu.core.engine.portable.evaluation import find_evaluation, from_margin, from_shares
from kifu.core.engine.portable.search import PortableSearch, solve
from kifu.core.engine.registry import default_budget, new_searcher
from kifu.core.engine.searcher import Budget, Limits
from kifu.core.engine.win_probability import Scale
from kifu.notation.validate.moves import play_words
from kifu.plugin import Outcome, Word, check_game, load
from tests.support.helpers import SAMPLES, rules, walk
from tests.support.plugins import forgetting_plugins
from tests.support.small_games import Nim, RandomGame, possible_values


@pytest.fixture(autouse=True)
def _plugins():
    with forgetting_plugins():
        yield


def sample(name, seats=2, **options):
    return load(SAMPLES / f"{name}.py")[0]({option: str(value) for option, value in options.items()}, seats)


def search(game, state=None, seed=0, searcher=None):
    searcher, limits = searcher or new_searcher(game), Limits(default_budget(game))
    return list(searcher.deepen(state or game.start(), limits, seed))[-1]


def analyse(game, state, lines=3):
    return list(analyse_position(game, state, lines, Budget(nodes=300_000), Scale.ENGINE))[-1]


def search_player(game, seed, budget=None):
    return SearchPlayer(game, new_searcher(game), budget or default_budget(game), seed)


@pytest.mark.parametrize("name", ["tic_tac_toe", "pig", "hex"])
def test_the_samples_are_correct_plugins(name):
    assert check_game(type(sample(name)), games=2) is None


def test_tic_tac_toe_is_a_proved_draw():
    game = sample("tic_tac_toe")
    assert {(result.exact, result.shares) for result in (search(game, seed=seed) for seed in range(5))} == {
        (True, (0.5, 0.5))
    }


def test_self_play_draws_tic_tac_toe_in_different_ways():
    game = sample("tic_tac_toe")
    matches = [play_match(game, game.start(), [], [search_player(game, seed)] * 2, 0, 9) for seed in range(4)]
    assert {match.winners for match in matches} == {(0, 1)}
    assert len({tuple(match.actions) for match in matches}) > 2


def test_only_the_centre_answers_a_corner():
    game = sample("tic_tac_toe")
    analysis = analyse(game, play_words(game, ["a1"]).state, lines=8)
    assert (analysis.exact, analysis.lines[0].line[0]) == (True, Word("b2"))
    assert [(line.exact, line.shares) for line in analysis.lines] == [(True, (0.5, 0.5))] + [(True, (1, 0))] * 7


@pytest.mark.parametrize("misere", [False, True])
@pytest.mark.parametrize("heaps", [(1, 1, 1), (1, 2, 3), (3, 4, 5), (2, 4, 6), (1, 3, 5, 7)])
def test_nim_is_solved_as_boutons_theorem_says(heaps, misere):
    def mover_wins(heaps):
        return bool(reduce(xor, heaps)) != (misere and max(heaps) <= 1)

    game = Nim(heaps, misere=misere)
    result = search(game)
    assert (result.exact, result.shares[0]) == (True, mover_wins(heaps))
    assert not (mover_wins(heaps) and mover_wins(game.play(game.start(), result.line[0])[0]))


def test_the_winning_openings_of_hex_on_3x3_are_found():
    game = sample("hex", Size=3)
    result, lines = search(game), analyse(game, game.start(), lines=9).lines
    assert (result.exact, result.shares) == (True, (1, 0))
    assert all(line.exact for line in lines)
    assert {str(line.line[0]) for line in lines if line.shares[0]} == {"c1", "a2", "b2", "c2", "a3"}


def test_the_first_player_is_favoured_in_hex_on_5x5():
    game = sample("hex")
    result = list(new_searcher(game).deepen(game.start(), Limits(Budget(nodes=40_000)), 0))[-1]
    assert (result.exact, result.shares[0] > 0.55) == (False, True)


@pytest.mark.parametrize(("faces", "choice"), [("66", "roll"), ("645", "roll"), ("6666", "hold"), ("66666", "hold")])
def test_pig_holds_at_about_twenty(faces, choice):
    game = sample("pig")
    state = play_words(game, " roll ".join(f"die{face}" for face in faces).split()).state
    assert {search_player(game, 0, budget).choose(state, []) for budget in (None, Budget(depth=1))} == {Word(choice)}


def test_a_game_that_can_go_on_for_ever_is_not_called_exact():
    class CyclicPig(type(sample("pig"))):
        def play(self, state, action):
            after = super().play(state, action)
            return after._replace(turns=after.turns % self.seats)

    game = CyclicPig({"Target": "2"}, 2)
    assert solve(game, game.start(), Budget(nodes=20_000)) is None
    analysis = analyse_position(game, game.start(), 1, Budget(nodes=5_000), Scale.ENGINE)
    assert [(result.exact, result.shares[0]) for result in analysis] == [(False, pytest.approx(6 / 7, abs=0.02))]


@pytest.mark.parametrize("dice_rate", [0, 0.3])
@pytest.mark.parametrize("seats", [2, 3, 6])
def test_exact_values_agree_with_plain_minimax(seats, dice_rate):
    proofs = 0
    for seed in range(25):
        rng = random.Random(seed)
        game = RandomGame(rng, seats, dice_rate, levels=7 if seats == 2 else 4)
        noise = from_shares(lambda state, rng=rng: [rng.random() for _ in range(seats)])
        results = [search(game, seed=seed, searcher=PortableSearch(game, evaluation)) for evaluation in (None, noise)]
        analysis = analyse(game, game.start())
        claims = [result.shares if result.exact else None for result in (*results, analysis)]
        claims.append(solve(game, game.start(), Budget()))
        assert seats > 2 or all(claims)
        for shares in filter(None, claims):
            proofs += 1
            assert all(shares == pytest.approx(value, abs=1e-6) for value in possible_values(game, game.start()))
        for result in results:
            after = possible_values(game, game.play(game.start(), result.line[0]))
            assert not result.exact or result.shares == pytest.approx(after.pop(), abs=1e-6)
    assert proofs > 5


def test_a_roll_is_analysed_exactly_in_a_finite_game():
    game = RandomGame(random.Random(1), 2, 1)
    analysis = analyse(game, (1, 0))
    assert (analysis.exact, analysis.shares) == (True, pytest.approx(possible_values(game, (1, 0)).pop()))


def test_an_exact_margin_agrees_with_plain_minimax():
    game = rules("CheGo", {"Pieces": "QQ"})

    def margin(state):
        if game.outcome(state):
            return game.scores(state)[0] - game.scores(state)[1]
        return (min if state.side else max)(margin(game.play(state, action)) for action in game.legal(state))

    for seed in range(3):
        state = [state for state, _, _ in walk(game, seed)][2]
        analysis = analyse(game, state)
        assert (analysis.exact, analysis.margin) == (True, margin(state))


def test_a_search_that_leaves_actions_out_claims_no_proof():
    game = Nim((9, 8, 7, 6, 5))
    searcher = PortableSearch(game, from_margin(lambda state: 0, lambda state: 1), lambda s: game.legal(s)[::-1], 1)
    result = search(game, searcher=searcher)
    assert (result.exact, 0 < result.shares[0] < 1) == (False, True)


def test_the_score_is_used_only_as_far_as_it_predicts_the_winner():
    pig = type(sample("pig"))

    class Penalties(pig):
        def scores(self, state):
            return tuple(-points for points in state.banked)

    class Lottery(pig):
        def outcome(self, state):
            return super().outcome(state) and Outcome((max(state.banked) % 2,), "The lot is drawn.")

    game = Penalties({"Target": "50"}, 2)
    assert new_searcher(game).static_evaluation(game.start()._replace(banked=(30, 0)))[0] > 0.7
    assert find_evaluation(Lottery({"Target": "50"}, 2)) is None


def test_the_hooks_guide_the_search():
    class Evaluated(Nim):
        def evaluate(self, state):
            mover_wins = bool(reduce(xor, state[0]))
            return [mover_wins == (seat == state[1] % 2) for seat in (0, 1)]

    class WithPlayout(Nim):
        def playout(self, state, rng):
            return [1]

    assert search(Evaluated((20, 30, 41))).line[0] == Word("2-31")
    assert search(WithPlayout((20, 30, 41))).shares[0] < 0.5


def test_open_spiel_games_are_wrapped_and_solved():
    pytest.importorskip("pyspiel")
    games = {game_class.name: game_class for game_class in load(SAMPLES / "open_spiel.py")}
    check_game(games["SpielConnectFour"], games=1)
    check_game(games["SpielPig"], {"SpielWinscore": 10}, games=1)
    game = games["SpielHex"]({"SpielBoardSize": "3"}, 2)
    assert solve(game, game.start(), Budget(nodes=50_000)) == (1, 0)
