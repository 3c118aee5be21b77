"""Tests the races' network, the auctions that it decides, and the threads of their search."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest

from kifu.core.actions import PASS, Bid
from kifu.core.engine.compiled.race.network import FEATURES, MAX_ACTIVE, NUMBERS, SECOND
from kifu.core.engine.registry import new_searcher
from kifu.core.engine.searcher import NO_NOISE, Budget, Limits
from kifu.core.games.race.course import Phase
from kifu.core.games.race.powers import POWERS
from kifu.notation.validate.moves import play_words
from tests.support.helpers import rules, walk

SET_UP = ["a1", "a2", "a3", "a4", "a5", "a1", "a2", "a3"]


def states_of(game, seed=1):
    return [state for state, _, _ in walk(game, seed)]


def result(searcher, state, only=None, nodes=1):
    return list(searcher.deepen(state, Limits(Budget(nodes=nodes)), NO_NOISE, only))[-1]


@pytest.mark.parametrize(
    "options", [{"Seats": 2}, {"Seats": 6, "Columns": 12, "Rules": "all"}, {"Seats": 3, "Lanes": 3, "HedgehogsHome": 1}]
)
def test_the_network_computes_what_numpy_does_from_its_features(options):
    game = rules("Igel", options)
    searcher = new_searcher(game)
    memory, weights = searcher.memory, searcher.memory.first_weights
    for state in [game.start(), *random.Random(1).sample(states_of(game)[:-1], 15)]:
        searcher.network_shares(state)
        active = [memory.active[seat, : memory.active_counts[seat]].tolist() for seat in range(game.seats)]
        for rows in active:
            assert len(rows) < MAX_ACTIVE
            assert NUMBERS <= min(rows) <= max(rows) < FEATURES
        hidden = [weights[rows].sum(axis=0) for rows in active] + memory.numbers[: game.seats] @ weights[:NUMBERS]
        sums = np.maximum(hidden, 0) @ memory.second_weights
        for seat in range(game.seats):
            units = sums[seat, :SECOND] + np.delete(sums, seat, axis=0)[:, SECOND:].mean(axis=0)
            assert memory.outputs[seat] == pytest.approx(np.maximum(units, 0) @ memory.output_weights, abs=1e-3)


def test_a_good_card_raises_the_chance_of_winning_and_chips_lower_it():
    def chance(deal):
        game = rules("Urigel", {"Deal": deal})
        return new_searcher(game).static_evaluation(play_words(game, SET_UP).state)[0]

    assert chance("1:Turbo") > chance("none") > chance("1:ForwardFirst")
    chances = [chance(f"1:Turbo+{chips}") for chips in (0, 10, 20, 40, 80, 999)]
    assert chances == sorted(set(chances), reverse=True)
    assert chances[-1] < 0.001


@pytest.mark.parametrize("options", [{"Deal": "1:Memory+6 2:Turbo+9"}, {"Seats": 3, "ChipReturn": 2}])
def test_the_last_bid_is_valued_as_the_position_that_the_rules_make_of_it(options):
    # The value of Backwards depends on the round, which does not advance during a search.
    cards = " ".join(card for card in POWERS if card != "Backwards")
    game = rules("Urigel", {"Columns": 5, "MaxBid": 12, "Cards": cards, **options})
    searcher, states = new_searcher(game), [state for seed in range(3) for state in states_of(game, seed)]
    last_bids = [state for state in states if state.phase is Phase.BID and len(state.auction.waiting) == 1]
    assert any(game.finished_seats(state) for state in last_bids)
    for state in last_bids:
        for action in PASS, game.legal(state)[-1]:
            after = game.play(state, action)
            assert result(searcher, state, action).shares == pytest.approx(searcher.static_evaluation(after), abs=1e-3)


@pytest.mark.parametrize("card", ["Turbo", "Anarcho", "Tube"])
def test_the_first_of_two_bidders_leaves_the_other_no_bargain(card):
    game = rules("Urigel")
    searcher, state = new_searcher(game), play_words(game, [*SET_UP, "6:", f"auction={card}"]).state
    replies = [result(searcher, game.play(state, action)) for action in game.legal(state)[:40]]
    chosen = result(searcher, state).line[0]
    assert isinstance(chosen, Bid)
    assert replies[chosen.number].shares[1] > max(reply.shares[1] for reply in replies) - 0.02


def test_searchers_in_several_threads_do_not_disturb_each_other():
    game = rules("Urigel", {"Columns": 6})
    states = [state for state in states_of(game)[:120] if game.legal(state) and not game.turn(state).dice]

    def search_all(order):
        searcher = new_searcher(game)
        return [result(searcher, state, nodes=300) for state in states[::order]][::order]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(search_all, (1, -1))) == [search_all(1)] * 2


def test_two_threads_share_one_search_and_find_what_one_finds():
    game = rules("Igel", {"Columns": 5, "Seats": 3})
    searcher = new_searcher(game)
    for state in [state for state in states_of(game)[:-1] if not game.turn(state).dice][::4]:
        alone, shared = (list(islice(searcher.deepen(state, Limits(Budget(), count), 7), 3)) for count in (1, 2))
        assert shared == alone
    assert searcher._helpers


def test_a_stop_reaches_every_thread():
    game = rules("Urigel")
    state, limits = play_words(game, [*SET_UP, "3:"]).state, Limits(Budget(), threads=3)
    searcher = new_searcher(game)
    results = searcher.deepen(state, limits, NO_NOISE)
    next(results)
    limits.stop()
    assert list(results) == []
    assert [helper.memory.stop for helper in searcher._helpers] == [1, 1]
