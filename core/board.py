"""A description of what to draw for a state. The terminal, the pictures and the web pages all render it.

A plug-in needs only `Board`, `Cell`, `Piece` and `Panel`, and only their fields above the blank line. The other fields
serve the built-in games.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from kifu.core.actions import Action, Square
from kifu.core.messages import Message, Text


class Event(NamedTuple):
    """Something that happens during an action, such as a capture. A replay shows it as a sentence."""

    seat: int | None
    words: Text  # a whole sentence, such as "{player} bids {amount}."
    captured: Square | None = None  # where a piece was taken off the board
    pushed: tuple[Square, Square] | None = None  # from where to where pieces were pushed


class Die(NamedTuple):
    """A die as it lies on the table."""

    face: int
    spare: bool = False  # kept from an earlier roll
    chosen: bool = False  # from several, and now being played
    spent: bool = False


class Narrator(Protocol):
    """Describes actions in words, for games whose notation leaves out what an action causes."""

    def events(self, before: Any, action: Action, after: Any) -> Sequence[Event]:
        """Returns an event for the action itself, followed by one for each of its consequences."""

    def dice(self, turn: Sequence[tuple[Any, Action]]) -> Sequence[Die]:
        """Returns the dice on the table after the given actions of one turn, each paired with the state before it."""


class Piece(NamedTuple):
    """A piece of one seat. For example, `Piece(0, "N")` is the first seat's knight."""

    seat: int
    letter: str = ""  # K, Q, R, B, N and P are drawn as chess pieces, other letters as text, and "" as a counter

    unnamed: bool = False  # a chess piece whose kind was not recorded


class Cell(NamedTuple):
    """The contents of one square."""

    pieces: Sequence[Piece] = ()  # bottom first


class ScoreTerm(NamedTuple):
    """One part of a score, such as the 7 in "16 pieces + 7 empty squares".

    Both labels have the argument {count}, which the renderer fills in with the amount.
    """

    amount: float
    label: Message  # such as "{count} empty squares"
    short_label: Message  # for a narrow picture, such as "{count} empty"
    heading: Message  # for a line of a scoresheet, such as "Empty squares"


class Panel(NamedTuple):
    """The box beside the board that shows what one seat has, for example `Panel(["3 chips", "2 cards"])`."""

    facts: Sequence[Text] = ()  # such as "3 chips"

    terms: Sequence[ScoreTerm] = ()
    hand: Mapping[Piece, float] | None = None  # how many of each; infinity for an endless supply
    cards: Sequence[str] | None = None
    spare_die: int = 0
    side: int | None = None  # the colour of the seat's pieces, where that can be another seat's


class Territory(NamedTuple):
    """The squares that one of two sides owns. They are shaded in that side's colour."""

    squares: Collection[Square]
    doubled: Collection[Square] | None = None  # None in a game where nothing counts double


class Market(NamedTuple):
    """The cards that are for sale in a game with auctions. They are listed next to the board."""

    bank: Sequence[str]  # the cards that no seat holds
    sale: Text = ""  # a sentence about the auction in progress


class Track(NamedTuple):
    """Draws a board as a race track: the rows are lanes, the last column is the goal, and counters are hedgehogs."""

    pits: frozenset[Square]
    die: int = 0  # the number rolled, which highlights that lane; 0 for none


class Board(NamedTuple):
    """Everything that is drawn for a state. A game without a grid leaves out `columns`, `rows` and `cells`."""

    columns: int = 0
    rows: int = 0
    cells: Mapping[Square, Cell] = {}  # empty cells may be left out
    panels: Sequence[Panel] = ()  # none, or one for each seat
    notes: Sequence[Text] = ()  # lines under the board

    territories: Sequence[Territory] = ()  # none, or one for each side
    free: Sequence[Square] | None = None  # squares that no piece reaches, where that matters
    market: Market | None = None
    track: Track | None = None
    narrator: Narrator | None = None  # describes the actions in a replay
