"""The ways to turn or reflect a chess board."""

from kifu.core.abilities import Symmetry
from kifu.core.actions import Action, PlacePiece, Square
from kifu.core.games.chess_set.bitboards import SQUARES


def _symmetry(swap: bool, flip_files: bool, flip_ranks: bool) -> Symmetry:
    def image(square: Square) -> Square:
        column, row = square[::-1] if swap else square
        return Square(7 - column if flip_files else column, 7 - row if flip_ranks else row)

    def action(original: Action) -> Action:
        return PlacePiece(original.piece, image(original.square)) if isinstance(original, PlacePiece) else original

    def cells(original: str) -> str:
        moved = dict(zip(map(image, SQUARES), original, strict=True))
        return "".join(moved[square] for square in SQUARES)

    return Symmetry(action, cells)


_BOTH = (False, True)
EVERY = [_symmetry(swap, files, ranks) for swap in _BOTH for files in _BOTH for ranks in _BOTH]
KEEPING_COLOURS = [_symmetry(swap, flip, flip) for swap in _BOTH for flip in _BOTH]
KEEPING_RANKS = [_symmetry(False, flip, False) for flip in _BOTH]
