"""A variant of a built-in game keeps its engine, which plays and proves by the variant's rules only."""

import random
from functools import cache

import pytest

from kifu.core.actions import PASS, SKIP, Bid, NameCard, Step
from kifu.core.engine.compiled.race import search as expectimax
from kifu.core.engine.compiled.race.state import decode_move
from kifu.core.engine.players import RandomPlayer, SearchPlayer, play_match
from kifu.core.engine.registry import has_compiled_search, new_searcher
from kifu.core.engine.searcher import Budget, Limits
from kifu.core.engine.variants import fits_network, has_compiled_rules
from kifu.core.game import Outcome, play_actions, score_lead
from kifu.core.games.race.igel import Igel
from kifu.core.options import number
from kifu.plugin import Territorial, Urigel
from tests.core.engine.test_kernels import canonical_state, past_passes
from tests.support.helpers import walk


class Renamed(Territorial):
    name = "Renamed"
    schema = (*Territorial.schema, number("Unused", 0, 0, 9))


class Permissive(Territorial):
    def objection(self, state, piece, square):
        return None


class Picky(Territorial):
    """Refuses most placements, depending on the kinds of the pieces and on the round, so that sides often pass."""

    def objection(self, state, piece, square):
        number = state.cells.find("N") + state.cells.find("r") + state.ply + ord(piece) + 3 * square.column + square.row
        return "no" if state.ply > 20 and number % 5 else None


class CentralKnights(Territorial):
    def scores(self, state):
        white, black = super().scores(state)
        return white + 1.25 * state.cells[16:48].count("N"), black + 1.25 * state.cells[16:48].count("n")


class ShortSighted(Territorial):
    def reach(self, piece):
        return {"B": [(2, 2, 1)], "N": [(3, 1, 1)]}.get(piece, [(1, 0, 1)])


class SmallSet(Territorial):
    piece_set = "KRRNPPPP"


class Misere(Territorial):
    def scores(self, state):
        return super().scores(state)[::-1]


class Inflated(Territorial):
    def scores(self, state):
        return tuple(100 * score for score in super().scores(state))


class LowerScoreWins(Territorial):
    def outcome(self, state):
        usual = super().outcome(state)
        return usual and Outcome(tuple(sorted(1 - seat for seat in usual.winners)), "")


class Capturing(Territorial):
    """A placement removes an opposing pawn on the next square to the right."""

    def place(self, state, piece, index):
        after = super().place(state, piece, index)
        if after.cells[index + 1 : index + 2] != "pP"[state.side]:
            return after
        cells = after.cells[: index + 1] + "." + after.cells[index + 2 :]
        return after._replace(cells=cells, pieces=tuple(pieces & ~(2 << index) for pieces in after.pieces))


class NoLaneChanges(Urigel):
    def legal(self, state):
        return [SKIP] if state.phase == "lane-change" else super().legal(state)


class Small(Territorial):
    board_size = 5
    piece_set = "KQNPP"


class Cards(Urigel):
    extra_cards = ("Thrift", "Leap", "Blank")

    def chips_returned(self, cards):
        return 3 if "Thrift" in cards else 1

    def longest_advance(self, cards):
        return 3 if "Leap" in cards else 1


class LongIgel(Igel):
    def longest_advance(self, cards):
        return 2


def results(game, state, nodes, seed=0):
    return list(new_searcher(game).deepen(state, Limits(Budget(nodes=nodes)), seed))


def before_the_end(game, seed, actions):
    return [state for state, _, _ in walk(game, seed)][-1 - actions]


@pytest.mark.parametrize("game_class", [Renamed, Permissive, Picky, CentralKnights, ShortSighted, SmallSet, Cards])
def test_a_documented_hook_keeps_the_compiled_search_but_not_the_compiled_validator(game_class):
    game = game_class({"Unused": "3"} if game_class is Renamed else {}, 2)
    assert (has_compiled_search(game), has_compiled_rules(game)) == (True, False)


@pytest.mark.parametrize("game_class", [Misere, Inflated, LowerScoreWins, Small, Capturing])
def test_other_rules_get_a_search_that_plays_by_them(game_class):
    game = game_class({}, 2)
    assert (has_compiled_search(game), fits_network(game)) == (False, game_class is Capturing)
    state = before_the_end(game, 1, 1)
    best = max(game.outcome(game.play(state, action)).shares(2)[state.side] for action in game.legal(state))
    result = results(game, state, 2000)[-1]
    assert (result.exact, result.shares[state.side]) == (True, best)


@pytest.mark.parametrize("game_class", [Renamed, Permissive])
@pytest.mark.parametrize("options", [{}, {"QueenBefore": "6", "Komi": "1.5"}])
def test_a_variant_that_changes_nothing_searches_like_the_built_in_game(game_class, options):
    game, variant = Territorial(options, 2), game_class(options, 2)
    for actions in (32, 21, 12):
        state = before_the_end(game, 3, actions)
        assert results(variant, state, 2000, seed=5) == results(game, state, 2000, seed=5)


