"""What to offer in place of a word that is no action, or an action that is refused."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from kifu.core.actions import PASS, Action, Numbered, PlacePiece, Step, squares_of


class SpellingHints(ABC):
    """A game that can say how its actions are written."""

    @abstractmethod
    def examples(self) -> Sequence[str]: ...

    @abstractmethod
    def slips(self) -> Sequence[tuple[str, str]]:
        """Patterns for the start of a mistyped word in lower case, each with advice in which {0} is the match."""


def nearest(refused: Action, legal: Sequence[Action], count: int = 6) -> list[Action]:
    return sorted(legal, key=lambda action: _distance(refused, action))[:count]


def _distance(refused: Action, other: Action) -> tuple[int, int]:
    if other == PASS and isinstance(refused, Numbered):
        return 0, 0  # the one alternative to a bid, which a long row of bids would crowd out
    if type(refused) is not type(other):
        return 2, other.number if isinstance(other, Numbered) else 0
    if isinstance(refused, Numbered) and isinstance(other, Numbered):
        return 0, abs(refused.number - other.number)
    pairs = zip(squares_of(refused), squares_of(other), strict=True)
    return _sort(refused) != _sort(other), sum((a.column - b.column) ** 2 + (a.row - b.row) ** 2 for a, b in pairs)


def _sort(action: Action) -> object:
    if isinstance(action, PlacePiece):
        return action.piece
    return isinstance(action, Step) and action.sideways
