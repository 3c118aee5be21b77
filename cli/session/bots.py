"""The bots of a game in progress, and the engine that gives its hints."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from kifu.cli.matches.built_in import TimedPlayer, make_built_in_player
from kifu.cli.matches.engine_loader import BackgroundCompiler
from kifu.cli.matches.roster import Roster, check_players
from kifu.cli.matches.specs import OUTSIDE_KINDS, SEARCHING_KINDS, PlayerSpec
from kifu.cli.matches.timekeeper import Timekeeper
from kifu.core.actions import Action
from kifu.core.engine.players import SearchPlayer
from kifu.core.engine.registry import searcher_for
from kifu.core.engine.searcher import NO_NOISE, Budget, Limits, Searcher, SearchResult, run_search
from kifu.core.game import AnyGame
from kifu.core.seeds import derive_seed


class Bots:
    """Chooses actions, and never changes a game. The engine is loaded on first use, so a person can begin at once.

    Built-in players may think in several threads at a time. An outside program answers one thread at a time.
    """

    def __init__(
        self, game: AnyGame, specs: Sequence[PlayerSpec], budget: Budget, threads: int, seed: int, fen: str | None
    ) -> None:
        """Starts any outside programs. Raises CommandError if one cannot start, or cannot play this game."""
        check_players(specs, game)
        self._game, self._specs, self._budget, self._threads, self._seed = game, specs, budget, threads, seed
        self._timekeeper = Timekeeper(specs)
        self._compiler_lock, self._program_lock = threading.Lock(), threading.Lock()
        self._stop_signal = Limits(Budget())
        with ExitStack() as processes:
            roster = processes.enter_context(Roster(budget))
            self._compiler = processes.enter_context(BackgroundCompiler(game))
            self._programs = {
                seat: roster.player(spec, game, derive_seed(seed, seat), fen, self._timekeeper)
                for seat, spec in enumerate(specs)
                if spec.kind in OUTSIDE_KINDS
            }
            self.processes = processes.pop_all()  # whoever owns the bots closes this

    def prepare(self) -> None:
        """Starts to compile the engine in the background, if a seat will need it. It never waits."""
        if any(spec.kind in SEARCHING_KINDS for spec in self._specs) and self._compiler_lock.acquire(blocking=False):
            try:
                self._compiler.begin()
            finally:
                self._compiler_lock.release()

    def choose(self, seat: int, state: Any, history: Sequence[Action]) -> Action:
        """Returns the action of the bot in this seat. An outside program may raise Forfeit or Illegal."""
        if seat in self._programs:
            with self._program_lock:
                return self._programs[seat].choose(state, history)
        spec, stop_signal = self._specs[seat], self._stop_signal
        if spec.kind in SEARCHING_KINDS:
            self._wait_for_engine()
        # A built-in player has no memory, and each thread has its own searcher. So each decision gets a new player.
        player = make_built_in_player(spec, self._game, self._budget, derive_seed(self._seed, seat))
        if isinstance(player, SearchPlayer):
            player.searcher = _SessionSearcher(player.searcher, self._threads, stop_signal)
        return (TimedPlayer(player, self._game, self._timekeeper) if spec.clock else player).choose(state, history)

    def search(self, state: Any) -> SearchResult:
        """Returns the engine's best line at full strength."""
        stop_signal = self._stop_signal
        self._wait_for_engine()
        searcher, limits = _SessionSearcher(searcher_for(self._game), self._threads, stop_signal), Limits(self._budget)
        return run_search(searcher.deepen(state, limits, NO_NOISE), limits)

    def stop(self) -> None:
        """Makes the engine's running searches return their best action so far. Later searches are not affected."""
        stop_signal, self._stop_signal = self._stop_signal, Limits(Budget())
        stop_signal.stop()

    def _wait_for_engine(self) -> None:
        with self._compiler_lock:
            self._compiler.finish()


class _SessionSearcher:
    """Wraps a searcher, so that its search has the session's threads and ends when `stop_signal` is stopped."""

    def __init__(self, searcher: Searcher, threads: int, stop_signal: Limits) -> None:
        self._searcher, self._threads, self._stop_signal = searcher, threads, stop_signal

    def deepen(self, state: Any, limits: Limits, seed: int, only: Action | None = None) -> Iterator[SearchResult]:
        limits.threads = self._threads
        # The signal outlives this search, and the searcher may by then be busy with another one.
        is_running = True
        self._stop_signal.on_stop(lambda: limits.stop() if is_running else None)
        try:
            yield from self._searcher.deepen(state, limits, seed, only)
        finally:
            is_running = False

    def static_evaluation(self, state: Any) -> tuple[float, ...]:
        return self._searcher.static_evaluation(state)
