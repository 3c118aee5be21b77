"""The ability to say whether a position that came without its game is to be believed."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, NamedTuple

from kifu.core.abilities import Layout
from kifu.core.actions import Action
from kifu.core.game import S

UNREACHABLE = "unreachable"


class Doubt(NamedTuple):
    code: str
    message: str
    turned: Layout | None = None  # the board the right way round, if that is what is doubted


class Unreachable(Exception):
    """It is proved that no legal game leads to a position. The message says why."""


class Undecided(Exception):
    """Neither a game was found nor a proof that there is none. The message says why."""


class Examinable(ABC, Generic[S]):
    @abstractmethod
    def doubts(self, state: S, nodes: int | None = None) -> Sequence[Doubt]:
        """`nodes` is for the search behind `unreachable`. Without it, the answer costs about as much as a score."""

    @abstractmethod
    def prove(self, state: S, nodes: int) -> Sequence[Action]:
        """A legal game from the start to this board. Raises Unreachable or Undecided."""
