"""The hooks that change Territorial's board, pieces and reach, and Urigel's movement."""

from pathlib import Path

import pytest

import kifu
from kifu.plugin import PluginError, Territorial, check_game, load
from tests.support.helpers import SAMPLES, rows
from tests.support.plugins import forgetting_plugins

SAMPLE_FILES = {"Compact": SAMPLES / "compact.py", "UrigelLeap": SAMPLES / "leap.py"}


@pytest.fixture(autouse=True)
def _plugins():
    with forgetting_plugins():
        yield


def variant(**hooks):
    """Returns a new game of a Territorial variant that has passed `check_game`."""
    check_game(type("Mine", (Territorial,), {"name": "Mine", **hooks}), games=1)
    return kifu.Game("Mine")


def play(game, actions):
    for action in actions.split():
        game.play(action)
    return game


def refusal(game, action):
    with pytest.raises(kifu.IllegalAction) as error:
        game.play(action)
    return error.value


def test_a_larger_board_has_its_own_edge_and_territory():
    game = variant(board_size=10)
    assert (len(game.legal()), refusal(game, "K@h8").code) == (36, "king-edge")
    assert "a1 to j10" in str(refusal(game, "K@k1"))
    # Each king stands on the other's colour, and so owns its 3 neighbours. Nothing wraps around from j3 to a4.
    assert play(game, "K@j4 K@a10").state["scores"] == [8, 6]
    assert (game.state["board"][0], "R@a4" in game.legal()) == ("k.........", True)


def test_the_piece_set_is_the_hand_and_every_queen_doubles():
    game = variant(piece_set="PQKQ")
    assert game.state["hands"] == ["KQQP", "KQQP"]
    assert "without a rook" in str(refusal(play(game, "K@a1 K@h8"), "R@a4"))
    assert refusal(play(game, "Q@a5 Q@h4 Q@e1"), "P@h7").code == "queen-last"
    assert game.state["scores"][0] == 2 * (3 + 2 + 3 + 3)


def test_reach_decides_a_pieces_anchors_and_the_squares_that_it_gives_pawns():
    steps = {"R": [(1, 0, 2)], "N": [(3, 1, 1)]}
    game = play(variant(reach=lambda game, piece: steps.get(piece) or Territorial.reach(game, piece)), "K@a1 K@h8")
    by_piece = {piece: {action[2:] for action in game.legal() if action[0] == piece} for piece in "RN"}
    assert by_piece == {"R": {"a2", "a3", "b1", "c1"}, "N": {"b4", "d2"}}
    play(game, "R@a3 P@h7")
    assert ("P@a5" in game.legal(), refusal(game, "P@a6").code) == (True, "no-anchor")


@pytest.mark.parametrize(
    "hook",
    [
        {"board_size": 13},
        {"board_size": "6"},
        {"piece_set": "QRR"},
        {"piece_set": "KA"},
        {"reach": lambda game, piece: None},
        {"reach": lambda game, piece: (1, 0, 2)},
        {"reach": lambda game, piece: [(0, 0, 1)]},
    ],
)
def test_a_wrong_value_is_reported_by_the_name_of_its_hook(hook):
    with pytest.raises(PluginError, match=f"Mine needs a {next(iter(hook))}"):
        variant(**hook)


def test_a_diagram_is_refused_on_a_board_of_another_size(run):
    result = run(
        "--plugin", SAMPLES / "compact.py", "moves", "--game", "Compact", "--fen", "8/8/8/8/8/8/8/K7", status=1
    )
    assert "played on 6" in result.stderr


def test_only_the_holder_of_a_card_advances_further():
    load(SAMPLES / "leap.py")
    game = play(kifu.Game("UrigelLeap", {"Deal": "1:Leap", "Seats": 2}), "@a1 @a2 @a3 @a4 @a5 @a1 @a2 @a3 5: skip")
    assert game.legal() == ["a5-b5", "a5-c5"]
    assert "up to 2 columns" in str(refusal(game, "a5-d5"))
    play(game, "a5-c5 4: skip")
    assert (game.legal(), refusal(game, "a4-c4").code) == (["a4-b4"], "not-adjacent")


@pytest.mark.parametrize("name", SAMPLE_FILES)
def test_a_sample_is_played_validated_scored_and_shown(run, save, name):
    check_game(load(SAMPLE_FILES[name])[0], games=1)
    record = save(run("tournament", "-p", "random", "-p", "greedy", "--game", name, "--games", 1).stdout)
    (verdict,) = rows(run("validate", "--json", record).stdout)
    assert (verdict["valid"], verdict["finished"]) == (True, True)
    assert rows(run("score", "--json", record).stdout)[0]["scores"] == verdict["scores"]
    assert name in run("replay", record).stdout
    run("replay", "--html", "page.html", record)
    assert "<svg" in Path("page.html").read_text()
