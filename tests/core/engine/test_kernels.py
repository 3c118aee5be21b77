"""Compares the compiled searches with the rules in core/games."""

import os
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kifu.core.actions import PASS, Keep
from kifu.core.engine.compiled.race import search as expectimax
from kifu.core.engine.compiled.race import state as layout
from kifu.core.engine.compiled.race.state import decode_move
from kifu.core.engine.compiled.territorial.board import KINDS, NO_MOVE, Side, to_signed
from kifu.core.engine.compiled.territorial.evaluation import evaluate, pattern_rows
from kifu.core.engine.compiled.territorial.memory import COUNTS, FEATURES, PATTERN_ROWS, PLACEMENTS_PER_PHASE
from kifu.core.engine.compiled.territorial.move_ordering import order_moves
from kifu.core.engine.compiled.territorial.search import search
from kifu.core.engine.compiled.territorial.searcher import new_memory, sides_of
from kifu.core.engine.compiled.territorial.solver import reaches_margin
from kifu.core.engine.registry import new_searcher, searcher_for
from kifu.core.engine.searcher import Budget, Limits
from kifu.core.game import play_actions
from kifu.core.games.race.course import Phase
from kifu.notation.validate.moves import play_words
from tests.support.helpers import rules, walk

# As plain Python, which is how their coverage is measured, the kernels are hundreds of times slower.
JIT_DISABLED = os.environ.get("NUMBA_DISABLE_JIT") == "1"
many_examples, few_examples = (
    settings(max_examples=5 if JIT_DISABLED else 25),
    settings(max_examples=2 if JIT_DISABLED else 8),
)
seeds = st.integers(0, 2**32)
territorial_options = st.fixed_dictionaries(
    {
        "Adjacency": st.sampled_from(["orthogonal", "all"]),
        "Link": st.sampled_from(["territory", "pieces"]),
        "KingRule": st.sampled_from(["edge", "free", "corner"]),
        "QueenRule": st.sampled_from(["black", "none", "both", "white"]),
        "QueenBefore": st.sampled_from([1, 1, 2, 3, 14]),
        "Doubling": st.sampled_from(["both", "both", "king", "queen", "none"]),
        "Komi": st.sampled_from([0, 2.5, -3]),
    }
)
race_rules = st.one_of(
    st.tuples(
        st.just("Igel"),
        st.fixed_dictionaries(
            {
                "Seats": st.integers(2, 6),
                "Lanes": st.integers(3, 6),
                "Columns": st.integers(5, 6),
                "HedgehogsHome": st.integers(1, 4),
                "Rules": st.sets(st.sampled_from(list(layout.POWER_BITS)), min_size=1).map(sorted).map(" ".join),
            }
        ),
    ),
    st.tuples(
        st.just("Urigel"),
        st.fixed_dictionaries(
            {
                "Seats": st.integers(2, 4),
                "Lanes": st.integers(3, 5),
                "Columns": st.just(6),
                "MaxBid": st.just(5),
                "HedgehogsHome": st.integers(1, 4),
                "Sixes": st.integers(0, 3),
                "ChipReturn": st.integers(1, 3),
                "Bidding": st.sampled_from(["once", "open"]),
            }
        ),
    ),
)


def final_result(game, state, only=None, **budget):
    return list(searcher_for(game).deepen(state, Limits(Budget(**budget)), 1, only))[-1]


def brute_force(game, state):
    if not (legal := game.legal(state)):
        return game.scores(state)[0] - game.scores(state)[1]
    return (min if state.side else max)(brute_force(game, game.play(state, action)) for action in legal)


def placements_left(game, seed, count):
    return next(state for state, legal, _ in walk(game, seed) if len("".join(state.hands)) <= count or not legal)


@many_examples
@given(territorial_options, seeds)
def test_territorial_moves_and_scores(options, seed):
    game = rules("Territorial", options)
    memory, table = new_searcher(game).memory, np.zeros((256, 2), np.int64)
    memory.output_weights, memory.noise_seed = 0, 0
    memory.search_id += 1
    for state, legal, _ in list(walk(game, seed))[seed % 3 : -1 : 3]:
        memory.moves[0], memory.stop, memory.root_move = NO_MOVE, 0, NO_MOVE
        value = search(memory, table, *sides_of(state), 1, -(10**5), 10**5, 0)
        generated = [
            f"{KINDS[move >> 6]}@{'abcdefgh'[move & 7]}{(move >> 3 & 7) + 1}" for move in memory.moves[0] if move < 384
        ]
        assert sorted(generated) == sorted(str(action) for action in legal if action != PASS)
        if legal != [PASS]:
            margins = [(after := game.scores(game.play(state, action)))[0] - after[1] + game.komi for action in legal]
            assert value == 100 * (-min(margins) if state.side else max(margins))


