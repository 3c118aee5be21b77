"""Runs independent searches of one game side by side, on the machine's cores.

A search depends only on its arguments, so a result within a node budget is the same with any number of threads.
"""

import os
import queue
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar

from kifu.core.actions import Action
from kifu.core.engine.registry import new_searcher, runs_without_python, searcher_for
from kifu.core.engine.searcher import Budget, Limits, Searcher, SearchResult, run_iterations
from kifu.core.game import AnyGame

T = TypeVar("T")
R = TypeVar("R")
MAX_THREADS = 256
if sys.platform == "linux":  # a container may have only some of the machine's cores
    CORES = min(len(os.sched_getaffinity(0)), MAX_THREADS)
else:
    CORES = min(os.cpu_count() or 1, MAX_THREADS)


class SearchPool:
    """Threads and their searchers. Leaving it as a context manager stops whatever still runs.

    Only one thread can run Python at a time, so a search that needs Python gets one thread, whatever is asked for.
    """

    def __init__(self, game: AnyGame, threads: int = 1, searcher: Searcher | None = None) -> None:
        self.game = game
        self._executor = ThreadPoolExecutor(threads) if threads > 1 and runs_without_python(game) else None
        self._idle_searchers: queue.SimpleQueue[Searcher] = queue.SimpleQueue()
        self._idle_searchers.put(searcher or searcher_for(game))
        self._running: set[Limits] = set()
        self._is_stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop()
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Works like `map`, in the pool's threads. The function may call `search`."""
        return self._executor.map(function, items) if self._executor else map(function, items)

    def search(self, state: Any, budget: Budget, only: Action | None = None) -> list[SearchResult]:
        """Runs one search in the calling thread, and returns the results of all its iterations."""
        try:
            searcher = self._idle_searchers.get_nowait()
        except queue.Empty:
            searcher = new_searcher(self.game)
        self._running.add(limits := Limits(budget))
        if self._is_stopped:
            limits.stop()
        try:
            return run_iterations(searcher, state, limits, only)
        finally:
            self._running.remove(limits)
            self._idle_searchers.put(searcher)

    def stop(self) -> None:
        """Ends the running searches, and all later ones, after their first iteration."""
        self._is_stopped = True
        for limits in self._running.copy():
            limits.stop()
