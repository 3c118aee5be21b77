"""Every kind of action. `str(action)` is its canonical spelling.
What to offer in place of an action that is refused.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple


class Square(NamedTuple):
    """Counted from 0, and not necessarily on any board. In a race, `row` is the lane."""

    column: int
    row: int

    def __str__(self) -> str:
        return f"{chr(ord('a') + self.column)}{self.row + 1}"

    @classmethod
    def named(cls, name: str) -> "Square":
        """The inverse of `str`."""
        return cls(ord(name[0]) - ord("a"), int(name[1:]) - 1)


class Action:
    """Immutable and hashable, and equal to any other of the same meaning."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    @property
    def squares(self) -> tuple[Square, ...]:
        """Those that a drawing points out. The last is where the action leads."""
        return ()


@dataclass(frozen=True, repr=False)
class PlacePiece(Action):
    piece: str
    square: Square

    @property
    def squares(self) -> tuple[Square, ...]:
        return (self.square,)

    def __str__(self) -> str:
        return f"{self.piece}@{self.square}"


@dataclass(frozen=True, repr=False)
class _OnSquare(Action):
    square: Square

    @property
    def squares(self) -> tuple[Square, ...]:
        return (self.square,)


class PlaceHedgehog(_OnSquare):
    def __str__(self) -> str:
        return f"@{self.square}"


class Lift(_OnSquare):
    def __str__(self) -> str:
        return f"^{self.square}"


@dataclass(frozen=True, repr=False)
class Step(Action):
    """A lane change if the column stays, else an advance. `sandwich` counts the hedgehogs that go together."""

    origin: Square
    target: Square
    sandwich: int | None = None

    @property
    def squares(self) -> tuple[Square, ...]:
        return self.origin, self.target

    @property
    def sideways(self) -> bool:
        return self.origin.column == self.target.column

    def __str__(self) -> str:
        return f"{self.origin}-{self.target}" + ("" if self.sandwich is None else f"x{self.sandwich}")


@dataclass(frozen=True, repr=False)
class Roll(Action):
    dice: tuple[int, ...]  # ascending

    def __str__(self) -> str:
        return "".join(map(str, self.dice)) + ":"


@dataclass(frozen=True, repr=False)
class NameCard(Action):
    card: str

    def __str__(self) -> str:
        return f"auction={self.card}"


@dataclass(frozen=True, repr=False)
class Numbered(Action):
    """An action that is a word and a number."""

    number: int

    def __str__(self) -> str:
        return f"{type(self).__name__.lower()}={self.number}"


class Keep(Numbered):
    pass


class Use(Numbered):
    pass


class Reserve(Numbered):
    pass


class Bid(Numbered):
    pass


@dataclass(frozen=True, repr=False)
class Word(Action):
    """An action that is nothing but its spelling."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Sale(Action):
    """Shorthand for the rest of an auction. It is never legal itself: see `Game.resolve`."""

    buyer: int | None  # None if the card went unsold
    price: int = 0

    def __str__(self) -> str:
        return "unsold" if self.buyer is None else f"sold={self.buyer + 1}:{self.price}"


PASS = Word("pass")
SKIP = Word("skip")
PASS_SPELLINGS = ("pass", "--", "パス")


def simplified(word: str) -> str:
    """In lower case, and without the marks that phones add unseen."""
    return unicodedata.normalize("NFKC", word).lower().replace("\ufe0f", "")


def nearest_actions(refused: Action, legal: Sequence[Action], count: int = 6) -> list[Action]:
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
