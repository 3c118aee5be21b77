import threading

import pytest

from kifu.core.actions import PASS, Bid
from kifu.core.engine.players import RandomPlayer, SearchPlayer, play_match
from kifu.core.engine.portable.search import PortableSearch
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.searcher import Budget, Limits, run_search
from kifu.core.seeds import seeded_roll
from kifu.notation.validate.moves import play_words
from tests.support.helpers import RULE_SETS, rules, walk

URIGEL = ["a1", "a2", "a3", "a4", "a5", "a1", "a2", "a3", "6:"]


def search_player(game, seed, nodes=200, **options):
    return SearchPlayer(game, searcher_for(game), Budget(nodes=nodes), seed, **options)


def match(game, players, seed=0):
    return play_match(game, game.start(), [], players, seed, 2000)


@pytest.mark.parametrize(("name", "options"), RULE_SETS, ids=[name for name, _ in RULE_SETS])
def test_search_plays_every_game_to_its_end(name, options):
    game = rules(name, options)
    finished = match(game, [search_player(game, 1), *[RandomPlayer(game, 2)] * (game.seats - 1)])
    assert (finished.termination, bool(finished.winners)) == (None, True)


@pytest.mark.parametrize("name", ["Territorial", "CheGo", "Igel", "Urigel"])
def test_search_beats_random(name):
    game = rules(name)
    assert {match(game, [RandomPlayer(game, seed), search_player(game, seed)], seed).winners for seed in range(3)} == {
        (1,)
    }


@pytest.mark.parametrize("name", ["Territorial", "Urigel"])
def test_the_seed_decides_the_game(name):
    game = rules(name)
    games = [match(game, [search_player(game, seed)] * 2).actions for seed in (1, 2, 1)]
    assert games[0] == games[2] != games[1]


def test_the_generic_search_solves_a_small_chessnim():
    game = rules("ChessNim", {"Pieces": "QQQ"})

    def mover_wins(state):
        return any(not mover_wins(game.play(state, action)) for action in game.legal(state))

    for seed in range(3):
        state = [state for state, _, _ in walk(game, seed)][4]
        result = list(searcher_for(game).deepen(state, Limits(Budget()), 0))[-1]
        assert (result.exact, result.shares[state.side]) == (True, mover_wins(state))


def test_the_generic_search_also_plays_with_dice():
    game = rules("Igel", {"Seats": 3, "Lanes": 3, "Columns": 5})
    player = SearchPlayer(game, PortableSearch(game), Budget(nodes=50), 1)
    assert match(game, [player] * 3).winners


@pytest.mark.parametrize("name", ["Territorial", "CheGo", "Igel", "ChessNim"])
def test_an_endless_search_can_be_stopped(name):
    game, limits = rules(name), Limits(Budget())
    searcher = searcher_for(game)
    threading.Timer(0.05, limits.stop).start()
    assert run_search(searcher.deepen(game.start(), limits, 0), limits).line[0] in game.legal(game.start())


def test_a_good_card_is_bid_for_up_to_a_point():
    game = rules("Urigel")

    def choice(*words, **options):
        position = play_words(game, [*URIGEL, "auction=Urhedgehog", *words])
        return search_player(game, 1, **options).choose(position.state, position.actions)

    assert (choice("pass"), choice("bid=2"), choice("bid=200")) == (Bid(1), Bid(3), PASS)
    assert choice("pass", bids=False) == PASS


def test_a_race_with_backwards_does_not_stall():
    game = rules("Urigel", {"Deal": "2:Backwards 2:Turbo"})
    for seed in range(4):
        assert game.turn(match(game, [search_player(game, seed, nodes=1)] * 2, seed).state).round < 200


def test_open_bidding_jumps_to_the_rivals_limit_and_stops_at_the_cards_value():
    game = rules("Urigel", {"Bidding": "open"})

    def choice(*words):
        position = play_words(game, [*URIGEL, "auction=Urhedgehog", *words])
        return search_player(game, 1).choose(position.state, position.actions)

    assert (choice("pass"), choice("bid=200")) == (Bid(1), PASS)
    assert choice("bid=1").number > 10


@pytest.mark.parametrize(("options", "most"), [({}, 1), ({"ChipReturn": 3}, 3)])
def test_a_card_is_worth_more_chips_where_they_go_back_faster(options, most):
    game = rules("Urigel", options)
    for bid, goes_on in ((12 * most, True), (25 * most, False)):
        position = play_words(game, [*URIGEL, "auction=Urhedgehog", f"bid={bid}"])
        assert (search_player(game, 1).choose(position.state, position.actions) != PASS) == goes_on


@pytest.mark.parametrize(
    ("options", "awaits"),
    [({"Deal": "1:Turbo"}, "roll"), ({"Deal": "1:Turbo", "Sixes": 4}, "roll"), ({"Naming": "drawn"}, "card")],
)
def test_seeded_rolls_have_the_odds_of_real_dice(options, awaits):
    game = rules("Urigel", {"Lanes": 3, **options})
    state = next(state for state, _, _ in walk(game, 1) if game.turn(state).awaits == awaits)
    rolls = [seeded_roll(game, state, seed) for seed in range(4000)]
    for roll, odds in game.odds(state):
        assert rolls.count(roll) / 4000 == pytest.approx(odds, abs=0.02)
