"""Where a race stands."""

from enum import StrEnum
from typing import NamedTuple

from kifu.core.games.race.course import Stacks
from kifu.core.options import number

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
