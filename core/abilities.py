"""What only some games offer. Shared code asks `isinstance(game, Ability)`, never for a game's name.
The ability to say whether a position that came without its game is to be believed.
What a game offers so that a review can say why an action was a fault.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple

from kifu.core.actions import Action
from kifu.core.game import Json, S
from kifu.core.messages import Text


class Layout(NamedTuple):
    """A chess-set position as it was read: 64 letters or dots from a1 to h8, and the side to move if stated."""

    cells: str
    side: int | None = None


class Symmetry(NamedTuple):
    action: Callable[[Action], Action]
    cells: Callable[[str], str] = str


class Symmetric(ABC):
    @abstractmethod
    def symmetries(self) -> Sequence[Symmetry]:
        """Every map that turns a game into an equivalent one, the identity included."""


class ImpliedSkips(ABC, Generic[S]):
    @abstractmethod
    def implies_skip(self, state: S, following: Action | None) -> bool:
        """Whether a record that writes `following` here (None: nothing more) may have left out a `skip`."""


class Dice(ABC, Generic[S]):
    @abstractmethod
    def odds(self, state: S) -> Sequence[tuple[Action, float]]:
        """Where the dice act: every roll with its probability."""

    @abstractmethod
    def roll(self, state: S, throw: Callable[[int], int]) -> Action:
        """The roll that real dice would make. `throw(n)` is the face of this roll's nth die, from 1 to 6."""


class Purchase(NamedTuple):
    card: str
    price: int
    resold: bool  # by a seat, not by the bank


class AuctionSummary(NamedTuple):
    auctions: int
    sales: list[Purchase]
    first_finishers: list[int]


class Auctions(ABC, Generic[S]):
    cards: Sequence[str]

    @abstractmethod
    def dealing(self, card: str, chips: int) -> Mapping[str, str]:
        """The options under which seat 1 starts with these."""

    @abstractmethod
    def trade(self, states: Sequence[S], actions: Sequence[Action]) -> AuctionSummary:
        """What was bought and sold in a whole game."""

    @abstractmethod
    def modest_offers(self, state: S) -> Sequence[Action]:
        """Where a price is due, what a player with no idea might draw from evenly; elsewhere nothing."""

    @abstractmethod
    def chips(self, state: S) -> tuple[int, ...]: ...


class PositionSetup(ABC, Generic[S]):
    @abstractmethod
    def set_up(self, layout: Layout, *, to_play: bool) -> S:
        """Raises Illegal. Pieces of unknown kind are allowed only if the position is not `to_play` from."""

    @abstractmethod
    def layout(self, state: S) -> Layout: ...


class HasKomi:
    """Seat 2 may be given points."""

    komi: float


class ItemisedScore(ABC, Generic[S]):
    @abstractmethod
    def itemise(self, state: S) -> Sequence[Mapping[str, Json]]:
        """What each seat's score is made of, for JSON. People see the terms and territories of `board`."""


UNREACHABLE = "unreachable"


class PositionWarning(NamedTuple):
    code: str
    message: Text
    turned: Layout | None = None  # the board the right way round, if that is what is doubted


class Unreachable(Exception):
    """It is proved that no legal game leads to a position. The message says why."""


class Undecided(Exception):
    """Neither a game was found nor a proof that there is none. The message says why."""


class Reachability(ABC, Generic[S]):
    @abstractmethod
    def doubts(self, state: S, nodes: int | None = None) -> Sequence[PositionWarning]:
        """`nodes` is for the search behind `unreachable`. Without it, the answer costs about as much as a score."""

    @abstractmethod
    def prove(self, state: S, nodes: int) -> Sequence[Action]:
        """A legal game from the start to this board. Raises Unreachable or Undecided."""


_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class MistakeExplanations(ABC, Generic[S]):
    @abstractmethod
    def why_worse(self, state: S, played: Sequence[Action], better: Sequence[Action]) -> Text | None:
        """How the first action of one line from `state` falls short of the other's, if the positions show it.

        The answer is a whole sentence. Each line goes on as the engine expects, but may be short.
        """


def in_words(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def spelt(line: Sequence[Action]) -> str:
    return " ".join(map(str, line))
