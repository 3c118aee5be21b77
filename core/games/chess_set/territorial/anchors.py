"""How pieces reach in Territorial, on a board of any size, and so where a placement has an anchor.

A *high piece* is any piece but a pawn. An *anchor* is a piece of the same side that makes a placement legal: a new high
piece must reach some piece, and a new pawn must be reached by a high piece.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TypeAlias

from kifu.core.games.chess_set.base import EMPTY, KINDS, Position, letter_of
from kifu.core.games.chess_set.bitboards import Grid, indices

# Squares across and up, and how often the step may be repeated. It counts in every rotation and reflection.
ReachStep: TypeAlias = tuple[int, int, int]

_UNLIMITED = 99
CHESS_REACH: Mapping[str, Sequence[ReachStep]] = {
    "R": [(1, 0, _UNLIMITED)],
    "B": [(1, 1, _UNLIMITED)],
    "Q": [(1, 0, _UNLIMITED), (1, 1, _UNLIMITED)],
    "N": [(2, 1, 1)],
    "K": [(1, 0, 1), (1, 1, 1)],
}


class Anchors:
    """Finds anchors. Reaching is mutual, so a piece finds those that reach its square by looking along their rays."""

    def __init__(self, grid: Grid, reach: Mapping[str, Sequence[ReachStep]]) -> None:
        self._grid = grid
        self._reach = {piece: [(across, up, count) for across, up, count in steps] for piece, steps in reach.items()}
        self._rays, self._rays_to_anchors = cache(self._find_rays), cache(self._find_rays_to_anchors)

    def is_anchored(self, cells: str, piece: str, side: int, index: int) -> bool:
        """Returns whether a placement has an anchor. This is most of the work of validating a record."""
        for ray, anchors in self._rays_to_anchors(piece, side, index):
            for other in ray:
                if (letter := cells[other]) != EMPTY:
                    if letter in anchors:
                        return True
                    break
        return False

    def anchored_squares(self, state: Position, piece: str) -> int:
        """Returns the empty squares on which the side to move has an anchor for this piece."""
        squares, cells = 0, state.cells
        for index in indices(state.pieces[state.side]):
            for step in self._reach.get(cells[index].upper() if piece == "P" else piece, ()):
                for ray in self._rays(step, index):
                    for other in ray:
                        if cells[other] != EMPTY:
                            break
                        squares |= 1 << other
        return squares

    def _find_rays_to_anchors(self, piece: str, side: int, index: int) -> list[tuple[list[int], str]]:
        """Returns the rays from a square, each with the letters that anchor the piece if they come first on it."""
        if piece == "P":
            steps = dict.fromkeys(step for own in self._reach.values() for step in own)
            kinds = {step: "".join(kind for kind, own in self._reach.items() if step in own) for step in steps}
        else:
            kinds = dict.fromkeys(self._reach[piece], KINDS)
        rays = [(ray, letter_of(kinds[step], side)) for step in kinds for ray in self._rays(step, index)]
        return sorted(rays, key=lambda ray: -len(ray[0]))  # a long ray most often ends on an anchor

    def _find_rays(self, step: ReachStep, index: int) -> list[list[int]]:
        size, (column, row), (across, up, count) = self._grid.size, self._grid.squares[index], step
        signs = (1, -1)
        directions = {(a * x, b * y) for x, y in ((across, up), (up, across)) for a in signs for b in signs}
        rays = []
        for right, forward in sorted(directions):
            points = [(column + right * times, row + forward * times) for times in range(1, min(count, size) + 1)]
            rays.append([y * size + x for x, y in points if 0 <= x < size and 0 <= y < size])
        return list(filter(None, rays))
