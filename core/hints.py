"""What to offer in place of an action that is refused."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from kifu.core.actions import PASS, SKIP, Action, Numbered, PlacePiece, Roll, Sale, Step


def nearest(refused: Action, legal: Sequence[Action], count: int = 6) -> list[Action]:
    return sorted(legal, key=lambda action: _distance(refused, action))[:count]


def _distance(refused: Action, other: Action) -> tuple[int, float]:
    if refused not in (PASS, SKIP) and not refused.squares and not isinstance(refused, Numbered | Sale | Roll):
        return 0, -SequenceMatcher(None, str(refused)[:40], str(other)).ratio()
    if other == PASS and isinstance(refused, Numbered):
        return 0, 0  # the one alternative to a bid, which a long row of bids would crowd out
    if type(refused) is not type(other):
        return 2, other.number if isinstance(other, Numbered) else 0
    if isinstance(refused, Numbered) and isinstance(other, Numbered):
        return 0, abs(refused.number - other.number)
    pairs = zip(refused.squares, other.squares, strict=False)
    return _sort(refused) != _sort(other), sum((a.column - b.column) ** 2 + (a.row - b.row) ** 2 for a, b in pairs)


def _sort(action: Action) -> object:
    if isinstance(action, PlacePiece):
        return action.piece
    return isinstance(action, Step) and action.sideways
