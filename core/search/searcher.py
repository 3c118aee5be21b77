"""What every search offers, and what it finds."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from kifu.core.actions import Action
from kifu.core.search.budget import Limits

NO_NOISE = 0  # the seed for analysis: a search then does nothing to vary its play or to hurry it


class Analysis(NamedTuple):
    line: tuple[Action, ...]  # the best action, and what is expected to follow
    shares: tuple[float, ...]  # each seat's winning chance
    margin: float | None  # seat 1's expected lead, in a game of points for two
    exact: bool
    depth: int
    nodes: int


class Searcher(Protocol):
    """Keeps nothing from one search to the next, so a result depends on its arguments alone."""

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[Analysis]:
        """Ever better analyses of a decision, or of `only` one action. The first is one turn deep, and always comes."""

    def assess(self, state: Any) -> tuple[float, ...]:
        """Each seat's winning chance at a glance, in any state."""


class Glancing(ABC):
    """A searcher whose first analysis takes less time than the Python around it."""

    @abstractmethod
    def best_at_a_glance(self, state: Any, seed: int) -> Action:
        """The action of the first analysis of `deepen`."""


def lead_of(analysis: Analysis, seat: int) -> float:
    """The margin as this seat sees it; 0 in a game without one."""
    lead = analysis.margin or 0
    return -lead if seat else lead


def two_shares(margin: float, spread: float | None) -> tuple[float, float]:
    """`spread` is the lead at which the odds are e to 1, or None if the margin is certain."""
    share = (margin > 0) + (margin == 0) / 2 if spread is None else (1 + math.tanh(margin / spread / 2)) / 2
    return share, 1 - share
