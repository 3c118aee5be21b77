"""How long a search may go on.
A clock with an increment, and how much of it one decision may take.
What every search offers, and what it finds.
Running a search so that the clock, `stop` and Ctrl-C all act at once.
"""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from typing import Any, NamedTuple, Protocol

from kifu.core.actions import Action
from kifu.core.game import AnyGame


class Budget(NamedTuple):
    """Whichever runs out first ends the search. With none, it goes on until it is stopped or certain."""

    seconds: float | None = None
    nodes: int | None = None
    depth: int | None = None

    def scaled(self, factor: float) -> "Budget":
        return Budget(
            self.seconds and self.seconds * factor, self.nodes and max(1, int(self.nodes * factor)), self.depth
        )


class Limits:
    """A budget that has begun to run. Any thread may stop it."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.started = time.monotonic()
        self.nodes = min(budget.nodes or 1 << 62, 1 << 62)
        self._stopped = False
        self._watchers: list[Callable[[], None]] = []

    def restart(self) -> None:
        self.started = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def seconds_left(self) -> float | None:
        return None if self.budget.seconds is None else max(0.0, self.budget.seconds - self.elapsed)

    def spent(self, nodes: int) -> bool:
        return self._stopped or nodes >= self.nodes or self.seconds_left == 0

    def depths(self, deepest: int) -> range:
        return range(1, min(self.budget.depth or deepest, deepest) + 1)

    def stop(self) -> None:
        self._stopped = True
        for watcher in self._watchers:
            watcher()

    def watch(self, on_stop: Callable[[], None]) -> None:
        """For compiled code, which sees no clock."""
        self._watchers.append(on_stop)
        if self._stopped:
            on_stop()


# Never planned for: a busy machine can leave a process waiting for tenths of a second.
_RESERVE = 0.4
# Of a fixed time for one move, this much is left for stopping the search and for the answer to reach the runner.
_MOVE_OVERHEAD = 0.03
_LEAST = 0.001
_SPENT_OF_INCREMENT = 0.8
# What is left is spread over so many decisions. Where a turn has several, a game has far more of them.
_HORIZON, _HORIZON_WITH_LONG_TURNS = 10, 40


class Clock(NamedTuple):
    """In seconds. The increment comes after each decision."""

    left: float
    increment: float = 0.0

    def at_start(self) -> "Clock":
        """A clock of only an increment, such as 0+1, gives the first decision that increment too."""
        return Clock(self.left or self.increment, self.increment)

    def after(self, seconds: float) -> "Clock":
        return Clock(max(0.0, self.left - seconds) + self.increment, self.increment)

    def allowance(self, game: AnyGame, decisions_to_go: int | None = None) -> float:
        spare = self.left - _RESERVE
        horizon = decisions_to_go or (_HORIZON_WITH_LONG_TURNS if game.long_turns else _HORIZON)
        return max(_LEAST, min(spare / 2, spare / horizon + _SPENT_OF_INCREMENT * self.increment))


def search_time(move_time: float) -> float:
    """How many seconds to search, if the runner must have the answer within `move_time`."""
    return move_time - min(_MOVE_OVERHEAD, move_time / 2)


NO_NOISE = 0  # the seed for analysis: a search then does nothing to vary its play or to hurry it


class SearchResult(NamedTuple):
    line: tuple[Action, ...]  # the best action, and what is expected to follow
    shares: tuple[float, ...]  # each seat's winning chance
    margin: float | None  # seat 1's expected lead, in a game of points for two
    exact: bool
    depth: int
    nodes: int


class Searcher(Protocol):
    """Keeps nothing from one search to the next, so a result depends on its arguments alone."""

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        """Ever better analyses of a decision, or of `only` one action. The first is one turn deep, and always comes."""

    def assess(self, state: Any) -> tuple[float, ...]:
        """Each seat's winning chance at a glance, in any state."""


class Glancing(ABC):
    """A searcher whose first analysis takes less time than the Python around it."""

    @abstractmethod
    def best_at_a_glance(self, state: Any, seed: int) -> Action:
        """The action of the first analysis of `deepen`."""


def lead_of(analysis: SearchResult, seat: int) -> float:
    """The margin as this seat sees it; 0 in a game without one."""
    lead = analysis.margin or 0
    return -lead if seat else lead


def two_shares(margin: float, spread: float | None) -> tuple[float, float]:
    """`spread` is the lead at which the odds are e to 1, or None if the margin is certain."""
    share = (margin > 0) + (margin == 0) / 2 if spread is None else (1 + math.tanh(margin / spread / 2)) / 2
    return share, 1 - share


_BRIEF_NODES = 50_000


def run_search(analyses: Iterable[SearchResult], limits: Limits, *, action_only: bool = False) -> SearchResult:
    """The last analysis. Compiled code hears no signal, so a search that may be long gets a thread of its own."""

    def drain() -> SearchResult:
        for analysis in analyses:
            if action_only and analysis.exact:
                break
        return analysis

    if limits.budget.seconds is None and (limits.nodes <= _BRIEF_NODES or limits.budget.depth == 1):
        return drain()
    last: Future[SearchResult] = Future()

    def search() -> None:
        try:
            last.set_result(drain())
        except BaseException as error:
            last.set_exception(error)

    thread = threading.Thread(target=search, daemon=True)
    thread.start()
    try:
        wait([last], limits.seconds_left)
    finally:
        limits.stop()
        thread.join()
    return last.result()
