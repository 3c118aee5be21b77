"""Word of the engine's compilation, for whoever has to wait for it."""

import logging
import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Watcher = Callable[[int, int], None]  # takes how many parts are ready, and of how many
watchers: list[Watcher] = []


@contextmanager
def reporting() -> Iterator[Watcher]:
    """Yields what to call before a part is compiled. The first call says in a line why there is a wait."""
    total = 0

    def tell(ready: int, parts: int) -> None:
        nonlocal total
        speaks = multiprocessing.current_process().name in ("MainProcess", "SpawnProcess-1")  # one worker for all
        if speaks and not total:
            logging.getLogger("kifu").warning("Compiling the engine for this machine. Only the first run waits.")
        total = parts
        for watcher in watchers:
            watcher(ready, parts)

    yield tell
    if total:
        tell(total, total)
