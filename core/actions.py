"""The actions of the built-in games, and the choice of legal actions to suggest in place of an illegal one."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Square(NamedTuple):
    """A square, counted from 0. It may lie outside the board. In a race, `row` is the lane."""

    column: int
    row: int

    def __str__(self) -> str:
        return f"{chr(ord('a') + self.column)}{self.row + 1}"

    @classmethod
    def named(cls, name: str) -> "Square":
        """Returns the square with a name such as "e4"."""
        return cls(ord(name[0]) - ord("a"), int(name[1:]) - 1)


class Action:
    """One step of a game, such as a placement, a roll or a bid. `str(action)` is its canonical spelling.

    An action is immutable and hashable, and equals any other action with the same meaning.
    """

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    @property
    def squares(self) -> tuple[Square, ...]:
        """The squares that a drawing highlights. The last one is the destination."""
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
class _SquareAction(Action):
    square: Square

    @property
    def squares(self) -> tuple[Square, ...]:
        return (self.square,)


class PlaceHedgehog(_SquareAction):
    def __str__(self) -> str:
        return f"@{self.square}"


class Lift(_SquareAction):
    """Moves a covered hedgehog to the top of its stack."""

    def __str__(self) -> str:
        return f"^{self.square}"


@dataclass(frozen=True, repr=False)
class Step(Action):
    """A hedgehog's lane change or advance. `sandwich` is the number of hedgehogs that move together."""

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
    """Puts a card up for auction."""

    card: str

    def __str__(self) -> str:
        return f"auction={self.card}"


@dataclass(frozen=True, repr=False)
class Numbered(Action):
    """An action that is written as its class name and a number, such as `bid=3`."""

    number: int

    def __str__(self) -> str:
        return f"{type(self).__name__.lower()}={self.number}"


class Keep(Numbered):
    """Sets a die aside as the spare die."""


class Use(Numbered):
    """Chooses which of several dice is played."""


class Reserve(Numbered):
    """Sets the lowest price at which a seat sells its card."""


class Bid(Numbered):
    """Offers chips for the card that is up for auction."""


@dataclass(frozen=True, repr=False)
class Word(Action):
    """An action that consists only of its spelling, such as `pass`."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Sale(Action):
    """Shorthand for the rest of an auction. `Game.resolve` expands it into bids and passes."""

    buyer: int | None  # None if the card went unsold
    price: int = 0

    def __str__(self) -> str:
        return "unsold" if self.buyer is None else f"sold={self.buyer + 1}:{self.price}"


PASS = Word("pass")
SKIP = Word("skip")
PASS_SPELLINGS = ("pass", "--", "パス")


def normalize_word(word: str) -> str:
    """Returns a word in lower case and normal width, without the invisible emoji selector that phones add."""
    return unicodedata.normalize("NFKC", word).lower().replace("\ufe0f", "")


def nearest_actions(refused: Action, legal: Sequence[Action], count: int = 6) -> list[Action]:
    """Returns the legal actions that are most like a refused one, the most similar first."""
    return sorted(legal, key=lambda action: _distance(refused, action))[:count]


def _distance(refused: Action, other: Action) -> tuple[int, float]:
    """Returns a sort key: how different the kinds of action are, and then their squares, numbers or spellings."""
    if refused not in (PASS, SKIP) and not refused.squares and not isinstance(refused, Numbered | Sale | Roll):
        from difflib import SequenceMatcher  # imported late, because only a mistake needs it

        return 0, -SequenceMatcher(None, str(refused)[:40], str(other)).ratio()
    if other == PASS and isinstance(refused, Numbered):
        return 0, 0  # Passing is always offered, or the many legal bids would crowd it out.
    if type(refused) is not type(other):
        return 2, other.number if isinstance(other, Numbered) else 0
    if isinstance(refused, Numbered) and isinstance(other, Numbered):
        return 0, abs(refused.number - other.number)
    pairs = zip(refused.squares, other.squares, strict=False)
    distance = sum((a.column - b.column) ** 2 + (a.row - b.row) ** 2 for a, b in pairs)
    return _category(refused) != _category(other), distance


def _category(action: Action) -> object:
    if isinstance(action, PlacePiece):
        return action.piece
    return isinstance(action, Step) and action.sideways
