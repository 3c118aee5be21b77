"""The race course, its symmetries, and the state of a race on it.

A square is identified by its index, `column * lanes + lane`. The square ahead of it is therefore `index + lanes`.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from itertools import compress
from typing import NamedTuple, TypeAlias, TypeVar

from kifu.core.abilities import Symmetry
from kifu.core.actions import Action, Keep, Lift, PlaceHedgehog, Roll, Square, Step, Use
from kifu.core.messages import _, quoted
from kifu.core.options import BadOption, Option, number

T = TypeVar("T")
Stack: TypeAlias = tuple[int, ...]  # the seats of the hedgehogs on one square, bottom first
Stacks: TypeAlias = tuple[Stack, ...]  # by the index of the square


def _canonical_pits(text: str) -> str:
    if text.lower() == "none":
        return "none"
    words = text.lower().replace(",", " ").split()
    for word in words or [""]:
        if not re.fullmatch(r"[a-z][0-9]{1,9}", word):
            raise ValueError(_("{text} is not a square. Write squares such as d1 g2, or none.", text=quoted(word)))
    return _format_pits(set(map(Square.named, words)))


def _format_pits(pits: set[Square]) -> str:
    return " ".join(map(str, sorted(pits, key=lambda pit: (pit.row, pit.column)))) or "none"


HEDGEHOGS = 4  # for each seat
HEDGEHOGS_HOME = number("HedgehogsHome", 3, 1, HEDGEHOGS)
COLUMNS = number("Columns", 9, 5, 12)
PITS = Option("Pits", "d1 g2 e3 f4 c5 h6", _canonical_pits)


class Course:
    """The squares and pits that the options describe."""

    def __init__(self, settings: Mapping[str, str], *, pits_given: bool) -> None:
        self.lanes = int(settings["Lanes"])
        self.columns = int(settings["Columns"])
        self.squares = tuple(Square(column, lane) for column in range(self.columns) for lane in range(self.lanes))
        self.indices = {square: index for index, square in enumerate(self.squares)}
        self.goal = len(self.squares) - self.lanes  # the index of the goal column's first square
        self.before_goal = tuple(range(self.goal))  # the indices of all the other squares
        lanes = range(self.lanes)
        self.lane_indices = [self.before_goal[lane :: self.lanes] for lane in lanes]  # without the goal
        self.neighbours = [[other for other in (lane - 1, lane + 1) if other in lanes] for lane in lanes]
        self.ring_neighbours = [[(lane - 1) % self.lanes, (lane + 1) % self.lanes] for lane in lanes]  # with Tube
        inner = self.squares[self.lanes : self.goal]
        # A smaller course drops the default pits that do not fit, but a pit that the user asked for must fit.
        default = set(map(Square.named, PITS.default.split())).intersection(inner)
        pits = {Square.named(word) for word in settings["Pits"].split() if word != "none"} if pits_given else default
        if outside := pits.difference(inner):
            reason = _(
                "{square} is not between start and goal. A pit must lie within {first} to {last}.",
                square=min(outside),
                first=inner[0],
                last=inner[-1],
            )
            raise BadOption("Pits", reason)
        self.pits = frozenset(self.indices[pit] for pit in pits)
        self.custom_pits = None if pits == default else _format_pits(pits)  # the value that a record must state

    def find_straggler(self, stacks: Stacks, index: int) -> int | None:
        """Returns the square of a hedgehog that keeps this pit closed, or None if no pit holds the stack here."""
        if index not in self.pits:
            return None
        last = next(compress(self.before_goal, stacks), index)
        return last if last < index - index % self.lanes else None

    def count_home(self, stacks: Stacks, seats: int) -> tuple[int, ...]:
        """Returns how many hedgehogs each seat has in the goal."""
        return tuple(map(sum(stacks[self.goal :], ()).count, range(seats)))

    def symmetries(self, *, is_ring: bool) -> list[Symmetry]:
        """Returns the renumberings of the lanes that leave the pits where they are.

        The lanes can be mirrored. If the outer lanes are neighbours for every seat (`is_ring`), they can also rotate.
        """
        lanes = list(range(self.lanes))
        rotations = [lanes[shift:] + lanes[:shift] for shift in (lanes if is_ring else [0])]
        pits = {self.squares[index] for index in self.pits}
        return [
            _renumber_lanes(order)
            for rotation in rotations
            for order in (rotation, rotation[::-1])
            if {Square(pit.column, order[pit.row]) for pit in pits} == pits
        ]


def _renumber_lanes(order: list[int]) -> Symmetry:
    if order == sorted(order):
        return Symmetry(lambda action: action)

    def map_square(square: Square) -> Square:
        return Square(square.column, order[square.row])

    def map_face(face: int) -> int:
        return order[face - 1] + 1 if face <= len(order) else face

    def map_action(action: Action) -> Action:
        match action:
            case Step():
                return replace(action, origin=map_square(action.origin), target=map_square(action.target))
            case PlaceHedgehog() | Lift():
                return type(action)(map_square(action.square))
            case Keep() | Use():
                return type(action)(map_face(action.number))
            case Roll():
                return Roll(tuple(sorted(map(map_face, action.dice))))
        return action

    return Symmetry(map_action)


class Phase(StrEnum):
    """What the race is waiting for. JSON shows the value as `awaits`."""

    SET_UP = "placement"
    SPARE = "spare"  # the roll of Memory's spare die
    ROLL = "roll"
    DIE = "die"  # the choice of a die for the next leg, with Turbo or Memory
    LANE_CHANGE = "lane-change"
    ADVANCE = "advance"
    PASS = "pass"  # the turn of a seat that has finished
    CARD = "card"  # the choice of a card to auction
    RESERVE = "reserve"
    BID = "bid"
    OVER = "nothing"


# The rules need these at every action, and Python 3.11 is slow to look up the member of an enum.
ROLL, DIE, LANE_CHANGE, ADVANCE = Phase.ROLL, Phase.DIE, Phase.LANE_CHANGE, Phase.ADVANCE


class Auction(NamedTuple):
    """An auction in progress."""

    card: str
    owner: int | None  # None for the bank
    waiting: tuple[int, ...]  # the seats that have yet to bid, in order; never the highest bidder
    reserve: int = 1
    bid: int = 0  # the highest so far
    bidder: int | None = None

    @property
    def lowest_bid(self) -> int:
        """The lowest amount that the next seat may bid."""
        return max(self.reserve, self.bid + 1)


class OmittedStep(NamedTuple):
    """A step that was left out because no move was possible. If a record writes one anyway, this explains the error."""

    phase: Phase
    mover: int
    die: int


class RaceState(NamedTuple):
    """The state of a race. The compiled search unpacks the fields in this order."""

    stacks: Stacks
    powers: tuple[frozenset[str], ...]  # by seat
    spares: tuple[int, ...]  # each seat's spare die, or 0
    chips: tuple[int, ...]  # by seat
    turns: int = 0  # how many are complete, including those of the set-up
    phase: Phase = Phase.SET_UP
    dice: tuple[int, ...] = ()  # those not yet used in this turn, including a spare
    legs: int = 0  # how many have yet to begin in this turn
    die: int = 0  # the die of the current leg, or the spare that was just rolled
    auction: Auction | None = None
    winners: tuple[int, ...] = ()
    omitted_steps: tuple[OmittedStep, ...] = ()

    @property
    def mover(self) -> int:
        """The seat whose turn it is."""
        return self.turns % len(self.chips)

    @property
    def actor(self) -> int:
        """The seat that acts next. It differs from the mover only in an auction."""
        if self.auction is None:
            return self.turns % len(self.chips)
        if self.phase is Phase.RESERVE:
            return self.auction.owner or 0
        return self.auction.waiting[0]

    def replace(self, **changes: object) -> "RaceState":
        """Returns a copy with these fields changed. It does the same as `_replace` in a third of the time."""
        fields: list[object] = list(self)
        for name, value in changes.items():
            fields[_FIELD_INDICES[name]] = value
        return tuple.__new__(RaceState, fields)

    def in_leg(self, stacks: Stacks, phase: Phase, die: int, omitted_steps: tuple[OmittedStep, ...]) -> "RaceState":
        """Like `replace`, but faster still, for the fields that a roll or a step changes."""
        _, powers, spares, chips, turns, _, dice, legs, _, auction, winners, _ = self
        fields = stacks, powers, spares, chips, turns, phase, dice, legs, die, auction, winners, omitted_steps
        return tuple.__new__(RaceState, fields)

    def with_dice(self, dice: tuple[int, ...], legs: int, spares: tuple[int, ...]) -> "RaceState":
        """Returns the state in which the mover chooses from these dice."""
        stacks, powers, _, chips, turns, _, _, _, die, auction, winners, omitted_steps = self
        fields = stacks, powers, spares, chips, turns, DIE, dice, legs, die, auction, winners, omitted_steps
        return tuple.__new__(RaceState, fields)

    def in_next_turn(self, phase: Phase) -> "RaceState":
        """Returns the state in which the next seat's turn begins with this phase."""
        stacks, powers, spares, chips, turns, _, _, _, _, _, _, omitted_steps = self
        fields = stacks, powers, spares, chips, turns + 1, phase, (), 0, 0, None, (), omitted_steps
        return tuple.__new__(RaceState, fields)


_FIELD_INDICES = {name: index for index, name in enumerate(RaceState._fields)}


def replace_item(values: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    return (*values[:index], value, *values[index + 1 :])