@many_examples
@given(territorial_options, seeds)
def test_the_solver_agrees_with_brute_force(options, seed):
    game = rules("Territorial", options)
    state = placements_left(game, seed, 2 + (seed % 8 == 1))
    result = final_result(game, state)
    assert (result.exact, result.margin) == (True, brute_force(game, state))
    action = random.Random(seed).choice(game.legal(state))
    assert final_result(game, state, action).margin == brute_force(game, game.play(state, action))


@pytest.mark.parametrize("doubling", ["both", "king", "queen", "none"])
@pytest.mark.parametrize(("bound", "before"), [("none", 1), ("white", 1), ("both", 1), ("black", 2)])
def test_the_solver_agrees_with_brute_force_where_the_queens_come_late(doubling, bound, before):
    game = rules("Territorial", {"Doubling": doubling, "QueenRule": bound, "QueenBefore": before})
    state, rng = game.start(), random.Random(before)
    while len("".join(state.hands)) > 2:
        legal = game.legal(state)
        state = game.play(state, rng.choice([action for action in legal if "Q" not in str(action)] or legal))
    result = final_result(game, state)
    assert (result.exact, result.margin) == (True, brute_force(game, state))


@few_examples
@given(territorial_options, seeds)
def test_a_deeper_solution_is_the_best_of_its_successors_and_its_line_reaches_it(options, seed):
    game = rules("Territorial", options)
    state = placements_left(game, seed, 4 if JIT_DISABLED else 5)
    result = final_result(game, state)
    margins = [final_result(game, game.play(state, action)).margin for action in game.legal(state)]
    assert result.margin == (min if state.side else max)(margins)
    for action in result.line:
        state = game.play(state, action)
    assert brute_force(game, state) == result.margin
    assert game.outcome(state)


@pytest.mark.skipif(JIT_DISABLED, reason="too slow as plain Python")
@settings(max_examples=5)
@given(territorial_options, seeds)
def test_a_solution_that_tries_relaxed_hands_is_the_best_of_its_successors(options, seed):
    game = rules("Territorial", options)
    state = placements_left(game, seed, 6)
    margins = [final_result(game, game.play(state, action)).margin for action in game.legal(state)]
    assert final_result(game, state).margin == (min if state.side else max)(margins)


@many_examples
@given(territorial_options, seeds)
def test_the_last_three_placements_are_solved_as_by_trying_each_move(options, seed):
    """At the root the solver tries every move, and below it most squares are ruled out together."""
    game = rules("Territorial", options)
    memory, rng = new_searcher(game).memory, random.Random(seed)
    memory.stop, memory.node_limit, memory.root_move = 0, 1 << 60, NO_MOVE
    start = placements_left(game, seed, 6)
    for _ in range(1 if JIT_DISABLED else 10):
        state = start
        while len("".join(state.hands)) > 3 and (legal := game.legal(state)):
            state = game.play(state, rng.choice(legal))
        if not game.is_over(state):
            margin = round(final_result(game, state).margin + game.komi) * (-1 if state.side else 1)
            tries = [
                reaches_margin(memory, np.zeros((2, 2), np.int64), *sides_of(state), target, 1)
                for target in (margin + 1, margin)
            ]
            assert tries == [False, True]


@pytest.mark.skipif(JIT_DISABLED, reason="too slow as plain Python")
@settings(max_examples=4)
@given(territorial_options, seeds)
def test_several_threads_solve_a_position_as_one_does(options, seed):
    game = rules("Territorial", options)
    state = placements_left(game, seed, 7)
    *_, result = searcher_for(game).deepen(state, Limits(Budget(), threads=3), 1)
    assert (result.exact, result.margin) == (True, final_result(game, state).margin)
    assert brute_force(game, play_actions(game, state, result.line)) == result.margin


@pytest.mark.skipif(JIT_DISABLED, reason="too slow as plain Python")
def test_threads_share_a_timed_search_and_stop_with_it_but_leave_a_search_of_set_nodes_alone():
    game = rules("Territorial", {})
    searcher, state = new_searcher(game), placements_left(game, 1, 20)
    alone, together = (list(searcher.deepen(state, Limits(Budget(nodes=30_000), threads), 1)) for threads in (1, 2))
    assert alone == together
    limits = Limits(Budget(), threads=2)
    for result in searcher.deepen(state, limits, 1):
        if result.nodes > searcher.memory.nodes:
            limits.stop()
    assert not result.exact
    assert result.line[0] in game.legal(state)


