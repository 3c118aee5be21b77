"""Bitboards, which are sets of squares stored as integers (a1 is bit 0, h1 is bit 7), and the attacks of pieces."""

from collections.abc import Callable, Iterator

from kifu.core.actions import Square


def indices(squares: int) -> Iterator[int]:
    """Yields the index of each square in a bitboard, from a1 to h8."""
    while squares:
        lowest = squares & -squares
        yield lowest.bit_length() - 1
        squares ^= lowest


class Grid:
    """A square board of any size, and the bitboards on it. What follows this class is for the chess board."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.squares = tuple(Square(index % size, index // size) for index in range(size * size))
        self.indices = {square: index for index, square in enumerate(self.squares)}
        self.all = (1 << size * size) - 1
        ends = 0, size - 1
        self.light = self._where(lambda column, row: (column + row) % 2 == 1)
        self.edge = self._where(lambda column, row: column in ends or row in ends)
        self.corners = self._where(lambda column, row: column in ends and row in ends)
        self.not_first_file = self._where(lambda column, row: column > 0)
        self.not_last_file = self._where(lambda column, row: column < size - 1)

    def squares_in(self, bitboard: int) -> list[Square]:
        return [self.squares[index] for index in indices(bitboard)]

    def sideways_steps(self, squares: int) -> int:
        return (squares << 1 & self.not_first_file) | (squares >> 1 & self.not_last_file)

    def orthogonal_steps(self, squares: int) -> int:
        return (self.sideways_steps(squares) | squares << self.size | squares >> self.size) & self.all

    def king_steps(self, squares: int) -> int:
        beside = self.sideways_steps(squares)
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
SQUARES, ALL, LIGHT, EDGE = CHESS_BOARD.squares, CHESS_BOARD.all, CHESS_BOARD.light, CHESS_BOARD.edge
DARK = ALL ^ LIGHT
NOT_FILE_A, NOT_FILE_H = CHESS_BOARD.not_first_file, CHESS_BOARD.not_last_file
squares_in = CHESS_BOARD.squares_in


def names(squares: int) -> list[str]:
    """Returns the name of each square in a bitboard, such as "e4"."""
    return list(map(str, squares_in(squares)))


def _diagonal_steps(squares: int) -> int:
    beside = CHESS_BOARD.sideways_steps(squares)
    return (beside << 8 | beside >> 8) & ALL


def _knight_steps(squares: int) -> int:
    one = CHESS_BOARD.sideways_steps(squares)
    two = (squares << 2 & 0xFCFCFCFCFCFCFCFC) | (squares >> 2 & 0x3F3F3F3F3F3F3F3F)
    return (one << 16 | one >> 16 | two << 8 | two >> 8) & ALL


# For each piece except the pawn, the function that gives the squares one step away from a bitboard.
FIRST_STEPS: dict[str, Callable[[int], int]] = {
    "K": CHESS_BOARD.king_steps,
    "Q": CHESS_BOARD.king_steps,
    "R": CHESS_BOARD.orthogonal_steps,
    "B": _diagonal_steps,
    "N": _knight_steps,
}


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
KING_REACH = [CHESS_BOARD.king_steps(1 << index) for index in range(64)]
_LEAPS = {
    "K": KING_REACH,
    "N": [_knight_steps(1 << index) for index in range(64)],
    "P": [CHESS_BOARD.sideways_steps(1 << index) << 8 & ALL for index in range(64)],
    "p": [CHESS_BOARD.sideways_steps(1 << index) >> 8 for index in range(64)],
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
