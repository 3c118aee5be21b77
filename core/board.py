"""How a game tells its steps, where the spelling of an action leaves out too much.
What a game shows of a state. One renderer draws it for a terminal, and one as a picture.

A new game needs only the fields above the blank line in each class. The rest serve the built-in games.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from kifu.core.actions import Action, Square
from kifu.core.messages import Message, Text


class Event(NamedTuple):
    seat: int | None
    words: Text  # a whole sentence, such as "{player} bids {amount}."
    captured: Square | None = None  # where a piece was taken off the board
    pushed: tuple[Square, Square] | None = None  # from where to where pieces were pushed


class Die(NamedTuple):
    face: int
    spare: bool = False  # kept from an earlier roll
    chosen: bool = False  # from several, and now being played
    spent: bool = False


class Narrator(Protocol):
    def events(self, before: Any, action: Action, after: Any) -> Sequence[Event]:
        """The action itself, and then whatever follows from it."""

    def dice(self, turn: Sequence[tuple[Any, Action]]) -> Sequence[Die]:
        """What lies on the table after these actions of one turn, each with the state before it."""


class Piece(NamedTuple):
    seat: int
    letter: str = ""  # one of KQRBNP is drawn as a chessman, and any other as itself; without one, the seat's counter

    unnamed: bool = False  # a chessman whose kind nobody wrote down


class Cell(NamedTuple):
    pieces: Sequence[Piece] = ()  # bottom first


class ScoreTerm(NamedTuple):
    """A part of a score. The two labels have the argument {count}, for the amount."""

    amount: float
    label: Message  # such as "{count} empty squares"
    short_label: Message  # for a narrow picture, such as "{count} empty"
    heading: Message  # for a line of a scoresheet, such as "Empty squares"


class Panel(NamedTuple):
    """What stands beside the board for one seat."""

    facts: Sequence[Text] = ()  # such as "3 chips"

    terms: Sequence[ScoreTerm] = ()
    hand: Mapping[Piece, float] | None = None  # how many of each; infinity for an endless supply
    cards: Sequence[str] | None = None
    spare_die: int = 0


class Territory(NamedTuple):
    """What one of two sides owns."""

    squares: Collection[Square]
    doubled: Collection[Square] | None = None  # None in a game where nothing counts double


class Market(NamedTuple):
    bank: Sequence[str]  # the cards that no seat holds
    sale: Text = ""  # how the auction stands


class Track(NamedTuple):
    """Makes a board a race course: its rows are lanes, its last column the goal, and its counters hedgehogs."""

    pits: frozenset[Square]
    die: int = 0  # points at a lane


class Board(NamedTuple):
    columns: int = 0
    rows: int = 0
    cells: Mapping[Square, Cell] = {}  # plain, empty ones may be left out
    panels: Sequence[Panel] = ()  # none, or one a seat
    notes: Sequence[Text] = ()  # lines under the board

    territories: Sequence[Territory] = ()  # none, or one a side
    free: Sequence[Square] | None = None  # squares that no piece reaches, where that matters
    market: Market | None = None
    track: Track | None = None
    narrator: Narrator | None = None  # tells the steps that lead from one board to the next
