"""The pie rule: results go to the right person, and the engine opens evenly and swaps when that is better."""

import random
from pathlib import Path

import pytest

import kifu
from kifu.core.engine.registry import find_solution, new_searcher
from kifu.core.engine.searcher import Budget, Limits, run_search
from kifu.core.game import Illegal, play_actions
from kifu.core.games.pie import KEEP, SWAP
from kifu.core.games.registry import find_game, make_game
from kifu.core.options import BadOption
from kifu.plugin import load
from tests.support.helpers import ROOT, SAMPLES, rows
from tests.support.plugins import forgetting_plugins


def with_pie(name, **options):
    return make_game(find_game(name), {**options, "Pie": "on"})


def search(game, state, nodes=2000):
    limits = Limits(Budget(nodes=nodes))
    return run_search(new_searcher(game).deepen(state, limits, 0), limits)


@pytest.fixture
def samples():
    with forgetting_plugins():
        load(SAMPLES / "hex.py"), load(SAMPLES / "pig.py")
        yield


@pytest.mark.parametrize("name", ["Territorial", "ChessNim", "CheGo", "Igel", "Urigel", "Hex", "Pig"])
def test_a_swap_exchanges_the_results_of_the_seats(samples, name):
    game, rng, actions = with_pie(name), random.Random(1), []
    state = game.start()
    while legal := game.legal(state):
        actions.append(SWAP if SWAP in legal else rng.choice(legal[:40]))
        state = game.play(state, actions[-1])
    actions.remove(SWAP)
    end = play_actions(game.base, game.base.start(), actions)
    assert SWAP not in actions
    assert game.outcome(state).shares(2) == game.base.outcome(end).shares(2)[::-1]
    assert game.scores(state) == (game.base.scores(end) and game.base.scores(end)[::-1])


def test_only_the_second_turn_can_be_a_swap(samples):
    game = with_pie("Territorial")
    with pytest.raises(Illegal, match="only as the answer to the first turn"):
        game.play(game.start(), SWAP)
    with pytest.raises(BadOption, match="needs 2 seats"):
        make_game(find_game("Igel"), {"Pie": "on"}, 3)
    pig = with_pie("Pig")
    state = pig.play(pig.start(), pig.parse("die1"))
    assert (pig.legal(state), pig.turn(state).dice) == ((KEEP, SWAP), False)
    assert pig.resolve(state, pig.parse("die2")) == [KEEP, pig.parse("die2")]


def test_the_pie_rule_gives_a_solved_win_to_the_second_seat(samples):
    assert find_solution(make_game(find_game("Hex"), {"Size": "2"})) == (1, 0)
    assert find_solution(with_pie("Hex", Size="2")) == (0, 1)


@pytest.mark.parametrize(("komi", "swaps"), [("-20", True), ("20", False)])
def test_the_engine_swaps_if_the_first_side_is_better(komi, swaps):
    game = with_pie("Territorial", Komi=komi)
    result = search(game, game.play(game.start(), game.parse("K@e1")))
    assert (result.line[0] == SWAP, result.shares[1] > 0.9) == (swaps, True)


def test_the_engine_opens_nearer_to_even_than_without_the_rule():
    game = with_pie("Territorial", Komi="-3")
    best, even = search(game.base, game.base.start(), 20_000), search(game, game.start(), 20_000)
    assert -0.6 < even.margin <= 0 < 0.6 < best.margin


def test_a_tournament_credits_the_player_who_swapped(run):
    rules = "--set", "Pie=on", "--set", "Komi=-64"
    run("tournament", *rules, "-p", "a=greedy", "-p", "b=greedy", "--games", 2, "--out", "games.kifu")
    games = [row["tags"] for row in rows(run("validate", "--strict", "--json", "games.kifu").stdout)]
    assert [(tags["Player2"], tags["Result"]) for tags in games] == [("b", "0-1"), ("a", "0-1")]
    assert run("fmt", "games.kifu").stdout.split() == Path("games.kifu").read_text().split()
    assert "plays White" in run("replay", "games.kifu").stdout


def test_balance_varies_the_pie_rule(run):
    done = run("balance", "--set", "Komi=-64", "--vary", "Pie=off,on", "-p", "greedy", "--games", 2, "--json")
    assert [row["shares"] for row in rows(done.stdout)] == [[1, 0], [0, 1]]


def test_a_record_with_a_swap_must_number_its_players(run, save):
    record = '[Pie "on"]\n[White "Aiko"]\n[Black "Ben"]\n\n1. K@e1 {} *\n'
    assert '[Player1 "Aiko"]' in run("fmt", save(record.format("K@e8"))).stdout
    done = run("validate", save(record.format("swap")), status=1)
    assert "it is not clear who White is" in done.stdout + done.stderr


def test_a_note_in_a_tag_called_pie_is_kept(run, save):
    shown = run("fmt", save('[Pie "apple"]\n[White "Aiko"]\n\n1. K@e1 K@e8 *\n')).stdout
    assert ('[Pie "apple"]' in shown, '[White "Aiko"]' in shown) == (True, True)


def test_a_proof_keeps_the_swap_and_so_the_winner(run, save):
    moves = next(kifu.read(SAMPLES / "territorial.kifu")).moves
    for answer, result in (([], "0-1"), (["swap"], "1-0")):
        path = save(f'[Pie "on"] {" ".join([moves[0], *answer, *moves[1:]])} {result}')
        (proof,) = kifu.parse(run("score", "--prove", path).stdout)
        verdict = kifu.check(proof)
        assert (verdict.findings, verdict.result, proof.moves.count("swap")) == ([], result, len(answer))


def test_a_board_gets_its_doubts_under_the_pie_rule_too(run):
    turned = "3pKPRp/3PbPb1/Pn1pNpN1/1B2pR2/ppPqQr2/kBnPrP2/Pp6/8"
    assert "doubt[turned]" in run("score", "--set", "Pie=on", "--fen", turned).stdout


@pytest.mark.parametrize(
    ("before", "played", "better", "reason"),
    [
        ("", "K@e1 swap", "K@a1", "It makes the first side so strong that Ben swaps."),
        ("K@a1", "swap K@e8", "K@e8", "It gives the better side to Aiko."),
        ("K@e1", "K@e8", "swap K@e8", "It leaves the better side to Aiko."),
        ("K@e1 swap K@e8", "R@e4", "Q@e4", "It spends a rook on e4, where a queen can go."),
        ("", "K@b1", "K@e1 swap", "It leaves White with 1 square after K@b1, against 4 after K@e1."),
    ],
)
def test_a_mistake_is_explained(before, played, better, reason):
    game = with_pie("Territorial")
    before, played, better = (list(map(game.parse, text.split())) for text in (before, played, better))
    explanation = game.why_worse(play_actions(game, game.start(), before), played, better)
    assert explanation.render(["Aiko", "Ben"]) == reason


def test_a_stored_swap_keeps_its_winner(run):
    games = rows(run("validate", "--json", ROOT / "tests/data/released/0.3.0/pie.kifu").stdout)
    assert (games[0]["tags"]["Player1"], games[0]["result"], games[0]["scores"]) == ("Aiko", "1-0", [35, 31])