@pytest.mark.parametrize(
    ("game_class", "actions"), [(Picky, 4), (CentralKnights, 2), (ShortSighted, 3), (SmallSet, 2), (Permissive, 2)]
)
@pytest.mark.parametrize("seed", range(3))
def test_an_exact_margin_is_that_of_minimax_under_the_variants_rules(game_class, actions, seed):
    game = game_class({"Komi": "0.5"}, 2)

    @cache
    def minimax(state):
        margins = [minimax(game.play(state, action)) for action in game.legal(state)]
        return (min if state.side else max)(margins) if margins else score_lead(game, state, 0)

    states = [state for state, legal, _ in walk(game, seed) if legal]
    state = next((state for state in states if sum(map(len, state.hands)) <= actions), states[-1])
    result = results(game, state, 10**6)[-1]
    assert (result.exact, result.margin) == (True, minimax(state))
    end = play_actions(game, state, result.line)
    assert (game.is_over(end), score_lead(game, end, 0)) == (True, result.margin)


@pytest.mark.parametrize("game_class", [Picky, ShortSighted, SmallSet])
def test_every_line_is_legal(game_class):
    game = game_class({}, 2)
    searcher = new_searcher(game)
    for state, legal, _ in walk(game, 7):
        for result in searcher.deepen(state, Limits(Budget(nodes=500)), 1) if legal else ():
            assert result.line[0] in legal
            play_actions(game, state, result.line)


@pytest.mark.parametrize(("game_class", "options"), [(Capturing, {}), (NoLaneChanges, {"Columns": "5"})])
def test_the_portable_search_with_the_network_plays_legally_and_beats_random(game_class, options):
    game = game_class(options, 2)
    players = [RandomPlayer(game, 1), SearchPlayer(game, new_searcher(game), Budget(nodes=60), 1)]
    match = play_match(game, game.start(), [], players, 1, 2000)
    assert all(action in game.legal(state) for state, action in zip(match.states, match.actions, strict=False))
    assert (has_compiled_search(game), fits_network(game), match.winners) == (False, True, (1,))


def test_a_margin_finer_than_the_search_counts_is_not_called_exact():
    class TieBreak(Territorial):
        def scores(self, state):
            white, black = super().scores(state)
            return white + 0.001, black

    game = TieBreak({}, 2)
    assert not any(result.exact for result in results(game, before_the_end(game, 1, 2), 10**5))


def test_an_error_in_a_hook_comes_out_of_the_compiled_search():
    class Failing(Territorial):
        fails_from = 99

        def objection(self, state, piece, square):
            return 1 // (state.ply < self.fails_from) - 1

    game = Failing({}, 2)
    searcher, game.fails_from = new_searcher(game), 3
    with pytest.raises(ZeroDivisionError):
        list(searcher.deepen(game.start(), Limits(Budget(nodes=10**5)), 0))


def test_the_evaluation_knows_the_squares_that_a_variant_never_allows():
    class NoPawnsOnFirstRank(Territorial):
        def objection(self, state, piece, square):
            return "no" if (state.side, piece, square.row) == (0, "P", 0) else None

    assert new_searcher(NoPawnsOnFirstRank({}, 2)).memory.closed_squares.tolist() == [[255, 0, 0, 0, 0, 0], [0] * 6]


@pytest.mark.parametrize(
    ("game_class", "options"),
    [
        (Cards, {"Deal": "1:Leap 1:Sandwich 1:Backwards 1:Jostle+5 2:Thrift+20", "Columns": "6"}),
        (LongIgel, {"Rules": "all", "Columns": "6"}),
    ],
)
def test_the_compiled_race_moves_are_the_variants(game_class, options):
    game = game_class(options, 2)
    searcher, other, long_steps = new_searcher(game), new_searcher(game), 0
    memory, states = searcher.memory, searcher.states
    moving = [stage for stage in walk(game, 2) if stage[0].phase == "advance"]
    for state, legal, _ in [*random.Random(0).sample(moving, 20), *moving[-4:]]:
        searcher.load(state)
        moves = memory.moves[0, : expectimax.generate_moves_at_ply(memory, states, 0)].tolist()
        assert sorted(map(str, map(decode_move, moves))) == sorted(map(str, legal))
        long_steps += sum(isinstance(step, Step) and step.target.column > step.origin.column + 1 for step in legal)
        for move in moves:
            expectimax.make_move_at_ply(memory, states, 0, move)
            other.load(past_passes(game, game.play(state, decode_move(move))))
            assert canonical_state(states[1]) == canonical_state(other.states[0])
    assert long_steps


@pytest.mark.parametrize(("card", "bids"), [("Thrift", True), ("Leap", True), ("Blank", False)])
def test_the_engine_bids_for_a_new_card_only_if_it_has_an_effect(card, bids):
    game = Cards({"Deal": "1:Tube+15 2:Fizzy+15"}, 2)
    naming = next(state for state, _, _ in walk(game, 1) if state.phase == "card")
    state = play_actions(game, naming, [NameCard(card), PASS])
    assert isinstance(results(game, state, 100)[-1].line[0], Bid) == bids


def test_the_engine_finishes_a_race_with_new_cards():
    game = Cards({}, 3)
    players = [SearchPlayer(game, new_searcher(game), Budget(nodes=100), seed) for seed in (1, 2, 3)]
    match = play_match(game, game.start(), [], players, 1, 2000)
    assert (match.termination, game.outcome(match.state).winners) == (None, match.winners)
