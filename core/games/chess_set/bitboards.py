"""Bitboards, which are sets of squares stored as integers (a1 is bit 0, h1 is bit 7), and the attacks of pieces."""

from collections.abc import Callable, Iterator

from kifu.core.actions import Square

ALL = (1 << 64) - 1
LIGHT = 0x55AA55AA55AA55AA
DARK = ALL ^ LIGHT
EDGE = 0xFF818181818181FF
NOT_FILE_A = 0xFEFEFEFEFEFEFEFE
NOT_FILE_H = 0x7F7F7F7F7F7F7F7F

SQUARES = tuple(Square(index % 8, index // 8) for index in range(64))


def indices(squares: int) -> Iterator[int]:
    """Yields the index of each square in a bitboard, from a1 to h8."""
    while squares:
        lowest = squares & -squares
        yield lowest.bit_length() - 1
        squares ^= lowest


def names(squares: int) -> list[str]:
    """Returns the name of each square in a bitboard, such as "e4"."""
    return [str(SQUARES[index]) for index in indices(squares)]


def _sideways_steps(squares: int) -> int:
    return (squares << 1 & NOT_FILE_A) | (squares >> 1 & NOT_FILE_H)


def orthogonal_steps(squares: int) -> int:
    return (_sideways_steps(squares) | squares << 8 | squares >> 8) & ALL


def diagonal_steps(squares: int) -> int:
    beside = _sideways_steps(squares)
    return (beside << 8 | beside >> 8) & ALL


def king_steps(squares: int) -> int:
    beside = _sideways_steps(squares)
    row = beside | squares
    return (beside | row << 8 | row >> 8) & ALL


def knight_steps(squares: int) -> int:
    one = _sideways_steps(squares)
    two = (squares << 2 & 0xFCFCFCFCFCFCFCFC) | (squares >> 2 & 0x3F3F3F3F3F3F3F3F)
    return (one << 16 | one >> 16 | two << 8 | two >> 8) & ALL


# For each piece except the pawn, the function that gives the squares one step away from a bitboard.
FIRST_STEPS = {"K": king_steps, "Q": king_steps, "R": orthogonal_steps, "B": diagonal_steps, "N": knight_steps}


class Grid:
    """A square board of any size, and the bitboards on it. The functions of this module are for the chess board."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.squares = tuple(Square(index % size, index // size) for index in range(size * size))
        self.all = (1 << size * size) - 1
        ends = 0, size - 1
        self.light = self._where(lambda column, row: (column + row) % 2 == 1)
        self.edge = self._where(lambda column, row: column in ends or row in ends)
        self.corners = self._where(lambda column, row: column in ends and row in ends)
        self._not_first_file = self._where(lambda column, row: column > 0)
        self._not_last_file = self._where(lambda column, row: column < size - 1)

    def squares_in(self, bitboard: int) -> list[Square]:
        return [self.squares[index] for index in indices(bitboard)]

    def orthogonal_steps(self, squares: int) -> int:
        beside = (squares << 1 & self._not_first_file) | (squares >> 1 & self._not_last_file)
        return (beside | squares << self.size | squares >> self.size) & self.all

    def king_steps(self, squares: int) -> int:
        beside = (squares << 1 & self._not_first_file) | (squares >> 1 & self._not_last_file)
        row = beside | squares
        return (beside | row << self.size | row >> self.size) & self.all

    def flood(self, seeds: int, within: int) -> int:
        """Returns the seeds, and every square of `within` that is connected to them by orthogonal steps."""
        while (grown := seeds | self.orthogonal_steps(seeds) & within) != seeds:
            seeds = grown
        return seeds

    def _where(self, condition: Callable[[int, int], bool]) -> int:
        return sum(1 << index for index, square in enumerate(self.squares) if condition(*square))


CHESS_BOARD = Grid(8)


def _lines(directions: tuple[tuple[int, int], ...]) -> list[list[tuple[int, int]]]:
    """Returns, for each square and each line through it, the line's squares with lower and with higher indices."""

    def ray(column: int, row: int, across: int, up: int) -> int:
        squares = 0
        while 0 <= (column := column + across) < 8 and 0 <= (row := row + up) < 8:
            squares |= 1 << row * 8 + column
        return squares

    return [[(ray(*square, -across, -up), ray(*square, across, up)) for across, up in directions] for square in SQUARES]


_ROOK_LINES = _lines(((1, 0), (0, 1)))
_BISHOP_LINES = _lines(((1, 1), (-1, 1)))
_LINES = {"R": _ROOK_LINES, "B": _BISHOP_LINES, "Q": [r + b for r, b in zip(_ROOK_LINES, _BISHOP_LINES, strict=True)]}
KING_REACH = [king_steps(1 << index) for index in range(64)]
_LEAPS = {
    "K": KING_REACH,
    "N": [knight_steps(1 << index) for index in range(64)],
    "P": [_sideways_steps(1 << index) << 8 & ALL for index in range(64)],
    "p": [_sideways_steps(1 << index) >> 8 for index in range(64)],
}
_LINES |= {piece.lower(): lines for piece, lines in _LINES.items()}
_LEAPS |= {"k": _LEAPS["K"], "n": _LEAPS["N"]}


def reach(letter: str, index: int, occupied: int) -> int:
    """Returns the squares that a piece attacks in chess. A capital letter is a white piece."""
    if letter in _LEAPS:
        return _LEAPS[letter][index]
    squares = 0
    for below, above in _LINES[letter][index]:
        # Subtracting the nearest blocker below from twice the nearest above sets just the bits between them.
        nearest_below = 1 << (below & occupied | 1).bit_length() - 1
        blockers = above & occupied
        squares |= (below | above) & (2 * (blockers & -blockers) - nearest_below)
    return squares
