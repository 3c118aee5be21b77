"""Loads the compiled engine before any clock runs, either at once or in the background.

The first load on a machine compiles the engine, which takes about ten seconds. Later loads read the cache on disk in
about a second. Notices go to the logger "kifu", which by default writes to standard error in any process.
"""

import gc
import logging
import multiprocessing
import subprocess
import sys
from collections.abc import Callable
from typing import Self

from kifu.core.engine.registry import load_compiled_search, searcher_for
from kifu.core.engine.variants import built_in_base, fits_network
from kifu.core.game import AnyGame
from kifu.core.games.pie import without_pie
from kifu.core.games.registry import find_game, make_game
from kifu.core.messages import _

# While the engine compiles, each of these is called with the number of finished modules and their total.
compile_progress_callbacks: list[Callable[[int, int], None]] = []

_logger = logging.getLogger("kifu")
_loaded_games: set[type[AnyGame]] = set()


def load_engine(game: AnyGame) -> None:
    """Loads the game's compiled search if it has one, and reports the progress if it has to be compiled first."""
    if not _needs_loading(game):
        return
    module_count = 0

    def report_progress(finished: int, total: int) -> None:
        nonlocal module_count
        # All the workers of a pool wait for the compiler, but only the first one says so.
        if not module_count and multiprocessing.current_process().name in ("MainProcess", "SpawnProcess-1"):
            _logger.warning(_("Compiling the engine for this machine. Only the first run has to wait."))
        module_count = total
        for watcher in compile_progress_callbacks:
            watcher(finished, total)

    load_compiled_search(game, report_progress)
    if module_count:
        report_progress(module_count, module_count)
    searcher_for(game)
    _loaded_games.add(type(game))
    # A garbage collection that went through numba's objects would overrun a short clock.
    gc.freeze()
    # A game keeps all its states, and at the default threshold collecting them takes a tenth of the time.
    gc.set_threshold(20_000)


def _needs_loading(game: AnyGame) -> bool:
    return type(game) not in _loaded_games and fits_network(without_pie(game))


class BackgroundCompiler:
    """Compiles the engine while a person thinks.

    It runs this module as a child process, which fills the cache on disk. A thread would not do, because it cannot be
    stopped while it is inside LLVM.
    """

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self._child: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        if self._child:
            with self._child:
                self._child.kill()

    def begin(self) -> None:
        """Starts the child process, unless it has been started or the engine is loaded."""
        if not self._child and _needs_loading(self.game):
            # The child loads no plug-in. A variant's search is that of its built-in game.
            command = sys.executable, "-P", "-m", __name__, (built_in_base(without_pie(self.game)) or self.game).name
            self._child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
            )

    def finish(self) -> None:
        """Waits for the child process and loads the engine. The child's notices are logged only if there is a wait."""
        if self._child and self._child.stdout and self._child.poll() is None:
            for notice in self._child.stdout:
                _logger.warning(notice.rstrip())
        load_engine(self.game)


if __name__ == "__main__":
    logging.basicConfig(stream=sys.stdout, format="%(message)s")
    load_engine(make_game(find_game(sys.argv[1]), {}))
