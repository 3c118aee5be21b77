"""What every game offers. Seats count from 0 in code, and from 1 wherever people or scripts see them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, ClassVar, NamedTuple, Protocol, TypeAlias, TypeVar

from kifu.core.actions import Action
from kifu.core.options import Option

Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"
S = TypeVar("S")


class Turn(NamedTuple):
    """Who acts next. Once the game is over, `seat` is None."""

    seat: int | None  # the seat that decides, or that rolls
    round: int
    mover: int  # whose turn it is; in an auction, other seats act too
    opens: bool  # the next action is the first of a turn
    awaits: str  # one word for the kind of action
    dice: bool = False


class Outcome(NamedTuple):
    """A draw is a win that every seat shares."""

    winners: tuple[int, ...]
    reason: str

    def shares(self, seats: int) -> tuple[float, ...]:
        return tuple(share_of(seat, self.winners) for seat in range(seats))


def share_of(seat: int, winners: Sequence[int]) -> float:
    return 1 / len(winners) if seat in winners else 0.0


class Cause(NamedTuple):
    """An earlier event behind a refusal: the action that last made `holds` true of the state."""

    event: str
    holds: Callable[[Any], bool]


class Illegal(Exception):
    """A refusal. `reason` says "seat 2" for a player, so that a caller who knows names can put them in."""

    def __init__(self, code: str, reason: str, cause: Cause | None = None) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason
        self.cause = cause


class Game(Protocol[S]):
    """A game with its options bound. States are immutable and hashable."""

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]]
    family: ClassVar[str]  # games of one family are written and drawn alike
    sides: ClassVar[tuple[str, ...]]  # the seats' own names, if they have any
    seat_counts: ClassVar[range]
    schema: ClassVar[tuple[Option, ...]]

    seats: int
    options: Mapping[str, str]  # those not at their default, in canonical spelling

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        """Raises BadOption. `given` is keyed by the names in `schema`."""

    def __hash__(self) -> int: ...

    def start(self) -> S: ...

    def turn(self, state: S) -> Turn: ...

    def legal(self, state: S) -> Sequence[Action]: ...

    def play(self, state: S, action: Action) -> S:
        """Raises Illegal. Checks the one action, without listing the others."""

    def outcome(self, state: S) -> Outcome | None: ...

    def scores(self, state: S) -> tuple[float, ...] | None: ...

    def view(self, state: S) -> Mapping[str, Json]:
        """The whole state, for JSON and for drawing."""


AnyGame: TypeAlias = Game[Any]


def after(game: Game[S], state: S, actions: Iterable[Action]) -> S:
    """Raises Illegal."""
    return reduce(game.play, actions, state)


def seat_name(game: AnyGame, seat: int) -> str:
    return game.sides[seat] if game.sides else f"seat {seat + 1}"
