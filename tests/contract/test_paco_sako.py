"""The rules of samples/paco_sako.py."""

import ast
import sys

import pytest

import kifu
from kifu.core.game import perft
from kifu.notation.validate.moves import play_words
from kifu.plugin import Piece, Square
from tests.support.helpers import ROOT, rules, verdict
from tests.support.plugins import FILES, forgetting_plugins, kind_of

UNION = "e2-e4 d7-d5 e4-d5"
PROMOTION_DUE = "g1-f3 e7-e5 f3-e5 a7-a6 e5-g4 a6-a5 g4-e3 a5-a4 h2-h4 b7-b6 h1-h3 b6-b5 e3-g4 c7-c6 g4-h2"
CLEARED = "e2-e4 b7-b6 g2-g3 h7-h6 f1-g2 h6-h5 g1-f3"


@pytest.fixture(autouse=True)
def game():
    with forgetting_plugins():
        yield rules(kind_of("PacoSako").name)


def record(moves):
    return f'[Game "PacoSako"]\n\n{moves}\n'


def expanded(moves):
    return " ".join(next(kifu.parse(kifu.write(kifu.parse(record(moves))))).moves)


def test_it_is_a_plugin_like_any_other():
    imports = [each for each in ast.walk(ast.parse(FILES["PacoSako"].read_bytes())) if isinstance(each, ast.ImportFrom)]
    assert {each.module for each in imports if each.module.split(".")[0] not in sys.stdlib_module_names} == {
        "kifu.plugin"
    }
    sources = [path for package in ("cli", "core", "notation") for path in (ROOT / package).rglob("*.py")]
    assert [path for path in sources if b"paco" in path.read_bytes().lower()] == []


@pytest.mark.parametrize(
    ("code", "moves"),
    [
        ("empty-square", "e4-e5"),
        ("not-yours", "e7-e5"),
        ("off-board", "e2-e9"),
        ("bad-move", "a1-a3"),
        ("bad-move", "e2-d3"),
        ("bad-move", f"{UNION} d5-c4"),
        ("cannot-pass", "pass"),
        ("occupied", "a1-a2"),
        ("occupied", "e2-e4 e7-e5 e4-e5"),
        ("occupied", "g1-f3 e7-e5 f3-e5 a7-a6 e5-f7"),
        ("must-chain", f"{UNION} d8-d5 a7-a6"),
        ("stranded", "e2-e4 d7-d5 e4-d5 a7-a6 d2-d4 d8-d5"),
        ("must-promote", f"{PROMOTION_DUE} d7-d6 h2-f3 d6-d5 f3-g1 d5-d4"),
        ("bad-promotion", f"{PROMOTION_DUE} d7-d6 h2-f3 d6-d5 f3-g1 =K"),
        ("bad-promotion", "=Q"),
        ("cannot-castle", "e1-g1"),
        ("cannot-castle", f"{CLEARED} c8-a6 0-0"),
        ("cannot-castle", f"{CLEARED} a7-a6 h1-g1 a6-a5 g1-h1 a5-a4 0-0"),
        ("cannot-castle", f"{CLEARED} a7-a6 e1-e2 a6-a5 h1-e1 a5-a4 0-0"),
        ("illegal-action", "e2>e4 d7>d5 e4xd5>d4"),
        ("game-over", "b1-c3 a7-a6 c3-e4 a6-a5 e4-d6 a5-a4 d6-e8 a4-a3"),
    ],
)
def test_a_refusal_is_at_the_last_action(code, moves):
    (finding,) = verdict(record(moves)).findings
    assert (finding.code, finding.column) == (code, moves.rfind(" ") + 2)


def test_pacoplay_words_are_whole_turns():
    assert expanded("e2>e4 d7>d5 e4xd5 Qd8>Pd5>d4") == f"{UNION} d8-d5 d5-d4"
    assert expanded(f"{CLEARED} a7>a6 0-0").endswith("a7-a6 e1-g1")
    assert expanded(f"{PROMOTION_DUE} d7>d6 NPh2>f3 d6>d5 NPf3>g1 =N:Nb8>d7").endswith("f3-g1 =N b8-d7")


def test_a_chain_is_drawn_and_told_to_bots(game):
    state = play_words(game, f"{UNION} d8-d5".split()).state
    board, view = game.board(state), game.view(state)
    assert (board.cells[Square.named("d5")].pieces, board.notes) == (
        [Piece(0, "P"), Piece(1, "Q")],
        ["A black pawn is freed on d5."],
    )
    assert (view["white"][3], view["black"][3], view["freed"]) == (
        "...P....",
        "...Q....",
        {"piece": "P", "square": "d5"},
    )


def test_a_side_with_no_hop_draws(game):
    # The king is walled in by unions, whose pawns are all blocked.
    white = "KP......PP......" + "." * 48
    black = ".P......PP......PP......" + "." * 39 + "K"
    state = game.start()._replace(layers=(white, black), castling=frozenset())
    assert (game.legal(state), game.outcome(state).winners) == ([], (0, 1))


def test_the_number_of_ways_to_open(game):
    assert perft(game, game.start(), 3) == 8902


@pytest.mark.parametrize("name", ["legal", "illegal"])
def test_the_games_of_a_separate_referee(name):
    """Each record is valid, or else its last action is the first that is illegal."""
    for each in kifu.read(ROOT / f"tests/data/paco-{name}.kifu"):
        game, moves = kifu.Game("PacoSako"), each.moves
        for word in moves[:-1]:
            game.play(word)
        assert (moves[-1] in game.legal()) == (name == "legal"), each.tags
        if name == "legal":
            game.play(moves[-1])
            assert game.result == each.tags["Result"]
