"""The race course, and how hedgehogs stack on it. Nothing here checks whose turn it is.
Where a race stands.
Renumberings of the lanes that leave a course as it is.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from kifu.core.abilities import Symmetry
from kifu.core.actions import Action, Keep, Lift, PlaceHedgehog, Roll, Square, Step, Use
from kifu.core.messages import quoted
from kifu.core.options import BadOption, Option, number

Stack: TypeAlias = tuple[int, ...]  # seats, bottom first
Stacks: TypeAlias = tuple[Stack, ...]  # column by column


def _canonical_pits(text: str) -> str:
    if text.lower() == "none":
        return "none"
    words = text.lower().replace(",", " ").split()
    for word in words or [""]:
        if not re.fullmatch(r"[a-z][0-9]{1,9}", word):
            raise ValueError(f"{quoted(word)} is not a square; write squares such as d1 g2, or none")
    return _spell_pits(set(map(Square.named, words)))


def _spell_pits(pits: set[Square]) -> str:
    return " ".join(map(str, sorted(pits, key=lambda pit: pit[::-1]))) or "none"


COLUMNS = number("Columns", 9, 5, 12)
PITS = Option("Pits", "d1 g2 e3 f4 c5 h6", _canonical_pits)


class Course:
    def __init__(self, settings: Mapping[str, str], *, pits_given: bool) -> None:
        self.lanes = int(settings["Lanes"])
        self.columns = int(settings["Columns"])
        self.squares = tuple(Square(column, lane) for column in range(self.columns) for lane in range(self.lanes))
        self.indices = {square: index for index, square in enumerate(self.squares)}
        self.goal = len(self.squares) - self.lanes  # the index of the goal column's first square
        inside = set(self.squares[self.lanes : self.goal])
        standard = set(map(Square.named, PITS.default.split())) & inside
        pits = {Square.named(word) for word in settings["Pits"].split() if word != "none"} if pits_given else standard
        if outside := pits - inside:
            span = f"{self.squares[self.lanes]} to {self.squares[self.goal - 1]}"
            raise BadOption("Pits", f"{min(outside)} is not between start and goal; a pit lies within {span}")
        self.pits = frozenset(self.indices[pit] for pit in pits)
        self.special_pits = None if pits == standard else _spell_pits(pits)

    def straggler(self, stacks: Stacks, index: int) -> int | None:
        """If a pit holds this square's stack: the square of a hedgehog in an earlier column."""
        if index in self.pits:
            for behind in range(index - index % self.lanes):
                if stacks[behind]:
                    return behind
        return None

    def at_goal(self, stacks: Stacks, seats: int) -> list[int]:
        return _hedgehogs_by_seat(stacks[self.goal :], seats)

    def moved(self, stacks: Stacks, origin: int, target: int, count: int, powers: frozenset[str]) -> Stacks:
        board = list(stacks)
        moving, board[origin] = board[origin][-count:], board[origin][:-count]
        if "Jostle" in powers:
            while board[target] and target < self.goal and (target not in self.pits or "Urhedgehog" in powers):
                moving, board[target] = board[target], moving
                target += self.lanes
        board[target] += moving
        return tuple(board)


def _hedgehogs_by_seat(stacks: Stacks, seats: int) -> list[int]:
    counts = [0] * seats
    for stack in stacks:
        for seat in stack:
            counts[seat] += 1
    return counts


@lru_cache(maxsize=1024)  # every turn of Urigel asks, and the goal column seldom changes
def seats_home(goal: Stacks, seats: int, needed: int) -> tuple[int, ...]:
    return tuple(seat for seat, home in enumerate(_hedgehogs_by_seat(goal, seats)) if home >= needed)


def with_stack(stacks: Stacks, index: int, stack: Stack) -> Stacks:
    return (*stacks[:index], stack, *stacks[index + 1 :])


HEDGEHOGS = 4
HEDGEHOGS_HOME = number("HedgehogsHome", 3, 1, HEDGEHOGS)


class Phase(StrEnum):
    """What the race is waiting for. The values are the `awaits` of JSON."""

    SET_UP = "placement"
    SPARE = "spare"
    ROLL = "roll"
    DIE = "die"
    LANE_CHANGE = "lane-change"
    ADVANCE = "advance"
    PASS = "pass"
    CARD = "card"
    RESERVE = "reserve"
    BID = "bid"
    OVER = "nothing"


class Auction(NamedTuple):
    card: str
    owner: int | None
    waiting: tuple[int, ...]  # the seats yet to bid, in order; never the highest bidder
    reserve: int = 1
    bid: int = 0
    bidder: int | None = None

    @property
    def lowest_bid(self) -> int:
        return max(self.reserve, self.bid + 1)


class Idle(NamedTuple):
    """A step that the race went past, kept only to explain a record that writes it all the same."""

    phase: Phase
    mover: int
    die: int


class Race(NamedTuple):
    stacks: Stacks
    powers: tuple[frozenset[str], ...]  # a set a seat
    spares: tuple[int, ...]  # 0 for none
    chips: tuple[int, ...]
    turns: int = 0  # completed, set-up included
    phase: Phase = Phase.SET_UP
    dice: tuple[int, ...] = ()  # not yet used this turn, a spare included
    legs: int = 0  # not yet begun this turn
    die: int = 0  # of the leg under way
    auction: Auction | None = None
    winners: tuple[int, ...] = ()
    idle: tuple[Idle, ...] = ()

    @property
    def mover(self) -> int:
        return self.turns % len(self.chips)

    @property
    def actor(self) -> int:
        """The mover, but for the seats that set a reserve or bid."""
        if self.auction is None:
            return self.turns % len(self.chips)
        if self.phase is Phase.RESERVE:
            return self.auction.owner or 0
        return self.auction.waiting[0]

    def but(self, **changes: object) -> "Race":
        """`_replace`, at a third of the cost."""
        fields: list[object] = list(self)
        for name, value in changes.items():
            fields[_PLACES[name]] = value
        return tuple.__new__(Race, fields)


_PLACES = {name: place for place, name in enumerate(Race._fields)}


def with_item(values: tuple[int, ...], seat: int, value: int) -> tuple[int, ...]:
    return (*values[:seat], value, *values[seat + 1 :])


def lane_symmetries(course: Course, *, ring: bool) -> list[Symmetry]:
    """`ring`: the first and the last lane are neighbours for everybody, so the lanes may rotate too."""
    lanes = list(range(course.lanes))
    rotations = [lanes[shift:] + lanes[:shift] for shift in (lanes if ring else [0])]
    pits = {course.squares[index] for index in course.pits}
    return [
        _renumbering(order)
        for rotation in rotations
        for order in (rotation, rotation[::-1])
        if {Square(pit.column, order[pit.row]) for pit in pits} == pits
    ]


def _renumbering(order: list[int]) -> Symmetry:
    if order == sorted(order):
        return Symmetry(lambda action: action)

    def square(original: Square) -> Square:
        return Square(original.column, order[original.row])

    def die(face: int) -> int:
        return order[face - 1] + 1 if face <= len(order) else face

    def action(original: Action) -> Action:
        match original:
            case Step():
                return replace(original, origin=square(original.origin), target=square(original.target))
            case PlaceHedgehog() | Lift():
                return type(original)(square(original.square))
            case Keep() | Use():
                return type(original)(die(original.number))
            case Roll():
                return Roll(tuple(sorted(map(die, original.dice))))
        return original

    return Symmetry(action)
