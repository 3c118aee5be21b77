"""The interface that every game implements, and a few functions that work on any game.

Seats count from 0 in code, and from 1 wherever people or scripts see them.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

from kifu.core.actions import Action, Word
from kifu.core.board import Board
from kifu.core.messages import N_, Message, Seat, Text, sentences
from kifu.core.options import Option, canonical_values

Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"
S = TypeVar("S")
MAX_SEATS = 6


class Turn(NamedTuple):
    """Says who acts next. Once the game is over, `seat` is None."""

    seat: int | None  # the seat that decides, or that rolls
    round: int
    mover: int  # whose turn it is; in an auction, other seats act too
    opens: bool  # the next action is the first of a turn
    awaits: str  # one word for the kind of action that is due, such as "placement"
    dice: bool = False  # the next action is a roll, and not a decision


class Outcome(NamedTuple):
    """The seats that won, and a sentence on why the game ended. In a draw, every seat is a winner."""

    winners: tuple[int, ...]
    reason: Text

    def shares(self, seats: int) -> tuple[float, ...]:
        """Returns each seat's share of the win. The shares sum to 1."""
        return tuple(share_of_win(seat, self.winners) for seat in range(seats))


def share_of_win(seat: int, winners: Sequence[int]) -> float:
    return 1 / len(winners) if seat in winners else 0.0


class Cause(NamedTuple):
    """An earlier event that explains a refusal. It happened at the last action that made `holds` true of the state."""

    event: Text  # a sentence with the argument {line}, which the validator fills in
    holds: Callable[[Any], bool]


class Illegal(Exception):
    """The rules refuse an action. The code is for scripts, and the reason is for people.

    If the reason has the argument {action}, the validator shows the action there as the record spells it.
    """

    def __init__(self, code: str, reason: Text, cause: Cause | None = None) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason
        self.cause = cause


def game_over(outcome: Outcome, cause: Cause | None = None) -> Illegal:
    """Returns the refusal of an action that comes after the end of the game."""
    if isinstance(outcome.reason, str):  # A plug-in's reason need not be a sentence.
        return Illegal("game-over", Message(N_("The game is over: {reason}"), reason=outcome.reason), cause)
    return Illegal("game-over", sentences(Message(N_("The game is over.")), outcome.reason), cause)


class Game(ABC, Generic[S]):
    """The rules of a game under one choice of options. Its states, of type S, are immutable and hashable."""

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    sides: ClassVar[tuple[str, ...]] = ()  # names for the seats, such as White and Black, as tags and JSON spell them
    seat_counts: ClassVar[range] = range(2, 3)
    schema: ClassVar[tuple[Option, ...]] = ()
    long_turns: ClassVar[bool] = False  # if true, records have a bar between turns and one round on each line

    def __init__(self, given: Mapping[str, str], seats: int) -> None:
        """Raises BadOption. `settings` gets the value of every option, and `options` those that are not the default."""
        self.seats = seats
        self.settings = canonical_values(self.schema, given)
        defaults = {option.name: option.default for option in self.schema}
        self.options = {name: value for name, value in self.settings.items() if value != defaults[name]}

    @abstractmethod
    def start(self) -> S:
        """Returns the state before the first action."""

    @abstractmethod
    def turn(self, state: S) -> Turn:
        """Returns who acts next."""

    @abstractmethod
    def legal(self, state: S) -> Sequence[Action]:
        """Returns the legal actions. There are none once the game is over, and only then."""

    @abstractmethod
    def play(self, state: S, action: Action) -> S:
        """Returns the next state. Raises Illegal for an illegal action that `resolve` lets through."""

    @abstractmethod
    def outcome(self, state: S) -> Outcome | None:
        """Returns how the game ended, or None if it is not over."""

    def scores(self, state: S) -> tuple[float, ...] | None:
        """Returns each seat's points, or None in a game without points."""
        return None

    def evaluate(self, state: S) -> Sequence[float] | None:
        """Estimates each seat's chance of winning an unfinished game, for the engine. Only the proportions matter.

        With None, the engine uses the score if that predicts the winner, and otherwise plays random games.
        """
        return None

    def playout(self, state: S, rng: random.Random) -> Sequence[int] | None:
        """Finishes a game at random, faster than `legal` and `play` could, and returns the seats that win.

        All chance must come from `rng`. With None, the engine plays the random game itself.
        """
        return None

    def board(self, state: S) -> Board:
        """Returns what to draw for a state."""
        return Board()

    def view(self, state: S) -> Mapping[str, Json]:
        """Returns the keys that this game adds to the JSON of a state."""
        return {}

    def parse(self, word: str) -> Action | None:
        """Returns the action that a word spells, legal or not, or None if the word is not in this game's notation."""
        return Word(word)

    def resolve(self, state: S, written: Action) -> Sequence[Action]:
        """Returns the actions that a parsed word stands for in this state. Shorthand gives several. Raises Illegal."""
        legal, spelling = self.legal(state), str(written)
        if outcome := self.outcome(state):
            raise game_over(outcome)
        matches = [action for action in legal if str(action) == spelling]
        matches = matches or [action for action in legal if str(action).lower() == spelling.lower()]
        if len(matches) == 1:
            return matches
        if not isinstance(written, Word):
            self.play(state, written)  # The rules may give a more specific reason.
        raise Illegal("illegal-action", Message(N_("{action} is not legal here."), action=written))

    def examples(self) -> Sequence[str]:
        """Returns sample actions, to show to someone who wrote a word that cannot be parsed."""
        return [str(action) for action in self.legal(self.start())[:2]]

    def typo_hints(self) -> Sequence[tuple[str, Text]]:
        """Returns pairs of a regular expression and advice for words that cannot be parsed.

        The expression is matched at the start of the word in lower case. In the advice, {word} is the matched text.
        """
        return ()


AnyGame: TypeAlias = Game[Any]


def play_actions(game: Game[S], state: S, actions: Iterable[Action]) -> S:
    """Returns the state after a line of actions. Raises Illegal."""
    return reduce(game.play, actions, state)


def winners_of(game: AnyGame, state: Any) -> tuple[int, ...]:
    """Returns the seats that have won. There are none while the game goes on."""
    outcome = game.outcome(state)
    return outcome.winners if outcome else ()


def leaders(scores: Sequence[float]) -> tuple[int, ...]:
    """Returns the seats with the highest score."""
    return tuple(seat for seat, score in enumerate(scores) if score == max(scores))


def score_lead(game: AnyGame, state: Any, seat: int) -> float:
    """Returns how many points a seat is ahead of the best other seat."""
    scores = game.scores(state)
    return scores[seat] - max(scores[:seat] + scores[seat + 1 :]) if scores else 0.0


def seat_argument(game: AnyGame, seat: int) -> Message | Seat:
    """Returns the argument by which a message names a seat: its side, such as White, or else its player."""
    return Message(game.sides[seat]) if game.sides else Seat(seat)


def perft(game: Game[S], state: S, depth: int) -> int:
    """Returns the number of legal sequences of exactly `depth` actions, for comparing implementations of the rules."""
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
