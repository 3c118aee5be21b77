"""What every game offers. Seats count from 0 in code, and from 1 wherever people or scripts see them.
Counting action sequences, to compare one implementation of the rules with another.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

from kifu.core.actions import Action, Word
from kifu.core.board import Board
from kifu.core.messages import Message, Seat, Text
from kifu.core.options import Option, canonical_values, non_default_values

Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"
S = TypeVar("S")
MOST_SEATS = 6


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
    reason: Text

    def shares(self, seats: int) -> tuple[float, ...]:
        return tuple(share_of_win(seat, self.winners) for seat in range(seats))


def share_of_win(seat: int, winners: Sequence[int]) -> float:
    return 1 / len(winners) if seat in winners else 0.0


class Cause(NamedTuple):
    """An earlier event that explains a refusal. It happened at the last action that made `holds` true of the state."""

    event: Text  # a sentence with the argument {line}, which the validator fills in
    holds: Callable[[Any], bool]


class Illegal(Exception):
    """A refusal. If `reason` has an argument {action}, the validator shows the action as its author wrote it."""

    def __init__(self, code: str, reason: Text, cause: Cause | None = None) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason
        self.cause = cause


class Game(ABC, Generic[S]):
    """A game with its options bound. States are immutable and hashable."""

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    sides: ClassVar[tuple[str, ...]] = ()  # the seats' own names, if they have any
    seat_counts: ClassVar[range] = range(2, 3)
    schema: ClassVar[tuple[Option, ...]] = ()
    long_turns: ClassVar[bool] = False  # so records get a bar between turns, and a round a line

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        """Raises BadOption. `given` is keyed by the names in `schema`."""
        self.seats = seats
        self.settings = canonical_values(self.schema, given)
        self.options = non_default_values(self.schema, self.settings)  # those not at their default

    @abstractmethod
    def start(self) -> S: ...

    @abstractmethod
    def turn(self, state: S) -> Turn: ...

    @abstractmethod
    def legal(self, state: S) -> Sequence[Action]:
        """Empty once the game is over, and only then."""

    @abstractmethod
    def play(self, state: S, action: Action) -> S:
        """Raises Illegal for any action that `resolve` lets through and that is not legal."""

    @abstractmethod
    def outcome(self, state: S) -> Outcome | None: ...

    def scores(self, state: S) -> tuple[float, ...] | None:
        return None

    def board(self, state: S) -> Board:
        return Board()

    def view(self, state: S) -> Mapping[str, Json]:
        """The game's own keys in the JSON of a state."""
        return {}

    def parse(self, word: str) -> Action | None:
        """What a written word says, without a board. None if it is no word of this game."""
        return Word(word)

    def resolve(self, state: S, written: Action) -> Sequence[Action]:
        """The actions that a parsed word stands for here. Raises Illegal."""
        legal, spelling = self.legal(state), str(written)
        if outcome := self.outcome(state):
            raise Illegal("game-over", f"the game is over: {outcome.reason}")
        matches = [action for action in legal if str(action) == spelling]
        matches = matches or [action for action in legal if str(action).lower() == spelling.lower()]
        if len(matches) == 1:
            return matches
        if not isinstance(written, Word):
            self.play(state, written)  # the rules may know why
        raise Illegal("illegal-action", f"{written} is not legal here")

    def examples(self) -> Sequence[str]:
        """Spellings to show to someone who wrote no word of this game."""
        return [str(action) for action in self.legal(self.start())[:2]]

    def typo_hints(self) -> Sequence[tuple[str, Text]]:
        """Patterns for the start of a mistyped word in lower case, each with advice in which {word} is the match."""
        return ()


AnyGame: TypeAlias = Game[Any]


def play_actions(game: Game[S], state: S, actions: Iterable[Action]) -> S:
    """Raises Illegal."""
    return reduce(game.play, actions, state)


def lead(game: AnyGame, state: Any, seat: int) -> float:
    """In points, over the best of the others."""
    scores = game.scores(state)
    return scores[seat] - max(scores[:seat] + scores[seat + 1 :]) if scores else 0.0


def seat_argument(game: AnyGame, seat: int) -> Message | Seat:
    """How a message refers to a seat: by its side, such as White, or else by its player."""
    return Message(game.sides[seat]) if game.sides else Seat(seat)


def seat_name(game: AnyGame, seat: int) -> str:
    return game.sides[seat] if game.sides else f"seat {seat + 1}"


def perft(game: Game[S], state: S, depth: int) -> int:
    """The number of legal sequences of exactly `depth` actions."""
    if depth == 0:
        return 1
    total, pending = 0, [(state, depth)]
    while pending:
        state, depth = pending.pop()
        legal = game.legal(state)
        if depth == 1:
            total += len(legal)
        else:
            pending.extend((game.play(state, action), depth - 1) for action in legal)
    return total
