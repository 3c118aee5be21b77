"""The interface that every search implements, with its budgets, its results and the engine's time management.

A `Searcher` deepens iteratively and yields a `SearchResult` after each iteration. A `Budget` says how much it may
search, `Limits` track that budget while the search runs, and `run_search` runs a search to its end.

Results use two terms. A seat's share is its win probability, with a shared win divided among the winners. The margin is
the first seat's lead in points.
"""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from typing import Any, NamedTuple, Protocol

from kifu.core.actions import Action
from kifu.core.game import AnyGame

# Any other seed adds a little noise to the evaluation, so that games differ. Analysis uses this one.
NO_NOISE = 0
_MAX_NODES_WITHOUT_THREAD = 50_000  # a search this short is over before anyone could interrupt it


class Budget(NamedTuple):
    """How much a search may use. The first limit reached ends it. Without limits it runs until stopped or solved."""

    seconds: float | None = None
    nodes: int | None = None
    depth: int | None = None

    def scaled(self, factor: float) -> "Budget":
        """Returns this budget with its time and nodes multiplied by a factor."""
        return Budget(
            self.seconds and self.seconds * factor, self.nodes and max(1, int(self.nodes * factor)), self.depth
        )


class Limits:
    """A budget whose clock is running, and the threads that may work on it. Any thread may stop the search."""

    def __init__(self, budget: Budget, threads: int = 1) -> None:
        self.budget, self.threads = budget, threads
        self.started = time.monotonic()
        self.nodes = min(budget.nodes or 1 << 62, 1 << 62)
        self._stopped = False
        self._stop_callbacks: list[Callable[[], None]] = []

    def restart(self) -> None:
        self.started = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def seconds_left(self) -> float | None:
        return None if self.budget.seconds is None else max(0.0, self.budget.seconds - self.elapsed)

    @property
    def helper_threads(self) -> int:
        """How many more threads one search may start. A search of set nodes or depth has none, so that it repeats."""
        return 0 if self.budget.nodes or self.budget.depth else self.threads - 1

    def is_exhausted(self, nodes: int) -> bool:
        """Returns whether a search that has used this many nodes must stop."""
        return self._stopped or nodes >= self.nodes or self.seconds_left == 0

    def depths(self, max_depth: int) -> range:
        """Returns the depths for iterative deepening, given the deepest that the searcher supports."""
        return range(1, min(self.budget.depth or max_depth, max_depth) + 1)

    def stop(self) -> None:
        self._stopped = True
        for callback in self._stop_callbacks:
            callback()

    def on_stop(self, callback: Callable[[], None]) -> None:
        """Registers a function that `stop` calls. Compiled code needs this, because it cannot read the clock."""
        self._stop_callbacks.append(callback)
        if self._stopped:
            callback()


_RESERVE = 0.4  # seconds that are never planned for, because a busy machine can leave a process waiting that long
_MOVE_OVERHEAD = 0.03  # seconds of a fixed move time that are kept for stopping and for sending the answer
_MIN_SECONDS = 0.001  # seconds
_INCREMENT_FRACTION = 0.8
# The remaining time is divided among this many decisions. A game whose turns have several decisions has far more.
_HORIZON, _HORIZON_WITH_LONG_TURNS = 10, 40


class Clock(NamedTuple):
    """A player's clock, in seconds. The increment is added after each decision."""

    left: float
    increment: float = 0.0

    def at_start(self) -> "Clock":
        """Returns the clock for the first decision. A control such as 0+1 starts with its increment."""
        return Clock(self.left or self.increment, self.increment)

    def after(self, seconds: float) -> "Clock":
        """Returns the clock after a decision that took this long."""
        return Clock(max(0.0, self.left - seconds) + self.increment, self.increment)

    def time_for_decision(self, game: AnyGame, decisions_to_go: int | None = None) -> float:
        """Returns the seconds to spend on the next decision.

        That is an equal part of the time above the reserve, plus most of the increment, but never more than half of
        that time. With less than the reserve left, the engine moves at once.
        """
        spare = self.left - _RESERVE
        horizon = decisions_to_go or (_HORIZON_WITH_LONG_TURNS if game.long_turns else _HORIZON)
        return max(_MIN_SECONDS, min(spare / 2, spare / horizon + _INCREMENT_FRACTION * self.increment))