def test_move_ordering_keeps_the_squares_with_the_highest_sums():
    game = rules("Territorial", {})
    searcher, state = new_searcher(game), placements_left(game, 1, 20)
    memory, sides = searcher.memory, sides_of(state)
    memory.moves[1, :64] = range(64)
    assert order_moves(memory, *sides, 1, 0, 64, 5) == 5
    weights, masks = memory.ordering_weights[2].astype(int), slice(memory.mask_count)
    patterns = weights[memory.pattern_rows[memory.neighbour_codes] + memory.access]
    sums = [
        weights[memory.mask_rows[masks]] @ (memory.masks[masks] >> square & 1) + patterns[square]
        for square in range(64)
    ]
    assert [sums[entry & 63] for entry in memory.moves[1, :5]] == sorted(sums, reverse=True)[:5]
    assert len(set(sums)) > 10


@pytest.mark.skipif(JIT_DISABLED, reason="too slow as plain Python")
def test_a_queen_that_does_not_double_may_be_connected_by_the_other_last_piece():
    game = rules("Territorial", {"Adjacency": "all", "QueenRule": "none", "Doubling": "king"})
    state = play_words(game, [], "4B3/5P2/R3Pbp1/3p3P/3Nbnnr/Pp1p1Ppr/4B1pp/K1N1PRPk w").state
    margins = [final_result(game, game.play(state, action)).margin for action in game.legal(state)]
    assert final_result(game, state).margin == max(margins) == -21


def test_the_solver_knows_a_forced_pass():
    game = rules("Territorial", {})
    text = """Kc1 Ke1 Qb2 Rf1 Rc4 Nd3 f2 Qb1 Ne5 Rd2 Rc5 b4 Na3 Na2 Bh2 Be3 d1 g1 Bc3 Bd4 a5 f4 b5 e2 d5 c2 f7 a1 f3"""
    state, states = game.start(), []
    for word in text.split():
        states.append(state := game.play(state, game.parse(word)))
    assert final_result(game, state).line[0] == PASS
    assert [final_result(game, late).margin for late in states[-3:]] == [
        brute_force(game, late) for late in states[-3:]
    ]


@pytest.mark.parametrize("left", [20, 7])
def test_a_selective_search_gives_a_legal_line_within_its_budget(left):
    game = rules("Territorial", {})
    state = placements_left(game, 1, left)
    result = final_result(game, state, nodes=2500)
    assert (result.depth >= 2, result.exact, result.nodes < 3000) == (True, False, True)
    for action in result.line:
        state = game.play(state, action)


