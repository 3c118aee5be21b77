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
_SOUGHT = {piece: {piece: KINDS} for piece in "QRBN"} | {"P": {"R": "RQ", "B": "BQ", "N": "N", "K": "K"}}
_ANCHORS = {
    piece: [[(looker, letter_of(kinds, side)) for looker, kinds in sought.items()] for side in (0, 1)]
    for piece, sought in _SOUGHT.items()
}


def is_anchored(cells: str, piece: str, side: int, index: int) -> bool:
    for looker, anchors in _ANCHORS[piece][side]:
        for ray in _rays(looker, index):
            for other in ray:
                if (letter := cells[other]) != EMPTY:
                    if letter in anchors:
                        return True
                    break
    return False


@cache
def _rays(piece: str, index: int) -> list[list[int]]:
    """The lines to look along from a square. The longest come first, as the likeliest to end on an anchor."""
    (column, row), (directions, length) = SQUARES[index], _MOVES[piece]
    rays = []
    for across, up in directions:
        steps = [(column + across * step, row + up * step) for step in range(1, length + 1)]
        rays.append([y * 8 + x for x, y in steps if 0 <= x < 8 and 0 <= y < 8])
    return sorted(filter(None, rays), key=len, reverse=True)
