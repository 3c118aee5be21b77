"""How a game tells its steps, where the spelling of an action leaves out too much."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from kifu.core.actions import Action, Square


class Event(NamedTuple):
    seat: int | None
    words: str  # what the seat does, as in "bids 3"; without a seat, a whole sentence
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