def search_time(move_time: float) -> float:
    """Returns how many seconds to search if the runner must have the answer within `move_time`."""
    return move_time - min(_MOVE_OVERHEAD, move_time / 2)


class SearchResult(NamedTuple):
    """The result of one iteration of a search."""

    line: tuple[Action, ...]  # the principal variation, which starts with the best action
    shares: tuple[float, ...]  # each seat's win probability
    margin: float | None  # seat 1's expected lead, in a two-player game with points
    exact: bool  # whether the value is proven
    depth: int
    nodes: int


class Searcher(Protocol):
    """A search for one game. It keeps nothing between searches, so a result depends only on the arguments."""

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        """Yields a result after each iteration. With `only`, the search considers just that action at the root.

        The first result is one turn deep, and is yielded even if the limits are already exhausted.
        """

    def static_evaluation(self, state: Any) -> tuple[float, ...]:
        """Returns the static evaluation of any state, as each seat's win probability."""


class GreedySearcher(ABC):
    """A searcher with a shortcut for depth 1, where the Python around a search costs more than the search."""

    @abstractmethod
    def greedy_action(self, state: Any, seed: int) -> Action:
        """Returns the action that the first iteration of `deepen` would choose."""


def margin_for_seat(result: SearchResult, seat: int) -> float:
    """Returns the margin from this seat's point of view, or 0 in a game without points."""
    lead = result.margin or 0
    return -lead if seat else lead


def shares_from_margin(margin: float, spread: float | None) -> tuple[float, float]:
    """Converts a margin to both seats' win probabilities with a logistic curve.

    `spread` is the lead at which the odds are e to 1. It is None if the margin is proven.
    """
    share = (margin > 0) + (margin == 0) / 2 if spread is None else (1 + math.tanh(margin / spread / 2)) / 2
    return share, 1 - share


def run_search(results: Iterable[SearchResult], limits: Limits, *, action_only: bool = False) -> SearchResult:
    """Runs a search to its end and returns the last result. With `action_only`, the first exact result is enough.

    Compiled code does not handle signals, so a search that may be long runs in its own thread. The clock, `stop` and
    Ctrl-C then all act at once.
    """

    def last_result() -> SearchResult:
        for result in results:
            if action_only and result.exact:
                break
        return result

    if limits.budget.seconds is None and (limits.nodes <= _MAX_NODES_WITHOUT_THREAD or limits.budget.depth == 1):
        return last_result()
    future: Future[SearchResult] = Future()

    def search() -> None:
        try:
            future.set_result(last_result())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=search, daemon=True)
    thread.start()
    try:
        wait([future], limits.seconds_left)
    finally:
        limits.stop()
        thread.join()
    return future.result()


def run_together(functions: Sequence[Callable[[], object]]) -> None:
    """Calls the first function in this thread and each other one in its own, and waits for all of them."""
    threads = [threading.Thread(target=function, daemon=True) for function in functions[1:]]
    for thread in threads:
        thread.start()
    functions[0]()
    for thread in threads:
        thread.join()


def run_iterations(searcher: Searcher, state: Any, limits: Limits, only: Action | None = None) -> list[SearchResult]:
    """Runs a search without noise, as `run_search` does, and returns the results of all its iterations."""
    results = []

    def record_results() -> Iterator[SearchResult]:
        for result in searcher.deepen(state, limits, NO_NOISE, only):
            results.append(result)
            yield result

    run_search(record_results(), limits)
    return results