def test_the_network_updated_from_position_to_position_computes_what_numpy_does_from_scratch():
    game = rules("Territorial", {})
    memory = new_memory(game)
    rows = memory.feature_weights.astype(int)
    for state in [state for seed in (1, 2) for state, _, _ in walk(game, seed)][3::3]:
        (us, them), left = sides_of(state), len("".join(state.hands))
        value, scores = evaluate(memory, us, them), game.scores(state)
        evaluate(fresh := new_memory(game), us, them)
        active = [*fresh.active_features[: fresh.active_count], *fresh.square_rows[us.colour]]
        hidden = np.maximum(fresh.counts @ rows[:COUNTS] + rows[active].sum(axis=0), 0)
        middle = hidden @ memory.hidden_weights[(left - 1) // PLACEMENTS_PER_PHASE] + memory.hidden_biases[left]
        change = np.concatenate([hidden, np.maximum(middle, 0)]) @ memory.output_weights[left] if left else 0
        assert value / 100 == pytest.approx(scores[state.side] - scores[1 - state.side] + change, abs=0.02)


def test_each_pattern_of_neighbours_has_rows_of_its_own():
    assert sorted(set(pattern_rows())) == list(range(PATTERN_ROWS, FEATURES, 8))


@pytest.mark.parametrize("kings", ["Kb1 Kh5", "Ka6 Kd8"])
def test_the_evaluation_is_the_same_for_each_symmetry_and_for_either_colour(kings):
    game = rules("Territorial", {"QueenRule": "none"})
    memory, state = new_searcher(game).memory, game.start()
    for word in kings.split():
        state = game.play(state, game.parse(word))
    rng = random.Random(1)
    for piece in "QQRRNNBBPPPP":
        state = game.play(state, rng.choice([action for action in game.legal(state) if action.piece == piece]))

    def transform(side, board, swap):
        moved = [sum(1 << int(to) for square, to in enumerate(board.flat) if bits >> square & 1) for bits in side[:5]]
        return Side(*map(to_signed, moved), side.hand, side.hand_size, side.colour ^ swap)

    board = np.arange(64).reshape(8, 8)
    views = (board, 0), (board.T, 0), (board[::-1, ::-1], 0), (board[:, ::-1], 1)
    assert len({evaluate(memory, *(transform(side, *view) for side in sides_of(state))) for view in views}) == 1


def test_a_search_ignores_the_evaluations_cached_by_the_last_one():
    game = rules("Territorial", {})
    state, used = placements_left(game, 1, 20), new_searcher(game)

    def analyses(searcher, seed):
        return list(searcher.deepen(state, Limits(Budget(nodes=300)), seed))

    assert analyses(used, 1) != analyses(used, 2) == analyses(new_searcher(game), 2)


def canonical_state(state):
    """Returns a compiled race state without the hedgehogs' numbers, which are arbitrary."""
    stacks = {}
    for square, hedgehog in enumerate(state.top.tolist()):
        while hedgehog != layout.NOBODY:
            assert state.square[hedgehog] == square
            stacks.setdefault(square, []).append(hedgehog >> 2)
            hedgehog = state.below[hedgehog]
    turn = state.mover, state.legs, state.dice[: state.unused].tolist(), state.spares.tolist()
    return stacks, state.chips.tolist(), state.home.tolist(), state.phase, state.winners or turn


def past_passes(game, state):
    while state.phase is Phase.PASS:
        state = game.play(state, PASS)
    return state


@many_examples
@given(race_rules, seeds)
def test_race_moves(game_and_options, seed):
    game = rules(*game_and_options)
    searcher, other = new_searcher(game), new_searcher(game)
    memory, states = searcher.memory, searcher.states
    moving = [stage for stage in walk(game, seed) if stage[0].phase in ("placement", "die", "lane-change", "advance")]
    for state, legal, _ in [*random.Random(seed).sample(moving, min(25, len(moving))), *moving[-4:]]:
        searcher.load(state)
        moves = memory.moves[0, : expectimax.generate_moves_at_ply(memory, states, 0)].tolist()
        assert sorted(map(str, map(decode_move, moves))) == sorted(map(str, legal))
        for move in moves:
            expectimax.make_move_at_ply(memory, states, 0, move)
            other.load(past_passes(game, game.play(state, decode_move(move))))
            assert canonical_state(states[1]) == canonical_state(other.states[0])


@few_examples
@given(race_rules, seeds)
def test_the_race_kernel_weighs_rolls_as_the_rules_do(game_and_options, seed):
    game = rules(*game_and_options)
    searcher = new_searcher(game)

    def average(state):
        total = np.zeros(game.seats)
        for roll, odds in game.odds(state):
            after = game.play(state, roll)
            total += odds * (average(after) if isinstance(roll, Keep) else np.array(searcher.static_evaluation(after)))
        return total

    rolling = [state for state, _, _ in walk(game, seed) if game.turn(state).dice]
    for state in random.Random(seed).sample(rolling, 2):
        expected = average(state)
        searcher.load(state)
        searcher.memory.node_limit = 1 << 60
        expectimax.search_expectimax(searcher.memory, searcher.states, 0, 1)
        # Equal-looking legs may be tried in another order, and then a second leg can differ.
        assert searcher.memory.shares[0, : game.seats] == pytest.approx(expected, abs=0.01)


@few_examples
@given(race_rules, seeds)
def test_the_one_ply_choice_is_legal_and_matches_a_search_of_depth_one(game_and_options, seed):
    game = rules(*game_and_options)
    searcher = new_searcher(game)
    deciding = [(state, legal) for state, legal, _ in walk(game, seed) if legal and not game.turn(state).dice]
    for state, legal in random.Random(seed).sample(deciding, min(40, len(deciding))):
        (first,) = searcher.deepen(state, Limits(Budget(depth=1)), seed)
        assert searcher.greedy_action(state, seed) == first.line[0]
        assert first.line[0] in legal


def auction(options, card=None):
    """Returns the position after the engine has played an opening auction. It chooses the card unless one is given."""
    game = rules("Urigel", options)
    state = next(state for state, _, _ in walk(game, 1) if game.turn(state).dice)
    state = game.play(state, game.parse("6:"))
    if card:
        state = game.play(state, game.parse(f"auction={card}"))
    while not game.turn(state).dice:
        state = game.play(state, final_result(game, state, depth=1).line[0])
    return state


@pytest.mark.parametrize("bidding", ["once", "open"])
@pytest.mark.parametrize("seats", [2, 3])
def test_a_good_card_sells_for_about_ten_rounds_and_a_harmful_one_stays_in_the_bank(seats, bidding):
    options = {"Seats": seats, "Bidding": bidding}
    sold = auction(options, "Turbo")
    (buyer,) = [seat for seat, cards in enumerate(sold.powers) if cards]
    assert 5 * seats < sold.chips[buyer] == sum(sold.chips) < 15 * seats
    assert not any(auction(options, "ForwardFirst").powers)


@pytest.mark.parametrize("bidding", ["once", "open"])
def test_an_owner_does_not_let_a_good_card_go_cheaply(bidding):
    options = {"Seats": 3, "Bidding": bidding, "Cards": "Anarcho", "Deal": "2:Anarcho+40"}
    for state in auction(options), auction(options, "Anarcho"):
        assert state.powers[1] or state.chips[1] < 25
