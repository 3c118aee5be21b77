"""Optional abilities of a game, such as rolling dice or starting from a diagram.

A game gains an ability by inheriting its class. Shared code asks `isinstance(game, Dice)`, and never asks for the
game's name.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple

from kifu.core.actions import SKIP, Action
from kifu.core.game import Game, Illegal, Json, S, play_actions
from kifu.core.messages import Text


class Layout(NamedTuple):
    """A diagram of a chess board: 64 letters or dots from a1 to h8, and the side to move if it is known."""

    cells: str
    side: int | None = None


class Symmetry(NamedTuple):
    """A rotation or reflection of the board, as one function for an action and one for the cells of a `Layout`."""

    action: Callable[[Action], Action]
    cells: Callable[[str], str] = str


class Symmetric(ABC):
    """A game whose board can be rotated or reflected without changing the play. This reveals duplicate games."""

    @abstractmethod
    def symmetries(self) -> Sequence[Symmetry]:
        """Returns every symmetry of the rules, beginning with the identity."""


class ImpliedSkips(ABC, Generic[S]):
    """A game with optional steps, for which a record need not write `skip`."""

    @abstractmethod
    def implies_skip(self, state: S, following: Action | None) -> bool:
        """Returns whether a `skip` is understood before `following`, which is None at the end of the record."""


def after_implied_skip(game: Game[S], state: S, following: Action | None = None) -> S:
    """Plays the `skip` that is understood before `following`. Returns the same state if there is none."""
    return game.play(state, SKIP) if isinstance(game, ImpliedSkips) and game.implies_skip(state, following) else state


def try_written_action(game: Game[S], state: S, written: Action | None) -> S | None:
    """Plays a parsed word, with its implied skip and its shorthand. Returns None unless it is a legal action."""
    if written is None:
        return None
    state = after_implied_skip(game, state, written)
    try:
        return play_actions(game, state, game.resolve(state, written))
    except Illegal:
        return None


class Dice(ABC, Generic[S]):
    """A game with chance. Wherever `turn(state).dice` is true, kifu calls `roll` instead of asking a player."""

    @abstractmethod
    def odds(self, state: S) -> Sequence[tuple[Action, float]]:
        """Returns every possible roll with its probability. The engine searches with these."""

    @abstractmethod
    def roll(self, state: S, throw: Callable[[int], int]) -> Action:
        """Returns the roll that comes up. `throw(n)` gives the face of this roll's nth die, from 1 to 6."""


class Purchase(NamedTuple):
    """A card that was bought at an auction."""

    card: str
    price: int
    resold: bool  # by a seat, not by the bank


class AuctionSummary(NamedTuple):
    """The auctions of one game, and the seats that reached the goal first."""

    auctions: int
    sales: list[Purchase]
    first_finishers: list[int]


class Auctions(ABC, Generic[S]):
    """A game in which seats pay chips for cards. The balance study uses this to measure what a card is worth."""

    cards: Sequence[str]

    @abstractmethod
    def options_for_deal(self, card: str, chips: int) -> Mapping[str, str]:
        """Returns the options under which the first seat starts with this card and this many chips."""

    @abstractmethod
    def trade(self, states: Sequence[S], actions: Sequence[Action]) -> AuctionSummary:
        """Returns what was bought and sold in a whole game."""

    @abstractmethod
    def plausible_offers(self, state: S) -> Sequence[Action]:
        """Returns the bids or reserves that a random player chooses from, or nothing if no price is due."""

    @abstractmethod
    def chips(self, state: S) -> tuple[int, ...]:
        """Returns the number of chips of each seat."""


class PositionSetup(ABC, Generic[S]):
    """A game that can be scored or continued from a diagram, such as a FEN tag."""

    @abstractmethod
    def set_up(self, layout: Layout, *, to_play: bool) -> S:
        """Returns the state of a diagram, or raises Illegal. If `to_play`, every piece must be of a known kind."""

    @abstractmethod
    def layout(self, state: S) -> Layout:
        """Returns the diagram of a state."""


class HasKomi:
    """A game that can give the second seat extra points, to make up for moving second."""

    komi: float


class ScoreBreakdown(ABC, Generic[S]):
    """A game that can show what its scores consist of."""

    @abstractmethod
    def score_breakdown(self, state: S) -> Sequence[Mapping[str, Json]]:
        """Returns the parts of each seat's score, for JSON. People see the terms and territories of `board`."""


UNREACHABLE = "unreachable"


class PositionWarning(NamedTuple):
    """A sign that a diagram was copied wrongly."""

    code: str
    message: Text
    turned: Layout | None = None  # the corrected board, if the warning is that it was entered the wrong way round


class Unreachable(Exception):
    """It is proved that no legal game leads to a position. The argument is a message that says why."""


class Undecided(Exception):
    """The search found neither a game nor a proof that there is none. The argument is a message that says why."""


class Reachability(ABC, Generic[S]):
    """A game that can check whether a position that came without its moves could have arisen in play."""

    @abstractmethod
    def doubts(self, state: S, nodes: int | None = None) -> Sequence[PositionWarning]:
        """Returns the warnings about a position.

        `nodes` limits the search for a game that leads to it. Without `nodes`, the call costs about as much as a score.
        """

    @abstractmethod
    def find_proof_game(self, state: S, nodes: int) -> Sequence[Action]:
        """Returns a legal game from the start to this board. Raises Unreachable or Undecided."""


class MistakeExplanations(ABC, Generic[S]):
    """A game that can explain a mistake in words, for the comments of `kifu annotate`."""

    @abstractmethod
    def why_worse(self, state: S, played: Sequence[Action], better: Sequence[Action]) -> Text | None:
        """Returns a sentence on why `played[0]` is worse than `better[0]`, or None if the positions do not show it.

        Both lines start from `state` and continue as the engine expects. They may be as short as one action.
        """


def format_line(line: Sequence[Action]) -> str:
    """Returns a line of actions as text, separated by spaces."""
    return " ".join(map(str, line))
