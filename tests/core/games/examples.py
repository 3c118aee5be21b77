"""Boards as a player would draw them, for examples of the rules. All of it goes through `kifu.Game`.

A chess board has rank 8 on top and capitals for White. A race has a lane a line, lane 1 on top and the goal on the
right; a stack is its seats from the bottom up, and a pit is a pair of brackets.
"""

import copy
import re
from itertools import pairwise

import pytest

import kifu

COLUMNS = "abcdefghijkl"
RANKS = [[f"{file}{rank}" for file in "abcdefgh"] for rank in range(8, 0, -1)]
SHORT = {"Lanes": 3, "Columns": 5, "Pits": "none"}
SHORT_START = "a1 a2 a3 a1 a2 a3 a1 a2 "


def played(name, actions="", **options):
    return play(kifu.Game(name, options), actions)


def short_race(name, actions="", **options):
    """Three lanes, five columns and no pits. Two seats have set up, as 121, 212 and 12."""
    return played(name, SHORT_START + actions, **SHORT | options)


def play(game, actions):
    """As in a record, `skip` is understood. `a1..d1` is three turns, column of which rolls a 1 and advances."""
    for word in actions.split():
        for action in _expand(word):
            if game.state["awaits"] == "lane-change" and not re.match(r"skip|\^|(\w)\d-\1", action):
                game.play("skip")
            assert action in game.legal() or f"@{action}" in game.legal()
            game.play(action)
    return game


def assert_board(game, drawing):
    assert _board(game.state) == _cells(drawing)


def assert_changes(game, actions, drawing):
    """The drawing has the board before the actions, a bar, and the board after them."""
    before, after = zip(*(line.split("|") for line in drawing.strip().splitlines()), strict=True)
    assert_board(game, "\n".join(before))
    assert_board(play(game, actions), "\n".join(after))


def assert_state(game, **expected):
    state = game.state
    assert {key: state[key] for key in expected} == expected


def assert_refused(game, action, code):
    assert action not in game.legal()
    with pytest.raises(kifu.IllegalAction) as refusal:
        game.play(action)
    assert refusal.value.code == code


def assert_may_go(game, piece, drawing):
    """The piece is offered and accepted on the squares with a star, and on no other."""
    legal, board = game.legal(), _board(game.state)
    for names, cells in zip(RANKS, board, strict=True):
        for file, name in enumerate(names):
            offered = f"{piece}@{name}" in legal
            assert _is_accepted(game, f"{piece}@{name}") == offered, name
            if offered:
                cells[file] = "*"
    assert board == _cells(drawing)


def assert_choices(game, actions):
    """In a race, these are offered and accepted, and no other action that is likely to be tried."""
    state, expected = game.state, set(actions.split())
    lanes = range(1, state["lanes"] + 1)
    tried = {"skip", "pass", *(f"@a{lane}" for lane in lanes), *(f"use={die}" for die in range(1, 7))}
    for origin, stack in state["stacks"].items():
        targets = [origin[0] + str(lane) for lane in lanes] + [
            column + origin[1] for column in COLUMNS[: state["columns"]]
        ]
        counts = ["", *(f"x{count}" for count in range(2, len(stack) + 1))]
        tried |= {f"^{origin}", *(f"{origin}-{target}{count}" for target in targets for count in counts)}
    assert sorted(game.legal()) == sorted(expected)
    assert {action for action in tried | expected if _is_accepted(game, action)} == expected


def _is_accepted(game, action):
    try:
        copy.copy(game).play(action)
    except kifu.IllegalAction:
        return False
    return True


def _expand(word):
    if ".." not in word:
        return [word]
    (first, lane), (last, _) = word.split("..")
    actions = []
    for origin, target in pairwise(COLUMNS[COLUMNS.index(first) : COLUMNS.index(last) + 1]):
        actions += [f"{lane}:", f"{origin}{lane}-{target}{lane}"]
    return actions


def _cells(drawing):
    return [line.split() for line in drawing.strip().splitlines()]


def _board(state):
    if "stacks" in state:
        columns = COLUMNS[: state["columns"]]
        return [[_stack(state, f"{column}{lane + 1}") for column in columns] for lane in range(state["lanes"])]
    board = [list(rank) for rank in state["board"]]
    if "free" in state:  # ChessNim: an empty square that is not free is a dash
        for names, cells in zip(RANKS, board, strict=True):
            for file, name in enumerate(names):
                if cells[file] == "." and name not in state["free"]:
                    cells[file] = "-"
    return board


def _stack(state, square):
    seats = "".join(map(str, state["stacks"].get(square, [])))
    return f"({seats})" if square in state["pits"] else seats or "."
