"""A proof is a legal game, and `unreachable` is never wrong."""

import random
import re
from collections import Counter
from contextlib import suppress

import pytest

from kifu.core.abilities import Layout, Undecided, Unreachable
from kifu.core.actions import PASS, PlacePiece
from kifu.core.game import Illegal, play_actions
from kifu.core.games.chess_set.bitboards import SQUARES
from kifu.core.games.chess_set.territorial.game import Territorial
from kifu.notation.syntax.positions import read_fen
from tests.support.helpers import rules, walk

OPTIONS = [{}, {"KingRule": "free", "QueenRule": "both"}, {"QueenRule": "none"}, {"QueenBefore": 8}]


def unnamed(cells):
    return re.sub("[rbnp]", "x", re.sub("[RBNP]", "X", cells))


def fits(cells, goal):
    return all(wanted in (found, unnamed(found)) for found, wanted in zip(cells, goal, strict=True))


def verdict(game, cells, nodes=20_000):
    try:
        actions = game.find_proof_game(game.set_up(Layout(cells), to_play=False), nodes)
    except Unreachable as proof:
        return "refuted" if "Every order" in str(proof) else "obstacle"
    except Undecided:
        return "undecided"
    assert fits(play_actions(game, game.start(), actions).cells, cells)
    return "proved"


def by_brute_force(game, goal):
    """Every order and every kind, with nothing but the referee."""
    actions = [
        PlacePiece(kind, SQUARES[index])
        for index, letter in enumerate(goal)
        for kind in {"X": "RBNP", ".": ""}.get(letter.upper(), letter.upper())
    ]
    states = {game.start()}
    for _ in range(64 - goal.count(".")):
        earlier, states = states, set()
        for state in earlier:
            for action in actions:
                if goal[action.square.row * 8 + action.square.column].islower() == state.side:
                    with suppress(Illegal):
                        states.add(game.play(state, action))
    return bool(states)


def small_board(rng):
    """Crowded along one edge, so that pieces get in each other's way."""
    count = rng.randint(3, 7)
    white = ["K", *rng.sample("QRRBNPPX", (count + 1) // 2 - 1 + (rng.random() < 0.05))]
    black = ["k", *rng.sample("qrrbnppx", count // 2 - 1)]
    squares = rng.sample([*range(6), *range(8, 12), 16, 18], len(white + black))
    placed = dict(zip(squares, white + black, strict=True))
    return "".join(placed.get(index, ".") for index in range(64))


def test_small_boards_agree_with_brute_force():
    game, rng, seen = rules(options={"KingRule": "free"}), random.Random(1), Counter()
    for _ in range(1200):
        cells = small_board(rng)
        found = verdict(game, cells)
        seen[found] += 1
        assert (found == "proved") == by_brute_force(game, cells), cells
        doubts = game.doubts(game.set_up(Layout(cells), to_play=False))
        assert any(warning.code == "unreachable" for warning in doubts) == (found != "proved"), cells
    assert seen.keys() == {"proved", "obstacle", "refuted"}


def crowded_game(game, seed):
    """The states of a game in which both sides crowd one king, which often forces a pass."""
    rng, state, victim = random.Random(seed), game.start(), seed % 2

    def distance(action):
        column, row = SQUARES[max(0, state.cells.find("Kk"[victim]))]
        keeps_pawns = seed % 4 < 2 and state.side == victim and action.piece == "P"
        steps = max(abs(action.square.column - column), abs(action.square.row - row))
        return steps + rng.random() * 1.5 + 3 * keeps_pawns

    while legal := game.legal(state):
        state = game.play(state, PASS if PASS in legal else min(legal, key=distance))
        yield state


@pytest.mark.parametrize("options", OPTIONS)
def test_every_stage_of_a_random_game_is_proved(options):
    game = rules(options=options)
    for state, _, _ in walk(game, 1):
        assert verdict(game, state.cells) == verdict(game, unnamed(state.cells)) == "proved"


@pytest.mark.parametrize("options", OPTIONS)
def test_games_with_passes_are_never_unreachable(options):
    game, passed = rules(options=options), 0
    for seed in range(5):
        *earlier, last = crowded_game(game, seed)
        passed += last.ply > last.occupied.bit_count()
        assert verdict(game, last.cells) == verdict(game, unnamed(last.cells)) == "proved"
        for state in [*earlier, last]:
            assert {verdict(game, cells, 1) for cells in (state.cells, unnamed(state.cells))} <= {"proved", "undecided"}
        assert "missing-piece" not in [warning.code for warning in game.doubts(last)]
    assert passed


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        ("8/8/8/8/8/8/8/K2k1R2", "obstacle"),  # the black king was there first
        ("3k4/8/8/8/8/8/8/K2r1R2", "proved"),  # the white rook came before the black one
        ("2k5/8/8/8/8/1N5R/8/K7", "obstacle"),  # Black had no reason to pass
        ("3k4/8/8/8/8/1N1r3R/8/K7", "refuted"),  # the white rook needs the knight, and by then its line is closed
    ],
)
def test_a_line_must_be_open_at_the_time(fen, expected):
    assert verdict(rules(), read_fen(fen).cells) == expected


class NoEdgePawns(Territorial):
    def objection(self, state, piece, square):
        return "not there" if piece == "P" and square.row in (0, 7) else None


class Unanchored(Territorial):
    def place(self, state, piece, index):
        return state.placed(piece, index)


def test_a_variant_is_judged_by_its_own_rules():
    strict, loose = NoEdgePawns({}, 2), Unanchored({}, 2)
    edge_pawn, far_pawn = read_fen("7k/8/8/8/8/8/8/KP6").cells, read_fen("7k/8/8/8/4P3/8/8/K7").cells
    assert (verdict(rules(), edge_pawn), verdict(strict, edge_pawn)) == ("proved", "undecided")
    assert verdict(strict, unnamed(edge_pawn)) == "proved"
    assert (verdict(rules(), far_pawn), verdict(loose, far_pawn)) == ("obstacle", "undecided")
    assert loose.doubts(loose.set_up(Layout(far_pawn), to_play=False)) == []
