"""What a game shows of a state. One renderer draws it for a terminal, and one as a picture.

A new game needs only the fields above the blank line in each class. The rest serve the built-in games.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from kifu.core.actions import Square
from kifu.core.narration import Narrator


class Piece(NamedTuple):
    seat: int
    letter: str = ""  # one of KQRBNP is drawn as a chessman, and any other as itself; without one, the seat's counter

    unnamed: bool = False  # a chessman whose kind nobody wrote down


class Cell(NamedTuple):
    pieces: Sequence[Piece] = ()  # bottom first


class Term(NamedTuple):
    """A part of a score, such as 3 empty squares. Either word may be missing."""

    amount: float
    adjective: str = ""
    noun: str = ""


class Panel(NamedTuple):
    """What stands beside the board for one seat."""

    facts: Sequence[str] = ()  # such as "3 chips"

    terms: Sequence[Term] = ()
    hand: Mapping[Piece, float] | None = None  # how many of each; infinity for an endless supply
    cards: Sequence[str] | None = None
    spare_die: int = 0


class Territory(NamedTuple):
    """What one of two sides owns."""

    squares: Collection[Square]
    doubled: Collection[Square] | None = None  # None in a game where nothing counts double


class Market(NamedTuple):
    bank: Sequence[str]  # the cards that no seat holds
    sale: str = ""  # how the auction stands


class Track(NamedTuple):
    """Makes a board a race course: its rows are lanes, its last column the goal, and its counters hedgehogs."""

    pits: frozenset[Square]
    die: int = 0  # points at a lane


class Board(NamedTuple):
    columns: int = 0
    rows: int = 0
    cells: Mapping[Square, Cell] = {}  # plain, empty ones may be left out
    panels: Sequence[Panel] = ()  # none, or one a seat
    notes: Sequence[str] = ()  # lines under the board

    territories: Sequence[Territory] = ()  # none, or one a side
    free: Sequence[Square] | None = None  # squares that no piece reaches, where that matters
    market: Market | None = None
    track: Track | None = None
    narrator: Narrator | None = None  # tells the steps that lead from one board to the next
