"""The squares as inputs: a piece by where it stands, and an empty square by the pattern of its four neighbours.

A square's state is 0 off the board. Else it is 1 if empty, 4 under the mover's piece or 7 under the other side's, plus
a grade. An empty square's is 1 if it is territory and 2 if that is doubled; a piece's is 1 if it is doubled and 2 if
that cannot be cut. What a queen in hand is likely to double counts as doubled.
"""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

from kifu.core.search.kernels.jit import helper
from kifu.core.search.kernels.territorial.bits import first, up
from kifu.core.search.kernels.territorial.board import Side, own_colour
from kifu.core.search.kernels.territorial.layout import PATTERN_ROWS, PIECE_ROWS, ROYAL_ROWS, SQUARE_STATES
from kifu.core.search.kernels.territorial.vectors import surround, tally

STATE_WEIGHTS = 1, 3, 6, 1, 1  # on the board; the mover's; the other side's; grade 1 or more; grade 2
ACCESS_WEIGHTS = 1, 2, 4  # the mover can place there; the other side can; it has the mover's colour
_FIRST_PIECE_STATE = 4


@cache
def pattern_rows() -> Any:
    """For four states as the digits of a number, the first of their pattern's rows. There is one for each access."""
    numbers: dict[tuple[int, ...], int] = {}
    rows = []
    for states in product(range(SQUARE_STATES), repeat=4):
        is_possible = states.count(0) <= 2
        rows.append(numbers.setdefault(tuple(sorted(states)), len(numbers)) if is_possible else 0)
    return PATTERN_ROWS + 8 * np.array(rows)


@cache
def views() -> Any:
    """By the mover's colour and a square: the board turned so that the mover is White and that square comes first.

    So positions that are the same but for the game's symmetries share what the network has learnt.
    """
    board = np.arange(64).reshape(8, 8)
    for_white = np.array([board, board.T, board[::-1, ::-1], board[::-1, ::-1].T]).reshape(4, 64)
    for_black = for_white ^ 7  # a mirror swaps the colours of the squares
    return np.array([turns[turns.argmin(axis=0)] for turns in (for_white, for_black)])


@helper
def mark_territory(work: Any, pieces: int, squares: int, doubled: int, solid: int) -> None:
    work.state_boards[3] |= squares | pieces & doubled
    work.state_boards[4] |= squares & doubled | solid


@helper
def find_patterns(work: Any, me: Side, you: Side) -> None:
    """Comes after `mark_territory` for both sides."""
    work.state_boards[0], work.state_boards[1], work.state_boards[2] = -1, me.pieces, you.pieces
    work.access_boards[2] = own_colour(me)
    tally(work.states, work.state_boards, work.state_weights, len(work.state_boards))
    tally(work.access, work.access_boards, work.access_weights, len(work.access_boards))
    surround(work.surroundings, work.states, SQUARE_STATES)


@helper
def pick_squares(work: Any, me: Side, you: Side) -> None:
    """Comes after `find_patterns`."""
    total = work.total_picked
    king = me.royals & ~me.straight
    anchor = first(king) if king else 0
    squares = me.pieces | you.pieces
    while squares:
        square = first(squares)
        squares ^= up(1, square)
        state = work.states[square] - _FIRST_PIECE_STATE
        work.picked[total] = PIECE_ROWS + 64 * state + int(work.views[me.colour, anchor, square])
        total += 1
    squares = me.royals | you.royals
    while squares:
        square = first(squares)
        squares ^= up(1, square)
        whose = you.royals >> square & 1
        work.picked[total] = ROYAL_ROWS + 64 * whose + int(work.views[me.colour, anchor, square])
        total += 1
    squares = ~(me.pieces | you.pieces)
    while squares:
        square = first(squares)
        squares ^= up(1, square)
        work.picked[total] = pattern_row(work, square)
        total += 1
    work.total_picked = total


@helper
def pattern_row(work: Any, square: int) -> int:
    return int(work.pattern_rows[work.surroundings[square]]) + int(work.access[square])
