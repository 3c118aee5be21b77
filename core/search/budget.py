"""How long a search may go on."""

import time
from collections.abc import Callable
from typing import NamedTuple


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
