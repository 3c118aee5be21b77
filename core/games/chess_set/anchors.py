"""Territorial's rules 2 and 3 for a single placement, which is most of the work of checking a record."""

from functools import cache

from kifu.core.games.chess_set.base import EMPTY, KINDS, letter_of
from kifu.core.games.chess_set.bitboards import SQUARES

_STRAIGHT = ((1, 0), (0, 1), (-1, 0), (0, -1))
_DIAGONAL = ((1, 1), (-1, 1), (-1, -1), (1, -1))
_LEAPS = tuple((across, up) for across in (-2, -1, 1, 2) for up in (-2, -1, 1, 2) if abs(across) != abs(up))
# A piece's directions, and how far it goes along them.
_MOVES = {
    "Q": (_STRAIGHT + _DIAGONAL, 7),
    "R": (_STRAIGHT, 7),
    "B": (_DIAGONAL, 7),
    "N": (_LEAPS, 1),
    "K": (_STRAIGHT + _DIAGONAL, 1),
}
# High pieces reach both ways, so a pawn looks for each of them the way that it moves.
_PAWN_ANCHORS = {"R": "RQ", "B": "BQ", "N": "N", "K": "K"}


def is_anchored(cells: str, piece: str, side: int, index: int) -> bool:
    for ray, anchors in _sight_lines(piece, side, index):
        for other in ray:
            if (letter := cells[other]) != EMPTY:
                if letter in anchors:
                    return True
                break
    return False


@cache
def _sight_lines(piece: str, side: int, index: int) -> list[tuple[list[int], str]]:
    """Each line to look along, and the letters that make an anchor if they come first on it."""
    column, row = SQUARES[index]
    lines = []
    for looker, anchors in (_PAWN_ANCHORS if piece == "P" else {piece: KINDS}).items():
        directions, length = _MOVES[looker]
        for across, up in directions:
            steps = [(column + across * step, row + up * step) for step in range(1, length + 1)]
            if ray := [y * 8 + x for x, y in steps if 0 <= x < 8 and 0 <= y < 8]:
                lines.append((ray, letter_of(anchors, side)))
    return lines
