"""What a game shows of a state. One renderer draws it for a terminal, and one as a picture."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kifu.core.actions import Square


class Piece(NamedTuple):
    seat: int
    letter: str = ""  # one of KQRBNP is drawn as a chessman, and any other as itself; without one, the seat's counter


class Cell(NamedTuple):
    pieces: Sequence[Piece] = ()  # bottom first


class Panel(NamedTuple):
    """What stands beside the board for one seat."""

    facts: Sequence[str] = ()  # such as "3 chips"


class Board(NamedTuple):
    columns: int = 0
    rows: int = 0
    cells: Mapping[Square, Cell] = {}  # plain, empty ones may be left out
    panels: Sequence[Panel] = ()  # none, or one a seat
    notes: Sequence[str] = ()  # lines under the board
