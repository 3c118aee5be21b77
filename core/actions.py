"""Every kind of action. `str(action)` is its canonical spelling."""

import unicodedata
from dataclasses import dataclass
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
